// The blocking driver that all matrix products share. It cuts C into one rectangle per task and
// each rectangle into blocks that fit the cache, finds the scratch memory, and runs the tasks.
// Each element type supplies the functions that pack and multiply a block.
//
// K is never divided among tasks, and its blocks run in order. So each output is summed in the
// same order, whatever the thread count and the block sizes.

#ifndef KILN_GEMM_BLOCKING_H_
#define KILN_GEMM_BLOCKING_H_

#include "../runtime/checks.h"

// The size of a packed block of B, which should stay in the L2 cache for all rows of A.
#ifndef KILN_GEMM_BLOCK_BYTES
#define KILN_GEMM_BLOCK_BYTES (192 * 1024)
#endif

// Scratch up to this size lives on the stack, and needs no workspace.
#ifndef KILN_GEMM_STACK_BYTES
#define KILN_GEMM_STACK_BYTES (8 * 1024)
#endif

// Part of a product: rows [m0, m0 + m) and columns [n0, n0 + n) of C, over [k0, k0 + k).
typedef struct kiln_gemm_box {
  size_t m0, m;
  size_t n0, n;
  size_t k0, k;
  int new_a;  // Whether this is the task's first box with this block of A.
} kiln_gemm_box;

typedef struct kiln_gemm_plan {
  size_t m, n, k;
  size_t task_m, task_n;  // One task's rectangle of C.
  size_t row_tasks, column_tasks;
  size_t block_m, block_n, block_k;
  size_t scratch_bytes;  // For each task: a multiple of KILN_ALIGNMENT.
} kiln_gemm_plan;

// Does one box's work. `product` holds the f32 or 8-bit driver's own arguments.
typedef void (*kiln_gemm_step)(const void* product, const kiln_gemm_box* box, char* scratch);

typedef struct kiln_gemm_job {
  const kiln_gemm_plan* plan;
  const void* product;
  kiln_gemm_step pack_a;    // Once for each block of A, before its products. May be null.
  kiln_gemm_step multiply;  // Once for each block, even if k is zero.
} kiln_gemm_job;

// Starts a plan: shares C among tasks, in multiples of `unit_m` rows and `unit_n` columns.
// m and n are not zero. The caller then sets the block sizes and the scratch.
KILN_INTERNAL void kiln_gemm_plan_tasks(kiln_gemm_plan* plan, size_t m, size_t n, size_t k,
                                        size_t unit_m, size_t unit_n,
                                        const kiln_parallel* parallel);

// A multiple of `unit`, at most `limit` if that allows one, which cuts `size` into even blocks.
KILN_INTERNAL size_t kiln_gemm_block_size(size_t size, size_t limit, size_t unit);

// Bytes of workspace, at any alignment, for every product up to these sizes whose tasks each need
// at most `scratch_bytes`. SIZE_MAX if that overflows.
KILN_INTERNAL size_t kiln_gemm_workspace_bound(size_t m, size_t n, size_t k,
                                               const kiln_parallel* parallel, size_t scratch_bytes);

// Fails only if there is too little memory, and then before any work.
KILN_INTERNAL kiln_status kiln_gemm_run(const kiln_gemm_job* job, const kiln_parallel* parallel,
                                        void* workspace, size_t workspace_size);

#endif  // KILN_GEMM_BLOCKING_H_
