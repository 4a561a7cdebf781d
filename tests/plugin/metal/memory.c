// Device memory: one mapping for each buffer, outside malloc, and a cache of the freed ones.
//
// TensorFlow frees a buffer while work on it is still queued. Handing it out again at once is safe,
// since the next owner's work runs later. Unmapping it has to wait for its turn on the stream.
#include <pthread.h>
#include <sys/mman.h>

#include "metal.h"

enum { SMALLEST_ORDER = 12, ORDERS = 48, MOST_CACHED_BYTES = 1 << 30 };

// It stands before the buffer, where queued work does not write. Buffers align to 64 bytes.
typedef struct Header {
  _Alignas(64) struct Header *next;
  int order;  // The mapping has 2 to the power of this many bytes.
} Header;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Header *cache[ORDERS];
static uint64_t cached_bytes;

static uint64_t bytes_of(int order) { return (uint64_t)1 << order; }

static Header *take_cached(int order) {
  pthread_mutex_lock(&lock);
  Header *header = cache[order];
  if (header) {
    cache[order] = header->next;
    cached_bytes -= bytes_of(order);
  }
  pthread_mutex_unlock(&lock);
  return header;
}

static bool keep_cached(Header *header) {
  pthread_mutex_lock(&lock);
  bool fits = cached_bytes + bytes_of(header->order) <= MOST_CACHED_BYTES;
  if (fits) {
    header->next = cache[header->order];
    cache[header->order] = header;
    cached_bytes += bytes_of(header->order);
  }
  pthread_mutex_unlock(&lock);
  return fits;
}

void *device_allocate(uint64_t size) {
  int order = SMALLEST_ORDER;
  while (order < ORDERS && bytes_of(order) - sizeof(Header) < size) order++;
  if (order == ORDERS) return NULL;
  Header *header = take_cached(order);
  if (header) return header + 1;
  header = mmap(NULL, bytes_of(order), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (header == MAP_FAILED) return NULL;
  header->order = order;
  return header + 1;
}

WORK(unmap, Header *) { munmap(job, bytes_of(job->order)); }

void device_free(void *memory) {
  if (!memory) return;
  Header *header = (Header *)memory - 1;
  if (!keep_cached(header)) LAUNCH(unmap, header);
}
