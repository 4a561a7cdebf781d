// Ops that TensorFlow pins to an embedding's device, where they cannot fall back to the CPU.
//
// A legacy optimizer does that to the whole of a sparse update, and MirroredStrategy to a look-up.
#include <string.h>

#include "metal.h"

typedef struct {
  const float *data;
  float *sums;
  Indices segments;
  int64_t length;
} Segments;

WORK(add_rows, Segments) {
  for (int64_t i = job.segments.count - 1; i >= 0; i--) {
    int64_t row = row_at(job.segments, i);
    for (int64_t j = 0; row >= 0 && j < job.length; j++)
      job.sums[row * job.length + j] += job.data[i * job.length + j];
  }
}

KERNEL(metal_segment_sum) {
  TF_Tensor *data = input(call, 0), *segments = input(call, 1);
  int64_t dims[MAX_RANK + 1];
  if (!require(call, read_integers(call, 2, dims) == 1 && dims[0] >= 0, "the count is not valid"))
    return;
  int rank = 1;
  for (int i = TF_NumDims(segments); i < TF_NumDims(data); i++) dims[rank++] = TF_Dim(data, i);
  TF_Tensor *sums = output(call, dims, rank);
  if (!sums || !require_rows(call, sums, segments) ||
      !require(call, has_gathered_shape(data, sums, segments), "the segments' shape differs"))
    return;
  launch_fill(TF_TensorData(sums), 0, TF_TensorByteSize(sums));
  LAUNCH(add_rows, (Segments){TF_TensorData(data), TF_TensorData(sums), as_indices(segments, sums),
                              row_length(sums)});
}

// The table is [batches, outer, rows, length], and the indices are [batches, picks].
typedef struct {
  const float *table;
  float *picked;
  Indices indices;
  int64_t batches, outer, length;
} Gather;

WORK(pick_rows, Gather) {
  int64_t picks = job.indices.count / job.batches, bytes = job.length * sizeof(float);
  for (int64_t block = 0; block < job.batches * job.outer; block++)
    for (int64_t i = 0; i < picks; i++, job.picked += job.length) {
      int64_t row = row_at(job.indices, block / job.outer * picks + i);
      if (row < 0) memset(job.picked, 0, bytes);
      else memcpy(job.picked, job.table + (block * job.indices.rows + row) * job.length, bytes);
    }
}

KERNEL(metal_gather) {
  TF_Tensor *table = input(call, 0), *indices = input(call, 1);
  int64_t axes[MAX_RANK], from[MAX_RANK], to[2 * MAX_RANK];
  if (!require(call, read_integers(call, 2, axes) == 1, "the axis must be a scalar") ||
      !require_rows(call, table, indices))
    return;
  int rank = copy_dims(table, from), shared = call->attributes->batch_dims, to_rank = 0;
  int64_t axis = axes[0] < 0 ? axes[0] + rank : axes[0];
  if (shared < 0) shared += TF_NumDims(indices);
  bool fits = 0 <= shared && shared <= axis && axis < rank && shared <= TF_NumDims(indices);
  for (int i = 0; fits && i < shared; i++) fits = from[i] == TF_Dim(indices, i);
  if (!require(call, fits, "the axis or batch_dims does not fit the shapes")) return;
  for (int i = 0; i < axis; i++) to[to_rank++] = from[i];
  for (int i = shared; i < TF_NumDims(indices); i++) to[to_rank++] = TF_Dim(indices, i);
  for (int i = axis + 1; i < rank; i++) to[to_rank++] = from[i];
  TF_Tensor *picked = output(call, to, to_rank);
  if (!picked || TF_TensorElementCount(picked) == 0) return;
  Gather job = {TF_TensorData(table), TF_TensorData(picked), as_indices(indices, table)};
  job.indices.rows = from[axis];
  job.batches = product_of(from, shared);
  job.outer = product_of(from + shared, axis - shared);
  job.length = product_of(from + axis + 1, rank - axis - 1);
  LAUNCH(pick_rows, job);
}

typedef struct {
  const int64_t *from;
  int32_t *to;
  int64_t count;
} Narrowing;

WORK(narrow, Narrowing) {
  for (int64_t i = 0; i < job.count; i++) job.to[i] = job.from[i];
}

// The gradient of a gather casts the table's shape.
KERNEL(metal_narrow) {
  TF_Tensor *x = input(call, 0), *y = x ? output_like(call, x) : NULL;
  if (y) LAUNCH(narrow, (Narrowing){TF_TensorData(x), TF_TensorData(y), TF_TensorElementCount(y)});
}

void register_sparse_kernels(void) {
  const Constraint narrowing[] = {{"SrcT", TF_INT64}, {"DstT", TF_INT32}};
  register_kernel_for("Cast", metal_narrow, narrowing, LENGTH(narrowing), NULL);
  register_kernel("GatherV2", metal_gather, "Tparams", TF_FLOAT, (const char *[]){"axis", NULL});
  register_kernel("UnsortedSegmentSum", metal_segment_sum, "T", TF_FLOAT,
                  (const char *[]){"num_segments", NULL});
}
