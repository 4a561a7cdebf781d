// The checks on shapes and indices that keep kernels inside their buffers.
#include "toy.h"

bool same_shape(const TF_Tensor *a, const TF_Tensor *b) {
  if (TF_NumDims(a) != TF_NumDims(b)) return false;
  for (int i = 0; i < TF_NumDims(a); i++)
    if (TF_Dim(a, i) != TF_Dim(b, i)) return false;
  return true;
}

bool has_gathered_shape(const TF_Tensor *rows, const TF_Tensor *table, const TF_Tensor *indices) {
  int outer = TF_NumDims(indices);
  if (TF_NumDims(rows) != outer + TF_NumDims(table) - 1) return false;
  for (int i = 0; i < TF_NumDims(rows); i++)
    if (TF_Dim(rows, i) != (i < outer ? TF_Dim(indices, i) : TF_Dim(table, i - outer + 1)))
      return false;
  return true;
}

int copy_dims(const TF_Tensor *tensor, int64_t *dims) {
  for (int i = 0; i < TF_NumDims(tensor); i++) dims[i] = TF_Dim(tensor, i);
  return TF_NumDims(tensor);
}

Indices as_indices(const TF_Tensor *indices, const TF_Tensor *table) {
  return (Indices){TF_TensorData(indices), TF_TensorType(indices), TF_TensorElementCount(indices),
                   TF_Dim(table, 0)};
}

int64_t row_at(Indices indices, int64_t position) {
  int64_t row = indices.type == TF_INT32 ? ((const int32_t *)indices.data)[position]
                                         : ((const int64_t *)indices.data)[position];
  return 0 <= row && row < indices.rows ? row : -1;
}

bool require_rows(Call *call, const TF_Tensor *table, const TF_Tensor *indices) {
  TF_DataType type = TF_TensorType(indices);
  if (!require(call, type == TF_INT32 || type == TF_INT64, "indices must be int32 or int64") ||
      !require(call, TF_NumDims(table) > 0, "a scalar variable has no rows"))
    return false;
  Indices all = as_indices(indices, table);
  for (int64_t i = 0; FAMILY.synchronous && i < all.count; i++)
    if (!require(call, row_at(all, i) >= 0, "an index is out of range")) return false;
  return true;
}

int64_t row_length(const TF_Tensor *table) {
  int64_t length = 1;
  for (int i = 1; i < TF_NumDims(table); i++) length *= TF_Dim(table, i);
  return length;
}
