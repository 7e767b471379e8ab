// Small layers, whose steps are too short for separate products and cells. One kernel runs them
// whole. The shape alone decides which those are, so that the bits do not depend on the ISA.
#ifndef KILN_RNN_SMALL_H_
#define KILN_RNN_SMALL_H_

#include "kernel.h"
#include "time_loop.h"

// The most sequences that advance together.
#define KILN_RNN_SMALL_ROWS 4
// The size of a small first-level cache.
#define KILN_RNN_CACHED_FLOATS 8192

// The kernels read the input weights at every step, so those must be few or fit the cache.
KILN_INLINE int kiln_rnn_has_small_shape(const kiln_rnn_layer* layer) {
  const size_t inputs = layer->input_size, hidden = layer->hidden_size;
  return hidden <= KILN_RNN_SMALL_UNITS &&
         (inputs <= 8 || 4 * hidden * (inputs + hidden) <= KILN_RNN_CACHED_FLOATS);
}

// The best kernel, or the next if it has the same bits and its narrower vector holds all of h.
KILN_INLINE const kiln_kernel* kiln_rnn_small_kernel(kiln_family* family,
                                                     const kiln_rnn_layer* layer) {
  const kiln_kernel* best = kiln_choose(family, layer->flags);
  const kiln_kernel* next = best->features != 0 ? best + 1 : best;
  return next->arithmetic == best->arithmetic && next->tile >= layer->hidden_size ? next : best;
}

KILN_INLINE size_t kiln_rnn_small_lanes(const kiln_kernel* kernel) {
  return kernel->scalable ? kiln_rnn_small_table_of(kernel)->lanes() : kernel->tile;
}

// Floats in one direction's weights.
KILN_INLINE size_t kiln_rnn_small_floats(const kiln_rnn_layer* layer, size_t lanes) {
  const size_t units = (layer->hidden_size + lanes - 1) & ~(lanes - 1);
  return units * (4 + layer->gate_blocks * (layer->input_size + layer->hidden_size));
}

// Packs one direction, and returns the end.
KILN_INTERNAL float* kiln_rnn_pack_small(const kiln_rnn_recipe* recipe, size_t lanes,
                                         const kiln_f32_rnn_weights* weights, float* to);

// Takes adjacent sequences through all their steps. With `lengths`, there is only one.
KILN_INTERNAL void kiln_rnn_run_small(const kiln_rnn_job* job, size_t direction, size_t row,
                                      size_t rows);

#endif  // KILN_RNN_SMALL_H_
