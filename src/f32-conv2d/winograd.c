// Winograd's minimal filtering F(2x2, 3x3): a tile of 2x2 outputs takes 16 multiplications for each
// pair of channels, and not 36. Those form 16 products, whose rows are tiles. Larger tiles would
// save more, but lose accuracy, and their weights would be too large for the cache.

#include "../conv/window/tiles.h"
#include "layer.h"

// With fewer channels, the transforms cost more than they save. With more inputs, a block of terms
// has too few tiles.
#define KILN_WINOGRAD_FEWEST_CHANNELS 16
#define KILN_WINOGRAD_MOST_INPUTS 1024

// Limits of a block: its tiles, its tiles times its inputs, and its outputs.
#define KILN_WINOGRAD_HEIGHT 64
#define KILN_WINOGRAD_TERMS 16384
#define KILN_WINOGRAD_WIDTH 96
// Where the weights stay in the L2 cache, a block has few tiles, so that it does too.
#define KILN_WINOGRAD_SMALL_PAIRS 4096
#define KILN_WINOGRAD_SMALL_HEIGHT 16

// The scratch has a pixel of zeros, one that takes unwanted outputs, the terms, and the products.
typedef struct kiln_winograd {
  const kiln_conv2d_layer* layer;
  kiln_f32_panels layout;  // Of one product.
  size_t inputs, outputs;  // Floats in a row of terms, and of products.
  size_t terms_stride, products_stride;
} kiln_winograd;

int kiln_conv2d_suits_winograd(const kiln_conv2d_layer* layer) {
  return kiln_window_has_tiles(&layer->window) &&
         kiln_min(layer->window.group_inputs, layer->window.group_outputs) >=
             KILN_WINOGRAD_FEWEST_CHANNELS &&
         layer->window.group_inputs <= KILN_WINOGRAD_MOST_INPUTS;
}

static kiln_f32_panels kiln_winograd_layout(const kiln_conv2d_layer* layer) {
  return kiln_conv2d_layout(layer, layer->window.group_inputs);
}

static size_t kiln_winograd_bytes(const kiln_conv2d_layer* layer) {
  const kiln_f32_panels layout = kiln_winograd_layout(layer);
  return kiln_saturating_product(kiln_f32_panels_bytes(&layout), 16);
}

// Row `i` of G g, for three weights. Only the last rounding, to a float, counts.
static double kiln_winograd_mix(size_t i, double first, double middle, double last) {
  if (i == 0 || i == 3) return i == 0 ? first : last;
  return (i == 1 ? first + last + middle : first + last - middle) / 2;
}

static void kiln_winograd_pack(const kiln_conv2d_layer* layer, const kiln_conv2d_weights* weights,
                               float* to) {
  const kiln_f32_panels layout = kiln_winograd_layout(layer);
  const size_t floats = kiln_f32_panels_bytes(&layout) / sizeof(float);
  for (size_t pair = 0; pair < layout.n * layout.k; pair++) {
    const float* g = weights->data + 9 * pair;
    float* first = to + kiln_conv2d_panel_index(&layout, pair % layout.k, pair / layout.k);
    for (size_t row = 0; row < 4; row++) {
      double line[3];
      for (size_t i = 0; i < 3; i++)
        line[i] = kiln_winograd_mix(row, (double)g[i], (double)g[3 + i], (double)g[6 + i]);
      for (size_t column = 0; column < 4; column++) {
        first[(4 * row + column) * floats] =
            (float)kiln_winograd_mix(column, line[0], line[1], line[2]);
      }
    }
  }
}

static float* kiln_winograd_terms(const kiln_winograd* call, char* scratch) {
  return (float*)(void*)scratch + call->inputs + call->outputs;
}

static void kiln_winograd_spread(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_winograd* call = (const kiln_winograd*)argument;
  const kiln_window* window = &call->layer->window;
  float* zeros = (float*)(void*)scratch;
  for (size_t i = 0; i < call->inputs + call->outputs; i++) zeros[i] = 0;
  kiln_f32_winograd_input job = {window->in_channels, {NULL}, NULL, call->terms_stride};
  for (size_t done = 0; done < box->m; done++) {
    kiln_window_tile_inputs(window, kiln_window_tile_at(window, box->m0 + done), zeros, job.pixels);
    job.terms = kiln_winograd_terms(call, scratch) + done * call->inputs;
    call->layer->table->spread(&job);
  }
}

static void kiln_winograd_collect(const kiln_winograd* call, const kiln_gemm_box* box,
                                  const float* products, float* unwanted) {
  const kiln_conv2d_layer* layer = call->layer;
  const kiln_window* window = &layer->window;
  const size_t height = window->down.outputs, width = window->across.outputs;
  kiln_f32_winograd_output job = {box->n, NULL, call->products_stride, {NULL}, layer->output};
  job.output.bias += box->n0;
  for (size_t done = 0; done < box->m; done++) {
    const kiln_window_tile tile = kiln_window_tile_at(window, box->m0 + done);
    for (size_t i = 0; i < 4; i++) {
      const size_t row = tile.row + i / 2, column = tile.column + i % 2;
      const size_t at = ((tile.image * height + row) * width + column) * window->out_channels;
      job.pixels[i] = row < height && column < width ? (float*)window->y + at + box->n0 : unwanted;
    }
    job.products = products + done * call->outputs;
    layer->table->collect(&job);
    if ((job.output.flags & KILN_GEMM_CLAMP) != 0) continue;
    for (size_t i = 0; i < 4; i++)
      kiln_epilogue_apply(&layer->epilogue, 1, box->n, job.pixels[i], 0);
  }
}

