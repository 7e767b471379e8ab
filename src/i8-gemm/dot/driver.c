// Runs the 8-bit products that are a few long dot products for each row or column: those with few
// rows and B transposed, and those with few columns. The operand with few rows along k is x, which
// is packed, and the other, which is read in place, is w. Nothing here needs a workspace.

#include "driver.h"

#include "../../../gen/families.h"
#include "../../runtime/grid.h"
#include "kernel.h"

typedef struct kiln_i8_gemm_dots {
  const kiln_kernel* kernel;
  kiln_i8_gemm_dot_tiling tiling;
  const kiln_i8_gemm_problem* problem;
  const kiln_i8_gemm_options* options;
  kiln_grid grid;
  int swapped;   // w is A.
  size_t depth;  // Of a block: a multiple of the step.
} kiln_i8_gemm_dots;

// Packs x over [k0, k0 + k) as the block describes it, and sets its sums.
static void kiln_i8_gemm_dot_pack(const kiln_i8_gemm_dots* dots, kiln_i8_gemm_source x, size_t k0,
                                  kiln_i8_gemm_dot_block* block, char* packed) {
  const kiln_i8_gemm_a_format format = dots->tiling.x_format;
  const size_t size = format == KILN_I8_GEMM_A_S16 ? 2 : 1;
  const size_t step = dots->tiling.step;
  const size_t rest = block->k % step;
  const size_t whole = block->k - rest;
  const uint8_t* first = x.data + k0 * x.column_step;
  const int needs_sums = block->w_zero != 0 || block->w_zeros != NULL;
  uint8_t ones[KILN_I8_GEMM_DOT_STEP];
  for (size_t i = 0; i < KILN_I8_GEMM_DOT_STEP; i++) ones[i] = 1;
  const kiln_i8_gemm_source one = {ones, 0, 1, 0};

  for (size_t i = 0; i < block->m; i++) {
    char* row = packed + i * block->ldx * size;
    char* last = row + (whole + step - rest) * size;
    int32_t sums[2] = {0, 0};
    if (i < block->rows) {
      x.data = first + i * x.row_step;
      kiln_i8_gemm_pack_a(format, 1, whole, &x, row, needs_sums ? &sums[0] : NULL);
    } else {
      for (size_t at = 0; at < whole; at += KILN_I8_GEMM_DOT_STEP) {
        kiln_i8_gemm_pack_a(format, 1, kiln_min(whole - at, KILN_I8_GEMM_DOT_STEP), &one,
                            row + at * size, NULL);
      }
    }
    if (rest != 0) {
      for (size_t at = 0; at < step * size; at++) row[whole * size + at] = 0;
      if (i < block->rows) x.data += whole * x.column_step;
      kiln_i8_gemm_pack_a(format, 1, rest, i < block->rows ? &x : &one, last, &sums[1]);
    }
    block->x_sums[i] = sums[0] + sums[1] - (int32_t)block->k * block->x_zeros[i];
  }
}

