// One step of one sequence through an LSTM or a GRU.
#ifndef CELLS_H
#define CELLS_H

#include <stdint.h>

// `gates` and `recurrent` have `units` values for each gate. The others have `units` values.
typedef struct {
  int64_t units;
  float *gates;            // The input's share of each gate, which the step turns into the gate.
  const float *recurrent;  // The state's share of each gate.
  float *h, *c;            // The state, which the step advances. A GRU has no `c`.
  float *memo;             // Whatever else the step back needs.
} Step;

typedef struct {
  int64_t units;
  const float *gates, *earlier_h, *memo;
  float *dh, *dc;  // Taken back one step, but for the part that passes through `d_recurrent`.
  float *d_gates, *d_recurrent;
} StepBack;

typedef struct {
  int gates;
  void (*step)(Step);
  void (*step_back)(StepBack);
} Cell;

extern const Cell LSTM, GRU;

#endif
