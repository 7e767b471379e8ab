// The blocking driver of all products. It cuts each task's box into blocks that fit the cache. Each
// kind of product supplies the functions that pack and multiply a block.
//
// K is never divided among tasks, and its blocks run in order. So each output is summed in the
// same order, whatever the thread count and the block sizes.

#ifndef KILN_GEMM_BLOCKING_H_
#define KILN_GEMM_BLOCKING_H_

#include "../runtime/checks.h"
#include "../runtime/grid.h"

// The size of a packed block of B, which should stay in the L2 cache for all rows of A.
#ifndef KILN_GEMM_BLOCK_BYTES
#define KILN_GEMM_BLOCK_BYTES (192 * 1024)
#endif

// A row cost for few rows on a row-major B, which is read far slower in short pieces of its rows.
#define KILN_GEMM_STREAM_COST 256

// Part of a product: rows [m0, m0 + m) and columns [n0, n0 + n) of C, over [k0, k0 + k).
typedef struct kiln_gemm_box {
  size_t m0, m;
  size_t n0, n;
  size_t k0, k;
  int new_a;  // Whether this is the task's first box with this block of A.
} kiln_gemm_box;

// Does one box's work. `product` holds the driver's own arguments.
typedef void (*kiln_gemm_step)(const void* product, const kiln_gemm_box* box, char* scratch);

typedef struct kiln_gemm_job {
  kiln_grid grid;
  size_t k;
  size_t block_m, block_n, block_k;
  size_t scratch_bytes;  // For each task: a multiple of KILN_ALIGNMENT.
  const void* product;
  kiln_gemm_step pack_a;    // Once for each block of A, before its products. May be null.
  kiln_gemm_step multiply;  // Once for each block, even if k is zero.
} kiln_gemm_job;

// A multiple of `unit`, at most `limit` if that allows one, which cuts `size` into even blocks.
KILN_INTERNAL size_t kiln_gemm_block_size(size_t size, size_t limit, size_t unit);

// Bytes of workspace for every product up to these sizes whose tasks each need at most
// `scratch_bytes`. SIZE_MAX if that overflows.
KILN_INLINE size_t kiln_gemm_workspace_bound(size_t m, size_t n, size_t k,
                                             const kiln_parallel* parallel, size_t scratch_bytes) {
  return kiln_workspace_bytes(kiln_grid_threads(m, n, k, parallel), scratch_bytes);
}

KILN_INTERNAL void kiln_gemm_run_task(const void* job, size_t task, char* scratch);

// Fails only if there is too little memory, and then before any work.
KILN_INLINE kiln_status kiln_gemm_run(const kiln_gemm_job* job, const kiln_parallel* parallel,
                                      void* workspace, size_t workspace_size) {
  const kiln_tasks tasks = {kiln_gemm_run_task, job, job->grid.tasks, job->grid.threads,
                            job->scratch_bytes};
  return kiln_run_tasks(&tasks, parallel, workspace, workspace_size);
}

#endif  // KILN_GEMM_BLOCKING_H_
