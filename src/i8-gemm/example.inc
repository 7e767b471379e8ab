const uint8_t a[] = {129, 130, 131};       // 1 x 3
const int8_t b[] = {1, -128, 2, 0, 3, 1};  // 3 x 2
const kiln_i8_gemm_options options = {.a_zero_point = 128};
int32_t c[2];
kiln_u8s8_gemm(1, 2, 3, a, 3, b, 2, c, 2, &options);
// c: 14, -125
