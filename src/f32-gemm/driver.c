// The f32 side of the blocking driver: what to pack, the block sizes, and each block's work.
//
// A is read in place unless it is transposed. A few of its rows stay in the L1 cache while the
// kernel reads a block of B from L2. Blocks are long in K and short in N, since each block of K
// must load C again.

#include "driver.h"

#include "../gemm/blocking.h"
#include "panels.h"

#define KILN_F32_GEMM_DEPTH 1024

// Rows of A that are multiplied by each packed block of B. They should stay in the last level of
// cache.
#define KILN_F32_GEMM_HEIGHT 1024

// A product this small reads B in place: it stays cached, and packing would not pay.
#define KILN_F32_GEMM_SMALL_B (128 * 128)
#define KILN_F32_GEMM_SMALL_M 128

// With this few rows of A, packing B does not pay. B is then read in place, in bands of so few rows
// that the hardware prefetches them all.
#define KILN_F32_GEMM_FEW_ROWS 16
#define KILN_F32_GEMM_BAND 8

typedef struct kiln_f32_gemm_product {
  const kiln_kernel* kernel;
  const kiln_f32_gemm_block* whole;
  int packs_b;
  size_t a_offset;  // In the scratch, after the panels of B.
} kiln_f32_gemm_product;

static int kiln_f32_gemm_is_small(size_t m, size_t n, size_t k) {
  return m <= KILN_F32_GEMM_SMALL_M && n * k <= KILN_F32_GEMM_SMALL_B;
}

// `m` is a task's rows. If true, it is true for all larger products, as the size query assumes.
static int kiln_f32_gemm_packs_b(size_t m, size_t n, size_t k, uint32_t flags) {
  if ((flags & KILN_F32_GEMM_PACKED_B) != 0) return 0;
  if ((flags & KILN_GEMM_TRANSPOSE_B) != 0) return 1;
  return m > KILN_F32_GEMM_FEW_ROWS && !kiln_f32_gemm_is_small(m, n, k);
}

// Bytes of scratch for that many packed columns of B, or rows of A.
static size_t kiln_f32_gemm_packed_bytes(size_t count, size_t depth) {
  return kiln_gemm_round_up(count * kiln_f32_panels_step(depth) * sizeof(float),
                            KILN_GEMM_ALIGNMENT);
}

// Fills the plan, and the product's `packs_b` and `a_offset`.
static void kiln_f32_gemm_plan(size_t m, size_t n, size_t k, uint32_t flags,
                               const kiln_parallel* parallel, kiln_f32_gemm_product* product,
                               kiln_gemm_plan* plan) {
  const kiln_f32_gemm_tiling tile = kiln_f32_gemm_tiling_of(product->kernel);
  // Tasks meet at a multiple of 16 columns, so that aligned rows of C share no cache line.
  kiln_gemm_plan_tasks(plan, m, n, k, tile.m, tile.lanes > 16 ? tile.lanes : 16, parallel);
  product->packs_b = kiln_f32_gemm_packs_b(plan->task_m, n, k, flags);

  const int streams_b = (flags & KILN_F32_GEMM_PACKED_B) == 0 && !product->packs_b &&
                        !kiln_f32_gemm_is_small(plan->task_m, n, k);
  const size_t depth = streams_b ? KILN_F32_GEMM_BAND : KILN_F32_GEMM_DEPTH;
  plan->block_k = kiln_gemm_block_size(k, depth, k > depth ? 4 : 1);
  const size_t width = KILN_GEMM_BLOCK_BYTES / sizeof(float) / plan->block_k;
  const size_t columns = kiln_gemm_round_up(plan->task_n, tile.lanes);
  plan->block_n = columns <= width
                      ? columns
                      : kiln_gemm_min(columns, kiln_gemm_block_size(columns, width, tile.n));
  plan->block_m =
      kiln_gemm_min(m, kiln_gemm_block_size(plan->task_m, KILN_F32_GEMM_HEIGHT, tile.m));

  const size_t packed_rows = (flags & KILN_GEMM_TRANSPOSE_A) != 0 ? plan->block_m : 0;
  product->a_offset =
      kiln_f32_gemm_packed_bytes(product->packs_b ? plan->block_n : 0, plan->block_k);
  plan->scratch_bytes = product->a_offset + kiln_f32_gemm_packed_bytes(packed_rows, plan->block_k);
}

static void kiln_f32_gemm_pack_a(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_f32_gemm_product* product = (const kiln_f32_gemm_product*)argument;
  const kiln_f32_gemm_block* whole = product->whole;
  kiln_f32_gemm_transpose(box->k, box->m, whole->a + box->k0 * whole->lda + box->m0, whole->lda,
                          (float*)(void*)(scratch + product->a_offset),
                          kiln_f32_panels_step(box->k));
}

