// The arithmetic of the two recurrent cells.
#include "cells.h"

#include "metal.h"

// Several times faster than tanhf, and as exact relative to 1.
static float squash(float x) { return 2 * sigmoid(2 * x) - 1; }

// The gates are input, forget, candidate and output. The memo is the earlier `c`.
static void lstm_step(Step s) {
  for (int64_t n = s.units, j = 0; j < n; j++) {
    float *gate = s.gates + j;
    const float *recurrent = s.recurrent + j;
    float i = gate[0] = sigmoid(gate[0] + recurrent[0]);
    float f = gate[n] = sigmoid(gate[n] + recurrent[n]);
    float g = gate[2 * n] = squash(gate[2 * n] + recurrent[2 * n]);
    float o = gate[3 * n] = sigmoid(gate[3 * n] + recurrent[3 * n]);
    s.memo[j] = s.c[j];
    s.c[j] = f * s.c[j] + i * g;
    s.h[j] = o * squash(s.c[j]);
  }
}

static void lstm_step_back(StepBack s) {
  for (int64_t n = s.units, j = 0; j < n; j++) {
    float i = s.gates[j], f = s.gates[n + j], g = s.gates[2 * n + j], o = s.gates[3 * n + j];
    float squashed = squash(f * s.memo[j] + i * g);
    float dc = s.dc[j] + s.dh[j] * o * (1 - squashed * squashed);
    s.d_gates[j] = s.d_recurrent[j] = dc * g * i * (1 - i);
    s.d_gates[n + j] = s.d_recurrent[n + j] = dc * s.memo[j] * f * (1 - f);
    s.d_gates[2 * n + j] = s.d_recurrent[2 * n + j] = dc * i * (1 - g * g);
    s.d_gates[3 * n + j] = s.d_recurrent[3 * n + j] = s.dh[j] * squashed * o * (1 - o);
    s.dc[j] = dc * f;
    s.dh[j] = 0;
  }
}

// The gates are update, reset and candidate: Keras swaps the first two only in a CUDA build. The
// memo is the state's share of the candidate.
static void gru_step(Step s) {
  for (int64_t n = s.units, j = 0; j < n; j++) {
    float *gate = s.gates + j;
    float z = gate[0] = sigmoid(gate[0] + s.recurrent[j]);
    float r = gate[n] = sigmoid(gate[n] + s.recurrent[n + j]);
    s.memo[j] = s.recurrent[2 * n + j];
    float g = gate[2 * n] = squash(gate[2 * n] + r * s.memo[j]);
    s.h[j] = z * s.h[j] + (1 - z) * g;
  }
}

static void gru_step_back(StepBack s) {
  for (int64_t n = s.units, j = 0; j < n; j++) {
    float z = s.gates[j], r = s.gates[n + j], g = s.gates[2 * n + j];
    float dg = s.dh[j] * (1 - z) * (1 - g * g);
    s.d_gates[j] = s.d_recurrent[j] = s.dh[j] * (s.earlier_h[j] - g) * z * (1 - z);
    s.d_gates[n + j] = s.d_recurrent[n + j] = dg * s.memo[j] * r * (1 - r);
    s.d_gates[2 * n + j] = dg;
    s.d_recurrent[2 * n + j] = dg * r;
    s.dh[j] *= z;
  }
}

const Cell LSTM = {4, lstm_step, lstm_step_back}, GRU = {3, gru_step, gru_step_back};