static void kiln_winograd_multiply(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_winograd* call = (const kiln_winograd*)argument;
  const size_t floats = kiln_f32_panels_bytes(&call->layout) / sizeof(float);
  float* terms = kiln_winograd_terms(call, scratch);
  float* products = terms + 16 * call->terms_stride;
  kiln_f32_conv2d_pixel tiles[KILN_WINOGRAD_HEIGHT];
  for (size_t i = 0; i < box->m; i++) {
    tiles[i].a = i * call->inputs;
    tiles[i].c = i * call->outputs;
  }
  kiln_f32_conv2d_block block = kiln_conv2d_block(&call->layout, box->n);
  block.pixels = tiles;
  block.m = box->m;
  block.k = box->k;
  const size_t step = call->layout.column_step, n = call->layout.n;
  const float* weights = call->layer->weights;
  for (size_t i = 0; i < 16; i++) {
    block.a = terms + i * call->terms_stride;
    block.b = weights + i * floats + box->n0 * step;
    block.c = products + i * call->products_stride;
    // After the last product comes the first, of the next columns.
    const size_t n0 = i < 15 ? box->n0 : (box->n0 + box->n) % n;
    const kiln_conv2d_region next = {weights + (i + 1) % 16 * floats + n0 * step,
                                     kiln_min(box->n, n - n0) * step};
    kiln_conv2d_run_block(call->layer, &block, next);
  }
  kiln_winograd_collect(call, box, products, terms - call->outputs);
}

// An odd number of cache lines, so that the 16 of a tile are in different sets.
static size_t kiln_winograd_stride(size_t floats) { return floats | 16; }

static kiln_status kiln_winograd_run(const kiln_conv2d_layer* layer) {
  const kiln_window* window = &layer->window;
  const kiln_f32_gemm_tiling tiling = layer->tiling;
  const size_t k = window->in_channels, n = window->out_channels;
  kiln_winograd call;
  call.layer = layer;
  call.layout = kiln_winograd_layout(layer);
  kiln_gemm_job job;
  kiln_grid_init(&job.grid, kiln_window_tiles(window), n, 16 * k, tiling.m,
                 kiln_max(tiling.lanes, 16), 3 * KILN_FETCH_COST, layer->options->parallel);
  job.k = job.block_k = k;
  call.inputs = kiln_round_up(k, 16);
  const size_t height = n * k <= KILN_WINOGRAD_SMALL_PAIRS
                            ? KILN_WINOGRAD_SMALL_HEIGHT
                            : kiln_min(KILN_WINOGRAD_HEIGHT, KILN_WINOGRAD_TERMS / call.inputs);
  job.block_m = kiln_min(job.grid.task_m, kiln_gemm_block_size(job.grid.task_m, height, tiling.m));
  job.block_n = kiln_min(job.grid.task_n,
                         kiln_gemm_block_size(job.grid.task_n, KILN_WINOGRAD_WIDTH, tiling.n));
  call.outputs = kiln_round_up(job.block_n, 16);
  call.terms_stride = kiln_winograd_stride(job.block_m * call.inputs);
  call.products_stride = kiln_winograd_stride(job.block_m * call.outputs);
  job.scratch_bytes =
      (call.inputs + call.outputs + 16 * (call.terms_stride + call.products_stride)) *
      sizeof(float);
  job.product = &call;
  job.pack_a = kiln_winograd_spread;
  job.multiply = kiln_winograd_multiply;
  return kiln_gemm_run(&job, layer->options->parallel, layer->options->workspace,
                       layer->options->workspace_size);
}

size_t kiln_conv2d_winograd_scratch(const kiln_conv2d_layer* layer) {
  if (layer->window.taps < 9) return 0;
  const kiln_window* window = &layer->window;
  const size_t widest = kiln_max(KILN_WINOGRAD_WIDTH, layer->tiling.n);
  const size_t tiles = kiln_min(window->pixels, KILN_WINOGRAD_HEIGHT);
  const size_t inputs = kiln_round_up(kiln_min(window->in_channels, KILN_WINOGRAD_MOST_INPUTS), 16);
  const size_t outputs = kiln_round_up(kiln_min(window->out_channels, widest), 16);
  const size_t terms = kiln_min(tiles * inputs, KILN_WINOGRAD_TERMS);
  return (inputs + outputs + 16 * (terms + tiles * outputs + 32)) * sizeof(float);
}

const kiln_conv2d_method kiln_conv2d_winograd = {kiln_winograd_bytes, kiln_winograd_pack,
                                                 kiln_winograd_run};
