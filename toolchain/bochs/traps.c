// Ends the program on a CPU exception, with the status that Linux's signal would give.
#include <signal.h>

#include "rom.h"

enum {
  DIVIDE_ERROR = 0,
  INVALID_OPCODE = 6,
  PAGE_FAULT = 14,
  VECTORS_WITH_ERROR_CODE = 0x27d00,  // One bit for each.
  INTERRUPT_GATE = 0x8e00,
};

typedef struct {
  uint16_t offset_low, segment, type, offset_middle;
  uint32_t offset_high, reserved;
} Gate;

extern const char trap_stubs[];

void install_traps(void) {
  static Gate gates[TRAP_COUNT];
  for (int vector = 0; vector < TRAP_COUNT; vector++) {
    const uintptr_t stub = (uintptr_t)trap_stubs + vector * TRAP_STUB_BYTES;
    gates[vector] = (Gate){stub, CODE64_SEGMENT, INTERRUPT_GATE, stub >> 16, 0, 0};
  }
  const struct __attribute__((packed)) {
    uint16_t limit;
    Gate* base;
  } table = {sizeof gates - 1, gates};
  __asm__ volatile("lidt %0" : : "m"(table) : "memory");
}

void handle_trap(int vector, const uint64_t* frame) {
  print(vector == INVALID_OPCODE ? "\nBochs: illegal instruction" : "\nBochs: fault");
  print(" at pc 0x");
  print_hex(frame[VECTORS_WITH_ERROR_CODE >> vector & 1]);
  if (vector == PAGE_FAULT) {
    uint64_t address;
    __asm__ volatile("mov %%cr2, %0" : "=r"(address));
    print(", accessing 0x");
    print_hex(address);
  }
  print("\n");
  power_off(128 + (vector == INVALID_OPCODE ? SIGILL : vector == DIVIDE_ERROR ? SIGFPE : SIGSEGV));
}
