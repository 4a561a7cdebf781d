// The CudnnRNN ops that Keras's LSTM and GRU ask of any GPU: one layer, in one direction.
//
// The V3 ops have one more input, the sequences' lengths, and may have the batch first.
#include <string.h>

#include "sequences.h"

static bool has_count(Call *call, const TF_Tensor *tensor, int64_t count) {
  return tensor && require(call, TF_TensorElementCount(tensor) == count,
                           "an input's size does not fit one layer in one direction");
}

static bool read_layer(Call *call, bool v3, Layer *l) {
  const char *mode = call->attributes->rnn_mode;
  *l = (Layer){.cell = strcmp(mode, "lstm") == 0 ? &LSTM : strcmp(mode, "gru") == 0 ? &GRU : NULL,
               .time_major = !v3 || call->attributes->time_major};
  TF_Tensor *x = input(call, 0), *h = input(call, 1), *parameters = input(call, 3);
  if (!parameters || !require(call, l->cell, "the cell must be an LSTM or a GRU") ||
      !require(call, TF_NumDims(x) == 3 && TF_NumDims(h) == 3, "inputs need three dimensions"))
    return false;
  l->steps = TF_Dim(x, l->time_major ? 0 : 1);
  l->batch = TF_Dim(x, l->time_major ? 1 : 0);
  l->features = TF_Dim(x, 2);
  l->units = TF_Dim(h, 2);
  l->width = l->cell->gates * l->units;
  l->x = TF_TensorData(x);
  l->parameters = TF_TensorData(parameters);
  if (v3) {
    TF_Tensor *lengths = input(call, 4);
    if (!has_count(call, lengths, l->batch)) return false;
    l->lengths = TF_TensorData(lengths);
  }
  return has_count(call, parameters, parameter_count(l));
}

static float *output_data(Call *call, int index, const int64_t *dims, int rank) {
  TF_Tensor *tensor = output_at(call, index, dims, rank);
  return tensor ? TF_TensorData(tensor) : NULL;
}

static float *output_sequences(Call *call, const Layer *l, int64_t size) {
  int64_t outer = l->time_major ? l->steps : l->batch, inner = l->time_major ? l->batch : l->steps;
  return output_data(call, 0, (int64_t[]){outer, inner, size}, 3);
}

// Makes an output that starts as a copy of an input, for the work to advance in place.
static float *output_state(Call *call, const Layer *l, int index, int source) {
  TF_Tensor *first = input(call, source);
  int64_t dims[MAX_RANK];
  if (!has_count(call, first, l->batch * l->units)) return NULL;
  float *state = output_data(call, index, dims, copy_dims(first, dims));
  if (state) launch_copy(state, TF_TensorData(first), TF_TensorByteSize(first));
  return state;
}

// A GRU's op has the output for `c` too, as a scalar.
static float *output_c(Call *call, const Layer *l, int source) {
  if (l->cell == &LSTM) return output_state(call, l, 2, source);
  float *unused = output_data(call, 2, NULL, 0);
  if (unused) launch_fill(unused, 0, sizeof *unused);
  return NULL;
}

static void forwards(Call *call, bool v3) {
  Forwards job;
  Layer *l = &job.layer;
  if (!read_layer(call, v3, l)) return;
  job.y = output_sequences(call, l, l->units);
  job.h = output_state(call, l, 1, 1);
  job.c = output_c(call, l, 2);
  l->reserve = output_data(call, 3, (int64_t[]){reserve_count(l)}, 1);
  if (v3) output_at(call, 4, (int64_t[]){0}, 1);
  job.recurrent = scratch(call, l->batch * l->width);
  if (!failed(call)) launch_forwards(job);
}

static void backwards(Call *call, bool v3) {
  Backwards job;
  Layer *l = &job.layer;
  if (!read_layer(call, v3, l)) return;
  int gradients = v3 ? 8 : 7;  // Those of y, h and c, which the reserve follows.
  int64_t rows = l->steps * l->batch;
  TF_Tensor *dy = input(call, gradients), *reserve = input(call, gradients + 3);
  if (!has_count(call, dy, rows * l->units) || !has_count(call, reserve, reserve_count(l))) return;
  job.dy = TF_TensorData(dy);
  l->reserve = TF_TensorData(reserve);
  job.dx = output_sequences(call, l, l->features);
  job.dh = output_state(call, l, 1, gradients + 1);
  job.dc = output_c(call, l, gradients + 2);
  job.d_parameters = output_data(call, 3, (int64_t[]){parameter_count(l)}, 1);
  job.d_gates = scratch(call, rows * l->width);
  job.d_recurrent = scratch(call, rows * l->width);
  if (!failed(call)) launch_backwards(job);
}

KERNEL(metal_rnn) { forwards(call, false); }
KERNEL(metal_rnn_v3) { forwards(call, true); }
KERNEL(metal_rnn_gradient) { backwards(call, false); }
KERNEL(metal_rnn_gradient_v3) { backwards(call, true); }

void register_recurrent_kernels(void) {
  register_kernel("CudnnRNN", metal_rnn, "T", TF_FLOAT, NULL);
  register_kernel("CudnnRNNV3", metal_rnn_v3, "T", TF_FLOAT, NULL);
  register_kernel("CudnnRNNBackprop", metal_rnn_gradient, "T", TF_FLOAT, NULL);
  register_kernel("CudnnRNNBackpropV3", metal_rnn_gradient_v3, "T", TF_FLOAT, NULL);
}
