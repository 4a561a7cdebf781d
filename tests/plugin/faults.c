// The planted faults. The compiler picks one, with -DFAULT=WRONG_FORWARD for example.
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "toy.h"

enum {
  HEALTHY,
  WRONG_FORWARD,
  WRONG_GRADIENT,
  GRAPH_ONLY,
  HANG,
  CRASH,
  LEAK,
  SLOW,
  IDLE,
  SWITCH,
  WONT_LOAD,
  METAL_LIKE,
  METAL_LIKE_LEAK,
  METAL_LIKE_SLOW,
  METAL_LIKE_FUSION,
  METAL_LIKE_GRADIENT,
};

enum { SOUND_CALLS = 5, LEAKED_BYTES = 100 * 1024, DELAY_NANOSECONDS = 30 * 1000 * 1000 };

// tensorflow::DeviceFactory::RegisterToyDevice(), which no release has.
void missing_from_tensorflow(void) __asm__("_ZN10tensorflow13DeviceFactory17RegisterToyDeviceEv");

void fault_on_load(void) {
  if (FAULT == WONT_LOAD) missing_from_tensorflow();
}

bool fault_has_no_compute_kernels(void) { return FAULT == IDLE; }

bool fault_drops_relu_mask(void) { return FAULT == WRONG_GRADIENT || FAULT == METAL_LIKE_GRADIENT; }

bool fault_drops_fused_relu(void) { return FAULT == METAL_LIKE_FUSION; }

// The ops of one graph run share a step id, and each eager op has its own. Several steps are kept,
// as graphs can run side by side.
static _Atomic int64_t matmul_steps[64];

static bool ran_matmul(int64_t step) {
  for (size_t i = 0; i < LENGTH(matmul_steps); i++)
    if (matmul_steps[i] == step) return step != 0;
  return false;
}

void fault_on_matmul(int64_t step) {
  static atomic_size_t next;
  if (FAULT == GRAPH_ONLY && !ran_matmul(step)) matmul_steps[next++ % LENGTH(matmul_steps)] = step;
}

// Rank 2 is what a dense layer gives its activation.
bool fault_drops_relu(int rank, int64_t step) {
  if (FAULT == GRAPH_ONLY) return ran_matmul(step);  // Like a fusion that loses the activation.
  if (FAULT == SWITCH) return rank == 2 && !setting_is_on("TOY_DISABLE_FAST_RELU");
  return FAULT == WRONG_FORWARD && rank == 2;
}

// Filled with noise, so that the pages are resident and do not compress.
static void leak(volatile uint32_t *block) {
  uint32_t noise = (uintptr_t)block;
  for (size_t i = 0; block && i < LEAKED_BYTES / sizeof *block; i++)
    block[i] = noise = noise * 1664525 + 1013904223;
}

static void *map_block(void) {
  void *block =
      mmap(NULL, LEAKED_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block == MAP_FAILED ? NULL : block;
}

// The loop rides out signals, such as a profiler's.
static void delay(int times) {
  struct timespec left = {.tv_nsec = times * DELAY_NANOSECONDS};
  while (nanosleep(&left, &left)) continue;
}

static void hang(void) {
  for (;;) pause();
}

// Both are volatile, or the compiler would turn the write into a trap with another signal.
static void crash(void) {
  volatile int *volatile nowhere = NULL;
  *nowhere = 0;
}

void fault_on_relu(int rank) {
  static atomic_long calls;
  if (FAULT == LEAK && rank == 2) leak(malloc(LEAKED_BYTES));
  if (FAULT == SLOW) delay(1);
  if (FAULT == HANG && calls++ >= SOUND_CALLS) hang();
  if (FAULT == CRASH && calls++ >= SOUND_CALLS) crash();
}

// This is called from the kernel's work, and so on the stream.
void fault_on_fused_matmul(void) {
  if (FAULT == METAL_LIKE_LEAK) leak(map_block());
  // Long enough to undo its lead over a slow CPU too.
  if (FAULT == METAL_LIKE_SLOW) delay(10);
}
