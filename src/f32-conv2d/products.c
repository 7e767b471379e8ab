// A convolution as a product for each group: its rows are output pixels, and k runs over the taps
// and their channels. A block of A is gathered from x just before it is used, a chunk of k at a
// time. The blocking driver's k counts those chunks, through all groups.

#include "layer.h"

// The longest chunk, and the most pixels in a block.
#define KILN_CONV2D_DEPTH 640
#define KILN_CONV2D_HEIGHT 104
// Where all the weights fit in one block, a block of A and C is this small, to leave them cached.
#define KILN_CONV2D_SMALL_BLOCK_FLOATS 6144
// From this many floats on, memcpy is the faster copy.
#define KILN_CONV2D_LONG_COPY 96

// Along the rows of taps, their columns and their channels.
typedef struct kiln_conv2d_extent {
  size_t rows, columns, channels;
} kiln_conv2d_extent;

typedef struct kiln_conv2d_products {
  const kiln_conv2d_layer* layer;
  kiln_f32_panels layout;           // Of one group.
  kiln_conv2d_extent size, counts;  // Of the chunks.
  int gathers;
  size_t lda;
} kiln_conv2d_products;

// Consecutive values of k.
typedef struct kiln_conv2d_chunk {
  size_t group;
  kiln_conv2d_extent first, size;
  size_t k0, k;
} kiln_conv2d_chunk;

static kiln_f32_panels kiln_conv2d_layout(const kiln_conv2d_layer* layer) {
  return kiln_f32_panels_layout(layer->product, layer->group_outputs,
                                layer->taps * layer->group_inputs);
}

static size_t kiln_conv2d_products_bytes(const kiln_conv2d_layer* layer) {
  const kiln_f32_panels layout = kiln_conv2d_layout(layer);
  return kiln_gemm_saturating_product(kiln_f32_panels_bytes(&layout), layer->groups);
}

static void kiln_conv2d_products_pack(const kiln_conv2d_layer* layer, const float* weights,
                                      float* to) {
  const kiln_f32_panels layout = kiln_conv2d_layout(layer);
  for (size_t group = 0; group < layer->groups; group++) {
    for (size_t j = 0; j < layout.n; j++) {
      for (size_t channel = 0; channel < layer->group_inputs; channel++) {
        for (size_t i = channel; i < layout.k; i += layer->group_inputs) {
          to[kiln_conv2d_panel_index(&layout, i, j)] = *weights++;
        }
      }
    }
    to += kiln_f32_panels_bytes(&layout) / sizeof(float);
  }
}

static kiln_conv2d_chunk kiln_conv2d_chunk_at(const kiln_conv2d_products* products, size_t index) {
  const kiln_conv2d_layer* layer = products->layer;
  const kiln_conv2d_extent size = products->size, counts = products->counts;
  const size_t columns = layer->window.across.kernel;
  kiln_conv2d_chunk chunk;
  chunk.first.channels = index % counts.channels * size.channels;
  index /= counts.channels;
  chunk.first.columns = index % counts.columns * size.columns;
  index /= counts.columns;
  chunk.first.rows = index % counts.rows * size.rows;
  chunk.group = index / counts.rows;
  chunk.size.rows = kiln_gemm_min(size.rows, layer->window.down.kernel - chunk.first.rows);
  chunk.size.columns = kiln_gemm_min(size.columns, columns - chunk.first.columns);
  chunk.size.channels = kiln_gemm_min(size.channels, layer->group_inputs - chunk.first.channels);
  chunk.k0 = (chunk.first.rows * columns + chunk.first.columns) * layer->group_inputs +
             chunk.first.channels;
  chunk.k = chunk.size.rows * chunk.size.columns * chunk.size.channels;
  return chunk;
}

// Narrows `*count` taps from `first` on to the `size` from `wanted` on. Returns the new first.
static size_t kiln_conv2d_narrow(size_t first, size_t* count, size_t wanted, size_t size) {
  const size_t start = kiln_gemm_max(first, wanted),
               end = kiln_gemm_min(first + *count, wanted + size);
  *count = end > start ? end - start : 0;
  return start;
}

static void kiln_conv2d_copy(const kiln_conv2d_layer* layer, kiln_window_run run, size_t y_row) {
  if (run.x_column == run.channels) {
    run.channels *= run.columns;
    run.columns = 1;
  }
  if (run.channels < KILN_CONV2D_LONG_COPY) {
    layer->tiling.gather(&run, y_row);
    return;
  }
  for (size_t i = 0; i < run.pixels; i++) {
    for (size_t row = 0; row < run.rows; row++) {
      for (size_t column = 0; column < run.columns; column++) {
        KILN_MEMCPY(run.y + i * run.y_pixel + row * y_row + column * run.channels,
                    run.x + i * run.x_pixel + row * run.x_row + column * run.x_column,
                    run.channels * sizeof(float));
      }
    }
  }
}

