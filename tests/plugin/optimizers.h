// What a kernel for an optimizer's update is made of.
#ifndef OPTIMIZERS_H
#define OPTIMIZERS_H

#include "toy.h"

enum { MAX_VARIABLES = 4, MAX_SCALARS = 6 };

// One run of elements to update. Variables and scalars are in the order of the op's inputs.
typedef struct {
  float *variables[MAX_VARIABLES];
  float scalars[MAX_SCALARS];
  const float *gradient;
  int64_t count;
  bool use_nesterov, update_slots;
} Span;

typedef void Rule(Span);

// The op's inputs are `variables` variables and then scalars, among which the gradient stands at
// `gradient_at`, with its indices next where the op is sparse.
void apply(Call *call, Rule *rule, int variables, int gradient_at, bool sparse);

#endif
