#include "../../gen/families.h"
#include "../runtime/checks.h"
#include "../runtime/grid.h"
#include "kernel.h"

typedef struct kiln_rows_call {
  kiln_f32_rows_job job;
  kiln_f32_rows_ukernel* together;  // Null if each row goes alone.
  size_t lanes;
  kiln_f32_softmax_ukernel* softmax_of;
  kiln_grid grid;
} kiln_rows_call;

static void kiln_rows_task(const void* argument, size_t task, char* none) {
  const kiln_rows_call* call = (const kiln_rows_call*)argument;
  const kiln_box box = kiln_grid_box(&call->grid, task);
  kiln_f32_rows_job job = call->job;
  (void)none;
  job.m = call->together != NULL ? box.m & ~(call->lanes - 1) : 0;
  job.x += box.m0 * job.ldx;
  if (job.indices != NULL) {
    job.indices += box.m0;
    for (size_t row = job.m; row < box.m; row++)
      job.indices[row] = job.argmax_of(job.n, job.x + row * job.ldx);
  } else {
    job.y += box.m0 * job.ldy;
    for (size_t row = job.m; row < box.m; row++)
      call->softmax_of(job.n, job.x + row * job.ldx, job.y + row * job.ldy);
  }
  if (job.m != 0) call->together(&job);
}

// `out` is the memory that the call writes. It is empty if that is x.
static kiln_status kiln_rows_run(kiln_f32_rows_job job, kiln_region out,
                                 const kiln_rows_options* options) {
  static const kiln_rows_options defaults = KILN_ZEROED;
  const kiln_kernel* kernel = NULL;
  kiln_region buffers[2] = {out, out};
  if (options == NULL) options = &defaults;
  KILN_TRY(KILN_CHECK_FLAGS(options->flags, KILN_REPRODUCIBLE, options->reserved));
  KILN_TRY(kiln_check_parallel(options->parallel));
  KILN_TRY(kiln_choose_or_verify(&kiln_f32_rows_family, options->kernel, options->flags, &kernel));
  KILN_TRY(kiln_open_matrix(job.m, job.n, 0, job.x, job.ldx, sizeof(float), &buffers[1]));
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 1));
  for (size_t row = 0; job.n == 0 && job.indices != NULL && row < job.m; row++)
    job.indices[row] = 0;
  if (job.m == 0 || job.n == 0) return KILN_OK;

  const int asks_for_plain = options->kernel != NULL && kernel->arithmetic == KILN_CLASS_PLAIN;
  const uint32_t flags = asks_for_plain ? (uint32_t)KILN_REPRODUCIBLE : options->flags;
  const kiln_f32_rows_table* table = (const kiln_f32_rows_table*)kernel->private_table;
  kiln_rows_call call;
  call.job = job;
  call.job.argmax_of = kiln_f32_argmax_chosen(flags);
  call.softmax_of = kiln_f32_softmax_chosen(flags);
  call.lanes = table->lanes;
  call.together = job.indices != NULL ? table->argmax : table->softmax;
  // An ISA that cannot transpose may have a single row's kernel of another class.
  if (job.n > KILN_F32_LONGEST_SHORT_ROW ||
      kernel->arithmetic != kiln_choose(&kiln_f32_softmax_family, flags)->arithmetic) {
    call.together = NULL;
  }
  kiln_grid_init(&call.grid, job.m, 1, kiln_saturating_product(job.n, 2 * KILN_FETCH_COST),
                 call.together != NULL ? call.lanes : 1, 1, 0, options->parallel);
  const kiln_tasks tasks = {kiln_rows_task, &call, call.grid.tasks, call.grid.threads, 0};
  kiln_run_tasks_in(&tasks, options->parallel, NULL);
  return KILN_OK;
}

kiln_status kiln_f32_softmax_rows(size_t m, size_t n, const float* x, size_t ldx, float* y,
                                  size_t ldy, const kiln_rows_options* options) {
  const kiln_f32_rows_job job = {m, n, x, ldx, y, ldy, NULL, NULL};
  kiln_region out;
  KILN_TRY(kiln_open_matrix(m, n, 0, y, ldy, sizeof(float), &out));
  return kiln_rows_run(job, y == x && ldy == ldx ? kiln_bytes_region(NULL, 0) : out, options);
}

kiln_status kiln_f32_argmax_rows(size_t m, size_t n, const float* x, size_t ldx, size_t* indices,
                                 const kiln_rows_options* options) {
  const kiln_f32_rows_job job = {m, n, x, ldx, NULL, 0, indices, NULL};
  kiln_region out;
  KILN_TRY(kiln_open_matrix(1, m, 0, indices, m, sizeof(size_t), &out));
  return kiln_rows_run(job, out, options);
}
