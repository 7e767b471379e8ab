#include "blocking.h"

#include "../runtime/allocation.h"

// The fewest multiply-adds for a task. With fewer, waking a thread costs more than it saves.
#define KILN_GEMM_TASK_WORK ((size_t)1 << 18)

// Fetching and packing one element of A or B costs about this many multiply-adds.
#define KILN_GEMM_FETCH_COST 8

static size_t kiln_gemm_task_limit(size_t m, size_t n, size_t k, const kiln_parallel* parallel) {
  if (parallel == NULL || parallel->threads <= 1) return 1;
  const size_t work =
      kiln_saturating_product(m + KILN_GEMM_FETCH_COST, kiln_saturating_product(n, k));
  return kiln_min(parallel->threads, work / KILN_GEMM_TASK_WORK);
}

void kiln_gemm_plan_tasks(kiln_gemm_plan* plan, size_t m, size_t n, size_t k, size_t unit_m,
                          size_t unit_n, const kiln_parallel* parallel) {
  plan->m = plan->task_m = m;
  plan->n = plan->task_n = n;
  plan->k = k;
  plan->row_tasks = plan->column_tasks = 1;
  const size_t tasks = kiln_gemm_task_limit(m, n, k, parallel);
  if (tasks <= 1) return;

  // Choose the grid of tasks whose largest task is cheapest.
  size_t best_cost = SIZE_MAX;
  const size_t most_rows = kiln_min(tasks, kiln_divide_up(m, unit_m));
  for (size_t rows = 1; rows <= most_rows; ++rows) {
    const size_t task_m = kiln_round_up(kiln_divide_up(m, rows), unit_m);
    const size_t task_n = kiln_round_up(kiln_divide_up(n, tasks / rows), unit_n);
    const size_t cost =
        kiln_saturating_product(task_m + KILN_GEMM_FETCH_COST, task_n + KILN_GEMM_FETCH_COST);
    if (cost < best_cost) {
      best_cost = cost;
      plan->task_m = kiln_min(task_m, m);
      plan->task_n = kiln_min(task_n, n);
    }
  }
  plan->row_tasks = kiln_divide_up(m, plan->task_m);
  plan->column_tasks = kiln_divide_up(n, plan->task_n);
}

size_t kiln_gemm_block_size(size_t size, size_t limit, size_t unit) {
  if (limit <= unit || size <= unit) return unit;
  const size_t units = kiln_divide_up(size, unit);
  if (units * unit <= limit) return units * unit;
  const size_t blocks = kiln_divide_up(units, limit / unit);
  return kiln_divide_up(units, blocks) * unit;
}

static size_t kiln_gemm_bytes_for(size_t tasks, size_t scratch_bytes) {
  if (scratch_bytes <= KILN_GEMM_STACK_BYTES) return 0;
  const size_t bytes = kiln_saturating_product(tasks, scratch_bytes);
  return bytes > KILN_MAX_BYTES - KILN_ALIGNMENT ? SIZE_MAX : bytes + KILN_ALIGNMENT;
}

KILN_COLD size_t kiln_gemm_workspace_bound(size_t m, size_t n, size_t k,
                                           const kiln_parallel* parallel, size_t scratch_bytes) {
  const size_t tasks = kiln_max(kiln_gemm_task_limit(m, n, k, parallel), 1);
  return kiln_gemm_bytes_for(tasks, scratch_bytes);
}

static void kiln_gemm_run_blocks(const kiln_gemm_job* job, size_t task, char* scratch) {
  const kiln_gemm_plan* plan = job->plan;
  // A small call has one task, and no time for a division.
  const size_t row = task < plan->column_tasks ? 0 : task / plan->column_tasks;
  const size_t m_begin = row * plan->task_m;
  const size_t n_begin = (task - row * plan->column_tasks) * plan->task_n;
  const size_t m_end = kiln_min(m_begin + plan->task_m, plan->m);
  const size_t n_end = kiln_min(n_begin + plan->task_n, plan->n);

  kiln_gemm_box box = {0, 0, 0, 0, 0, 0, 0};
  for (box.m0 = m_begin; box.m0 < m_end; box.m0 += box.m) {
    box.m = kiln_min(plan->block_m, m_end - box.m0);
    box.k0 = 0;
    do {
      box.k = kiln_min(plan->block_k, plan->k - box.k0);
      if (job->pack_a != NULL) job->pack_a(job->product, &box, scratch);
      for (box.n0 = n_begin; box.n0 < n_end; box.n0 += box.n) {
        box.n = kiln_min(plan->block_n, n_end - box.n0);
        box.new_a = box.n0 == n_begin;
        job->multiply(job->product, &box, scratch);
      }
      box.k0 += box.k;
    } while (box.k0 < plan->k);
  }
}

typedef struct kiln_gemm_tasks {
  const kiln_gemm_job* job;
  char* workspace;
} kiln_gemm_tasks;

static void kiln_gemm_task_in_workspace(void* argument, size_t task) {
  const kiln_gemm_tasks* tasks = (const kiln_gemm_tasks*)argument;
  char* scratch = tasks->workspace + kiln_padding(tasks->workspace);
  kiln_gemm_run_blocks(tasks->job, task, scratch + task * tasks->job->plan->scratch_bytes);
}

static void kiln_gemm_task_on_stack(void* argument, size_t task) {
  char stack[KILN_GEMM_STACK_BYTES + KILN_ALIGNMENT];
  char* scratch = stack + (size_t)(0 - (uintptr_t)stack) % KILN_ALIGNMENT;
  kiln_gemm_run_blocks(((const kiln_gemm_tasks*)argument)->job, task, scratch);
}

static void kiln_gemm_run_tasks(const kiln_gemm_job* job, const kiln_parallel* parallel,
                                void* workspace) {
  const size_t count = job->plan->row_tasks * job->plan->column_tasks;
  const kiln_task task = workspace != NULL ? kiln_gemm_task_in_workspace : kiln_gemm_task_on_stack;
  kiln_gemm_tasks tasks = {job, (char*)workspace};
  if (count == 1) {
    task(&tasks, 0);
  } else {
    parallel->parallel_for(parallel->context, task, &tasks, count);
  }
}

kiln_status kiln_gemm_run(const kiln_gemm_job* job, const kiln_parallel* parallel, void* workspace,
                          size_t workspace_size) {
  const kiln_gemm_plan* plan = job->plan;
  const size_t needed =
      kiln_gemm_bytes_for(plan->row_tasks * plan->column_tasks, plan->scratch_bytes);
  if (needed == SIZE_MAX) return KILN_ERROR_SIZE_OVERFLOW;
  if (needed == 0 || workspace != NULL) {
    if (workspace_size < needed) return KILN_ERROR_BUFFER_TOO_SMALL;
    kiln_gemm_run_tasks(job, parallel, needed == 0 ? NULL : workspace);
    return KILN_OK;
  }
#ifdef KILN_NO_MALLOC
  return KILN_ERROR_BUFFER_TOO_SMALL;
#else
  void* allocated = malloc(needed);
  if (allocated == NULL) return KILN_ERROR_OUT_OF_MEMORY;
  kiln_gemm_run_tasks(job, parallel, allocated);
  free(allocated);
  return KILN_OK;
#endif
}
