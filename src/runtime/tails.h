// Tails of one to seven bytes, for ISAs without masked moves. One integer holds the tail's
// first and last bytes, which may overlap. Their order does not matter to an elementwise kernel.
#ifndef KILN_RUNTIME_TAILS_H_
#define KILN_RUNTIME_TAILS_H_

#include "compiler.h"

KILN_INLINE uint64_t kiln_load_ends(const void* tail, size_t count) {
  const uint8_t* from = (const uint8_t*)tail;
  if (count < 4) return from[0] | (uint32_t)from[count / 2] << 8 | (uint32_t)from[count - 1] << 16;
  uint32_t front = 0;
  uint32_t back = 0;
  KILN_MEMCPY(&front, from, 4);
  KILN_MEMCPY(&back, from + count - 4, 4);
  return front | (uint64_t)back << 32;
}

KILN_INLINE void kiln_store_ends(void* tail, size_t count, uint64_t ends) {
  uint8_t* to = (uint8_t*)tail;
  const uint32_t front = (uint32_t)ends;
  const uint32_t back = (uint32_t)(ends >> 32);
  if (count < 4) {
    to[count - 1] = (uint8_t)(front >> 16);
    to[count / 2] = (uint8_t)(front >> 8);
    to[0] = (uint8_t)front;
  } else {
    KILN_MEMCPY(to + count - 4, &back, 4);
    KILN_MEMCPY(to, &front, 4);
  }
}

#endif  // KILN_RUNTIME_TAILS_H_
