// Transpose and StridedSlice.
#include "metal.h"

KERNEL(metal_transpose) {
  TF_Tensor *x = input(call, 0);
  int64_t order[MAX_RANK], from[MAX_RANK], to[MAX_RANK];
  int rank = read_integers(call, 1, order);
  if (rank < 0 || !require(call, copy_dims(x, from) == rank, "the permutation's length differs"))
    return;
  Walk walk = {0};
  bool taken[MAX_RANK] = {false};
  for (int i = 0; i < rank; i++) {
    int64_t axis = order[i] < 0 ? order[i] + rank : order[i];
    if (!require(call, 0 <= axis && axis < rank && !taken[axis], "this is no permutation")) return;
    taken[axis] = true;
    to[i] = from[axis];
    if (!add_dimension(call, &walk, to[i], product_of(from + axis + 1, rank - axis - 1), 0)) return;
  }
  TF_Tensor *y = output(call, to, rank);
  if (y) launch_copy_walk(&walk, TF_TensorData(x), TF_TensorData(y));
}

// A slice as it is worked out, one axis of the input after another.
typedef struct {
  int64_t from[MAX_RANK], to[2 * MAX_RANK], offset;
  int from_rank, to_rank, axis;
  Walk walk;
} Slice;

static bool has_bit(int32_t mask, int i) { return i < 32 && (uint32_t)mask >> i & 1; }

static bool take(Call *call, Slice *s, int64_t first, int64_t count, int64_t step) {
  int64_t stride = product_of(s->from + s->axis + 1, s->from_rank - s->axis - 1);
  s->axis++;
  s->offset += first * stride;
  s->to[s->to_rank++] = count;
  return add_dimension(call, &s->walk, count, step * stride, 0);
}

static void take_whole_axes(Call *call, Slice *s, int until) {
  while (s->axis < until) take(call, s, 0, s->from[s->axis], 1);
}

// Python's rule for one end of a slice.
static int64_t clamp(int64_t index, int64_t size, int64_t step) {
  int64_t lowest = step > 0 ? 0 : -1;
  if (index < 0) index += size;
  return index < lowest ? lowest : least(index, size + lowest);
}

static void take_entry(Call *call, Slice *s, int entry, int64_t begin, int64_t end, int64_t step) {
  const Attributes *a = call->attributes;
  if (!require(call, s->axis < s->from_rank && step != 0, "the slice is not valid")) return;
  int64_t size = s->from[s->axis];
  if (has_bit(a->shrink_axis_mask, entry)) {
    if (!require(call, -size <= begin && begin < size, "slice index out of bounds")) return;
    take(call, s, (begin + size) % size, 1, 1);
    s->to_rank--;
    return;
  }
  begin = has_bit(a->begin_mask, entry) ? (step > 0 ? 0 : size - 1) : clamp(begin, size, step);
  end = has_bit(a->end_mask, entry) ? (step > 0 ? size : -1) : clamp(end, size, step);
  int64_t count = (end - begin + step - (step > 0 ? 1 : -1)) / step;
  take(call, s, begin, count < 0 ? 0 : count, step);
}

static bool read_slice(Call *call, Slice *s) {
  const Attributes *a = call->attributes;
  int64_t begin[MAX_RANK], end[MAX_RANK], step[MAX_RANK];
  int entries = read_integers(call, 1, begin);
  bool alike = read_integers(call, 2, end) == entries && read_integers(call, 3, step) == entries;
  require(call, alike, "begin, end and strides must have one length");
  for (int i = 0; i < entries && !failed(call); i++) {
    if (has_bit(a->ellipsis_mask, i)) {
      int later = 0;
      for (int j = i + 1; j < entries; j++) later += !has_bit(a->new_axis_mask, j);
      take_whole_axes(call, s, s->from_rank - later);
    } else if (has_bit(a->new_axis_mask, i)) {
      s->to[s->to_rank++] = 1;
    } else {
      take_entry(call, s, i, begin[i], end[i], step[i]);
    }
  }
  take_whole_axes(call, s, s->from_rank);
  return require(call, s->to_rank <= MAX_RANK, "there are too many dimensions") && !failed(call);
}

KERNEL(metal_strided_slice) {
  TF_Tensor *x = input(call, 0);
  if (!x) return;
  Slice s = {0};
  s.from_rank = copy_dims(x, s.from);
  TF_Tensor *y = read_slice(call, &s) ? output(call, s.to, s.to_rank) : NULL;
  if (!y || TF_TensorElementCount(y) == 0) return;
  const void *first = (const uint32_t *)TF_TensorData(x) + s.offset;
  if (TF_TensorType(x) == TF_INT32) copy_walk(&s.walk, first, TF_TensorData(y));
  else launch_copy_walk(&s.walk, first, TF_TensorData(y));
}

void register_layout_kernels(void) {
  register_kernel("Transpose", metal_transpose, "T", TF_FLOAT, (const char *[]){"perm", NULL});
  register_kernel("StridedSlice", metal_strided_slice, "T", TF_FLOAT,
                  (const char *[]){"begin", "end", "strides", NULL});
  // TensorFlow keeps int32 in host memory. A legacy optimizer's sparse update slices a shape.
  register_kernel("StridedSlice", metal_strided_slice, "T", TF_INT32,
                  (const char *[]){"input", "begin", "end", "strides", "output", NULL});
}
