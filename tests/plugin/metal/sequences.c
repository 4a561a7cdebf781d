// The loops over time. Every product that does not depend on the state is done once for all steps.
#include "sequences.h"

#include <string.h>

// Where the parts of cuDNN's parameters start. The input's weights come first.
typedef struct {
  int64_t state_weights, input_bias, state_bias;
} Parts;

static Parts parts_of(const Layer *l) {
  int64_t weights = l->width * (l->features + l->units);
  return (Parts){l->width * l->features, weights, weights + l->width};
}

// Each has one row for every step of every sequence, in the input's order.
typedef struct {
  float *gates, *earlier_h, *memos;
} Reserve;

static int64_t rows_of(const Layer *l) { return l->steps * l->batch; }

static Reserve reserve_of(const Layer *l) {
  float *earlier_h = l->reserve + rows_of(l) * l->width;
  return (Reserve){l->reserve, earlier_h, earlier_h + rows_of(l) * l->units};
}

int64_t parameter_count(const Layer *l) { return parts_of(l).state_bias + l->width; }
int64_t reserve_count(const Layer *l) { return rows_of(l) * (l->width + 2 * l->units); }

static int64_t row_of(const Layer *l, int64_t step, int64_t sequence) {
  return l->time_major ? step * l->batch + sequence : sequence * l->steps + step;
}

static bool has_ended(const Layer *l, int64_t step, int64_t sequence) {
  return l->lengths && step >= l->lengths[sequence];
}

static void project(Matrix x, const float *weights, const float *bias, int64_t width, float *to) {
  multiply(x, transposed(row_major(weights, width, x.columns)), to);
  apply_epilogue((Epilogue){.bias = bias}, to, x.rows, width);
}

// A sequence that has ended keeps its state, and its outputs are zero.
WORK(run_forwards, Forwards) {
  const Layer *l = &job.layer;
  const float *p = l->parameters;
  Parts parts = parts_of(l);
  Reserve reserve = reserve_of(l);
  int64_t n = l->units, width = l->width, bytes = n * sizeof(float);
  project(row_major(l->x, rows_of(l), l->features), p, p + parts.input_bias, width, reserve.gates);
  for (int64_t t = 0; t < l->steps; t++) {
    project(row_major(job.h, l->batch, n), p + parts.state_weights, p + parts.state_bias, width,
            job.recurrent);
    for (int64_t b = 0; b < l->batch; b++) {
      int64_t row = row_of(l, t, b);
      memcpy(reserve.earlier_h + row * n, job.h + b * n, bytes);
      if (has_ended(l, t, b)) {
        memset(job.y + row * n, 0, bytes);
        continue;
      }
      l->cell->step((Step){n, reserve.gates + row * width, job.recurrent + b * width, job.h + b * n,
                           job.c ? job.c + b * n : NULL, reserve.memos + row * n});
      memcpy(job.y + row * n, job.h + b * n, bytes);
    }
  }
}

static void step_batch_back(const Backwards *job, int64_t t) {
  const Layer *l = &job->layer;
  Reserve reserve = reserve_of(l);
  int64_t n = l->units, width = l->width;
  for (int64_t b = 0; b < l->batch; b++) {
    int64_t row = row_of(l, t, b);
    float *d_gates = job->d_gates + row * width, *d_recurrent = job->d_recurrent + row * width;
    if (has_ended(l, t, b)) {
      memset(d_gates, 0, width * sizeof(float));
      memset(d_recurrent, 0, width * sizeof(float));
      continue;
    }
    for (int64_t j = 0; j < n; j++) job->dh[b * n + j] += job->dy[row * n + j];
    l->cell->step_back((StepBack){n, reserve.gates + row * width, reserve.earlier_h + row * n,
                                  reserve.memos + row * n, job->dh + b * n,
                                  job->dc ? job->dc + b * n : NULL, d_gates, d_recurrent});
  }
  Matrix d_recurrent = row_major(job->d_recurrent + row_of(l, t, 0) * width, l->batch, width);
  d_recurrent.row_stride = row_of(l, 0, 1) * width;
  Matrix weights = row_major(l->parameters + parts_of(l).state_weights, width, n);
  multiply_add(d_recurrent, weights, job->dh);
}

WORK(run_backwards, Backwards) {
  const Layer *l = &job.layer;
  for (int64_t t = l->steps - 1; t >= 0; t--) step_batch_back(&job, t);
  Parts parts = parts_of(l);
  int64_t rows = rows_of(l);
  Matrix d_gates = row_major(job.d_gates, rows, l->width);
  Matrix d_recurrent = row_major(job.d_recurrent, rows, l->width);
  multiply(d_gates, row_major(l->parameters, l->width, l->features), job.dx);
  multiply(transposed(d_gates), row_major(l->x, rows, l->features), job.d_parameters);
  multiply(transposed(d_recurrent), row_major(reserve_of(l).earlier_h, rows, l->units),
           job.d_parameters + parts.state_weights);
  sum_rows(job.d_gates, rows, l->width, job.d_parameters + parts.input_bias);
  sum_rows(job.d_recurrent, rows, l->width, job.d_parameters + parts.state_bias);
}

void launch_forwards(Forwards job) { LAUNCH(run_forwards, job); }
void launch_backwards(Backwards job) { LAUNCH(run_backwards, job); }