static void kiln_i8_gemm_dot_box(const void* argument, size_t task, char* scratch) {
  const kiln_i8_gemm_dots* dots = (const kiln_i8_gemm_dots*)argument;
  const kiln_box box = kiln_grid_box(&dots->grid, task);
  const kiln_i8_gemm_problem* problem = dots->problem;
  const int swapped = dots->swapped;
  const kiln_i8_gemm_operand* x = swapped ? &problem->b : &problem->a;
  const kiln_i8_gemm_operand* w = swapped ? &problem->a : &problem->b;
  const int32_t x_shift = 128 * ((dots->tiling.x_format == KILN_I8_GEMM_A_U8) - x->is_unsigned);
  const kiln_i8_gemm_source source = {x->data, swapped ? x->column_step : x->row_step,
                                      swapped ? x->row_step : x->column_step,
                                      (uint8_t)(x_shift != 0 ? 0x80 : 0)};
  kiln_i8_gemm_dot_block block;
  block.m = block.rows = box.m;
  block.n = box.n;
  for (size_t i = 0; i < box.m; i++) {
    block.x_zeros[i] = kiln_i8_gemm_zero_point(x, i) + x_shift;
    if (block.x_zeros[i] != 0) block.m = box.m + 1;
  }
  block.x_zeros[box.m] = 0;
  for (size_t i = 0; i < KILN_I8_GEMM_DOT_STEP; i++)
    block.flips[i] = (int8_t)(w->is_unsigned ? -128 : 0);
  block.x = scratch;
  block.ldx = dots->depth + KILN_I8_GEMM_DOT_STEP;
  block.ldw = swapped ? w->row_step : w->column_step;
  block.w_zero = w->zero_point - 128 * w->is_unsigned;
  block.w_zeros = w->zero_points != NULL ? w->zero_points + box.n0 : NULL;
  block.accumulates = (dots->options->flags & KILN_GEMM_ACCUMULATE) != 0;
  block.c_x_step = swapped ? 1 : problem->ldc;
  block.c_w_step = swapped ? problem->ldc : 1;
  block.c = problem->c + box.n0 * block.c_w_step;
  block.bias_x_step = (size_t)swapped;
  block.bias_w_step = (size_t)!swapped;
  block.bias =
      dots->options->bias != NULL ? dots->options->bias + box.n0 * block.bias_w_step : NULL;
  for (size_t k0 = 0; k0 < problem->k; k0 += block.k) {
    // No block may be shorter than a step.
    const size_t left = problem->k - k0;
    block.k = kiln_min(left, dots->depth);
    if (left > block.k && left - block.k < dots->tiling.step) block.k -= dots->tiling.step;
    block.w = (const int8_t*)w->data + box.n0 * block.ldw + k0;
    kiln_i8_gemm_dot_pack(dots, source, k0, &block, scratch);
    kiln_i8_gemm_dot_sum(dots->kernel, &block);
    block.accumulates = 1;
    block.bias = NULL;
  }
}

int kiln_i8_gemm_dot_run(const kiln_i8_gemm_problem* problem, const kiln_i8_gemm_options* options) {
  if (problem->panels != NULL) return 0;
  const size_t most = KILN_I8_GEMM_DOT_ROWS - 1;
  const int b_along_k = problem->b.row_step == 1;
  // A B that runs along k is x if it has fewer rows than A. Any other must repay its gathering.
  const int swapped = problem->a.column_step == 1 && problem->n <= most &&
                      (b_along_k ? problem->n < problem->m : problem->m >= 16);
  if (!(swapped || (b_along_k && problem->m <= most))) return 0;

  kiln_i8_gemm_dots dots;
  dots.kernel = kiln_family_best(&kiln_i8_gemm_dot_family, problem->kernel->features, 0);
  dots.tiling = kiln_i8_gemm_dot_table_of(dots.kernel)->tiling();
  dots.problem = problem;
  dots.options = options;
  dots.swapped = swapped;
  const size_t m = swapped ? problem->n : problem->m;
  const size_t size = dots.tiling.x_format == KILN_I8_GEMM_A_S16 ? 2 : 1;
  const size_t room = KILN_GEMM_STACK_BYTES / size / (m + 1) / KILN_I8_GEMM_DOT_STEP;
  // A scalar dot kernel stands in only for a scalar one.
  const int too_slow = dots.kernel->features == 0 && problem->kernel->features != 0;
  if (problem->k < dots.tiling.step || room < 3 || too_slow) return 0;
  dots.depth = (room - 1) * KILN_I8_GEMM_DOT_STEP;

  // Tasks share out w alone.
  kiln_grid_init(&dots.grid, m, swapped ? problem->m : problem->n, problem->k, m, 16,
                 KILN_FETCH_COST, options->parallel);
  const kiln_tasks tasks = {kiln_i8_gemm_dot_box, &dots, dots.grid.tasks, dots.grid.threads,
                            KILN_GEMM_STACK_BYTES};
  return kiln_run_tasks(&tasks, options->parallel, NULL, 0) == KILN_OK;
}
