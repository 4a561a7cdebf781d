// The Metal-like family: as like Apple's tensorflow-metal as Linux allows.
//
// It has a part of that plugin's kernels, and computes in float32 alone. Variables of other types
// can only be assigned, and some of them added to.
#include <stdlib.h>
#include <string.h>

#include "metal.h"

// The platform's name is what TensorFlow reports as the device's name.
const Family FAMILY = {.platform = "METAL", .device_type = "GPU", .hardware = "Metal-like device"};

// As in Apple's plugin, a variable is read when it is needed, and only "1" turns it on.
void read_settings(void) {}

bool setting_is_on(const char *name) {
  const char *value = getenv(name);
  return value && strcmp(value, "1") == 0;
}

// Variables of every type need these. TensorFlow's fallback kernels would write to device memory
// from the host, ahead of work that is still on the stream.
static void register_storage_kernels(void) {
  const TF_DataType added[] = {TF_FLOAT, TF_DOUBLE, TF_INT32, TF_INT64, TF_UINT32, TF_UINT64};
  const TF_DataType stored[] = {TF_HALF,     TF_BOOL,   TF_INT8,      TF_UINT8,     TF_INT16,
                                TF_BFLOAT16, TF_UINT16, TF_COMPLEX64, TF_COMPLEX128};
  for (size_t i = 0; i < LENGTH(added); i++) register_variable_kernels(added[i], true);
  for (size_t i = 0; i < LENGTH(stored); i++) register_variable_kernels(stored[i], false);
}

void register_kernels(void) {
  register_storage_kernels();
  register_row_kernels(TF_FLOAT, true);
  register_row_kernels(TF_INT64, true);
  register_optimizer_kernels();
  register_dense_kernels();
  register_activation_kernels();
  register_arithmetic_kernels();
  register_convolution_kernels();
  register_layout_kernels();
  register_pooling_kernels();
  register_random_kernels();
  register_recurrent_kernels();
  register_reduction_kernels();
  register_sparse_kernels();
  register_unary_kernels();
  register_update_kernels();
}
