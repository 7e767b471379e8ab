// A convolution as a product for each group. A row of A is an output pixel's window, tap by tap.
// Each sum stays in a register for all of k, and leaves it as a byte.

#include "layer.h"

// A block of A stays in the L1 cache, if it then has enough rows to be worth a pass over the
// weights, and otherwise in L2.
#define KILN_I8_NEAR_BYTES (12 * 1024)
#define KILN_I8_FAR_BYTES (192 * 1024)
#define KILN_I8_ENOUGH_ROWS 96

typedef struct kiln_i8_products {
  kiln_i8_conv2d_layer layer;
  kiln_grid grid;
  size_t k, block_m;
} kiln_i8_products;

static size_t kiln_i8_depth(const kiln_i8_conv2d_layer* layer) {
  return kiln_round_up(layer->window.taps * layer->window.group_inputs,
                       layer->table->tiling.depth_unit);
}

static size_t kiln_i8_products_panel_bytes(const kiln_i8_conv2d_layer* layer) {
  return kiln_saturating_product(kiln_i8_depth(layer), layer->table->tiling.width);
}

static uint32_t kiln_i8_products_pack(const kiln_i8_conv2d_layer* layer,
                                      const kiln_i8_weights* weights, size_t output, size_t panel,
                                      size_t lane, int8_t* packed) {
  const size_t group = layer->table->tiling.group, width = layer->table->tiling.width;
  const size_t k = kiln_i8_depth(layer);
  int8_t* column = packed + panel * k * width + lane * group;
  uint32_t sum = 0;
  for (size_t tap = 0, i = 0; tap < layer->window.taps; tap++) {
    for (size_t input = 0; input < layer->window.group_inputs; input++, i++) {
      const int32_t weight = kiln_i8_weight(weights, output, input, tap);
      const size_t within = i & (group - 1);
      column[(i - within) * width + within] = (int8_t)weight;
      sum += (uint32_t)weight;
    }
  }
  return (sum - (uint32_t)k * (uint32_t)layer->facts.weight_zero) * (uint32_t)layer->facts.x_zero;
}

// The scratch has the segments, the rows' terms, and A. These give where the last two start.
static size_t kiln_i8_row_terms_at(const kiln_i8_conv2d_layer* layer) {
  return (layer->window.taps + 1) * sizeof(kiln_i8_segment);
}

static size_t kiln_i8_a_at(const kiln_i8_conv2d_layer* layer, size_t m) {
  return kiln_round_up(kiln_i8_row_terms_at(layer) + m * sizeof(int32_t), KILN_ALIGNMENT);
}

// Pairing rows takes up to three more, and staging overshoots by a panel.
static size_t kiln_i8_scratch_for(const kiln_i8_conv2d_layer* layer, size_t m, size_t a_bytes) {
  const kiln_i8_conv2d_tiling* tiling = &layer->table->tiling;
  const size_t spare = tiling->pairs_rows ? 3 * kiln_i8_depth(layer) : 0;
  const size_t most = KILN_MAX_BYTES / 64;
  if (a_bytes > most || layer->window.taps > most) return SIZE_MAX;
  return kiln_i8_a_at(layer, m) + kiln_round_up(a_bytes + spare, KILN_ALIGNMENT) + KILN_ALIGNMENT;
}

static size_t kiln_i8_products_scratch(const kiln_i8_conv2d_layer* layer) {
  const kiln_i8_conv2d_tiling* tiling = &layer->table->tiling;
  const size_t row = kiln_i8_depth(layer) * tiling->operand_bytes, pixels = layer->window.pixels;
  const size_t block =
      kiln_max(KILN_I8_NEAR_BYTES,
               kiln_min(KILN_I8_FAR_BYTES, kiln_saturating_product(row, KILN_I8_ENOUGH_ROWS)));
  const size_t bytes = kiln_max(block, kiln_saturating_product(row, tiling->rows));
  return kiln_i8_scratch_for(layer, kiln_min(pixels, 4 * KILN_I8_ENOUGH_ROWS),
                             kiln_min(bytes, kiln_saturating_product(row, pixels)));
}

static size_t kiln_i8_most_rows(const kiln_i8_products* call) {
  const kiln_i8_conv2d_tiling* tiling = &call->layer.table->tiling;
  const size_t row = call->k * tiling->operand_bytes;
  const size_t in_l1 = kiln_min(KILN_I8_NEAR_BYTES / row, 4 * KILN_I8_ENOUGH_ROWS);
  return kiln_max(in_l1, kiln_min(KILN_I8_FAR_BYTES / row, KILN_I8_ENOUGH_ROWS));
}

// Adds bytes to a window, as part of its last segment if they follow that in x or in the padding.
static void kiln_i8_append(const kiln_i8_conv2d_layer* layer, const int8_t* x, size_t bytes,
                           size_t pixel_step, kiln_i8_segment* segments, size_t* count) {
  if (bytes == 0) return;
  if (*count != 0) {
    kiln_i8_segment* last = &segments[*count - 1];
    if (x == (last->panel_step != 0 ? last->from + last->bytes : NULL)) {
      last->bytes += bytes;
      return;
    }
  }
  const kiln_i8_segment inside = {x, bytes, pixel_step, layer->table->tiling.width};
  const kiln_i8_segment outside = {layer->padding, bytes, 0, 0};
  segments[(*count)++] = x != NULL ? inside : outside;
}

