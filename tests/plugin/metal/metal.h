// What the files of the Metal-like family share.
#ifndef METAL_H
#define METAL_H

#include <math.h>

#include "toy.h"

static inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }

// tensors.c

// Device memory for this call's work alone, or NULL once the op has failed.
float *scratch(Call *call, int64_t count);
// An element of an int32 or int64 tensor in host memory.
int64_t integer_at(const TF_Tensor *tensor, int64_t position);
// Reads such a tensor's elements, at most MAX_RANK. Returns their number, or -1 on failure.
int read_integers(Call *call, int index, int64_t *values);
int64_t product_of(const int64_t *dims, int count);

// walk.c: visits a dense result row by row, along with the elements of two strided sources.

enum { MAX_WALKED = 8 };

typedef struct {
  int rank;
  int64_t dims[MAX_WALKED], strides[2][MAX_WALKED];
} Walk;

// Adds a dimension inside those that the walk has. Fails the op where they are too many.
bool add_dimension(Call *call, Walk *walk, int64_t size, int64_t stride, int64_t other_stride);
int64_t walk_rows(const Walk *walk);
int64_t walk_columns(const Walk *walk);
int64_t walk_step(const Walk *walk, int source);
int64_t walk_start(const Walk *walk, int source, int64_t row);
// Copies from the first source. Elements have four bytes.
void copy_walk(const Walk *walk, const void *from, void *to);
void launch_copy_walk(const Walk *walk, const void *from, void *to);

// reductions.c

// Sums the rows of a dense matrix.
void sum_rows(const float *matrix, int64_t rows, int64_t columns, float *sums);

// images.c: kernels work with channels last, and images in the other format are transposed.

typedef struct {
  int64_t batch, height, width, channels;
} Images;

int64_t count_of(Images images);
bool images_of_dims(Call *call, const int64_t *dims, int rank, Images *images);
// These return false once the op has failed.
bool input_images(Call *call, int index, Images *images, const float **data);
bool output_images(Call *call, Images images, float **data);
// Call this after launching the work that fills the data from `output_images`.
void finish_images(Call *call, Images images, const float *data);

// window.c: how a filter or a pool moves over images.

typedef struct {
  int64_t size, stride, dilation, padding;
} Sweep;

typedef struct {
  Images in, out;
  Sweep down, across;
} Window;

// The entry of an attribute such as `strides` for the height (0) or the width (1).
int64_t spatial(const Call *call, const int64_t *attribute, int axis);
bool make_window(Call *call, Images in, int64_t height, int64_t width, int64_t out_channels,
                 Window *window);
bool input_gradients(Call *call, int index, const Window *window, const float **data);
int64_t output_pixels(const Window *window);
// For each place in the window of one output pixel, the input's offset, or -1 in the padding.
void window_offsets(const Window *window, int64_t pixel, int64_t *offsets);
int64_t window_places(const Window *window);

// groups.c

const float *widen_filter(Call *call, const Window *window, int64_t groups, const float *filter);
void narrow_filter(const Window *window, int64_t groups, const float *wide, float *filter);

// The kernels, by file.

void register_arithmetic_kernels(void);
void register_convolution_kernels(void);
void register_layout_kernels(void);
void register_pooling_kernels(void);
void register_random_kernels(void);
void register_recurrent_kernels(void);
void register_reduction_kernels(void);
void register_sparse_kernels(void);
void register_unary_kernels(void);
void register_update_kernels(void);

#endif
