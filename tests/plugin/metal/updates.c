// The legacy optimizers' updates that Apple's plugin has beyond the shared ones.
//
// It has none for Adamax and Ftrl, nor a sparse one for Adadelta, so those fail here too.
#include "metal.h"
#include "optimizers.h"

static void adadelta(Span s) {
  float *weights = s.variables[0], *squares = s.variables[1], *step_squares = s.variables[2];
  float rate = s.scalars[0], rho = s.scalars[1], epsilon = s.scalars[2];
  for (int64_t i = 0; i < s.count; i++) {
    float g = s.gradient[i], v = squares[i] = squares[i] * rho + g * g * (1 - rho);
    float step = g * sqrtf(step_squares[i] + epsilon) / sqrtf(v + epsilon);
    weights[i] -= step * rate;
    step_squares[i] = step_squares[i] * rho + step * step * (1 - rho);
  }
}

static void amsgrad(Span s) {
  float *weights = s.variables[0], *means = s.variables[1], *squares = s.variables[2];
  float *largest = s.variables[3];
  float rate = s.scalars[2] * sqrtf(1 - s.scalars[1]) / (1 - s.scalars[0]);
  float beta1 = s.scalars[3], beta2 = s.scalars[4], epsilon = s.scalars[5];
  for (int64_t i = 0; i < s.count; i++) {
    float g = s.gradient[i];
    float m = means[i] += (g - means[i]) * (1 - beta1);
    float v = squares[i] += (g * g - squares[i]) * (1 - beta2);
    if (v > largest[i]) largest[i] = v;
    weights[i] -= m * rate / (sqrtf(largest[i]) + epsilon);
  }
}

static void centered_rmsprop(Span s) {
  float *weights = s.variables[0], *means = s.variables[1], *squares = s.variables[2];
  float *velocity = s.variables[3];
  float rate = s.scalars[0], rho = s.scalars[1], kept = s.scalars[2], epsilon = s.scalars[3];
  for (int64_t i = 0; i < s.count; i++) {
    float g = s.gradient[i];
    float m = means[i] += (g - means[i]) * (1 - rho);
    float v = squares[i] += (g * g - squares[i]) * (1 - rho);
    weights[i] -= velocity[i] = velocity[i] * kept + g * rate / sqrtf(v - m * m + epsilon);
  }
}

KERNEL(metal_adadelta) { apply(call, adadelta, 3, 6, false); }
KERNEL(metal_amsgrad) { apply(call, amsgrad, 4, 10, false); }
KERNEL(metal_centered_rmsprop) { apply(call, centered_rmsprop, 4, 8, false); }

void register_update_kernels(void) {
  register_kernel("ResourceApplyAdadelta", metal_adadelta, "T", TF_FLOAT,
                  (const char *[]){"var", "accum", "accum_update", NULL});
  register_kernel("ResourceApplyAdamWithAmsgrad", metal_amsgrad, "T", TF_FLOAT,
                  (const char *[]){"var", "m", "v", "vhat", NULL});
  register_kernel("ResourceApplyCenteredRMSProp", metal_centered_rmsprop, "T", TF_FLOAT,
                  (const char *[]){"var", "mg", "ms", "mom", NULL});
}
