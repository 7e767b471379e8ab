// Cuts a matrix of outputs into one box for each task. No output is split, so its bits do not
// depend on the threads.
#ifndef KILN_RUNTIME_GRID_H_
#define KILN_RUNTIME_GRID_H_

#include "tasks.h"

// Fetching and packing one element of an operand costs about this many multiply-adds.
#define KILN_FETCH_COST 8

// Rows [m0, m0 + m) and columns [n0, n0 + n).
typedef struct kiln_box {
  size_t m0, m;
  size_t n0, n;
} kiln_box;

typedef struct kiln_grid {
  size_t m, n;
  size_t task_m, task_n;  // Of each box but the last of a row or a column.
  size_t columns;         // Of boxes.
  size_t tasks, threads;
} kiln_grid;

// How many threads are worth waking for m by n outputs, each of `depth` multiply-adds.
KILN_INTERNAL size_t kiln_grid_threads(size_t m, size_t n, size_t depth,
                                       const kiln_parallel* parallel);

KILN_INTERNAL void kiln_grid_cut(kiln_grid* grid, size_t depth, size_t unit_m, size_t unit_n,
                                 size_t row_cost, const kiln_parallel* parallel);

// Those outputs as boxes, in multiples of `unit_m` rows and `unit_n` columns. m and n are not zero.
// Each box prepares its own rows, at `row_cost` multiply-adds for each of their elements.
KILN_INLINE void kiln_grid_init(kiln_grid* grid, size_t m, size_t n, size_t depth, size_t unit_m,
                                size_t unit_n, size_t row_cost, const kiln_parallel* parallel) {
  grid->m = grid->task_m = m;
  grid->n = grid->task_n = n;
  grid->columns = grid->tasks = grid->threads = 1;
  if (parallel != NULL) kiln_grid_cut(grid, depth, unit_m, unit_n, row_cost, parallel);
}

KILN_INLINE kiln_box kiln_grid_box(const kiln_grid* grid, size_t task) {
  // A small call has one task, and no time for a division.
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a grid has a column.
  const size_t row = task < grid->columns ? 0 : task / grid->columns;
  const size_t m0 = row * grid->task_m, n0 = (task - row * grid->columns) * grid->task_n;
  const kiln_box box = {m0, kiln_min(grid->task_m, grid->m - m0), n0,
                        kiln_min(grid->task_n, grid->n - n0)};
  return box;
}

#endif  // KILN_RUNTIME_GRID_H_
