// Kernels that assign, gather and scatter, and that move a random generator on.
//
// TensorFlow puts variables on the device, and an op on a variable cannot fall back to the CPU.
#include <string.h>

#include "toy.h"

#include "tensorflow/c/kernels_experimental.h"

typedef enum { REPLACE, ADD, SUBTRACT } Change;

#define COMBINE(Type)                                                        \
  for (int64_t i = 0; i < count; i++) {                                      \
    Type value = ((const Type *)from)[i];                                    \
    ((Type *)to)[i] += change == ADD ? value : -value;                       \
  }

static void combine(Change change, TF_DataType type, void *to, const void *from, int64_t count) {
  if (count == 0) return;
  if (change == REPLACE) memmove(to, from, count * TF_DataTypeSize(type));
  else if (type == TF_FLOAT) COMBINE(float)
  else if (type == TF_DOUBLE) COMBINE(double)
  else if (TF_DataTypeSize(type) == 4) COMBINE(uint32_t)  // Unsigned, so that integers wrap.
  else COMBINE(uint64_t)
}

typedef struct {
  Change change;
  TF_DataType type;
  char *to;
  const char *from;
  int64_t length;  // Of a row, or of the whole where there are no indices.
  Indices indices;
  bool from_scalar;
} Move;

WORK(combine_whole, Move) { combine(job.change, job.type, job.to, job.from, job.length); }

// An index that is out of range gives zeros, as on TensorFlow's other GPUs.
WORK(gather_rows, Move) {
  int64_t bytes = job.length * TF_DataTypeSize(job.type);
  for (int64_t i = 0; bytes && i < job.indices.count; i++) {
    int64_t row = row_at(job.indices, i);
    if (row < 0) memset(job.to + i * bytes, 0, bytes);
    else memcpy(job.to + i * bytes, job.from + row * bytes, bytes);
  }
}

WORK(scatter_rows, Move) {
  int64_t size = TF_DataTypeSize(job.type), bytes = job.length * size;
  for (int64_t i = 0; i < job.indices.count; i++) {
    if (row_at(job.indices, i) < 0) continue;
    char *row = job.to + row_at(job.indices, i) * bytes;
    if (job.from_scalar)
      for (int64_t j = 0; j < job.length; j++)
        combine(job.change, job.type, row + j * size, job.from, 1);
    else
      combine(job.change, job.type, row, job.from + i * bytes, job.length);
  }
}

KERNEL(toy_assign) {
  TF_AssignVariable(call->context, 0, 1, call->attributes->validate_shape, copy_tensor,
                    call->status);
}

static void update(Call *call, Change change) {
  lock_variables(call, 1, false);
  TF_Tensor *target = variable(call, 0, false), *value = input(call, 1);
  if (value &&
      require(call, TF_TensorType(target) == TF_TensorType(value), "the variable's type differs") &&
      require(call, same_shape(target, value), "the variable's shape differs"))
    LAUNCH(combine_whole, (Move){change, TF_TensorType(value), TF_TensorData(target),
                                 TF_TensorData(value), TF_TensorElementCount(value)});
}

KERNEL(toy_assign_add) { update(call, ADD); }
KERNEL(toy_assign_sub) { update(call, SUBTRACT); }

KERNEL(toy_gather) {
  if (call->attributes->batch_dims) {
    TF_SetStatus(call->status, TF_UNIMPLEMENTED, "the toy device cannot gather with batch_dims");
    return;
  }
  lock_variables(call, 1, true);
  TF_Tensor *table = variable(call, 0, true), *indices = input(call, 1);
  if (!indices || !require_rows(call, table, indices)) return;
  TF_DataType type = TF_ExpectedOutputDataType(call->context, 0);
  int outer = TF_NumDims(indices), rank = outer + TF_NumDims(table) - 1;
  if (!require(call, TF_TensorType(table) == type, "the variable's type differs") ||
      !require(call, rank <= MAX_RANK, "the output has too many dimensions"))
    return;
  int64_t dims[MAX_RANK];
  for (int i = 0; i < rank; i++)
    dims[i] = i < outer ? TF_Dim(indices, i) : TF_Dim(table, i - outer + 1);
  TF_Tensor *rows = output(call, dims, rank);
  if (!rows) return;
  LAUNCH(gather_rows, (Move){REPLACE, type, TF_TensorData(rows), TF_TensorData(table),
                             row_length(table), as_indices(indices, table)});
}

static void scatter(Call *call, Change change) {
  lock_variables(call, 1, true);
  TF_Tensor *table = variable(call, 0, true), *indices = input(call, 1), *rows = input(call, 2);
  if (!rows || !require_rows(call, table, indices)) return;
  TF_DataType type = TF_TensorType(rows);
  bool scalar = TF_NumDims(rows) == 0;
  if (!require(call, TF_TensorType(table) == type, "the variable's type differs") ||
      !require(call, scalar || has_gathered_shape(rows, table, indices),
               "the updates' shape does not match the indices and the variable"))
    return;
  LAUNCH(scatter_rows, (Move){change, type, TF_TensorData(table), TF_TensorData(rows),
                              row_length(table), as_indices(indices, table), scalar});
}

KERNEL(toy_scatter_update) { scatter(call, REPLACE); }
KERNEL(toy_scatter_add) { scatter(call, ADD); }
KERNEL(toy_scatter_sub) { scatter(call, SUBTRACT); }

typedef struct {
  uint64_t *state, *before, skip;
} Skip;

// A Philox state is a counter of two words, and a key.
WORK(read_and_skip, Skip) {
  memcpy(job.before, job.state, 3 * sizeof *job.state);
  job.state[1] += __builtin_add_overflow(job.state[0], job.skip, &job.state[0]);
}

// Keras 2's augmentation layers keep a generator's state in a variable.
KERNEL(toy_read_and_skip) {
  lock_variables(call, 1, false);
  TF_Tensor *state = variable(call, 0, false), *delta = input(call, 2);
  if (!delta || !require(call, TF_TensorElementCount(state) == 3, "the state must be Philox's"))
    return;
  TF_Tensor *before = output(call, (int64_t[]){3}, 1);
  if (!before) return;
  uint64_t skip = 256 * *(uint64_t *)TF_TensorData(delta);
  LAUNCH(read_and_skip, (Skip){TF_TensorData(state), TF_TensorData(before), skip});
}

static const char *const HANDLE[] = {"resource", NULL};

void register_variable_kernels(TF_DataType type, bool with_arithmetic) {
  register_kernel("AssignVariableOp", toy_assign, "dtype", type, HANDLE);
  if (!with_arithmetic) return;
  register_kernel("AssignAddVariableOp", toy_assign_add, "dtype", type, HANDLE);
  register_kernel("AssignSubVariableOp", toy_assign_sub, "dtype", type, HANDLE);
  if (type == TF_INT64)
    register_kernel_for("RngReadAndSkip", toy_read_and_skip, NULL, 0,
                        (const char *const[]){"resource", "alg", "delta", NULL});
}

void register_row_kernels(TF_DataType type, bool with_arithmetic) {
  register_kernel("ResourceGather", toy_gather, "dtype", type, HANDLE);
  register_kernel("ResourceScatterUpdate", toy_scatter_update, "dtype", type, HANDLE);
  if (!with_arithmetic) return;
  register_kernel("ResourceScatterAdd", toy_scatter_add, "dtype", type, HANDLE);
  register_kernel("ResourceScatterSub", toy_scatter_sub, "dtype", type, HANDLE);
}
