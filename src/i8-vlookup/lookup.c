#include "../../gen/families.h"
#include "kernel.h"

static kiln_i8_vlookup_ukernel* kiln_i8_vlookup_best(void) {
  const kiln_kernel* kernel = kiln_choose(&kiln_i8_vlookup_family, 0);
  return ((const kiln_i8_vlookup_table*)kernel->private_table)->run;
}

void kiln_qu8_vlookup(size_t n, const uint8_t* x, const uint8_t* table, uint8_t* y) {
  kiln_i8_vlookup_best()(n, x, 0, table, y);
}

void kiln_qs8_vlookup(size_t n, const int8_t* x, const int8_t* table, int8_t* y) {
  kiln_i8_vlookup_best()(n, (const uint8_t*)x, 128, (const uint8_t*)table, (uint8_t*)y);
}
