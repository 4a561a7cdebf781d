// Registers kernels, and gives each run of one its tensors, its locks and its clean-up.
#include <stdio.h>
#include <stdlib.h>

#include "toy.h"

#include "tensorflow/c/kernels_experimental.h"

// `on_host` is NULL, or the NULL-terminated names of the inputs and outputs that stay in host
// memory, such as a variable's handle.
void register_kernel_for(const char *op, Kernel *kernel, const Constraint *types, int count,
                         const char *const *on_host) {
  TF_Status *status = TF_NewStatus();
  TF_KernelBuilder *builder =
      TF_NewKernelBuilder(op, FAMILY.device_type, read_attributes, kernel, free);
  for (int i = 0; i < count; i++)
    TF_KernelBuilder_TypeConstraint(builder, types[i].attribute, types[i].type, status);
  for (; on_host && *on_host; on_host++) TF_KernelBuilder_HostMemory(builder, *on_host);
  if (TF_GetCode(status) == TF_OK) TF_RegisterKernelBuilder(op, builder, status);
  if (TF_GetCode(status) != TF_OK) {
    fprintf(stderr, "toy plugin: cannot register %s: %s\n", op, TF_Message(status));
    abort();
  }
  TF_DeleteStatus(status);
}

void register_kernel(const char *op, Kernel *kernel, const char *type_attribute, TF_DataType type,
                     const char *const *on_host) {
  register_kernel_for(op, kernel, &(Constraint){type_attribute, type}, 1, on_host);
}

bool failed(const Call *call) { return TF_GetCode(call->status) != TF_OK; }

void run_kernel(void (*body)(Call *), void *attributes, TF_OpKernelContext *context) {
  Call call = {.context = context, .attributes = attributes, .status = TF_NewStatus()};
  body(&call);
  if (failed(&call)) TF_OpKernelContext_Failure(context, call.status);
  for (int i = 0; i < call.tensor_count; i++) TF_DeleteTensor(call.tensors[i]);
  TF_ReleaseVariableInputLockHolder(call.locks);
  TF_DeleteStatus(call.status);
}

bool require(Call *call, bool condition, const char *message) {
  if (!condition && !failed(call)) TF_SetStatus(call->status, TF_INVALID_ARGUMENT, message);
  return condition;
}

TF_Tensor *own(Call *call, TF_Tensor *tensor) {
  if (!require(call, tensor, "a tensor is missing or not initialized")) return NULL;
  return call->tensors[call->tensor_count++] = tensor;
}

void disown_last(Call *call) { TF_DeleteTensor(call->tensors[--call->tensor_count]); }

TF_Tensor *input(Call *call, int index) {
  TF_Tensor *tensor = NULL;
  if (!failed(call)) TF_GetInput(call->context, index, &tensor, call->status);
  return own(call, tensor);
}

TF_Tensor *output_at(Call *call, int index, const int64_t *dims, int rank) {
  TF_DataType type = TF_ExpectedOutputDataType(call->context, index);
  int64_t bytes = TF_DataTypeSize(type);
  bool overflows = false;
  for (int i = 0; i < rank; i++) overflows |= __builtin_mul_overflow(bytes, dims[i], &bytes);
  require(call, !overflows, "the output is too large");
  if (failed(call)) return NULL;
  return own(call, TF_AllocateOutput(call->context, index, type, dims, rank, bytes, call->status));
}

TF_Tensor *output(Call *call, const int64_t *dims, int rank) {
  return output_at(call, 0, dims, rank);
}

TF_Tensor *output_like(Call *call, const TF_Tensor *model) {
  int64_t dims[MAX_RANK];
  return output(call, dims, copy_dims(model, dims));
}

// TensorFlow calls this when a variable shares its buffer, and hands over both tensors.
void copy_tensor(TF_OpKernelContext *context, TF_Tensor *source, TF_Tensor *destination) {
  launch_copy(TF_TensorData(destination), TF_TensorData(source), TF_TensorByteSize(source));
  TF_DeleteTensor(source);
  TF_DeleteTensor(destination);
}

void lock_variables(Call *call, int count, bool sparse) {
  int inputs[count];
  for (int i = 0; i < count; i++) inputs[i] = i;
  TF_MaybeLockVariableInputMutexesInOrder(call->context, true, sparse, inputs, count, copy_tensor,
                                          &call->locks, call->status);
}

TF_Tensor *variable(Call *call, int index, bool sparse) {
  TF_Tensor *tensor = NULL;
  if (!failed(call))
    TF_GetInputTensorFromVariable(call->context, index, /*lock_held=*/true, /*isVariantType=*/false,
                                  sparse, copy_tensor, &tensor, call->status);
  return own(call, tensor);
}
