// A convolution as a product for each group, whose rows are output pixels. Windows are read where
// they lie in x, and their taps in the padding are left out. The blocking driver's k counts chunks.

#include "chunks.h"

// The most pixels in a block, whose list fits on the stack. Every patch's height divides the unit.
#define KILN_CONV2D_HEIGHT 480
#define KILN_CONV2D_HEIGHT_UNIT 24
// A block of weights shares the cache with the next.
#define KILN_CONV2D_BLOCK_FLOATS (KILN_GEMM_BLOCK_BYTES / 2 / sizeof(float))
// How far ahead an image is prefetched.
#define KILN_CONV2D_LEAD_FLOATS 2048

static size_t kiln_conv2d_products_bytes(const kiln_conv2d_layer* layer) {
  return kiln_saturating_product(kiln_conv2d_chunks_of(layer).group_floats,
                                 layer->window.groups * sizeof(float));
}

static void kiln_conv2d_products_pack(const kiln_conv2d_layer* layer,
                                      const kiln_conv2d_weights* weights, float* to) {
  const kiln_conv2d_chunks chunks = kiln_conv2d_chunks_of(layer);
  for (size_t index = 0; index < layer->window.groups * chunks.count; index++) {
    const kiln_conv2d_chunk chunk = kiln_conv2d_chunk_at(&chunks, index);
    for (size_t j = 0; j < layer->window.group_outputs; j++) {
      for (size_t tap = 0, i = 0; i < chunk.layout.k; tap++) {
        const size_t row = chunk.rows.first + tap / chunk.columns.count;
        const size_t column = chunk.columns.first + tap % chunk.columns.count;
        for (size_t channel = 0; channel < chunk.channels.count; channel++, i++) {
          to[chunk.at + kiln_conv2d_panel_index(&chunk.layout, i, j)] = kiln_conv2d_weight(
              weights, chunk.group, j, chunk.channels.first + channel, row, column);
        }
      }
    }
  }
}

// The work of one box of the blocking driver.
typedef struct kiln_conv2d_work {
  const kiln_conv2d_chunks* chunks;
  kiln_conv2d_chunk chunk;
  const float* panels;
  kiln_f32_conv2d_block block;
  kiln_conv2d_region ahead;
} kiln_conv2d_work;

// Pixels whose windows have the same taps of a chunk inside the image.
typedef struct kiln_conv2d_list {
  kiln_f32_conv2d_pixel* pixels;
  size_t count;
  kiln_window_taps rows, columns;
} kiln_conv2d_list;

static void kiln_conv2d_run_list(kiln_conv2d_work* work, const kiln_conv2d_list* list) {
  if (list->count == 0) return;
  const kiln_window* window = &work->chunks->layer->window;
  const kiln_conv2d_chunk* chunk = &work->chunk;
  const size_t tap_floats = chunk->channels.count * chunk->layout.lanes;
  const size_t row_floats = chunk->columns.count * tap_floats;
  kiln_f32_conv2d_block* block = &work->block;
  block->pixels = list->pixels;
  block->m = list->count;
  block->b = work->panels + (list->rows.first - chunk->rows.first) * row_floats +
             (list->columns.first - chunk->columns.first) * tap_floats;
  if (work->chunks->has_dense_rows) {
    block->k = list->columns.count * chunk->channels.count;
    block->pieces = list->rows.count;
    block->a_piece = window->down.dilation * window->across.inputs * window->in_channels;
    block->b_piece = row_floats;
  } else {
    block->k = chunk->channels.count;
    block->pieces = list->columns.count;
    block->a_piece = window->across.dilation * window->in_channels;
    block->b_piece = tap_floats;
  }
  kiln_conv2d_run_block(work->chunks->layer, block, work->ahead);
}

static kiln_window_taps kiln_conv2d_common_taps(kiln_window_taps a, kiln_window_taps b) {
  const size_t first = kiln_max(a.first, b.first);
  const size_t end = kiln_min(a.first + a.count, b.first + b.count);
  const kiln_window_taps both = {first, end > first ? end - first : 0};
  return both;
}

