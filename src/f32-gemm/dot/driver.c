// Runs the f32 products that are a few long dot products for each row or column: those with few
// rows and B transposed, and those with few columns. The operand with few rows along k is x, and
// the other, which is read in place, is w. Nothing here needs a workspace.

#include "driver.h"

#include "../../../gen/families.h"
#include "../../gemm/blocking.h"
#include "../ends.h"
#include "../panels.h"
#include "kernel.h"

// In any order, a float takes at most this many terms in a lane, and then this many blocks.
#define KILN_F32_GEMM_DOT_TERMS 256
#define KILN_F32_GEMM_DOT_BLOCKS 128

// Rows of w whose sums are kept as doubles at a time, when there are more blocks than that.
#define KILN_F32_GEMM_DOT_LONG 16

typedef struct kiln_f32_gemm_dots {
  const kiln_kernel *kernel, *general;
  const kiln_f32_gemm_block* whole;
  kiln_f32_gemm_dot_block block;  // All of the product.
  kiln_grid grid;
  int swapped;      // w is A.
  size_t x_step;    // Along k. Unless it is 1, x is gathered, and `ldx` is 1.
  size_t depth;     // Of a block.
  size_t shortest;  // A block of less depth is summed in order.
} kiln_f32_gemm_dots;

// The best dot kernel of the general one's class that needs no more of the CPU, or null.
static const kiln_kernel* kiln_f32_gemm_dot_kernel(const kiln_kernel* general) {
  for (size_t i = 0; i < kiln_f32_gemm_dot_family.count; i++) {
    const kiln_kernel* kernel = &kiln_f32_gemm_dot_family.kernels[i];
    if ((kernel->features & ~general->features) == 0 && kernel->arithmetic == general->arithmetic) {
      return kernel;
    }
  }
  return NULL;
}

KILN_COLD int kiln_f32_gemm_dot_pack(const kiln_kernel* general, size_t n, size_t k, const float* b,
                                     size_t ldb, float* panels) {
  const kiln_kernel* kernel = kiln_f32_gemm_dot_kernel(general);
  // Panels are as wide as the general kernel's vectors.
  if (kernel == NULL || kernel->features != general->features ||
      !kiln_f32_gemm_dot_table_of(kernel)->tiling().transposes)
    return 0;
  const kiln_f32_gemm_dot_block block = {
      KILN_F32_GEMM_DOT_PACK,  0,    0, n, k, NULL, b, 0, ldb, panels, 0,
      kiln_f32_panels_step(k), NULL, 0, 0};
  kiln_f32_gemm_dot_table_of(kernel)->run(&block, NULL);
  return 1;
}

// Runs rows [n0, n0 + n) of w over [k0, k0 + k), into `block`'s C, which starts at n0.
static void kiln_f32_gemm_dot_range(const kiln_f32_gemm_dots* dots, kiln_f32_gemm_dot_block block,
                                    size_t n0, size_t k0, size_t k, float* gathered) {
  const kiln_f32_gemm_dot_block* all = &dots->block;
  for (size_t at = k0; at < k0 + k; at += block.k) {
    block.k = kiln_min(dots->depth, k0 + k - at);
    if (block.k < dots->shortest) block.task = KILN_F32_GEMM_DOT_IN_ORDER;
    block.w = all->w + n0 * all->ldw + at;
    block.x = all->x + at * dots->x_step;
    if (dots->x_step != 1) {
      kiln_f32_gemm_transpose(block.k, block.m, block.x, dots->x_step, gathered, dots->depth);
      block.x = gathered;
      block.ldx = dots->depth;
    }
    kiln_f32_gemm_dot_sum(dots->kernel, &block);
    block.accumulates = 1;
    block.bias = NULL;
  }
}

