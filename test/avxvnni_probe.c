// A CPU probe that reports AVX-VNNI, for avxvnni_stand_in.h. It trusts the compiler's baseline.

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-suspicious-include)
#define __AVXVNNI__ 1
#include "src/runtime/cpu.c"
// NOLINTEND(bugprone-reserved-identifier,bugprone-suspicious-include)
