// Functions of one float32 tensor, element by element.
#include <math.h>

#include "metal.h"

#define FUNCTIONS(X)        \
  X(Abs, fabsf(x))          \
  X(Exp, expf(x))           \
  X(Log, logf(x))           \
  X(Neg, -x)                \
  X(Reciprocal, 1 / x)      \
  X(Rsqrt, 1 / sqrtf(x))    \
  X(Sigmoid, sigmoid(x))    \
  X(Sqrt, sqrtf(x))         \
  X(Square, x * x)

typedef struct {
  const float *x;
  float *y;
  int64_t count;
} Map;

static void map(Call *call, Work *work) {
  TF_Tensor *x = input(call, 0), *y = x ? output_like(call, x) : NULL;
  if (y) LAUNCH(work, (Map){TF_TensorData(x), TF_TensorData(y), TF_TensorElementCount(y)});
}

#define DEFINE(Op, formula)                   \
  WORK(map_##Op, Map) {                       \
    for (int64_t i = 0; i < job.count; i++) { \
      float x = job.x[i];                     \
      job.y[i] = formula;                     \
    }                                         \
  }                                           \
  KERNEL(metal_##Op) { map(call, map_##Op); }
FUNCTIONS(DEFINE)

void register_unary_kernels(void) {
#define REGISTER(Op, formula) register_kernel(#Op, metal_##Op, "T", TF_FLOAT, NULL);
  FUNCTIONS(REGISTER)
}
