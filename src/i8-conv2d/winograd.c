// Winograd's F(2x2, 3x3) takes 16 multiplications in place of 36, and in integers it is exact. Its
// terms need 16 bits, so it pays only where the products have those anyway. The weights are
// transformed as they are needed: packed, they would take 3.6 times the memory.

#include "../conv/window/tiles.h"
#include "layer.h"

// With fewer channels, the transforms cost more than they save. With more inputs, four times a sum
// could overflow.
#define KILN_I8_WINOGRAD_FEWEST_CHANNELS 16
#define KILN_I8_WINOGRAD_MOST_INPUTS 896
// Limits of a block: its tiles, and its tiles times its inputs.
#define KILN_I8_WINOGRAD_TILES 54
#define KILN_I8_WINOGRAD_TERMS 9216

typedef struct kiln_i8_winograd {
  const kiln_i8_conv2d_layer* layer;
  kiln_grid grid;
  size_t block_m;
} kiln_i8_winograd;

int kiln_i8_winograd_pays(const kiln_i8_conv2d_layer* layer) {
  const kiln_window* window = &layer->window;
  // Transforming the weights costs as much as two or three more tiles.
  return layer->table->winograd != NULL && kiln_window_has_tiles(window) &&
         kiln_min(window->in_channels, window->out_channels) >= KILN_I8_WINOGRAD_FEWEST_CHANNELS &&
         window->in_channels <= KILN_I8_WINOGRAD_MOST_INPUTS &&
         window->in_channels % layer->table->tiling.width == 0 &&
         2 * (kiln_window_tiles(window) + 3) < window->pixels;
}

// Finds the strides, and returns the scratch's bytes. It ends with the tiles, and a pixel of
// padding. Each stride has a cache line to spare, so that a tile's 16 are in different sets.
static size_t kiln_i8_winograd_lay_out(size_t tiles, size_t terms, size_t width,
                                       kiln_i8_winograd_job* job) {
  job->terms_stride = kiln_round_up(terms, 32) + 32;
  job->weights_stride = kiln_round_up(job->inputs * width, 32) + 32;
  job->products_stride = kiln_round_up(tiles * width, 16) + 16;
  return (16 * job->terms_stride + 4 * job->weights_stride) * sizeof(int16_t) +
         16 * job->products_stride * sizeof(int32_t) +
         kiln_round_up(tiles * sizeof(kiln_i8_winograd_tile) + job->inputs, KILN_ALIGNMENT);
}

size_t kiln_i8_winograd_scratch(const kiln_i8_conv2d_layer* layer) {
  if (layer->table->winograd == NULL || layer->window.taps < 9) return 0;
  const size_t tiles = kiln_min(layer->window.pixels / 2, KILN_I8_WINOGRAD_TILES);
  kiln_i8_winograd_job job;
  job.inputs = kiln_min(layer->window.group_inputs, KILN_I8_WINOGRAD_MOST_INPUTS);
  return kiln_i8_winograd_lay_out(tiles, kiln_min(tiles * job.inputs, KILN_I8_WINOGRAD_TERMS),
                                  layer->table->tiling.width, &job);
}

static void kiln_i8_winograd_task(const void* argument, size_t task, char* scratch) {
  const kiln_i8_winograd* call = (const kiln_i8_winograd*)argument;
  const kiln_i8_conv2d_layer* layer = call->layer;
  const kiln_window* window = &layer->window;
  const kiln_box box = kiln_grid_box(&call->grid, task);
  const size_t height = window->down.outputs, width = window->across.outputs;
  kiln_i8_winograd_job job;
  job.inputs = window->in_channels;
  job.outputs = box.n;
  job.flip = layer->facts.flip;
  job.b = layer->weights + box.n0 * 9 * job.inputs;
  job.weight_zero = layer->facts.weight_zero;
  job.y_pixel = window->out_channels;
  job.y_line = width * job.y_pixel;
  job.output = kiln_i8_output_from(layer, box.n0 / layer->table->tiling.width);
  kiln_i8_winograd_lay_out(call->block_m, call->block_m * job.inputs, layer->table->tiling.width,
                           &job);
  job.terms = (int16_t*)(void*)scratch;
  job.weights = job.terms + 16 * job.terms_stride;
  job.products = (int32_t*)(void*)(job.weights + 4 * job.weights_stride);
  kiln_i8_winograd_tile* tiles =
      (kiln_i8_winograd_tile*)(void*)(job.products + 16 * job.products_stride);
  int8_t* padding = (int8_t*)(tiles + call->block_m);
  for (size_t i = 0; i < job.inputs; i++) padding[i] = layer->padding[0];
  job.tiles = tiles;
  for (size_t first = box.m0; first < box.m0 + box.m; first += job.count) {
    job.count = kiln_min(call->block_m, box.m0 + box.m - first);
    for (size_t i = 0; i < job.count; i++) {
      const kiln_window_tile tile = kiln_window_tile_at(window, first + i);
      const size_t pixel = (tile.image * height + tile.row) * width + tile.column;
      kiln_window_tile_inputs(window, tile, padding, tiles[i].pixels);
      tiles[i].y = (int8_t*)window->y + pixel * job.y_pixel + box.n0;
      tiles[i].rows = kiln_min(height - tile.row, 2);
      tiles[i].columns = kiln_min(width - tile.column, 2);
    }
    layer->table->winograd(&job);
  }
}

kiln_status kiln_i8_winograd_run(const kiln_i8_conv2d_layer* layer) {
  const kiln_i8_conv2d_tiling* tiling = &layer->table->tiling;
  const kiln_conv_options* options = layer->options;
  kiln_i8_winograd call;
  kiln_i8_winograd_job job;
  call.layer = layer;
  job.inputs = layer->window.in_channels;
  kiln_grid_init(&call.grid, kiln_window_tiles(&layer->window), layer->window.out_channels,
                 16 * job.inputs, tiling->rows, tiling->width, KILN_FETCH_COST, options->parallel);
  const size_t most = kiln_min(KILN_I8_WINOGRAD_TILES, KILN_I8_WINOGRAD_TERMS / job.inputs);
  call.block_m =
      kiln_min(kiln_i8_even_piece(call.grid.task_m, most, tiling->rows), call.grid.task_m);
  const kiln_tasks tasks = {
      kiln_i8_winograd_task, &call, call.grid.tasks, call.grid.threads,
      kiln_i8_winograd_lay_out(call.block_m, call.block_m * job.inputs, tiling->width, &job)};
  return kiln_run_tasks(&tasks, options->parallel, options->workspace, options->workspace_size);
}
