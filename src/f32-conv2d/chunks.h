// A group's terms, taps by channels, cut into chunks that suit the cache. Each chunk has panels of
// its own, so that the packed weights lie in the order of their use.
#ifndef KILN_F32_CONV2D_CHUNKS_H_
#define KILN_F32_CONV2D_CHUNKS_H_

#include "layer.h"

// The most terms in a chunk.
#define KILN_CONV2D_DEPTH 640

// Along the rows of taps, their columns and their channels.
typedef struct kiln_conv2d_extent {
  size_t rows, columns, channels;
} kiln_conv2d_extent;

typedef struct kiln_conv2d_chunks {
  const kiln_conv2d_layer* layer;
  int has_dense_rows;  // Whether a row of taps is adjacent in x. If not, a chunk has only one.
  kiln_conv2d_extent size, counts;
  size_t count;         // In one group.
  size_t width;         // A group's outputs, in whole panels.
  size_t group_floats;  // SIZE_MAX if that overflows.
} kiln_conv2d_chunks;

typedef struct kiln_conv2d_chunk {
  size_t group;
  kiln_window_taps rows, columns, channels;
  int is_first, is_last;  // Of its group.
  kiln_f32_panels layout;
  size_t at;  // Of its panels, in the layer's weights.
} kiln_conv2d_chunk;

// Even pieces of `whole`, of which each takes at most the depth if one unit of it takes `k`.
KILN_INLINE size_t kiln_conv2d_piece(size_t whole, size_t k, size_t* count) {
  const size_t piece = kiln_gemm_block_size(whole, KILN_CONV2D_DEPTH / k, 1);
  *count = kiln_divide_up(whole, piece);
  return piece;
}

KILN_INLINE kiln_conv2d_chunks kiln_conv2d_chunks_of(const kiln_conv2d_layer* layer) {
  const kiln_window_axis* across = &layer->window.across;
  const size_t inputs = layer->window.group_inputs;
  kiln_conv2d_chunks chunks;
  kiln_conv2d_extent *size = &chunks.size, *counts = &chunks.counts;
  chunks.layer = layer;
  chunks.has_dense_rows =
      across->kernel == 1 || (layer->window.groups == 1 && across->dilation == 1);
  const size_t row = chunks.has_dense_rows ? across->kernel * inputs : KILN_CONV2D_DEPTH;
  size->channels = kiln_conv2d_piece(inputs, 1, &counts->channels);
  size->columns = kiln_conv2d_piece(across->kernel, inputs, &counts->columns);
  size->rows = kiln_conv2d_piece(layer->window.down.kernel, row, &counts->rows);
  chunks.count = counts->rows * counts->columns * counts->channels;
  chunks.width = kiln_round_up(layer->window.group_outputs, layer->tiling.lanes);
  // A panel may have one row more than its chunk has terms.
  chunks.group_floats =
      kiln_saturating_product(layer->window.taps * inputs + chunks.count, chunks.width);
  return chunks;
}

KILN_INLINE kiln_window_taps kiln_conv2d_cut(size_t index, size_t size, size_t whole) {
  const kiln_window_taps cut = {index * size, kiln_min(size, whole - index * size)};
  return cut;
}

// `index` counts through all groups.
KILN_INLINE kiln_conv2d_chunk kiln_conv2d_chunk_at(const kiln_conv2d_chunks* chunks, size_t index) {
  const kiln_conv2d_layer* layer = chunks->layer;
  const kiln_conv2d_extent size = chunks->size, counts = chunks->counts;
  const size_t within = index % chunks->count, taps = within / counts.channels;
  const size_t columns = layer->window.across.kernel, inputs = layer->window.group_inputs;
  kiln_conv2d_chunk chunk;
  chunk.group = index / chunks->count;
  chunk.rows = kiln_conv2d_cut(taps / counts.columns, size.rows, layer->window.down.kernel);
  chunk.columns = kiln_conv2d_cut(taps % counts.columns, size.columns, columns);
  chunk.channels = kiln_conv2d_cut(within % counts.channels, size.channels, inputs);
  chunk.is_first = within == 0;
  chunk.is_last = within == chunks->count - 1;
  chunk.layout =
      kiln_conv2d_layout(layer, chunk.rows.count * chunk.columns.count * chunk.channels.count);
  const size_t before =
      (chunk.rows.first * columns + chunk.columns.first) * inputs + chunk.channels.first;
  chunk.at = chunk.group * chunks->group_floats + (before + within) * chunks->width;
  return chunk;
}

#endif  // KILN_F32_CONV2D_CHUNKS_H_
