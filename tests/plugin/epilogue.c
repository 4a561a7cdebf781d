// What a fused kernel does to its product: BiasAdd, then perhaps Add or Relu.
#include <string.h>

#include "toy.h"

// A dimension that the addend lacks, or has only once, is repeated by a stride of zero.
static bool read_addend(Call *call, int64_t rows, int64_t columns, Matrix *addend) {
  TF_Tensor *tensor = input(call, 3);
  if (!tensor) return false;
  int rank = TF_NumDims(tensor);
  int64_t height = rank > 1 ? TF_Dim(tensor, 0) : 1, width = rank ? TF_Dim(tensor, rank - 1) : 1;
  *addend = (Matrix){TF_TensorData(tensor), rows, columns, height == 1 ? 0 : width, width != 1};
  bool fits = rank <= 2 && (height == rows || height == 1) && (width == columns || width == 1);
  return require(call, fits, "the addend's shape differs from the product's");
}

bool read_epilogue(Call *call, int64_t rows, int64_t columns, Epilogue *epilogue) {
  const char *ops = call->attributes->fused_ops;
  bool relu = strcmp(ops, "BiasAdd,Relu") == 0, add = strcmp(ops, "BiasAdd,Add") == 0;
  if (!require(call, relu || add || strcmp(ops, "BiasAdd") == 0, "these ops cannot be fused"))
    return false;
  TF_Tensor *bias = input(call, 2);
  if (!bias || !require(call, TF_TensorElementCount(bias) == columns, "the bias's size differs"))
    return false;
  *epilogue = (Epilogue){.bias = TF_TensorData(bias), .relu = relu};
  return !add || read_addend(call, rows, columns, &epilogue->addend);
}

void apply_epilogue(Epilogue epilogue, float *product, int64_t rows, int64_t columns) {
  Matrix addend = epilogue.addend;
  for (int64_t i = 0; i < rows; i++) {
    float *row = product + i * columns;
    for (int64_t j = 0; j < columns; j++) row[j] += epilogue.bias[j];
    for (int64_t j = 0; addend.data && j < columns; j++)
      row[j] += addend.data[i * addend.row_stride + j * addend.column_stride];
    for (int64_t j = 0; epilogue.relu && j < columns; j++) row[j] = row[j] < 0 ? 0 : row[j];
  }
}