// The same over all of a very long k, whose parts are added up as doubles.
KILN_COLD static void kiln_f32_gemm_dot_long(const kiln_f32_gemm_dots* dots, size_t n0, size_t n,
                                             float* gathered) {
  const kiln_f32_gemm_dot_block* all = &dots->block;
  float sums[KILN_F32_GEMM_DOT_ROWS * KILN_F32_GEMM_DOT_LONG];
  double totals[KILN_F32_GEMM_DOT_ROWS * KILN_F32_GEMM_DOT_LONG];
  for (size_t i = 0; i < all->m * n; i++) {
    totals[i] = 0;
    sums[i] = 0;
  }
  kiln_f32_gemm_dot_block part = *all;
  part.n = part.c_x_step = n;
  part.c = sums;
  part.c_w_step = 1;
  part.accumulates = 0;
  part.bias = NULL;
  const size_t length = KILN_F32_GEMM_DOT_BLOCKS * dots->depth;
  for (size_t k0 = 0; k0 < all->k; k0 += length) {
    kiln_f32_gemm_dot_range(dots, part, n0, k0, kiln_min(length, all->k - k0), gathered);
    for (size_t i = 0; i < all->m * n; i++) totals[i] += (double)sums[i];
  }
  for (size_t i = 0; i < all->m; i++) {
    for (size_t j = 0; j < n; j++) {
      const float origin = kiln_f32_gemm_dot_origin(all, i, n0 + j);
      // NOLINTNEXTLINE(clang-analyzer-core.*): the first m * n totals are set.
      const double total = (double)origin + totals[i * n + j];
      all->c[i * all->c_x_step + (n0 + j) * all->c_w_step] = (float)total;
    }
  }
}

static void kiln_f32_gemm_dot_box(const void* argument, size_t task, char* scratch) {
  const kiln_f32_gemm_dots* dots = (const kiln_f32_gemm_dots*)argument;
  const kiln_box box = kiln_grid_box(&dots->grid, task);
  float* gathered = (float*)(void*)scratch;
  kiln_f32_gemm_dot_block block = dots->block;
  block.n = box.n;
  block.c += box.n0 * block.c_w_step;
  if (block.bias != NULL) block.bias += box.n0 * block.bias_w_step;
  if (block.task == KILN_F32_GEMM_DOT_ANY_ORDER &&
      block.k > KILN_F32_GEMM_DOT_BLOCKS * dots->depth) {
    for (size_t j = 0; j < box.n; j += KILN_F32_GEMM_DOT_LONG) {
      kiln_f32_gemm_dot_long(dots, box.n0 + j, kiln_min(box.n - j, KILN_F32_GEMM_DOT_LONG),
                             gathered);
    }
  } else {
    kiln_f32_gemm_dot_range(dots, block, box.n0, 0, block.k, gathered);
  }
  if ((dots->whole->flags & KILN_GEMM_CLAMP) != 0) {
    kiln_f32_gemm_clamp(dots->general, dots->whole, dots->swapped ? box.n : block.m,
                        dots->swapped ? block.m : box.n, block.c);
  }
}

// Whether A should be w. With more columns, the general kernel fills enough of its vectors.
static int kiln_f32_gemm_dot_swaps(const kiln_f32_gemm_block* whole, size_t lanes, int any_order) {
  const size_t enough = kiln_min(lanes < 8 ? 2 * lanes : lanes, KILN_F32_GEMM_DOT_ROWS);
  const size_t most = any_order ? enough - 1 : lanes / 2;
  const size_t most_along_k = kiln_min(any_order ? SIZE_MAX : lanes - 1, KILN_F32_GEMM_DOT_ROWS);
  const int packed = (whole->flags & KILN_F32_GEMM_PACKED_B) != 0;
  if ((whole->flags & KILN_GEMM_TRANSPOSE_A) != 0 || (packed && whole->n > lanes)) return 0;
  // A B that runs along k is x if it has fewer rows than A. Any other must repay its gathering.
  if (whole->b_row_step == 1 && !packed) return whole->n < whole->m && whole->n <= most_along_k;
  return whole->n <= most && whole->m >= 16;
}