// Makes room for `count` pixels with these taps. A list with other taps is run first.
static kiln_f32_conv2d_pixel* kiln_conv2d_extend(kiln_conv2d_work* work, kiln_conv2d_list* list,
                                                 size_t count, kiln_window_taps rows,
                                                 kiln_window_taps columns) {
  if (rows.first != list->rows.first || rows.count != list->rows.count ||
      columns.first != list->columns.first || columns.count != list->columns.count) {
    kiln_conv2d_run_list(work, list);
    list->count = 0;
    list->rows = rows;
    list->columns = columns;
  }
  list->count += count;
  return list->pixels + list->count - count;
}

// Goes down each band of columns that have the same taps, so that the pixels at the image's sides
// share patches too. Pixels with no tap are listed from the other end of the scratch.
static void kiln_conv2d_run_pixels(kiln_conv2d_work* work, size_t m0, size_t m,
                                   kiln_f32_conv2d_pixel* scratch) {
  const kiln_window* window = &work->chunks->layer->window;
  const kiln_window_axis *down = &window->down, *across = &window->across;
  const kiln_conv2d_chunk* chunk = &work->chunk;
  const size_t width = across->outputs, line = m0 / width, c_step = window->y_pixel;
  kiln_conv2d_list list = {scratch, 0, chunk->rows, chunk->columns};
  kiln_conv2d_list outside = {scratch + m, 0, {chunk->rows.first, 0}, {chunk->columns.first, 0}};
  // A box within one line has only some of the columns.
  const size_t right = m0 % width + m;
  size_t band = 0;
  for (size_t column = right <= width ? right - m : 0; column < kiln_min(right, width);
       column += band) {
    const kiln_window_taps inside = kiln_window_taps_inside(across, column);
    const kiln_window_taps columns = kiln_conv2d_common_taps(chunk->columns, inside);
    band = kiln_window_alike(across, column, inside);
    size_t image = line / down->outputs, row = line % down->outputs;
    for (size_t start = line * width + column; start < m0 + m; start += width, row++) {
      if (row == down->outputs) {
        row = 0;
        image++;
      }
      const size_t first = kiln_max(start, m0), end = kiln_min(start + band, m0 + m);
      if (first >= end) continue;
      const kiln_window_taps rows =
          kiln_conv2d_common_taps(chunk->rows, kiln_window_taps_inside(down, row));
      kiln_f32_conv2d_pixel *to,
          next = {0, kiln_window_output(window, image, row, column + first - start)};
      size_t a_step = 0;
      if (rows.count == 0 || columns.count == 0) {
        outside.count += end - first;
        to = outside.pixels -= end - first;
      } else {
        to = kiln_conv2d_extend(work, &list, end - first, rows, columns);
        const size_t top = image * down->inputs + kiln_window_input(down, row, rows.first);
        const size_t left = kiln_window_input(across, column + first - start, columns.first);
        next.a = (top * across->inputs + left) * window->in_channels;
        a_step = across->stride * window->in_channels;
      }
      KILN_UNROLL
      for (size_t i = 0; i < end - first; i++, next.a += a_step, next.c += c_step) to[i] = next;
    }
  }
  kiln_conv2d_run_list(work, &list);
  if (chunk->is_first || work->block.clamps) kiln_conv2d_run_list(work, &outside);
}

// The weights that follow a box's, or after the last of them, the box's part of the larger image.
static kiln_conv2d_region kiln_conv2d_ahead(const kiln_conv2d_work* work,
                                            const kiln_gemm_box* box) {
  const kiln_conv2d_layer* layer = work->chunks->layer;
  const kiln_window* window = &layer->window;
  const kiln_f32_panels* layout = &work->chunk.layout;
  if (box->n0 + box->n != layout->n || !work->chunk.is_last) {
    const size_t floats = kiln_round_up(box->n, layout->lanes) * layout->column_step;
    const float* end = layer->weights + layer->window.groups * work->chunks->group_floats;
    const float* next = work->panels + floats;
    const kiln_conv2d_region weights = {next, kiln_min(floats, (size_t)(end - next))};
    return weights;
  }
  const int is_x = window->in_channels > window->out_channels &&
                   window->down.inputs == window->down.outputs &&
                   window->across.inputs == window->across.outputs;
  const size_t channels = is_x ? window->in_channels : window->out_channels;
  const size_t all = window->pixels * channels;
  const size_t first = kiln_min(box->m0 * channels + KILN_CONV2D_LEAD_FLOATS, all);
  const kiln_conv2d_region image = {(const float*)(is_x ? window->x : window->y) + first,
                                    kiln_min(box->m * channels, all - first)};
  return image;
}

