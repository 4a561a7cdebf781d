// Scratch memory, and the inputs that hold shapes and axes.
#include "metal.h"

float *scratch(Call *call, int64_t count) {
  if (failed(call)) return NULL;
  int64_t size = count > 0 ? count : 1;  // An empty tensor's data is NULL, which means failure.
  TF_AllocatorAttributes on_device = {.struct_size = TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE};
  TF_Tensor *tensor =
      own(call, TF_AllocateTemp(call->context, TF_FLOAT, &size, 1, &on_device, call->status));
  return tensor ? TF_TensorData(tensor) : NULL;
}

int64_t integer_at(const TF_Tensor *tensor, int64_t position) {
  const void *data = TF_TensorData(tensor);
  if (TF_TensorType(tensor) == TF_INT32) return ((const int32_t *)data)[position];
  return ((const int64_t *)data)[position];
}

int read_integers(Call *call, int index, int64_t *values) {
  TF_Tensor *tensor = input(call, index);
  if (!tensor) return -1;
  TF_DataType type = TF_TensorType(tensor);
  int64_t count = TF_TensorElementCount(tensor);
  if (!require(call, type == TF_INT32 || type == TF_INT64, "an input must be int32 or int64") ||
      !require(call, count <= MAX_RANK, "there are too many dimensions"))
    return -1;
  for (int i = 0; i < count; i++) values[i] = integer_at(tensor, i);
  return count;
}

int64_t product_of(const int64_t *dims, int count) {
  int64_t product = 1;
  for (int i = 0; i < count; i++) product *= dims[i];
  return product;
}
