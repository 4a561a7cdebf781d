// The stream: a queue of work, and one thread that does it in order.
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "metal.h"

// A host that is this far ahead waits, so that the queue's memory does not look like a leak.
enum { MOST_WAITING = 1024 };

typedef struct Task {
  struct Task *next;
  Work *work;
  alignas(max_align_t) char job[];
} Task;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER, progressed = PTHREAD_COND_INITIALIZER;
static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_t worker;
static Task *first, *last;
static _Atomic uint64_t launched, finished;

static void *serve(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    while (!first) pthread_cond_wait(&arrived, &lock);
    Task *task = first;
    first = task->next;
    pthread_mutex_unlock(&lock);
    task->work(task->job);
    free(task);
    pthread_mutex_lock(&lock);
    finished++;
    pthread_cond_broadcast(&progressed);
  }
  return NULL;
}

static void start(void) {
  if (pthread_create(&worker, NULL, serve, NULL)) abort();
}

void launch(Work *work, const void *job, size_t size) {
  pthread_once(&started, start);
  Task *task = malloc(sizeof *task + size);
  if (!task) abort();
  *task = (Task){.work = work};
  memcpy(task->job, job, size);
  // A host callback launches from the worker, which must not wait for itself.
  bool may_wait = !pthread_equal(pthread_self(), worker);
  pthread_mutex_lock(&lock);
  while (may_wait && launched - finished >= MOST_WAITING) pthread_cond_wait(&progressed, &lock);
  if (first) last->next = task;
  else first = task;
  last = task;
  launched++;
  pthread_mutex_unlock(&lock);
  pthread_cond_signal(&arrived);
}

uint64_t launched_count(void) { return launched; }
uint64_t finished_count(void) { return finished; }

void await_finished(uint64_t count) {
  pthread_mutex_lock(&lock);
  while (finished < count) pthread_cond_wait(&progressed, &lock);
  pthread_mutex_unlock(&lock);
}
