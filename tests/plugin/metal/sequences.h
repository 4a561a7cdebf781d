// A batch of sequences through one recurrent layer, forwards and back.
#ifndef SEQUENCES_H
#define SEQUENCES_H

#include "cells.h"
#include "metal.h"

typedef struct {
  const Cell *cell;
  int64_t steps, batch, features, units, width;  // The width is that of all gates together.
  bool time_major;
  const int32_t *lengths;  // NULL where every sequence takes all steps.
  const float *x, *parameters;
  float *reserve;  // What the pass forwards leaves for the pass back.
} Layer;

// `h` and `c` hold the first state, and are left holding the last.
typedef struct {
  Layer layer;
  float *y, *h, *c;
  float *recurrent;  // Scratch of batch x width.
} Forwards;

// `dh` and `dc` hold the last state's gradient, and are left holding the first's.
typedef struct {
  Layer layer;
  const float *dy;
  float *dx, *dh, *dc, *d_parameters;
  float *d_gates, *d_recurrent;  // Scratch of steps x batch x width each.
} Backwards;

int64_t parameter_count(const Layer *layer);
int64_t reserve_count(const Layer *layer);
void launch_forwards(Forwards job);
void launch_backwards(Backwards job);

#endif
