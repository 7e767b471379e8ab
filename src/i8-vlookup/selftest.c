#include "../../include/kiln.h"

const char* kiln_i8_vlookup_selftest(void) {
  uint8_t table[256], bytes[259];
  for (int i = 0; i < 256; i++) table[i] = (uint8_t)(i * 37 + 11);
  for (int i = 0; i < 259; i++) bytes[i] = (uint8_t)i;
  kiln_qu8_vlookup(sizeof(bytes), bytes, table, bytes);
  for (int i = 0; i < 259; i++) {
    if (bytes[i] != table[i % 256]) return "a byte got another's entry";
  }
  return NULL;
}
