// A checked 8-bit product.
#ifndef KILN_I8_GEMM_PROBLEM_H_
#define KILN_I8_GEMM_PROBLEM_H_

#include "pack.h"

// One matrix as the caller gave it.
typedef struct kiln_i8_gemm_operand {
  const uint8_t* data;
  size_t row_step, column_step;
  int is_unsigned;
  int32_t zero_point;
  const uint8_t* zero_points;  // Null, or one for each row of A or column of B.
} kiln_i8_gemm_operand;

typedef struct kiln_i8_gemm_problem {
  const kiln_kernel* kernel;
  size_t m, n, k;
  kiln_i8_gemm_operand a, b;
  // If B is already packed, its panels and their column sums. Otherwise null.
  const int8_t* panels;
  const int32_t* column_sums;
  int32_t* c;
  size_t ldc;
} kiln_i8_gemm_problem;

// The zero point of a row of A or a column of B.
KILN_INLINE int32_t kiln_i8_gemm_zero_point(const kiln_i8_gemm_operand* operand, size_t index) {
  if (operand->zero_points == NULL) return operand->zero_point;
  const uint8_t byte = operand->zero_points[index];
  return operand->is_unsigned ? byte : (byte ^ 0x80) - 0x80;
}

#endif  // KILN_I8_GEMM_PROBLEM_H_