static void kiln_f32_gemm_multiply(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_f32_gemm_product* product = (const kiln_f32_gemm_product*)argument;
  kiln_f32_gemm_block block = *product->whole;
  if (box->k0 + box->k < block.k) block.flags &= ~(uint32_t)KILN_GEMM_CLAMP;
  if (box->k0 > 0) block.flags |= KILN_GEMM_ACCUMULATE;
  block.bias = box->k0 == 0 && block.bias != NULL ? block.bias + box->n0 : NULL;
  block.m = box->m;
  block.n = box->n;
  block.k = box->k;
  block.c += box->m0 * block.ldc + box->n0;

  if ((block.flags & KILN_GEMM_TRANSPOSE_A) != 0) {
    block.a = (const float*)(void*)(scratch + product->a_offset);
    block.lda = kiln_f32_panels_step(box->k);
  } else {
    block.a += box->m0 * block.lda + box->k0;
  }

  block.b += box->k0 * block.b_row_step + box->n0 * block.b_column_step;
  if (product->packs_b) {
    const kiln_f32_panels layout = kiln_f32_panels_layout(product->kernel, box->n, box->k);
    float* panels = (float*)(void*)scratch;
    kiln_f32_panels_pack(&layout, 0, box->n, block.b, block.b_row_step, block.b_column_step,
                         panels);
    if (block.b_column_step == 1 && box->n0 + 2 * box->n <= product->whole->n) {
      block.next = block.b + box->n;
      block.next_stride = block.b_row_step;
    }
    block.b = panels;
    block.b_row_step = layout.lanes;
    block.b_column_step = layout.column_step;
  }
  ((kiln_f32_gemm_ukernel_fn)product->kernel->function)(&block);
}

size_t kiln_f32_gemm_run_bytes(const kiln_kernel* kernel, size_t m, size_t n, size_t k,
                               uint32_t flags, const kiln_parallel* parallel) {
  // Blocks are of equal size, so a larger product may have smaller ones. Use an upper bound.
  const kiln_f32_gemm_tiling tile = kiln_f32_gemm_tiling_of(kernel);
  const size_t depth = kiln_gemm_min(kiln_gemm_max(k, 1), KILN_F32_GEMM_DEPTH);
  size_t scratch_bytes = 0;
  if (kiln_f32_gemm_packs_b(m, n, k, flags)) {
    // A panel is padded by at most one row in 128.
    const size_t full_block = kiln_gemm_round_up(
        KILN_GEMM_BLOCK_BYTES + KILN_GEMM_BLOCK_BYTES / 128, KILN_GEMM_ALIGNMENT);
    const size_t columns = kiln_gemm_round_up(kiln_gemm_min(n, full_block), tile.lanes);
    scratch_bytes =
        kiln_gemm_min(kiln_f32_gemm_packed_bytes(columns, depth),
                      kiln_gemm_max(full_block, kiln_f32_gemm_packed_bytes(tile.n, depth)));
  }
  if ((flags & KILN_GEMM_TRANSPOSE_A) != 0) {
    scratch_bytes += kiln_f32_gemm_packed_bytes(kiln_gemm_min(m, KILN_F32_GEMM_HEIGHT), depth);
  }
  return kiln_gemm_workspace_bound(m, n, k, parallel, scratch_bytes);
}

kiln_status kiln_f32_gemm_run(const kiln_kernel* kernel, const kiln_f32_gemm_block* whole,
                              const kiln_f32_gemm_options* options) {
  // At 16 x 16 x 16, making a plan would take a third as long as the product.
  if ((whole->flags & (KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B)) == 0 &&
      options->parallel == NULL && kiln_f32_gemm_is_small(whole->m, whole->n, whole->k)) {
    ((kiln_f32_gemm_ukernel_fn)kernel->function)(whole);
    return KILN_OK;
  }
  kiln_f32_gemm_product product = {kernel, whole, 0, 0};
  kiln_gemm_plan plan;
  kiln_f32_gemm_plan(whole->m, whole->n, whole->k, whole->flags, options->parallel, &product,
                     &plan);
  const kiln_gemm_job job = {
      &plan, &product, (whole->flags & KILN_GEMM_TRANSPOSE_A) != 0 ? kiln_f32_gemm_pack_a : NULL,
      kiln_f32_gemm_multiply};
  return kiln_gemm_run(&job, options->parallel, options->workspace, options->workspace_size);
}
