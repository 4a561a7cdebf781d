// The stateful random ops. The device has its own generator, so a seed draws unlike on the CPU.
#include <stdatomic.h>
#include <sys/random.h>

#include "metal.h"

typedef struct {
  float (*distribution)(uint64_t *state);
  uint64_t state;
  float *values;
  int64_t count;
} Draws;

// SplitMix64.
static uint64_t next(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static float uniform(uint64_t *state) { return (next(state) >> 41) * 0x1p-23f; }

static float normal(uint64_t *state) {
  float radius = sqrtf(-2 * logf(1 - uniform(state)));
  return radius * cosf(2 * (float)M_PI * uniform(state));
}

static float truncated_normal(uint64_t *state) {
  float value;
  do value = normal(state);
  while (fabsf(value) >= 2);
  return value;
}

WORK(fill_with_draws, Draws) {
  for (int64_t i = 0; i < job.count; i++) job.values[i] = job.distribution(&job.state);
}

// Each run of a node gets its own sequence. Two seeds of zero mean that the user gave none.
static uint64_t first_state(Attributes *a) {
  uint64_t state = a->seed;
  if (!a->seed && !a->seed2) getentropy(&state, sizeof state);
  state = next(&state) + a->seed2;
  state = next(&state) + atomic_fetch_add(&a->runs, 1);
  return next(&state);
}

static void draw(Call *call, float (*distribution)(uint64_t *)) {
  int64_t dims[MAX_RANK];
  int rank = read_integers(call, 0, dims);
  for (int i = 0; i < rank; i++) require(call, dims[i] >= 0, "a dimension is negative");
  TF_Tensor *values = output(call, dims, rank);
  if (values)
    LAUNCH(fill_with_draws, (Draws){distribution, first_state(call->attributes),
                                    TF_TensorData(values), TF_TensorElementCount(values)});
}

KERNEL(metal_uniform) { draw(call, uniform); }
KERNEL(metal_normal) { draw(call, normal); }
KERNEL(metal_truncated_normal) { draw(call, truncated_normal); }

void register_random_kernels(void) {
  const char *const shape[] = {"shape", NULL};
  register_kernel("RandomUniform", metal_uniform, "dtype", TF_FLOAT, shape);
  register_kernel("RandomStandardNormal", metal_normal, "dtype", TF_FLOAT, shape);
  register_kernel("TruncatedNormal", metal_truncated_normal, "dtype", TF_FLOAT, shape);
}
