#include "grid.h"

// The fewest multiply-adds for a thread. With fewer, waking it costs more than it saves.
#define KILN_THREAD_WORK ((size_t)1 << 18)

// Smaller boxes fetch their operands more often, and may cost one part in so many more.
#define KILN_SMALL_BOX_TOLERANCE 40

KILN_NOINLINE static size_t kiln_grid_work(size_t m, size_t n, size_t depth) {
  return kiln_saturating_product(m + KILN_FETCH_COST, kiln_saturating_product(n, depth));
}

KILN_COLD size_t kiln_grid_threads(size_t m, size_t n, size_t depth,
                                   const kiln_parallel* parallel) {
  if (parallel == NULL) return 1;
  return kiln_max(kiln_min(parallel->threads, kiln_grid_work(m, n, depth) / KILN_THREAD_WORK), 1);
}

// Takes the most tasks for each thread that cost little more than one, in their cheapest boxes.
KILN_COLD void kiln_grid_cut(kiln_grid* grid, size_t depth, size_t unit_m, size_t unit_n,
                             size_t row_cost, const kiln_parallel* parallel) {
  const size_t m = grid->m, n = grid->n, threads = kiln_grid_threads(m, n, depth, parallel);
  if (threads == 1) return;
  const size_t most = kiln_tasks_per_thread(kiln_grid_work(m, n, depth), threads);
  size_t limit = SIZE_MAX;
  for (size_t each = 1; each <= most; each *= 2) {
    size_t best = limit;
    for (size_t rows = 1; rows <= each * threads && (rows - 1) * unit_m < m; rows++) {
      const size_t task_m = kiln_round_up(kiln_divide_up(m, rows), unit_m);
      const size_t task_n = kiln_round_up(kiln_divide_up(n, each * threads / rows), unit_n);
      const size_t cost = kiln_grid_work(task_m, task_n + row_cost, each);
      if (cost < best) {
        best = cost;
        grid->task_m = kiln_min(task_m, m);
        grid->task_n = kiln_min(task_n, n);
      }
    }
    if (each == 1) limit = best + best / KILN_SMALL_BOX_TOLERANCE;
  }
  grid->columns = kiln_divide_up(n, grid->task_n);
  grid->tasks = kiln_divide_up(m, grid->task_m) * grid->columns;
  grid->threads = kiln_min(threads, grid->tasks);
}
