// Any function of a byte, such as an activation, from a table of its 256 results. The table starts
// with the result for the lowest x, which for signed bytes is -128. y may be x.
KILN_API void kiln_qu8_vlookup(size_t n, const uint8_t* x, const uint8_t* table, uint8_t* y);
KILN_API void kiln_qs8_vlookup(size_t n, const int8_t* x, const int8_t* table, int8_t* y);
