// Loads from addresses of any alignment.
#ifndef KILN_RUNTIME_UNALIGNED_H_
#define KILN_RUNTIME_UNALIGNED_H_

#include "compiler.h"

KILN_INLINE int32_t kiln_load_word(const void* from) {
  int32_t word;
  KILN_MEMCPY(&word, from, sizeof(word));
  return word;
}

#endif  // KILN_RUNTIME_UNALIGNED_H_
