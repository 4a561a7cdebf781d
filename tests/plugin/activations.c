// The float32 activations that every family has, where most faults strike.
#include <math.h>

#include "toy.h"

typedef struct {
  const float *x, *dy;
  float *result;
  int64_t count;
  bool faulty;
} Activation;

WORK(rectify, Activation) {
  float floor = job.faulty ? -INFINITY : 0;
  // Written so that NaN passes through, as on the CPU.
  for (int64_t i = 0; i < job.count; i++) job.result[i] = job.x[i] < floor ? floor : job.x[i];
}

WORK(mask_gradient, Activation) {
  float closed = job.faulty ? 1 : 0;
  for (int64_t i = 0; i < job.count; i++) job.result[i] = job.dy[i] * (job.x[i] > 0 ? 1 : closed);
}

WORK(take_tanh, Activation) {
  for (int64_t i = 0; i < job.count; i++) job.result[i] = tanhf(job.x[i]);
}

static Activation activation(const TF_Tensor *features, const TF_Tensor *result) {
  return (Activation){.x = TF_TensorData(features),
                      .result = TF_TensorData(result),
                      .count = TF_TensorElementCount(result)};
}

KERNEL(toy_relu) {
  TF_Tensor *features = input(call, 0);
  TF_Tensor *result = features ? output_like(call, features) : NULL;
  if (!result) return;
  fault_on_relu(TF_NumDims(features));
  Activation job = activation(features, result);
  job.faulty = fault_drops_relu(TF_NumDims(features), TF_StepId(call->context));
  LAUNCH(rectify, job);
}

KERNEL(toy_relu_grad) {
  TF_Tensor *gradients = input(call, 0), *features = input(call, 1);
  if (!features || !require(call, same_shape(gradients, features), "the inputs' shapes differ"))
    return;
  TF_Tensor *result = output_like(call, features);
  if (!result) return;
  Activation job = activation(features, result);
  job.dy = TF_TensorData(gradients);
  job.faulty = fault_drops_relu_mask();
  LAUNCH(mask_gradient, job);
}

KERNEL(toy_tanh) {
  TF_Tensor *features = input(call, 0);
  TF_Tensor *result = features ? output_like(call, features) : NULL;
  if (!result) return;
  Activation job = activation(features, result);
  LAUNCH(take_tanh, job);
}

void register_activation_kernels(void) {
  register_kernel("Relu", toy_relu, "T", TF_FLOAT, NULL);
  register_kernel("ReluGrad", toy_relu_grad, "T", TF_FLOAT, NULL);
  register_kernel("Tanh", toy_tanh, "T", TF_FLOAT, NULL);
}
