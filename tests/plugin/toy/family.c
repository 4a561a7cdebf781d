// The toy family: the smallest device that Keras trains on, synchronous and over malloc.
#include <stdlib.h>

#include "toy.h"

// With the type "GPU", Keras's LSTM would demand a CudnnRNN kernel.
const Family FAMILY = {
    .platform = "TOY",
    .device_type = "TOY",
    .hardware = "Toy device",
    .pooled = true,
    .synchronous = true,
};

void *device_allocate(uint64_t size) {
  void *memory;
  return posix_memalign(&memory, POOL_ALIGNMENT, size) ? NULL : memory;
}

void device_free(void *memory) { free(memory); }

// All work is done by the time that its launch returns, so there is never any to count.
void launch(Work *work, const void *job, size_t size) { work(job); }
uint64_t launched_count(void) { return 0; }
uint64_t finished_count(void) { return 0; }
void await_finished(uint64_t count) {}

void register_kernels(void) {
  const TF_DataType added[] = {TF_FLOAT, TF_DOUBLE, TF_INT64, TF_UINT32, TF_UINT64};
  const TF_DataType stored[] = {TF_HALF,     TF_BOOL,   TF_INT8,      TF_UINT8,     TF_INT16,
                                TF_BFLOAT16, TF_UINT16, TF_COMPLEX64, TF_COMPLEX128};
  for (size_t i = 0; i < LENGTH(added); i++) {
    register_variable_kernels(added[i], true);
    register_row_kernels(added[i], true);
  }
  for (size_t i = 0; i < LENGTH(stored); i++) {
    register_variable_kernels(stored[i], false);
    register_row_kernels(stored[i], false);
  }
  register_optimizer_kernels();
  if (fault_has_no_compute_kernels()) return;
  register_dense_kernels();
  register_activation_kernels();
}
