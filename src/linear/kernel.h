// The contract of a linear layer's kernels. It is private to Kiln, and free to change.
//
// Packed weights are cut along k into chunks, and each chunk into strips of 16 columns of y. They
// lie chunk after chunk, so one pass over x reads them in order. The layout suits every ISA.
// - A strip of floats has k rows of 16. In bf16, two rows share each word, the first in its low
//   half.
// - A strip of codes is a row of units, each of one block or a few. A unit starts with its scales
//   and minimums, and the bytes that hold its parts' multipliers, 16 at a time and padded to whole
//   lines. A part is 32 values of k. Then come `bits` lines for each part. A line has a word for
//   each column, and each byte of a word holds one or more codes. With a scale for each row, a
//   strip is one unit, and its last part may be short: kernels read on, and multiply by zeros.
//
// Quantized x is in records: the bytes of one part of one row, with their step and sums. Groups of
// four rows lie one after another, and in a group, the four records of each part lie together.
#ifndef KILN_LINEAR_KERNEL_H_
#define KILN_LINEAR_KERNEL_H_

#include "../runtime/checks.h"
#include "../runtime/hints.h"

#define KILN_LINEAR_STRIP 16
#define KILN_LINEAR_PART 32
#define KILN_LINEAR_GROUP 4
// Quantized types sum each chunk from zero, so this length decides their bits.
#define KILN_LINEAR_CHUNK 512

// A row's scale, or a power of two, comes last. Before it a sum may be 2^16 times the largest x. So
// from 2^96 on, a chunk's steps are divided by a gain, which its first record holds.
#define KILN_LINEAR_HUGE_BITS ((127 + 96) << 23)
#define KILN_LINEAR_HUGE_GAIN 1048576.0f

// The columns in each of several streams that share n. Unless it is prefetched far ahead, memory
// serves several streams at once faster than one.
#define KILN_LINEAR_RUN(n, streams) \
  (((n) / KILN_LINEAR_STRIP + (streams) - 1) / (streams) * KILN_LINEAR_STRIP)

// The condition is a constant, of which MSVC would warn.
#if KILN_GCC || KILN_CLANG
#define KILN_PREFETCH_IF(condition, base, bytes) \
  if (condition) KILN_PREFETCH_AT(base, bytes)
#else
#define KILN_PREFETCH_IF(condition, base, bytes) KILN_PREFETCH_AT(base, bytes)
#endif

// Goes after the update of a square of sums on Arm, which GCC would otherwise copy.
#if KILN_GCC
#define KILN_IN_PLACE(sum) __asm__("" : "+w"(sum))
#else
#define KILN_IN_PLACE(sum) (void)0
#endif

// Goes before a loop in wasm. Unrolled, Clang would load its operands first, and V8 would spill
// them.
#define KILN_NEVER_UNROLL _Pragma("clang loop unroll(disable)")

// Four bytes of a record, to a scalar kernel.
typedef const int8_t* kiln_linear_quad;

// y = (y if accumulating) + bias + x W, for some strips of one chunk.
typedef struct kiln_linear_block {
  size_t m, n, k;  // None is zero, and n is a multiple of the strip.
  const void* x;   // Rows of floats, or groups of records.
  size_t ldx;      // For floats.
  const char* weights;
  size_t strip_bytes;
  float* y;
  size_t ldy;
  const float* bias;  // May be null.
  int accumulates;
  // For floats without a bias. If it is not 0, each so many terms (an even number) are summed from
  // zero and then added to y. That loses less than one long sum.
  size_t sum_length;
  // The weights, decoded for many rows. Floats take the strides of kiln_f32_gemm_block's B.
  void* panel;
  size_t panel_row_step, panel_column_step;
} kiln_linear_block;

// A kernel decodes the weights in registers, and needs no panel. If a group has three rows, it
// reads a fourth record too.
typedef void kiln_linear_ukernel(const kiln_linear_block* block);

// Writes the records of one row of a group, for one chunk.
typedef void kiln_linear_quantizer(const float* x, size_t k, int32_t row_largest, size_t row,
                                   int32_t* group);

typedef struct kiln_linear_table {
  kiln_linear_ukernel* run;
  size_t lanes;
  int flips;             // Whether it takes 8-bit codes as signed bytes.
  size_t group_bytes;    // For each part.
  size_t panel_columns;  // 0 if it has no `multiply`.
  size_t panel_bytes;    // For each part. Scales by row follow the last.
  // For one grid in each row: the bits of the row's largest magnitude.
  int32_t (*largest)(const float* x, size_t k);
  kiln_linear_quantizer* quantize;       // Null for floats.
  kiln_linear_quantizer* quantize_few;   // For a group of one or two rows.
  kiln_linear_ukernel* expand;           // Fills the panel. Null if the kernel is as fast without.
  kiln_linear_ukernel* multiply;         // Groups of three or four rows, times the panel.
  const struct kiln_linear_table* fast;  // Null, or the same for KILN_FAST.
} kiln_linear_table;

KILN_INLINE const kiln_linear_table* kiln_linear_table_of(const kiln_kernel* kernel) {
  return (const kiln_linear_table*)kernel->private_table;
}

// The flags that select other ops' kernels of this one's class.
KILN_INLINE uint32_t kiln_linear_class_flags(const kiln_kernel* kernel) {
  return kernel->arithmetic == KILN_CLASS_PLAIN ? (uint32_t)KILN_REPRODUCIBLE : 0;
}

#endif  // KILN_LINEAR_KERNEL_H_
