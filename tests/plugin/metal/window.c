// The geometry that convolutions and pools share: strides, dilations and padding.
#include <string.h>

#include "metal.h"

enum { MOST_PLACES = 1 << 18 };  // Work keeps a window's offsets on the stack.

static int dimension_of(const Call *call, int axis) {
  return axis + (call->attributes->channels_first ? 2 : 1);
}

int64_t spatial(const Call *call, const int64_t *attribute, int axis) {
  return attribute[dimension_of(call, axis)];
}

// Returns the output's extent along the axis.
static int64_t make_sweep(Call *call, int axis, int64_t extent, int64_t size, Sweep *sweep) {
  const Attributes *a = call->attributes;
  int64_t stride = spatial(call, a->strides, axis), dilation = spatial(call, a->dilations, axis);
  *sweep = (Sweep){size, stride, dilation ? dilation : 1};  // Pools have no dilations.
  if (!require(call, size > 0 && stride > 0 && dilation >= 0, "the window is not valid")) return 0;
  int64_t span = (size - 1) * sweep->dilation + 1;
  if (strcmp(a->padding, "SAME") == 0) {
    int64_t count = (extent + stride - 1) / stride, lacking = (count - 1) * stride + span - extent;
    sweep->padding = lacking > 0 ? lacking / 2 : 0;
    return count;
  }
  const int64_t *ends = a->explicit_paddings + 2 * dimension_of(call, axis);  // Zero for VALID.
  sweep->padding = ends[0];
  int64_t count = (extent + ends[0] + ends[1] - span + stride) / stride;
  require(call, count >= 0, "the window is larger than the image");
  return count;
}

bool make_window(Call *call, Images in, int64_t height, int64_t width, int64_t out_channels,
                 Window *w) {
  *w = (Window){.in = in, .out = {.batch = in.batch, .channels = out_channels}};
  w->out.height = make_sweep(call, 0, in.height, height, &w->down);
  w->out.width = make_sweep(call, 1, in.width, width, &w->across);
  require(call, product_of(call->attributes->strides, 4) == w->down.stride * w->across.stride,
          "a window moves over the height and the width only");
  require(call, window_places(w) <= MOST_PLACES, "the window is too large");
  return !failed(call);
}

bool input_gradients(Call *call, int index, const Window *w, const float **data) {
  Images given;
  return input_images(call, index, &given, data) &&
         require(call, memcmp(&given, &w->out, sizeof given) == 0, "the gradients' shape differs");
}

int64_t output_pixels(const Window *w) { return w->out.batch * w->out.height * w->out.width; }
int64_t window_places(const Window *w) { return w->down.size * w->across.size; }

void window_offsets(const Window *w, int64_t pixel, int64_t *offsets) {
  int64_t row = pixel / w->out.width, image = row / w->out.height;
  int64_t top = row % w->out.height * w->down.stride - w->down.padding;
  int64_t left = pixel % w->out.width * w->across.stride - w->across.padding;
  for (int64_t i = 0; i < w->down.size; i++)
    for (int64_t j = 0; j < w->across.size; j++) {
      int64_t y = top + i * w->down.dilation, x = left + j * w->across.dilation;
      bool inside = 0 <= y && y < w->in.height && 0 <= x && x < w->in.width;
      *offsets++ = inside ? ((image * w->in.height + y) * w->in.width + x) * w->in.channels : -1;
    }
}
