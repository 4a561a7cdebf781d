// A grouped convolution, as an ordinary one whose filter is zero between the groups.
//
// That wastes work, but grouped convolutions are rare and then need no kernels of their own.
#include "metal.h"

typedef struct {
  Window window;
  int64_t groups;
  const float *from;
  float *to;
  bool widens;
} Regrouping;

WORK(regroup, Regrouping) {
  int64_t channels = job.window.in.channels, filters = job.window.out.channels;
  int64_t group_channels = channels / job.groups, group_filters = filters / job.groups, narrow = 0;
  for (int64_t place = 0; place < window_places(&job.window); place++)
    for (int64_t c = 0; c < group_channels; c++)
      for (int64_t f = 0; f < filters; f++, narrow++) {
        int64_t wide = (place * channels + f / group_filters * group_channels + c) * filters + f;
        if (job.widens) job.to[wide] = job.from[narrow];
        else job.to[narrow] = job.from[wide];
      }
}

const float *widen_filter(Call *call, const Window *window, int64_t groups, const float *filter) {
  int64_t count = window_places(window) * window->in.channels * window->out.channels;
  float *wide = scratch(call, count);
  if (!wide) return NULL;
  launch_fill(wide, 0, count * sizeof *wide);
  LAUNCH(regroup, (Regrouping){*window, groups, filter, wide, true});
  return wide;
}

void narrow_filter(const Window *window, int64_t groups, const float *wide, float *filter) {
  LAUNCH(regroup, (Regrouping){*window, groups, wide, filter, false});
}
