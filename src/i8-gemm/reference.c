#include "reference.h"

static int64_t i8_gemm_centred(i8_gemm_line line, size_t i) {
  const int byte = line.bytes[i * line.step];
  return (line.is_unsigned || byte < 128 ? byte : byte - 256) - line.zero_point;
}

int64_t i8_gemm_reference(size_t k, i8_gemm_line a, i8_gemm_line b) {
  int64_t sum = 0;
  for (size_t i = 0; i < k; i++) sum += i8_gemm_centred(a, i) * i8_gemm_centred(b, i);
  return sum;
}
