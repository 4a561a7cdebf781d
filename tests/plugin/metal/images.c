// Batches of images in either data format. Keras takes any GPU to support channels first.
#include "metal.h"

int64_t count_of(Images i) { return i.batch * i.height * i.width * i.channels; }

// Transposes each of `batch` matrices.
static void transpose_each(Call *call, int64_t batch, int64_t rows, int64_t columns,
                           const float *from, float *to) {
  Walk walk = {0};
  add_dimension(call, &walk, batch, rows * columns, 0);
  add_dimension(call, &walk, columns, 1, 0);
  add_dimension(call, &walk, rows, columns, 0);
  launch_copy_walk(&walk, from, to);
}

bool images_of_dims(Call *call, const int64_t *d, int rank, Images *images) {
  if (!require(call, rank == 4 && (d[0] | d[1] | d[2] | d[3]) >= 0, "images need four dimensions"))
    return false;
  bool first = call->attributes->channels_first;
  *images = first ? (Images){d[0], d[2], d[3], d[1]} : (Images){d[0], d[1], d[2], d[3]};
  return true;
}

bool input_images(Call *call, int index, Images *images, const float **data) {
  TF_Tensor *tensor = input(call, index);
  int64_t dims[MAX_RANK];
  if (!tensor || !images_of_dims(call, dims, copy_dims(tensor, dims), images)) return false;
  *data = TF_TensorData(tensor);
  if (!call->attributes->channels_first) return true;
  float *last = scratch(call, count_of(*images));
  if (!last) return false;
  int64_t pixels = images->height * images->width;
  transpose_each(call, images->batch, images->channels, pixels, *data, last);
  *data = last;
  return true;
}

bool output_images(Call *call, Images i, float **data) {
  if (call->attributes->channels_first) return (*data = scratch(call, count_of(i)));
  TF_Tensor *tensor = output(call, (int64_t[]){i.batch, i.height, i.width, i.channels}, 4);
  if (tensor) *data = TF_TensorData(tensor);
  return tensor;
}

void finish_images(Call *call, Images i, const float *data) {
  if (!call->attributes->channels_first) return;
  TF_Tensor *tensor = output(call, (int64_t[]){i.batch, i.channels, i.height, i.width}, 4);
  if (tensor)
    transpose_each(call, i.batch, i.height * i.width, i.channels, data, TF_TensorData(tensor));
}
