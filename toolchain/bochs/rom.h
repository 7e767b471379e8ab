// What the parts of the ROM offer each other.
#ifndef KILN_BOCHS_ROM_H_
#define KILN_BOCHS_ROM_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "layout.h"

#define SECTOR_BYTES 512

// devices.c
void write_output(const char* text, size_t size);
void print(const char* text);
void print_hex(uint64_t value);
void read_disk(uint64_t offset, void* destination, size_t size);  // In whole sectors.
_Noreturn void power_off(uint8_t exit_status);

// memory.c. The sys_ functions return what Linux's do.
void map_pages(uintptr_t start, uintptr_t end, int protection);
long sys_brk(uintptr_t end);
long sys_mmap(size_t size, int protection, int flags);
long sys_mprotect(uintptr_t start, size_t size, int protection);
long sys_munmap(uintptr_t start, size_t size);

// Called by boot.S.
void install_traps(void);
_Noreturn void handle_trap(int vector, const uint64_t* frame);
_Noreturn void start_program(void);
long handle_syscall(long number, const uint64_t* args);

#endif  // KILN_BOCHS_ROM_H_