static void kiln_conv2d_multiply(const void* argument, const kiln_gemm_box* box, char* scratch) {
  kiln_conv2d_work work;
  work.chunks = (const kiln_conv2d_chunks*)argument;
  work.chunk = kiln_conv2d_chunk_at(work.chunks, box->k0);
  const kiln_conv2d_layer* layer = work.chunks->layer;
  const kiln_conv2d_chunk* chunk = &work.chunk;
  const kiln_window* window = &layer->window;
  const size_t channel = chunk->group * layer->window.group_outputs + box->n0;
  work.panels = layer->weights + chunk->at + box->n0 * chunk->layout.column_step;
  work.ahead = kiln_conv2d_ahead(&work, box);
  work.block = kiln_conv2d_block(&chunk->layout, box->n);
  kiln_f32_conv2d_block* block = &work.block;
  block->clamps = chunk->is_last && (layer->output.flags & KILN_GEMM_CLAMP) != 0;
  block->a = (const float*)window->x;
  // An empty image has no such channel.
  if (window->down.inputs != 0 && window->across.inputs != 0) {
    block->a += chunk->group * layer->window.group_inputs + chunk->channels.first;
  }
  block->c = (float*)window->y + channel;
  block->bias = chunk->is_first ? layer->output.bias + channel : NULL;
  block->flags = KILN_GEMM_ACCUMULATE;
  if (chunk->is_first) block->flags &= layer->output.flags;
  block->min = layer->output.min;
  block->max = layer->output.max;
  kiln_conv2d_run_pixels(&work, box->m0, box->m, (kiln_f32_conv2d_pixel*)(void*)scratch);
  // With groups, whole pixels take fewer calls.
  const int is_whole = box->n == window->group_outputs;
  const kiln_box done = {box->m0, box->m, is_whole ? 0 : channel,
                         is_whole ? window->out_channels : box->n};
  if (chunk->is_last && (!is_whole || chunk->group == window->groups - 1))
    kiln_conv2d_activate(layer, &done);
}

static size_t kiln_conv2d_list_bytes(size_t pixels) {
  return kiln_round_up(pixels * sizeof(kiln_f32_conv2d_pixel), KILN_ALIGNMENT);
}

static kiln_status kiln_conv2d_products_run(const kiln_conv2d_layer* layer) {
  const kiln_conv2d_chunks chunks = kiln_conv2d_chunks_of(layer);
  const kiln_f32_gemm_tiling tiling = layer->tiling;
  const size_t depth = chunks.size.rows * chunks.size.columns * chunks.size.channels;
  kiln_gemm_job job;
  kiln_grid_init(&job.grid, layer->window.pixels, layer->window.group_outputs,
                 layer->window.taps * layer->window.in_channels, tiling.m,
                 kiln_max(tiling.lanes, 16), KILN_FETCH_COST, layer->options->parallel);
  job.k = layer->window.groups * chunks.count;
  job.block_k = 1;
  job.block_m = kiln_min(job.grid.task_m, kiln_gemm_block_size(job.grid.task_m, KILN_CONV2D_HEIGHT,
                                                               KILN_CONV2D_HEIGHT_UNIT));
  // One band of rows reads each weight once, and needs no blocks.
  job.block_n =
      job.grid.task_n * depth <= KILN_CONV2D_BLOCK_FLOATS || job.grid.task_m <= tiling.m
          ? job.grid.task_n
          : kiln_gemm_block_size(job.grid.task_n, KILN_CONV2D_BLOCK_FLOATS / depth, 2 * tiling.n);
  job.scratch_bytes = kiln_conv2d_list_bytes(job.block_m);
  job.product = &chunks;
  job.pack_a = NULL;
  job.multiply = kiln_conv2d_multiply;
  return kiln_gemm_run(&job, layer->options->parallel, layer->options->workspace,
                       layer->options->workspace_size);
}

size_t kiln_conv2d_products_scratch(void) { return kiln_conv2d_list_bytes(KILN_CONV2D_HEIGHT); }

const kiln_conv2d_method kiln_conv2d_by_products = {
    kiln_conv2d_products_bytes, kiln_conv2d_products_pack, kiln_conv2d_products_run};
