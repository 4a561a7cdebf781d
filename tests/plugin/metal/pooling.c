// MaxPool and its gradient.
#include <string.h>

#include "metal.h"

typedef struct {
  Window window;
  const float *x, *dy;
  float *result;
} Pool;

// Written so that NaN passes through.
static void find_maxima(const Window *w, const float *x, const int64_t *offsets,
                        float *restrict maxima) {
  int64_t channels = w->in.channels;
  for (int64_t c = 0; c < channels; c++) maxima[c] = -INFINITY;
  for (int64_t place = 0; place < window_places(w); place++)
    for (int64_t c = 0, at = offsets[place]; at >= 0 && c < channels; c++) {
      float value = x[at + c];
      maxima[c] = (value > maxima[c]) | (value != value) ? value : maxima[c];
    }
}

WORK(pool, Pool) {
  const Window *w = &job.window;
  int64_t offsets[window_places(w)];
  for (int64_t pixel = 0; pixel < output_pixels(w); pixel++) {
    window_offsets(w, pixel, offsets);
    find_maxima(w, job.x, offsets, job.result + pixel * w->in.channels);
  }
}

typedef struct {
  Pool pool;
  float *maxima, *unspent;  // One value for each channel.
} Routing;

// Of several equal maxima, the first gets the gradient.
WORK(route_gradients, Routing) {
  const Window *w = &job.pool.window;
  int64_t offsets[window_places(w)], channels = w->in.channels;
  for (int64_t pixel = 0; pixel < output_pixels(w); pixel++) {
    window_offsets(w, pixel, offsets);
    find_maxima(w, job.pool.x, offsets, job.maxima);
    memcpy(job.unspent, job.pool.dy + pixel * channels, channels * sizeof(float));
    for (int64_t place = 0; place < window_places(w); place++)
      for (int64_t c = 0, at = offsets[place]; at >= 0 && c < channels; c++) {
        float unspent = job.unspent[c];
        bool wins = job.pool.x[at + c] == job.maxima[c];
        job.pool.result[at + c] += wins ? unspent : 0;
        job.unspent[c] = wins ? 0 : unspent;
      }
  }
}

static bool prepare(Call *call, Pool *job) {
  const int64_t *sizes = call->attributes->ksize;
  int64_t height = spatial(call, sizes, 0), width = spatial(call, sizes, 1);
  Images in;
  return require(call, product_of(sizes, 4) == height * width, "a pool cannot span channels") &&
         input_images(call, 0, &in, &job->x) &&
         make_window(call, in, height, width, in.channels, &job->window);
}

KERNEL(metal_max_pool) {
  Pool job = {0};
  if (!prepare(call, &job) || !output_images(call, job.window.out, &job.result)) return;
  LAUNCH(pool, job);
  finish_images(call, job.window.out, job.result);
}

KERNEL(metal_max_pool_gradient) {
  Pool job;
  if (!prepare(call, &job) || !input_gradients(call, 2, &job.window, &job.dy)) return;
  Images in = job.window.in;
  float *rows = scratch(call, 2 * in.channels);
  if (!rows || !output_images(call, in, &job.result)) return;
  launch_fill(job.result, 0, count_of(in) * sizeof(float));
  LAUNCH(route_gradients, (Routing){job, rows, rows + in.channels});
  finish_images(call, in, job.result);
}

void register_pooling_kernels(void) {
  register_kernel("MaxPool", metal_max_pool, "T", TF_FLOAT, NULL);
  register_kernel("MaxPoolGrad", metal_max_pool_gradient, "T", TF_FLOAT, NULL);
}
