// Takes the CPU from reset to 64-bit mode, and holds the entries for system calls and traps.
// The program runs in ring 0 too, with interrupts off.
#include "layout.h"

#define CR0_PROTECTED 0x1
#define CR0_LONG_MODE 0x80010023  // Paging, write protection, native FPU errors, protected mode.
#define CR4_FEATURES 0x40620      // OSXSAVE, SIMD exceptions, FXSAVE, PAE.
#define XCR0_THROUGH_AVX512 0xe7
#define MSR_EFER 0xc0000080
#define MSR_STAR 0xc0000081
#define MSR_LSTAR 0xc0000082
#define EFER_LONG_MODE_AND_SYSCALL 0x101
#define READ_WRITE (PAGE_PRESENT | PAGE_WRITABLE)

// Fills a page table with entries for consecutive pages.
.macro fill_table table, first_page, count
  mov $\table, %edi
  mov $(\first_page + READ_WRITE), %eax
  mov $\count, %ecx
1:
  mov %eax, (%edi)
  add $PAGE_BYTES, %eax
  add $8, %edi
  loop 1b
.endm

.section .reset, "ax"
.code16
  ljmp $0xf000, $0
  .balign 16

.section .boot, "ax"
real_mode:
  cli
  lgdtl %cs:(gdt_descriptor - real_mode)
  mov $CR0_PROTECTED, %eax
  mov %eax, %cr0
  ljmpl $CODE32_SEGMENT, $protected_mode

.code32
protected_mode:
  mov $DATA_SEGMENT, %eax
  mov %eax, %ds
  mov %eax, %es
  mov %eax, %ss

  // Open the A20 gate.
  in $0x92, %al
  or $2, %al
  out %al, $0x92

  // Map the ROM's own memory. memory.c maps the rest as it is asked for.
  fill_table PML4, PAGE_DIRECTORY_POINTERS, 1
  fill_table PAGE_DIRECTORY_POINTERS, PAGE_DIRECTORY, 1
  fill_table PAGE_DIRECTORY, PAGE_TABLES, 512
  fill_table (PAGE_TABLES + 8), PAGE_BYTES, (ROM_MEMORY_END / PAGE_BYTES - 1)
  mov $PML4, %eax
  mov %eax, %cr3

  mov $CR4_FEATURES, %eax
  mov %eax, %cr4
  mov $MSR_EFER, %ecx
  rdmsr
  or $EFER_LONG_MODE_AND_SYSCALL, %eax
  wrmsr
  mov $CR0_LONG_MODE, %eax
  mov %eax, %cr0
  ljmp $CODE64_SEGMENT, $long_mode

.code64
long_mode:
  mov $ROM_STACK_TOP, %esp
  fninit

  // Enable all the vector state that this CPU has.
  mov $13, %eax
  xor %ecx, %ecx
  cpuid
  and $XCR0_THROUGH_AVX512, %eax
  xor %edx, %edx
  xor %ecx, %ecx
  xsetbv

  mov $MSR_STAR, %ecx
  xor %eax, %eax
  mov $CODE64_SEGMENT, %edx
  wrmsr
  mov $MSR_LSTAR, %ecx
  mov $syscall_entry, %eax
  xor %edx, %edx
  wrmsr

  call install_traps
  call start_program

// SYSCALL leaves the return address in rcx and the flags in r11. Only rax may change besides.
syscall_entry:
  mov %rsp, SAVED_STACK_POINTER
  mov $ROM_STACK_TOP, %esp
  .irp reg, rcx, r11, r9, r8, r10, rdx, rsi, rdi
    push %\reg
  .endr
  mov %rax, %rdi
  mov %rsp, %rsi  // The last six pushes are the arguments, in order.
  call handle_syscall
  .irp reg, rdi, rsi, rdx, r10, r8, r9
    pop %\reg
  .endr
  popf
  pop %rcx
  mov SAVED_STACK_POINTER, %rsp
  jmp *%rcx  // SYSRET would drop to ring 3.

.globl trap_stubs
.balign TRAP_STUB_BYTES
trap_stubs:
  .set vector, 0
  .rept TRAP_COUNT
    .balign TRAP_STUB_BYTES
    mov $vector, %edi
    mov %rsp, %rsi
    jmp handle_trap
    .set vector, vector + 1
  .endr

.balign 8
gdt:
  .quad 0
  .quad 0x00cf9b000000ffff  // CODE32_SEGMENT
  .quad 0x00cf93000000ffff  // DATA_SEGMENT
  .quad 0x00af9b000000ffff  // CODE64_SEGMENT
  .quad 0x00cf93000000ffff  // SYSCALL's stack segment
gdt_descriptor:
  .word gdt_descriptor - gdt - 1
  .long gdt

.section .note.GNU-stack, "", @progbits