// Lists the segments of a run's first window, and returns how many there are.
static size_t kiln_i8_cut_window(const kiln_i8_products* call, const kiln_window_place* place,
                                 size_t group, kiln_i8_segment* segments) {
  const kiln_i8_conv2d_layer* layer = &call->layer;
  const kiln_window_run* run = &place->run;
  const size_t inputs = layer->window.group_inputs, columns = layer->window.across.kernel;
  const size_t together = run->x_column == inputs ? run->columns : 1;
  size_t count = 0, done = 0;
  for (size_t row = 0; row < run->rows; row++) {
    const size_t start = ((place->first_row + row) * columns + place->first_column) * inputs;
    const int8_t* x = (const int8_t*)run->x + row * run->x_row + group * inputs;
    kiln_i8_append(layer, NULL, start - done, 0, segments, &count);
    for (size_t column = 0; column < run->columns; column += together) {
      kiln_i8_append(layer, x + column * run->x_column, together * inputs, run->x_pixel, segments,
                     &count);
    }
    done = start + run->columns * inputs;
  }
  kiln_i8_append(layer, NULL, call->k - done, 0, segments, &count);
  return count;
}

// Interleaves the rows that start two further on. An odd last row is paired with itself.
static void kiln_i8_pair_rows(size_t m, size_t k, int8_t* a) {
  for (size_t row = 0; row < m; row += 2, a += 2 * k) {
    const int8_t *first = a + 2 * k, *second = m - row > 1 ? first + k : first;
    for (size_t i = 0; i < k; i += 8) {
      KILN_MEMCPY(a + 2 * i, first + i, 8);
      KILN_MEMCPY(a + 2 * i + 8, second + i, 8);
    }
  }
}

static void kiln_i8_stage(const kiln_i8_products* call, size_t m0, size_t m, size_t group,
                          kiln_i8_segment* segments, int8_t* a) {
  const kiln_i8_conv2d_layer* layer = &call->layer;
  const kiln_i8_conv2d_tiling* tiling = &layer->table->tiling;
  const kiln_box box = {m0, m, 0, 0};
  for (size_t done = 0; done < m;) {
    const kiln_window_place place = kiln_window_at(&layer->window, &box, m0 + done);
    const size_t row = done + (tiling->pairs_rows ? 2 : 0);
    kiln_i8_gather_job job = {place.run.pixels,  kiln_i8_cut_window(call, &place, group, segments),
                              segments,          (const int8_t*)layer->window.x_end,
                              layer->facts.flip, a + row * call->k * tiling->operand_bytes};
    if (job.count == 1 && segments->pixel_step == segments->bytes) {
      segments->bytes *= job.pixels;
      job.pixels = 1;
    }
    layer->table->gather(&job);
    done += place.run.pixels;
  }
  if (tiling->pairs_rows) kiln_i8_pair_rows(m, call->k, a);
}

static void kiln_i8_products_task(const void* argument, size_t task, char* scratch) {
  const kiln_i8_products* call = (const kiln_i8_products*)argument;
  const kiln_i8_conv2d_layer* layer = &call->layer;
  const kiln_window* window = &layer->window;
  const kiln_box box = kiln_grid_box(&call->grid, task);
  const size_t width = layer->table->tiling.width;
  const size_t group_panels = kiln_divide_up(window->group_outputs, width);
  int8_t* a = (int8_t*)scratch + kiln_i8_a_at(layer, call->block_m);
  kiln_i8_conv2d_block block;
  block.n = box.n;
  block.k = call->k;
  block.a = a;
  block.weight_zero = layer->facts.weight_zero;
  block.row_terms = (int32_t*)(void*)(scratch + kiln_i8_row_terms_at(layer));
  block.ldy = window->out_channels;
  for (size_t m0 = box.m0; m0 < box.m0 + box.m; m0 += call->block_m) {
    block.m = kiln_min(call->block_m, box.m0 + box.m - m0);
    for (size_t group = 0; group < window->groups; group++) {
      const size_t panel = group * group_panels + box.n0 / width;
      kiln_i8_stage(call, m0, block.m, group, (kiln_i8_segment*)(void*)scratch, a);
      block.b = layer->weights + panel * call->k * width;
      block.y = (int8_t*)window->y + m0 * block.ldy + group * window->group_outputs + box.n0;
      block.output = kiln_i8_output_from(layer, panel);
      layer->table->multiply(&block);
    }
  }
}

static kiln_status kiln_i8_products_run(const kiln_i8_conv2d_layer* layer) {
  const kiln_i8_conv2d_tiling* tiling = &layer->table->tiling;
  const kiln_window* window = &layer->window;
  const kiln_conv_options* options = layer->options;
  kiln_i8_products call;
  call.layer = *layer;
  call.k = kiln_i8_depth(layer);
  kiln_window_flatten(&call.layer.window);
  kiln_grid_init(&call.grid, window->pixels, window->group_outputs,
                 window->taps * window->in_channels, tiling->rows, tiling->width, KILN_FETCH_COST,
                 options->parallel);
  const size_t m = call.grid.task_m;
  call.block_m = kiln_min(kiln_i8_even_piece(m, kiln_i8_most_rows(&call), tiling->rows), m);
  const size_t a_bytes = kiln_saturating_product(call.block_m, call.k * tiling->operand_bytes);
  const kiln_tasks tasks = {kiln_i8_products_task, &call, call.grid.tasks, call.grid.threads,
                            kiln_i8_scratch_for(layer, call.block_m, a_bytes)};
  return kiln_run_tasks(&tasks, options->parallel, options->workspace, options->workspace_size);
}

const kiln_i8_conv2d_method kiln_i8_conv2d_by_products = {
    0, kiln_i8_products_panel_bytes, kiln_i8_products_pack, kiln_i8_products_scratch,
    kiln_i8_products_run};
