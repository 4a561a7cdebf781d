// The fused float32 updates that Keras's legacy optimizers call, dense and sparse.
//
// The toy family reaches the sparse ones only in eager mode. In a graph, a legacy optimizer pins
// the whole of a sparse update to the device, which lacks its Mul and so on, and placement fails.
#include <math.h>

#include "optimizers.h"

static void descent(Span s) {
  float *weights = s.variables[0], rate = s.scalars[0];
  for (int64_t i = 0; i < s.count; i++) weights[i] -= rate * s.gradient[i];
}

static void momentum(Span s) {
  float *weights = s.variables[0], *velocity = s.variables[1];
  float rate = s.scalars[0], kept = s.scalars[1];
  for (int64_t i = 0; i < s.count; i++) {
    float step = rate * s.gradient[i], v = velocity[i] = velocity[i] * kept - step;
    weights[i] += s.use_nesterov ? v * kept - step : v;
  }
}

static void adam(Span s) {
  float *weights = s.variables[0], *means = s.variables[1], *squares = s.variables[2];
  float rate = s.scalars[2] * sqrtf(1 - s.scalars[1]) / (1 - s.scalars[0]);
  float beta1 = s.scalars[3], beta2 = s.scalars[4], epsilon = s.scalars[5];
  for (int64_t i = 0; i < s.count; i++) {
    float g = s.gradient[i];
    float m = means[i] += (g - means[i]) * (1 - beta1);
    float v = squares[i] += (g * g - squares[i]) * (1 - beta2);
    if (s.use_nesterov) m = g * (1 - beta1) + beta1 * m;
    weights[i] -= m * rate / (sqrtf(v) + epsilon);
  }
}

static void rmsprop(Span s) {
  float *weights = s.variables[0], *squares = s.variables[1], *velocity = s.variables[2];
  float rate = s.scalars[0], rho = s.scalars[1], kept = s.scalars[2], epsilon = s.scalars[3];
  for (int64_t i = 0; i < s.count; i++) {
    float g = s.gradient[i], v = squares[i] += (g * g - squares[i]) * (1 - rho);
    weights[i] -= velocity[i] = velocity[i] * kept + g * rate / sqrtf(v + epsilon);
  }
}

static void adagrad(Span s) {
  float *weights = s.variables[0], *squares = s.variables[1];
  float rate = s.scalars[0], epsilon = s.scalars[1];
  for (int64_t i = 0; i < s.count; i++) {
    float g = s.gradient[i];
    if (s.update_slots) squares[i] += g * g;
    weights[i] -= g * rate / (sqrtf(squares[i]) + epsilon);
  }
}

typedef struct {
  Rule *rule;
  Span whole;
  const float *scalars[MAX_SCALARS];
  bool sparse;
  Indices indices;
  int64_t row_length;
} Update;

static void apply_to_rows(Rule *rule, Span whole, Indices indices, int64_t length) {
  for (int64_t i = 0; i < indices.count; i++) {
    if (row_at(indices, i) < 0) continue;
    Span row = whole;
    for (int v = 0; v < MAX_VARIABLES && row.variables[v]; v++)
      row.variables[v] += row_at(indices, i) * length;
    row.gradient += i * length;
    row.count = length;
    rule(row);
  }
}

WORK(update, Update) {
  for (int i = 0; i < MAX_SCALARS && job.scalars[i]; i++) job.whole.scalars[i] = *job.scalars[i];
  if (job.sparse) apply_to_rows(job.rule, job.whole, job.indices, job.row_length);
  else job.rule(job.whole);
}

void apply(Call *call, Rule *rule, int variables, int gradient_at, bool sparse) {
  Update job = {.rule = rule, .sparse = sparse};
  job.whole.use_nesterov = call->attributes->use_nesterov;
  job.whole.update_slots = call->attributes->update_slots;
  TF_Tensor *weights = NULL;
  lock_variables(call, variables, sparse);
  for (int i = 0; i < variables; i++) {
    TF_Tensor *slot = variable(call, i, sparse);
    if (i == 0) weights = slot;
    if (!slot || !require(call, TF_TensorType(slot) == TF_FLOAT && same_shape(slot, weights),
                          "the variables must be float32 and of one shape"))
      return;
    job.whole.variables[i] = TF_TensorData(slot);
  }
  for (int i = variables, count = 0; i < TF_NumInputs(call->context); i++) {
    if (i == gradient_at || (sparse && i == gradient_at + 1)) continue;
    TF_Tensor *scalar = input(call, i);
    if (!scalar || !require(call, TF_NumDims(scalar) == 0, "a rate must be a scalar")) return;
    job.scalars[count++] = TF_TensorData(scalar);
  }
  TF_Tensor *gradient = input(call, gradient_at);
  if (!gradient) return;
  job.whole.gradient = TF_TensorData(gradient);
  job.whole.count = TF_TensorElementCount(gradient);
  bool fits = same_shape(gradient, weights);
  if (sparse) {
    TF_Tensor *indices = input(call, gradient_at + 1);
    if (!indices || !require_rows(call, weights, indices)) return;
    job.indices = as_indices(indices, weights);
    job.row_length = row_length(weights);
    fits = has_gathered_shape(gradient, weights, indices);
  }
  if (require(call, fits, "the gradient's shape differs")) LAUNCH(update, job);
}

KERNEL(toy_descent) { apply(call, descent, 1, 2, false); }
KERNEL(toy_adam) { apply(call, adam, 3, 9, false); }
KERNEL(toy_momentum) { apply(call, momentum, 2, 3, false); }
KERNEL(toy_sparse_momentum) { apply(call, momentum, 2, 3, true); }
KERNEL(toy_rmsprop) { apply(call, rmsprop, 3, 7, false); }
KERNEL(toy_sparse_rmsprop) { apply(call, rmsprop, 3, 7, true); }
KERNEL(toy_adagrad) { apply(call, adagrad, 2, 4, false); }
KERNEL(toy_sparse_adagrad) { apply(call, adagrad, 2, 4, true); }

void register_optimizer_kernels(void) {
  const struct {
    const char *op;
    Kernel *kernel;
    const char *handles[MAX_VARIABLES + 1];
  } kernels[] = {
      {"ResourceApplyGradientDescent", toy_descent, {"var"}},
      {"ResourceApplyAdam", toy_adam, {"var", "m", "v"}},
      {"ResourceApplyKerasMomentum", toy_momentum, {"var", "accum"}},
      {"ResourceSparseApplyKerasMomentum", toy_sparse_momentum, {"var", "accum"}},
      {"ResourceApplyRMSProp", toy_rmsprop, {"var", "ms", "mom"}},
      {"ResourceSparseApplyRMSProp", toy_sparse_rmsprop, {"var", "ms", "mom"}},
      {"ResourceApplyAdagradV2", toy_adagrad, {"var", "accum"}},
      {"ResourceSparseApplyAdagradV2", toy_sparse_adagrad, {"var", "accum"}},
  };
  for (size_t i = 0; i < LENGTH(kernels); i++)
    register_kernel(kernels[i].op, kernels[i].kernel, "T", TF_FLOAT, kernels[i].handles);
}
