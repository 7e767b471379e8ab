// Loads the program from the disk and starts it as Linux would.
#include <elf.h>
#include <sys/mman.h>

#include "rom.h"

// The disk starts with NUL-terminated strings: the argument count in decimal, the arguments, then
// the environment. The ELF file follows.
#define HEADER_BYTES 16384

static char strings[HEADER_BYTES];
static union {
  Elf64_Ehdr header;
  char bytes[PAGE_BYTES];
} elf;

static _Noreturn void refuse_program(void) {
  print("Bochs: the program must be a static, non-PIE x86-64 executable of under 100 MB\n");
  power_off(126);
}

static void load_segment(const Elf64_Phdr* segment) {
  const uintptr_t start = segment->p_vaddr;
  if (start < PROGRAM_START || start + segment->p_memsz > PROGRAM_END) refuse_program();
  map_pages(start, start + segment->p_memsz, PROT_READ | PROT_WRITE);

  const size_t lead = segment->p_offset % SECTOR_BYTES;
  read_disk(HEADER_BYTES + segment->p_offset - lead, (char*)start - lead, lead + segment->p_filesz);
  // The rest of the last sector landed on variables that must start as zero.
  for (uintptr_t tail = start + segment->p_filesz; tail % SECTOR_BYTES != 0; tail++) {
    *(volatile char*)tail = 0;
  }
}

static const char* next_string(const char* string) {
  while (*string != '\0') string++;
  return string + 1;
}

// Returns the stack pointer, which points at argc, argv, the environment and the auxiliary vector.
static uint64_t* build_stack(const Elf64_Phdr* segments) {
  map_pages(STACK_START, STACK_END, PROT_READ | PROT_WRITE);
  // Room for a pointer to every byte of the header, and for the auxiliary vector.
  uint64_t* const stack = (uint64_t*)STACK_END - HEADER_BYTES - 32;
  uint64_t* slot = stack;

  uint64_t argc = 0;
  for (const char* digit = strings; *digit != '\0'; digit++) argc = argc * 10 + (*digit - '0');
  *slot++ = argc;

  const char* string = next_string(strings);
  for (; argc > 0; argc--, string = next_string(string)) *slot++ = (uintptr_t)string;
  *slot++ = 0;
  for (; *string != '\0'; string = next_string(string)) *slot++ = (uintptr_t)string;
  *slot++ = 0;

  const uint64_t auxiliary[][2] = {
      {AT_PHDR, (uintptr_t)segments},
      {AT_PHNUM, elf.header.e_phnum},
      {AT_PAGESZ, PAGE_BYTES},
      {AT_RANDOM, (uintptr_t)elf.bytes},  // Any 16 bytes will do for the stack canary.
      {AT_NULL, 0},
  };
  for (size_t i = 0; i < sizeof auxiliary / sizeof auxiliary[0]; i++) {
    *slot++ = auxiliary[i][0];
    *slot++ = auxiliary[i][1];
  }
  return stack;
}

void start_program(void) {
  read_disk(0, strings, sizeof strings);
  read_disk(HEADER_BYTES, &elf, sizeof elf);
  if (elf.header.e_type != ET_EXEC || elf.header.e_machine != EM_X86_64) refuse_program();

  const Elf64_Phdr* segments = (const Elf64_Phdr*)(elf.bytes + elf.header.e_phoff);
  for (int i = 0; i < elf.header.e_phnum; i++) {
    if (segments[i].p_type == PT_INTERP) refuse_program();
    if (segments[i].p_type == PT_LOAD) load_segment(&segments[i]);
  }

  // rdx is a function to call at exit, or null.
  __asm__ volatile("mov %0, %%rsp; jmp *%1"
                   :
                   : "r"(build_stack(segments)), "r"(elf.header.e_entry), "d"(0L)
                   : "memory");
  __builtin_unreachable();
}
