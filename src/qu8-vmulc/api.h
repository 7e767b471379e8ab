// kiln_qu8_vmul with the same `b` for every element. It takes the same params.
KILN_API void kiln_qu8_vmulc(size_t n, const uint8_t* a, uint8_t b, uint8_t* y,
                             const kiln_qu8_vmul_params* params);
