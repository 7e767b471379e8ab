// What the two kinds of model share. They need only Kiln and libc.
#ifndef KILN_EXAMPLES_AMP_MODEL_H_
#define KILN_EXAMPLES_AMP_MODEL_H_

#include <stddef.h>

#include "kiln.h"

enum { AMP_BLOCK = 64 };

// An amplifier, with the state of one stream.
typedef struct amp_model {
  // Takes up to AMP_BLOCK samples. It never allocates, so an audio callback may call it.
  void (*process)(struct amp_model* model, size_t samples, const float* in, float* out);
  void (*reset)(struct amp_model* model);
  size_t settling_samples;  // Of silence, which it must hear before a stream.
  struct amp_allocation* allocations;
} amp_model;

// Starts a stream: resets the state, and lets it settle.
void amp_start(amp_model* model);

void amp_destroy(amp_model* model);

// Zeroed memory on a cache line, which lives as long as the model.
void* amp_allocate(amp_model* model, size_t count, size_t size);

// Returns the next `count` weights of a model's flat list, and moves past them.
static inline const float* amp_take(const float** weights, size_t count) {
  *weights += count;
  return *weights - count;
}

#endif  // KILN_EXAMPLES_AMP_MODEL_H_