static void kiln_conv2d_gather(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_conv2d_products* products = (const kiln_conv2d_products*)argument;
  const kiln_conv2d_layer* layer = products->layer;
  const kiln_conv2d_chunk chunk = kiln_conv2d_chunk_at(products, box->k0);
  const size_t y_row = chunk.size.columns * chunk.size.channels;
  for (size_t done = 0; done < box->m;) {
    const kiln_window_place place =
        kiln_window_at(&layer->window, box->m0 + done, box->m0 + box->m);
    kiln_window_run run = place.run;
    run.y = (float*)(void*)scratch + done * products->lda;
    run.y_pixel = products->lda;
    done += run.pixels;
    const size_t row =
        kiln_conv2d_narrow(place.first_row, &run.rows, chunk.first.rows, chunk.size.rows);
    const size_t column = kiln_conv2d_narrow(place.first_column, &run.columns, chunk.first.columns,
                                             chunk.size.columns);
    if (run.rows != chunk.size.rows || run.columns != chunk.size.columns) {
      for (size_t i = 0; i < run.pixels * run.y_pixel; i++) run.y[i] = 0;
      if (run.rows == 0 || run.columns == 0) continue;
    }
    run.channels = chunk.size.channels;
    run.x += (row - place.first_row) * run.x_row + (column - place.first_column) * run.x_column +
             chunk.group * layer->group_inputs + chunk.first.channels;
    run.y += (row - chunk.first.rows) * y_row + (column - chunk.first.columns) * run.channels;
    kiln_conv2d_copy(layer, run, y_row);
  }
}

// Runs the rows of a block from `first` to `end`. Those in the padding add nothing to their sums.
static void kiln_conv2d_run_rows(const kiln_f32_panels* layout, kiln_f32_gemm_block block,
                                 size_t first, size_t end, int is_padding) {
  if (first == end || (is_padding && block.bias == NULL)) return;
  block.m = end - first;
  block.a += first * block.lda;
  block.c += first * block.ldc;
  if (is_padding) block.k = 0;
  layout->multiply(&block);
}

// For a chunk within one row of taps: leaves out the pixels for which that row is padding.
static void kiln_conv2d_run_inside(const kiln_conv2d_products* products,
                                   const kiln_f32_gemm_block* block, size_t m0, size_t tap_row) {
  const kiln_window_axis* down = &products->layer->window.down;
  const size_t width = products->layer->window.across.outputs, area = width * down->outputs;
  const size_t offset = tap_row * down->dilation,
               bounds[2] = {down->before, down->before + down->inputs};
  size_t inside[2];
  for (size_t i = 0; i < 2; i++) {
    const size_t rows =
        bounds[i] > offset ? kiln_gemm_divide_up(bounds[i] - offset, down->stride) : 0;
    inside[i] = kiln_gemm_min(rows, down->outputs) * width;
  }
  size_t done = 0;
  for (size_t image = m0 - m0 % area; image < m0 + block->m; image += area) {
    const size_t first = kiln_gemm_min(kiln_gemm_max(image + inside[0], m0) - m0, block->m);
    const size_t end = kiln_gemm_min(kiln_gemm_max(image + inside[1], m0) - m0, block->m);
    kiln_conv2d_run_rows(&products->layout, *block, done, first, 1);
    kiln_conv2d_run_rows(&products->layout, *block, first, end, 0);
    done = end;
  }
  kiln_conv2d_run_rows(&products->layout, *block, done, block->m, 1);
}

static void kiln_conv2d_multiply(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_conv2d_products* products = (const kiln_conv2d_products*)argument;
  const kiln_conv2d_layer* layer = products->layer;
  const kiln_window* window = &layer->window;
  const kiln_f32_panels* layout = &products->layout;
  const kiln_conv2d_chunk chunk = kiln_conv2d_chunk_at(products, box->k0);
  const size_t channel = chunk.group * layout->n + box->n0;
  const float* panels =
      layer->weights + chunk.group * (kiln_f32_panels_bytes(layout) / sizeof(float));
  kiln_f32_gemm_block block = kiln_conv2d_block(layout, panels, chunk.k0, box->n0);
  block.m = box->m;
  block.n = box->n;
  block.k = chunk.k;
  block.lda = products->lda;
  block.a = products->gathers
                ? (const float*)(void*)scratch
                : window->x + box->m0 * block.lda + chunk.group * layout->k + chunk.k0;
  block.ldc = window->out_channels;
  block.c = window->y + box->m0 * block.ldc + channel;
  block.bias = chunk.k0 == 0 ? layer->output.bias + channel : NULL;
  block.flags = chunk.k0 != 0 ? KILN_GEMM_ACCUMULATE : layer->output.flags & KILN_GEMM_ACCUMULATE;
  // In a tiny image, too few pixels would be left for a patch.
  if (products->size.rows == 1 && window->down.kernel > 1 &&
      window->down.outputs * window->across.outputs >= 16) {
    kiln_conv2d_run_inside(products, &block, box->m0, chunk.first.rows);
  } else {
    layout->multiply(&block);
  }
  if (chunk.k0 + chunk.k != layout->k) return;
  // Whole pixels are adjacent, and take one call.
  if (box->n != layout->n) {
    kiln_conv2d_activate(layer, block.m, block.n, block.c);
  } else if (chunk.group == layer->groups - 1) {
    kiln_conv2d_activate(layer, block.m, block.ldc, block.c - channel);
  }
}

