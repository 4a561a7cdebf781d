// What the files of the test plugin share.
//
// The sources in this folder go into every build. Each subfolder completes them to one family.
#ifndef TOY_H
#define TOY_H

#include <stdbool.h>  // TensorFlow's headers use bool without including it.

// kernels.h defines this constant, which in C gives every file its own clashing copy.
#pragma weak TF_InputRange_Args_STRUCT_SIZE
#include "tensorflow/c/kernels.h"

#define EXPORT __attribute__((visibility("default")))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

// What each family supplies: its names and kernels.

typedef struct {
  const char *platform, *device_type, *hardware;
  bool pooled;       // Whether TensorFlow's own allocator pools the device's memory.
  bool synchronous;  // Whether a kernel's inputs hold their values by the time that it is called.
} Family;

extern const Family FAMILY;

void register_kernels(void);

// What each family supplies: its settings and memory.

void read_settings(void);
bool setting_is_on(const char *name);

enum { POOL_ALIGNMENT = 256 };  // What TensorFlow's pooling allocator assumes of a region.

void *device_allocate(uint64_t size);
void device_free(void *memory);

// What each family supplies: its stream.
//
// A kernel checks shapes, allocates its outputs and launches work. Only work may touch the values
// in device memory, since earlier work may still be writing them. Work runs in the order of launch.

typedef void Work(const void *job);

// Defines Work whose body sees its arguments as `job`.
#define WORK(name, Job)                                                 \
  static void name##_body(Job job);                                     \
  static void name(const void *job) { name##_body(*(Job const *)job); } \
  static void name##_body(Job job)

#define LAUNCH(work, ...) launch(work, &(__VA_ARGS__), sizeof(__VA_ARGS__))

// The job is copied, so it may be a local variable.
void launch(Work *work, const void *job, size_t size);
uint64_t launched_count(void);
uint64_t finished_count(void);
void await_finished(uint64_t count);

// transfers.c

void launch_copy(void *to, const void *from, uint64_t size);
void launch_fill(void *to, uint32_t word, uint64_t size);

// executor.c

void describe_executor(SP_StreamExecutor *executor);

// attributes.c

// The attributes that any of the kernels needs; zero where an op has no such attribute.
typedef struct {
  TF_Bool transpose_a, transpose_b, validate_shape, use_nesterov, update_slots;
  TF_Bool keep_dims, time_major, channels_first;
  int32_t batch_dims, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask;
  int64_t seed, seed2, strides[4], dilations[4], ksize[4], explicit_paddings[8];
  char padding[16], rnn_mode[16];
  char fused_ops[64];     // Joined by commas.
  _Atomic uint64_t runs;  // No attribute: a random op counts its node's runs here.
} Attributes;

void *read_attributes(TF_OpKernelConstruction *node);

// call.c: one run of a kernel.

// Owns the tensors that a kernel asks for, so that the kernel can return at any point.
typedef struct {
  TF_OpKernelContext *context;
  Attributes *attributes;
  TF_Status *status;
  struct TF_VariableInputLockHolder *locks;
  TF_Tensor *tensors[24];
  int tensor_count;
} Call;

typedef void Kernel(void *attributes, TF_OpKernelContext *context);

// Defines a Kernel whose body sees its run as `call`.
#define KERNEL(name)                                               \
  static void name##_body(Call *call);                             \
  static void name(void *attributes, TF_OpKernelContext *context) { \
    run_kernel(name##_body, attributes, context);                  \
  }                                                                \
  static void name##_body(Call *call)

typedef struct {
  const char *attribute;
  TF_DataType type;
} Constraint;

void run_kernel(void (*body)(Call *), void *attributes, TF_OpKernelContext *context);
void register_kernel_for(const char *op, Kernel *kernel, const Constraint *types, int count,
                         const char *const *on_host);
void register_kernel(const char *op, Kernel *kernel, const char *type_attribute, TF_DataType type,
                     const char *const *on_host);

bool failed(const Call *call);
// Returns `condition`, and fails the op with `message` where it is false.
bool require(Call *call, bool condition, const char *message);
// These return NULL once the op has failed.
TF_Tensor *own(Call *call, TF_Tensor *tensor);
TF_Tensor *input(Call *call, int index);
TF_Tensor *output_at(Call *call, int index, const int64_t *dims, int rank);
TF_Tensor *output(Call *call, const int64_t *dims, int rank);
TF_Tensor *output_like(Call *call, const TF_Tensor *model);
TF_Tensor *variable(Call *call, int index, bool sparse);
// Gives up the tensor that the call got last.
void disown_last(Call *call);
// Locks the variables that are the op's first `count` inputs, until the kernel returns.
void lock_variables(Call *call, int count, bool sparse);
void copy_tensor(TF_OpKernelContext *context, TF_Tensor *source, TF_Tensor *destination);

// shapes.c

enum { MAX_RANK = 254 };  // TensorFlow's own limit.

bool same_shape(const TF_Tensor *a, const TF_Tensor *b);
// Whether `rows` has the shape of `table[indices]`.
bool has_gathered_shape(const TF_Tensor *rows, const TF_Tensor *table, const TF_Tensor *indices);
int copy_dims(const TF_Tensor *tensor, int64_t *dims);  // Returns the rank.

// Indices into a table of `rows` rows.
typedef struct {
  const void *data;
  TF_DataType type;
  int64_t count, rows;
} Indices;

Indices as_indices(const TF_Tensor *indices, const TF_Tensor *table);
// The row that an index names, or -1 where it is out of range.
int64_t row_at(Indices indices, int64_t position);
// Whether `indices` can index `table`; fails the op where not. Only a synchronous device can check
// their values, so work must pass over those that are out of range.
bool require_rows(Call *call, const TF_Tensor *table, const TF_Tensor *indices);
int64_t row_length(const TF_Tensor *table);

// matmul.c

typedef struct {
  const float *data;
  int64_t rows, columns, row_stride, column_stride;
} Matrix;

static inline Matrix transposed(Matrix m) {
  return (Matrix){m.data, m.columns, m.rows, m.column_stride, m.row_stride};
}

static inline Matrix row_major(const float *data, int64_t rows, int64_t columns) {
  return (Matrix){data, rows, columns, columns, 1};
}

void multiply(Matrix a, Matrix b, float *product);
void multiply_add(Matrix a, Matrix b, float *sum);

// epilogue.c: what a fused kernel does to its product.

typedef struct {
  const float *bias;
  Matrix addend;  // Its data is NULL where there is none.
  bool relu;
} Epilogue;

// Reads the op's fused_ops, and its inputs from the third on, for a product of this size.
bool read_epilogue(Call *call, int64_t rows, int64_t columns, Epilogue *epilogue);
void apply_epilogue(Epilogue epilogue, float *product, int64_t rows, int64_t columns);

// dense.c, activations.c, variables.c, optimizers.c

void register_dense_kernels(void);
void register_activation_kernels(void);
void register_variable_kernels(TF_DataType type, bool with_arithmetic);
void register_row_kernels(TF_DataType type, bool with_arithmetic);
void register_optimizer_kernels(void);

// faults.c: the only file that knows which build this is.

void fault_on_load(void);
bool fault_has_no_compute_kernels(void);
void fault_on_matmul(int64_t step);
void fault_on_relu(int rank);
bool fault_drops_relu(int rank, int64_t step);
bool fault_drops_relu_mask(void);
void fault_on_fused_matmul(void);
bool fault_drops_fused_relu(void);

#endif
