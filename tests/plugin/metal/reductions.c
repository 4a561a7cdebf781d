// Float32 sums and means. They add by halves, so they are accurate and round unlike the CPU's.
#include "metal.h"

enum { BAND = 64, LEAF_ROWS = 8 };

// Sums `width` columns, at most BAND, so that each level's partial sums fit on the stack.
static void sum_band(const float *x, int64_t rows, int64_t stride, int width, float *sums) {
  if (rows <= LEAF_ROWS) {
    for (int j = 0; j < width; j++) sums[j] = 0;
    for (int64_t i = rows - 1; i >= 0; i--)
      for (int j = 0; j < width; j++) sums[j] += x[i * stride + j];
    return;
  }
  float rest[BAND];
  sum_band(x, rows / 2, stride, width, sums);
  sum_band(x + rows / 2 * stride, rows - rows / 2, stride, width, rest);
  for (int j = 0; j < width; j++) sums[j] += rest[j];
}

void sum_rows(const float *matrix, int64_t rows, int64_t columns, float *sums) {
  for (int64_t j = 0; j < columns; j += BAND)
    sum_band(matrix + j, rows, columns, least(BAND, columns - j), sums + j);
}

// Removes the middle dimension of [outer, rows, inner].
typedef struct {
  const float *from;
  float *to;
  int64_t outer, rows, inner;
  float divisor;
} Pass;

WORK(sum_middle, Pass) {
  for (int64_t i = 0; i < job.outer; i++)
    sum_rows(job.from + i * job.rows * job.inner, job.rows, job.inner, job.to + i * job.inner);
  for (int64_t i = 0; i < job.outer * job.inner; i++) job.to[i] /= job.divisor;
}

// One pass for each run of neighbouring axes, the innermost first.
static void reduce(Call *call, const TF_Tensor *x, const bool *reduced, bool mean) {
  int64_t dims[MAX_RANK], kept[MAX_RANK];
  int rank = copy_dims(x, dims), kept_rank = 0, runs = 0;
  for (int i = 0; i < rank; i++) {
    if (!reduced[i] || call->attributes->keep_dims) kept[kept_rank++] = reduced[i] ? 1 : dims[i];
    runs += reduced[i] && (i == 0 || !reduced[i - 1]);
  }
  if (!require(call, runs <= MAX_WALKED, "there are too many dimensions")) return;
  TF_Tensor *result = output(call, kept, kept_rank);
  if (!result) return;
  if (runs == 0) launch_copy(TF_TensorData(result), TF_TensorData(x), TF_TensorByteSize(x));
  Pass pass = {.from = TF_TensorData(x), .inner = 1};
  for (int axis = rank; runs--; pass.from = pass.to) {
    while (!reduced[axis - 1]) pass.inner *= dims[--axis];
    for (pass.rows = 1; axis > 0 && reduced[axis - 1];) pass.rows *= dims[--axis];
    pass.outer = product_of(dims, axis);
    pass.divisor = mean ? pass.rows : 1;
    pass.to = runs ? scratch(call, pass.outer * pass.inner) : TF_TensorData(result);
    if (failed(call)) return;
    LAUNCH(sum_middle, pass);
  }
}

static void reduce_given_axes(Call *call, bool mean) {
  TF_Tensor *x = input(call, 0);
  int64_t axes[MAX_RANK];
  int count = read_integers(call, 1, axes);
  if (count < 0) return;
  bool reduced[MAX_RANK] = {false};
  for (int i = 0, rank = TF_NumDims(x); i < count; i++) {
    if (!require(call, -rank <= axes[i] && axes[i] < rank, "an axis is out of range")) return;
    reduced[(axes[i] + rank) % rank] = true;
  }
  reduce(call, x, reduced, mean);
}

KERNEL(metal_sum) { reduce_given_axes(call, false); }
KERNEL(metal_mean) { reduce_given_axes(call, true); }

KERNEL(metal_bias_gradient) {
  TF_Tensor *x = input(call, 0);
  if (!x || !require(call, TF_NumDims(x) >= 2, "the input needs two dimensions or more")) return;
  int rank = TF_NumDims(x), channels = call->attributes->channels_first ? 1 : rank - 1;
  bool reduced[MAX_RANK];
  for (int i = 0; i < rank; i++) reduced[i] = i != channels;
  reduce(call, x, reduced, false);
}

void register_reduction_kernels(void) {
  const char *const axes[] = {"reduction_indices", NULL};
  register_kernel("Sum", metal_sum, "T", TF_FLOAT, axes);
  register_kernel("Mean", metal_mean, "T", TF_FLOAT, axes);
  register_kernel("BiasAddGrad", metal_bias_gradient, "T", TF_FLOAT, NULL);
}
