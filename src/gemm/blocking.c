#include "blocking.h"

size_t kiln_gemm_block_size(size_t size, size_t limit, size_t unit) {
  if (limit <= unit || size <= unit) return unit;
  const size_t units = kiln_divide_up(size, unit);
  if (units * unit <= limit) return units * unit;
  const size_t blocks = kiln_divide_up(units, limit / unit);
  return kiln_divide_up(units, blocks) * unit;
}

void kiln_gemm_run_task(const void* argument, size_t task, char* scratch) {
  const kiln_gemm_job* job = (const kiln_gemm_job*)argument;
  const kiln_box own = kiln_grid_box(&job->grid, task);
  const size_t m_end = own.m0 + own.m, n_end = own.n0 + own.n;
  kiln_gemm_box box = {0, 0, 0, 0, 0, 0, 0};
  for (box.m0 = own.m0; box.m0 < m_end; box.m0 += box.m) {
    box.m = kiln_min(job->block_m, m_end - box.m0);
    box.k0 = 0;
    do {
      box.k = kiln_min(job->block_k, job->k - box.k0);
      if (job->pack_a != NULL) job->pack_a(job->product, &box, scratch);
      for (box.n0 = own.n0; box.n0 < n_end; box.n0 += box.n) {
        box.n = kiln_min(job->block_n, n_end - box.n0);
        box.new_a = box.n0 == own.n0;
        job->multiply(job->product, &box, scratch);
      }
      box.k0 += box.k;
    } while (box.k0 < job->k);
  }
}
