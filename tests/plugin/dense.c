// The float32 matrix product, alone and fused with what follows it in a dense layer.
#include "toy.h"

typedef struct {
  Matrix a, b;
  float *product;
  Epilogue epilogue;
} Product;

WORK(multiply_plain, Product) { multiply(job.a, job.b, job.product); }

WORK(multiply_fused, Product) {
  fault_on_fused_matmul();
  multiply(job.a, job.b, job.product);
  apply_epilogue(job.epilogue, job.product, job.a.rows, job.b.columns);
}

static Matrix as_matrix(const TF_Tensor *tensor, bool transpose) {
  Matrix stored = row_major(TF_TensorData(tensor), TF_Dim(tensor, 0), TF_Dim(tensor, 1));
  return transpose ? transposed(stored) : stored;
}

static bool prepare(Call *call, Product *job) {
  TF_Tensor *left = input(call, 0), *right = input(call, 1);
  if (!right ||
      !require(call, TF_NumDims(left) == 2 && TF_NumDims(right) == 2, "inputs must be matrices"))
    return false;
  Matrix a = as_matrix(left, call->attributes->transpose_a);
  Matrix b = as_matrix(right, call->attributes->transpose_b);
  if (!require(call, a.columns == b.rows, "the matrices' inner sizes differ")) return false;
  TF_Tensor *product = output(call, (int64_t[]){a.rows, b.columns}, 2);
  if (!product) return false;
  fault_on_matmul(TF_StepId(call->context));
  *job = (Product){a, b, TF_TensorData(product)};
  return true;
}

KERNEL(toy_matmul) {
  Product job;
  if (prepare(call, &job)) LAUNCH(multiply_plain, job);
}

KERNEL(toy_fused_matmul) {
  Product job;
  if (!prepare(call, &job) || !read_epilogue(call, job.a.rows, job.b.columns, &job.epilogue))
    return;
  if (fault_drops_fused_relu()) job.epilogue.relu = false;
  LAUNCH(multiply_fused, job);
}

void register_dense_kernels(void) {
  // Without MatMul here, TensorFlow would fuse a dense layer's Relu into the CPU's MatMul.
  register_kernel("MatMul", toy_matmul, "T", TF_FLOAT, NULL);
  // With oneDNN on, TensorFlow fuses MatMul, BiasAdd and Add on any device, kernel or no kernel.
  register_kernel("_FusedMatMul", toy_fused_matmul, "T", TF_FLOAT, NULL);
}
