// Reads a node's attributes once, when its kernel is made.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "toy.h"

static void read_fused_ops(TF_OpKernelConstruction *node, Attributes *a, TF_Status *status) {
  enum { MOST = 4 };
  char *names[MOST], storage[sizeof a->fused_ops - MOST];
  size_t lengths[MOST] = {0};
  TF_OpKernelConstruction_GetAttrStringList(node, "fused_ops", names, lengths, MOST, storage,
                                            sizeof storage, status);
  if (TF_GetCode(status) != TF_OK) return;
  char *end = a->fused_ops;
  for (int i = 0; i < MOST && lengths[i]; i++)
    end += sprintf(end, "%s%.*s", i ? "," : "", (int)lengths[i], names[i]);
}

static bool has_channels_first(TF_OpKernelConstruction *node, TF_Status *status) {
  char format[16] = "";
  TF_OpKernelConstruction_GetAttrString(node, "data_format", format, sizeof format - 1, status);
  return strcmp(format, "NCHW") == 0;
}

void *read_attributes(TF_OpKernelConstruction *node) {
  Attributes *a = calloc(1, sizeof *a);
  TF_Status *status = TF_NewStatus();
#define HAS(name) TF_OpKernelConstruction_HasAttr(node, #name, status)
#define READ(Kind, name) \
  if (HAS(name)) TF_OpKernelConstruction_GetAttr##Kind(node, #name, &a->name, status)
#define READ_ARRAY(Kind, name) \
  if (HAS(name))               \
  TF_OpKernelConstruction_GetAttr##Kind(node, #name, a->name, LENGTH(a->name), status)
  READ(Bool, transpose_a);
  READ(Bool, transpose_b);
  READ(Bool, validate_shape);
  READ(Bool, use_nesterov);
  READ(Bool, update_slots);
  READ(Bool, keep_dims);
  READ(Bool, time_major);
  READ(Int32, batch_dims);
  READ(Int32, begin_mask);
  READ(Int32, end_mask);
  READ(Int32, ellipsis_mask);
  READ(Int32, new_axis_mask);
  READ(Int32, shrink_axis_mask);
  READ(Int64, seed);
  READ(Int64, seed2);
  READ_ARRAY(Int64List, strides);
  READ_ARRAY(Int64List, dilations);
  READ_ARRAY(Int64List, ksize);
  READ_ARRAY(Int64List, explicit_paddings);
  READ_ARRAY(String, padding);
  READ_ARRAY(String, rnn_mode);
  if (HAS(data_format)) a->channels_first = has_channels_first(node, status);
  if (HAS(fused_ops)) read_fused_ops(node, a, status);
  TF_DeleteStatus(status);
  return a;
}
