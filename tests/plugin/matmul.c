// A blocked matrix product, fast enough for long training runs.
//
// Both operands are copied into small zero-padded panels. That keeps them in the cache, and lets
// one inner loop serve every transpose and every ragged edge.
#include <string.h>

#include "toy.h"

typedef float Vector __attribute__((vector_size(32), may_alias));

// A tile of the product is 6 rows of 2 vectors: 12 of the 16 vector registers.
enum { TILE_ROWS = 6, TILE_COLUMNS = 16, DEPTH = 256, PANELS = 8 };

// Copies `depth` rows of `width` columns, starting at (row, column).
static inline void pack(Matrix m, int64_t row, int64_t column, int64_t depth, int width,
                        float *restrict panel) {
  const float *corner = m.data + row * m.row_stride + column * m.column_stride;
  int64_t columns = least(width, m.columns - column);
  if (columns < width) memset(panel, 0, depth * width * sizeof *panel);
  for (int64_t k = 0; k < depth; k++)
    for (int64_t j = 0; j < columns; j++)
      panel[k * width + j] = corner[k * m.row_stride + j * m.column_stride];
}

// The clones pick the processor's instructions at load, so one wheel runs on any x86-64.
__attribute__((target_clones("fma", "default"))) static void multiply_tile(
    const float *a, const Vector *b, int64_t depth, Vector *tile) {
  Vector sums[TILE_ROWS][2] = {0};
  for (int64_t k = 0; k < depth; k++)
    for (int i = 0; i < TILE_ROWS; i++) {
      sums[i][0] += a[k * TILE_ROWS + i] * b[2 * k];
      sums[i][1] += a[k * TILE_ROWS + i] * b[2 * k + 1];
    }
  for (int i = 0; i < TILE_ROWS; i++) {
    tile[2 * i] = sums[i][0];
    tile[2 * i + 1] = sums[i][1];
  }
}

// Adds the terms from `start` on to the product's columns from `left` on, one block of each.
static void multiply_block(Matrix a, Matrix b, int64_t start, int64_t left, float *product) {
  // Aligned by size: outside the AVX clone, _Alignas(Vector) would give only 16 bytes.
  _Alignas(sizeof(Vector)) float b_panels[PANELS][DEPTH * TILE_COLUMNS];
  _Alignas(sizeof(Vector)) float tile[TILE_ROWS][TILE_COLUMNS];
  float a_panel[DEPTH * TILE_ROWS];
  Matrix a_transposed = transposed(a);
  int64_t depth = least(DEPTH, b.rows - start);
  int64_t panels = least(PANELS, (b.columns - left + TILE_COLUMNS - 1) / TILE_COLUMNS);
  for (int64_t p = 0; p < panels; p++)
    pack(b, start, left + p * TILE_COLUMNS, depth, TILE_COLUMNS, b_panels[p]);
  for (int64_t row = 0; row < a.rows; row += TILE_ROWS) {
    pack(a_transposed, start, row, depth, TILE_ROWS, a_panel);
    for (int64_t p = 0; p < panels; p++) {
      int64_t column = left + p * TILE_COLUMNS;
      multiply_tile(a_panel, (Vector *)b_panels[p], depth, (Vector *)tile);
      for (int64_t i = 0; i < least(TILE_ROWS, a.rows - row); i++)
        for (int64_t j = 0; j < least(TILE_COLUMNS, b.columns - column); j++)
          product[(row + i) * b.columns + column + j] += tile[i][j];
    }
  }
}

void multiply_add(Matrix a, Matrix b, float *sum) {
  for (int64_t start = 0; start < b.rows; start += DEPTH)
    for (int64_t left = 0; left < b.columns; left += PANELS * TILE_COLUMNS)
      multiply_block(a, b, start, left, sum);
}

void multiply(Matrix a, Matrix b, float *product) {
  if (a.rows == 0 || b.columns == 0) return;
  memset(product, 0, a.rows * b.columns * sizeof *product);
  multiply_add(a, b, product);
}