KILN_COLD int kiln_f32_gemm_dot_run(const kiln_kernel* general, const kiln_f32_gemm_block* whole,
                                    const kiln_f32_gemm_options* options) {
  const kiln_kernel* kernel = kiln_f32_gemm_dot_kernel(general);
  if (kernel == NULL) return 0;
  const kiln_f32_gemm_dot_tiling tiling = kiln_f32_gemm_dot_table_of(kernel)->tiling();
  const int any_order = (whole->flags & KILN_GEMM_ANY_ORDER) != 0;
  const int swapped = kiln_f32_gemm_dot_swaps(whole, tiling.lanes, any_order);
  const int b_along_k = whole->b_row_step == 1 && (whole->flags & KILN_F32_GEMM_PACKED_B) == 0;
  // In order, each multiply-add has its own load. Up to 8 lanes, two rows repay packing B instead.
  const size_t most_rows = any_order || tiling.lanes > 8 ? KILN_F32_GEMM_DOT_ROWS : 1;
  if (!(any_order || tiling.transposes) || !(swapped || (b_along_k && whole->m <= most_rows))) {
    return 0;
  }

  const int a_across = (whole->flags & KILN_GEMM_TRANSPOSE_A) != 0;
  kiln_f32_gemm_dots dots;
  kiln_f32_gemm_dot_block* block = &dots.block;
  dots.kernel = kernel;
  dots.general = general;
  dots.whole = whole;
  dots.swapped = swapped;
  dots.shortest = tiling.transposes ? tiling.lanes : 0;
  // A short row has too few terms to repay adding up its lanes.
  const int in_lanes = any_order && (whole->k >= 4 * tiling.lanes || !tiling.transposes);
  block->task = in_lanes ? KILN_F32_GEMM_DOT_ANY_ORDER : KILN_F32_GEMM_DOT_IN_ORDER;
  block->accumulates = (whole->flags & KILN_GEMM_ACCUMULATE) != 0;
  block->k = whole->k;
  block->c = whole->c;
  block->bias = whole->bias;
  block->bias_x_step = (size_t)swapped;
  block->bias_w_step = (size_t)!swapped;
  block->m = swapped ? whole->n : whole->m;
  block->n = swapped ? whole->m : whole->n;
  block->c_x_step = swapped ? 1 : whole->ldc;
  block->c_w_step = swapped ? whole->ldc : 1;
  block->x = swapped ? whole->b : whole->a;
  block->w = swapped ? whole->a : whole->b;
  block->ldx = swapped ? whole->b_column_step : a_across ? 1 : whole->lda;
  block->ldw = swapped ? whole->lda : whole->b_column_step;
  dots.x_step = swapped ? whole->b_row_step : a_across ? whole->lda : 1;
  dots.depth = in_lanes ? KILN_F32_GEMM_DOT_TERMS * tiling.lanes : whole->k;
  if (dots.x_step != 1) {
    const size_t room = KILN_GEMM_STACK_BYTES / sizeof(float) / block->m;
    if (room < tiling.lanes) return 0;
    dots.depth =
        kiln_gemm_block_size(whole->k, kiln_min(room, dots.depth + tiling.lanes - 1), tiling.lanes);
  }

  // Tasks share out w alone.
  kiln_grid_init(&dots.grid, block->m, block->n, whole->k, block->m, 32, KILN_FETCH_COST,
                 options->parallel);
  const kiln_tasks tasks = {kiln_f32_gemm_dot_box, &dots, dots.grid.tasks, dots.grid.threads,
                            KILN_GEMM_STACK_BYTES};
  kiln_f32_gemm_start_rows(whole, options, 0, whole->m, 0, whole->n);
  return kiln_run_tasks(&tasks, options->parallel, NULL, 0) == KILN_OK;
}
