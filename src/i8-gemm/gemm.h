// The 8-bit products on bytes of any sign. Each checks its arguments, then calls the driver.
#ifndef KILN_I8_GEMM_GEMM_H_
#define KILN_I8_GEMM_GEMM_H_

#include "../gemm/flags.h"

KILN_INTERNAL kiln_status kiln_i8_gemm(int a_unsigned, int b_unsigned, size_t m, size_t n, size_t k,
                                       const void* a, size_t lda, const void* b, size_t ldb,
                                       int32_t* c, size_t ldc, const kiln_i8_gemm_options* options);
KILN_INTERNAL kiln_status kiln_i8_gemm_pack(int is_unsigned, size_t n, size_t k, const void* b,
                                            size_t ldb, void* packed, size_t packed_size,
                                            const kiln_i8_gemm_options* options);
KILN_INTERNAL kiln_status kiln_i8_gemm_packed(int a_unsigned, int b_unsigned, size_t m, size_t n,
                                              size_t k, const void* a, size_t lda,
                                              const void* packed, int32_t* c, size_t ldc,
                                              const kiln_i8_gemm_options* options);

#endif  // KILN_I8_GEMM_GEMM_H_
