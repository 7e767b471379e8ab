// The contract of a lookup's kernel. It is private to Kiln, and free to change.
#ifndef KILN_I8_VLOOKUP_KERNEL_H_
#define KILN_I8_VLOOKUP_KERNEL_H_

#include "../runtime/hints.h"

// y = table[x ^ flip].
typedef void kiln_i8_vlookup_ukernel(size_t n, const uint8_t* x, uint8_t flip, const uint8_t* table,
                                     uint8_t* y);

typedef struct kiln_i8_vlookup_table {
  kiln_i8_vlookup_ukernel* run;
} kiln_i8_vlookup_table;

#endif  // KILN_I8_VLOOKUP_KERNEL_H_
