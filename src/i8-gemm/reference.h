// One output of an 8-bit product, in plain C, for tests and benchmarks.
#ifndef KILN_I8_GEMM_REFERENCE_H_
#define KILN_I8_GEMM_REFERENCE_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A row of A or a column of B.
typedef struct i8_gemm_line {
  const uint8_t* bytes;
  size_t step;
  int is_unsigned;
  int zero_point;
} i8_gemm_line;

int64_t i8_gemm_reference(size_t k, i8_gemm_line a, i8_gemm_line b);

#ifdef __cplusplus
}
#endif

#endif  // KILN_I8_GEMM_REFERENCE_H_
