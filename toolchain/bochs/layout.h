// The guest's memory map and segments. Virtual addresses equal physical ones, and Bochs starts
// with RAM zeroed. The assembler reads this file too.
#ifndef KILN_BOCHS_LAYOUT_H_
#define KILN_BOCHS_LAYOUT_H_

#define PAGE_BYTES 0x1000
#define RAM_BYTES 0x40000000

// Page 0 stays unmapped, so that null pointers fault.
#define PML4 0x1000
#define PAGE_DIRECTORY_POINTERS 0x2000
#define PAGE_DIRECTORY 0x3000
#define SAVED_STACK_POINTER 0x4000
#define ROM_STACK_TOP 0x90000
#define PAGE_TABLES 0x100000  // One entry for each page of RAM.
#define ROM_MEMORY_END 0x300000

#define PROGRAM_START 0x400000
#define PROGRAM_END 0x7000000
#define STACK_START 0x7800000
#define STACK_END 0x8000000
#define BRK_START 0x8001000
#define BRK_END 0x10000000
#define MMAP_START BRK_END

#define PAGE_PRESENT 0x1
#define PAGE_WRITABLE 0x2

#define CODE32_SEGMENT 8
#define DATA_SEGMENT 16
#define CODE64_SEGMENT 24

#define TRAP_COUNT 32
#define TRAP_STUB_BYTES 16

#endif  // KILN_BOCHS_LAYOUT_H_
