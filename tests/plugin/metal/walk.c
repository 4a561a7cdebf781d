// Strided access, which broadcasting, slicing and transposing all need.
#include "metal.h"

// Dimensions are merged where they can be, so that rows are long.
bool add_dimension(Call *call, Walk *walk, int64_t size, int64_t stride, int64_t other_stride) {
  if (size == 1) return true;
  int at = walk->rank - 1;
  if (at >= 0 && walk->strides[0][at] == size * stride &&
      walk->strides[1][at] == size * other_stride) {
    walk->dims[at] *= size;
  } else {
    if (!require(call, walk->rank < MAX_WALKED, "there are too many dimensions")) return false;
    walk->dims[at = walk->rank++] = size;
  }
  walk->strides[0][at] = stride;
  walk->strides[1][at] = other_stride;
  return true;
}

int64_t walk_rows(const Walk *walk) { return product_of(walk->dims, walk->rank - 1); }
int64_t walk_columns(const Walk *walk) { return walk->rank ? walk->dims[walk->rank - 1] : 1; }

int64_t walk_step(const Walk *walk, int source) {
  return walk->rank ? walk->strides[source][walk->rank - 1] : 0;
}

int64_t walk_start(const Walk *walk, int source, int64_t row) {
  int64_t offset = 0;
  for (int i = walk->rank - 2; i >= 0; row /= walk->dims[i--])
    offset += row % walk->dims[i] * walk->strides[source][i];
  return offset;
}

void copy_walk(const Walk *walk, const void *from, void *to) {
  typedef uint32_t Element __attribute__((may_alias));
  int64_t columns = walk_columns(walk), step = walk_step(walk, 0);
  for (int64_t row = 0, rows = walk_rows(walk); row < rows; row++) {
    const Element *source = (const Element *)from + walk_start(walk, 0, row);
    for (int64_t j = 0; j < columns; j++) ((Element *)to)[row * columns + j] = source[j * step];
  }
}

typedef struct {
  Walk walk;
  const void *from;
  void *to;
} Copy;

WORK(copy, Copy) { copy_walk(&job.walk, job.from, job.to); }

void launch_copy_walk(const Walk *walk, const void *from, void *to) {
  LAUNCH(copy, (Copy){*walk, from, to});
}
