#include "step.h"

// The recurrent weights are read in blocks of about this many floats.
#define KILN_RNN_SWEEP_FLOATS 8192

void kiln_rnn_multiply(const kiln_rnn_step* step, const kiln_f32_panels* layout,
                       const float* panels, const float* a, const float* bias, uint32_t flags,
                       float* product, size_t product_stride) {
  // A multiple of every kernel's patch width: a power of two for one row, or 3 vectors for more.
  size_t width = layout->lanes * (step->rows == 1 ? 8 : 12);
  while (2 * width * layout->k <= KILN_RNN_SWEEP_FLOATS) width *= 2;
  // Odd steps read the blocks backward, and so start with those still in the cache.
  size_t last = 0;
  while (last + width < layout->n) last += width;
  for (size_t done = 0; done <= last; done += width) {
    const size_t first = step->time % 2 == 0 ? done : last - done;
    kiln_f32_panels_multiply_columns(layout, panels, first, kiln_min(width, layout->n - first),
                                     step->rows, a, layout->k, bias, flags, product,
                                     product_stride);
  }
}