// Even pieces of `whole`, of which each takes at most the depth if one unit of it takes `k`.
static size_t kiln_conv2d_piece(size_t whole, size_t k, size_t* count) {
  const size_t piece = kiln_gemm_block_size(whole, KILN_CONV2D_DEPTH / k, 1);
  *count = kiln_gemm_divide_up(whole, piece);
  return piece;
}

static int kiln_conv2d_is_pointwise(const kiln_window_axis* axis) {
  return axis->kernel == 1 && axis->stride == 1 && axis->before == 0 && axis->after == 0;
}

static kiln_status kiln_conv2d_products_run(const kiln_conv2d_layer* layer) {
  const kiln_window* window = &layer->window;
  const size_t inputs = layer->group_inputs, row = window->across.kernel * inputs;
  kiln_conv2d_products products;
  products.layer = layer;
  products.layout = kiln_conv2d_layout(layer);
  products.size.channels = kiln_conv2d_piece(inputs, 1, &products.counts.channels);
  products.size.columns =
      kiln_conv2d_piece(window->across.kernel, inputs, &products.counts.columns);
  products.size.rows = kiln_conv2d_piece(window->down.kernel, row, &products.counts.rows);
  products.gathers =
      !kiln_conv2d_is_pointwise(&window->down) || !kiln_conv2d_is_pointwise(&window->across);
  const size_t depth = products.size.rows * products.size.columns * products.size.channels;
  products.lda = products.gathers ? kiln_gemm_round_up(depth, 16) : window->in_channels;

  const kiln_f32_gemm_tiling tile = kiln_f32_gemm_tiling_of(layer->product);
  const size_t n = products.layout.n, k = products.layout.k;
  const size_t block_floats = KILN_GEMM_BLOCK_BYTES / sizeof(float);
  kiln_gemm_plan plan;
  kiln_gemm_plan_tasks(&plan, window->pixels, n, k * layer->groups, tile.m,
                       kiln_gemm_max(tile.lanes, 16), layer->options->parallel);
  plan.k =
      layer->groups * products.counts.rows * products.counts.columns * products.counts.channels;
  plan.block_k = 1;
  size_t height = KILN_CONV2D_HEIGHT;
  if (k * window->out_channels <= block_floats) {
    height = kiln_gemm_min(height, kiln_gemm_max(KILN_CONV2D_SMALL_BLOCK_FLOATS / (depth + n), 48));
  }
  plan.block_m = kiln_gemm_min(plan.task_m, kiln_gemm_block_size(plan.task_m, height, tile.m));
  plan.block_n = plan.task_n * depth <= block_floats
                     ? plan.task_n
                     : kiln_gemm_block_size(plan.task_n, block_floats / depth, tile.n);
  plan.scratch_bytes = products.gathers ? plan.block_m * products.lda * sizeof(float) : 0;
  const kiln_gemm_job job = {&plan, &products, products.gathers ? kiln_conv2d_gather : NULL,
                             kiln_conv2d_multiply};
  return kiln_gemm_run(&job, layer->options->parallel, layer->options->workspace,
                       layer->options->workspace_size);
}

size_t kiln_conv2d_products_scratch(const kiln_conv2d_layer* layer) {
  const size_t k = kiln_gemm_saturating_product(layer->taps, layer->window.in_channels);
  return kiln_gemm_min(layer->window.pixels, KILN_CONV2D_HEIGHT) *
         kiln_gemm_round_up(kiln_gemm_min(k, KILN_CONV2D_DEPTH), 16) * sizeof(float);
}

const kiln_conv2d_method* kiln_conv2d_by_products(void) {
  static const kiln_conv2d_method method = {kiln_conv2d_products_bytes, kiln_conv2d_products_pack,
                                            kiln_conv2d_products_run};
  return &method;
}
