// Conv2D, its fused form and its gradients, as matrix products over rows of patches.
#include <string.h>

#include "metal.h"

// Patches are made for this many pixels at a time, so that they stay in the cache. It is a whole
// number of the product's tiles.
enum { CHUNK = 252 };

typedef struct {
  Window window;
  const float *x, *filter, *dy;
  float *result, *patches;
  int64_t patch_size, groups;
  Epilogue epilogue;  // Its bias is NULL where nothing is fused.
} Convolution;

static Matrix read_patches(const Convolution *job, int64_t first, int64_t count) {
  const Window *w = &job->window;
  int64_t places = window_places(w), offsets[places], channels = w->in.channels;
  float *to = job->patches;
  for (int64_t pixel = first; pixel < first + count; pixel++) {
    window_offsets(w, pixel, offsets);
    for (int64_t place = 0; place < places; place++, to += channels)
      if (offsets[place] < 0) memset(to, 0, channels * sizeof *to);
      else memcpy(to, job->x + offsets[place], channels * sizeof *to);
  }
  return row_major(job->patches, count, job->patch_size);
}

static void add_patches_to_result(const Convolution *job, int64_t first, int64_t count) {
  const Window *w = &job->window;
  int64_t places = window_places(w), offsets[places], channels = w->in.channels;
  const float *from = job->patches;
  for (int64_t pixel = first; pixel < first + count; pixel++) {
    window_offsets(w, pixel, offsets);
    for (int64_t place = 0; place < places; place++, from += channels)
      for (int64_t c = 0, at = offsets[place]; at >= 0 && c < channels; c++)
        job->result[at + c] += from[c];
  }
}

WORK(convolve, Convolution) {
  int64_t pixels = output_pixels(&job.window), filters = job.window.out.channels;
  Matrix filter = row_major(job.filter, job.patch_size, filters);
  for (int64_t first = 0; first < pixels; first += CHUNK) {
    int64_t count = least(CHUNK, pixels - first);
    float *y = job.result + first * filters;
    multiply(read_patches(&job, first, count), filter, y);
    if (job.epilogue.bias) apply_epilogue(job.epilogue, y, count, filters);
  }
}

WORK(find_input_gradient, Convolution) {
  int64_t pixels = output_pixels(&job.window), filters = job.window.out.channels;
  Matrix filter = transposed(row_major(job.filter, job.patch_size, filters));
  for (int64_t first = 0; first < pixels; first += CHUNK) {
    int64_t count = least(CHUNK, pixels - first);
    multiply(row_major(job.dy + first * filters, count, filters), filter, job.patches);
    add_patches_to_result(&job, first, count);
  }
}

WORK(find_filter_gradient, Convolution) {
  int64_t pixels = output_pixels(&job.window), filters = job.window.out.channels;
  for (int64_t first = 0; first < pixels; first += CHUNK) {
    int64_t count = least(CHUNK, pixels - first);
    Matrix dy = row_major(job.dy + first * filters, count, filters);
    multiply_add(transposed(read_patches(&job, first, count)), dy, job.result);
  }
}

// A filter's dimensions are height, width, input channels of one group, and output channels.
static bool prepare(Call *call, Images in, const int64_t *dims, int rank, Convolution *job) {
  if (!require(call, rank == 4 && dims[2] > 0 && dims[3] > 0, "the filter's shape is not valid"))
    return false;
  job->groups = in.channels / dims[2];
  if (!require(call, job->groups && in.channels % dims[2] == 0 && dims[3] % job->groups == 0,
               "the filter's channels do not match the input's") ||
      !make_window(call, in, dims[0], dims[1], dims[3], &job->window))
    return false;
  job->patch_size = window_places(&job->window) * in.channels;
  job->patches = scratch(call, least(CHUNK, output_pixels(&job->window)) * job->patch_size);
  return job->patches;
}

static bool prepare_with_filter(Call *call, Images in, Convolution *job) {
  TF_Tensor *filter = input(call, 1);
  int64_t dims[MAX_RANK];
  if (!filter || !prepare(call, in, dims, copy_dims(filter, dims), job)) return false;
  job->filter = TF_TensorData(filter);
  if (job->groups > 1) job->filter = widen_filter(call, &job->window, job->groups, job->filter);
  return job->filter;
}

static void forward(Call *call, bool fused) {
  Convolution job = {0};
  Images in;
  if (!input_images(call, 0, &in, &job.x) || !prepare_with_filter(call, in, &job)) return;
  Images out = job.window.out;
  if (fused && !(read_epilogue(call, output_pixels(&job.window), out.channels, &job.epilogue) &&
                 require(call, !job.epilogue.addend.data, "Add cannot be fused with Conv2D")))
    return;
  if (!output_images(call, out, &job.result)) return;
  LAUNCH(convolve, job);
  finish_images(call, out, job.result);
}

KERNEL(metal_conv) { forward(call, false); }
KERNEL(metal_fused_conv) { forward(call, true); }

KERNEL(metal_conv_input_gradient) {
  Convolution job = {0};
  Images in;
  int64_t dims[MAX_RANK];
  if (!images_of_dims(call, dims, read_integers(call, 0, dims), &in) ||
      !prepare_with_filter(call, in, &job) || !input_gradients(call, 2, &job.window, &job.dy) ||
      !output_images(call, in, &job.result))
    return;
  launch_fill(job.result, 0, count_of(in) * sizeof(float));
  LAUNCH(find_input_gradient, job);
  finish_images(call, in, job.result);
}

KERNEL(metal_conv_filter_gradient) {
  Convolution job = {0};
  Images in;
  int64_t dims[MAX_RANK];
  if (!input_images(call, 0, &in, &job.x) ||
      !prepare(call, in, dims, read_integers(call, 1, dims), &job) ||
      !input_gradients(call, 2, &job.window, &job.dy))
    return;
  TF_Tensor *gradient = output(call, dims, 4);
  if (!gradient) return;
  int64_t count = job.patch_size * dims[3];
  job.result = job.groups > 1 ? scratch(call, count) : TF_TensorData(gradient);
  if (!job.result) return;
  launch_fill(job.result, 0, count * sizeof(float));
  LAUNCH(find_filter_gradient, job);
  if (job.groups > 1) narrow_filter(&job.window, job.groups, job.result, TF_TensorData(gradient));
}

void register_convolution_kernels(void) {
  register_kernel("Conv2D", metal_conv, "T", TF_FLOAT, NULL);
  register_kernel("_FusedConv2D", metal_fused_conv, "T", TF_FLOAT, NULL);
  register_kernel("Conv2DBackpropInput", metal_conv_input_gradient, "T", TF_FLOAT,
                  (const char *[]){"input_sizes", NULL});
  register_kernel("Conv2DBackpropFilter", metal_conv_filter_gradient, "T", TF_FLOAT,
                  (const char *[]){"filter_sizes", NULL});
}
