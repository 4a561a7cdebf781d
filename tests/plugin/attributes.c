// Reads a node's attributes once, when its kernel is made.
#include <stdio.h>
#include <stdlib.h>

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

void *read_attributes(TF_OpKernelConstruction *node) {
  Attributes *a = calloc(1, sizeof *a);
  TF_Status *status = TF_NewStatus();
#define HAS(name) TF_OpKernelConstruction_HasAttr(node, #name, status)
#define READ(Kind, name) \
  if (HAS(name)) TF_OpKernelConstruction_GetAttr##Kind(node, #name, &a->name, status)
  READ(Bool, transpose_a);
  READ(Bool, transpose_b);
  READ(Bool, validate_shape);
  READ(Bool, use_nesterov);
  READ(Bool, update_slots);
  READ(Int32, batch_dims);
  if (HAS(fused_ops)) read_fused_ops(node, a, status);
  TF_DeleteStatus(status);
  return a;
}
