// The Linux system calls that static glibc, googletest and the tests cannot do without.
#include <asm/prctl.h>
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>

#include "rom.h"

#define MSR_FS_BASE 0xc0000100
#define NANOSECONDS_PER_TICK 10  // The run script sets 100 million instructions a second.

static long sys_write(int file, const char* text, size_t size) {
  if (file != 1 && file != 2) return -EBADF;
  write_output(text, size);
  return size;
}

static long sys_getcwd(char* path, size_t size) {
  if (size < 2) return -ERANGE;
  path[0] = '/';
  path[1] = '\0';
  return 2;
}

static long sys_arch_prctl(int request, uint64_t address) {
  if (request != ARCH_SET_FS) return -EINVAL;
  __asm__ volatile("wrmsr" : : "c"(MSR_FS_BASE), "a"(address), "d"(address >> 32));
  return 0;
}

// Every clock counts emulated instructions.
static long sys_clock_gettime(struct timespec* time) {
  const uint64_t nanoseconds = __builtin_ia32_rdtsc() * NANOSECONDS_PER_TICK;
  time->tv_sec = nanoseconds / 1000000000;
  time->tv_nsec = nanoseconds % 1000000000;
  return 0;
}

long handle_syscall(long number, const uint64_t* args) {
  switch (number) {
    case SYS_write:
      return sys_write(args[0], (const char*)args[1], args[2]);
    case SYS_brk:
      return sys_brk(args[0]);
    case SYS_mmap:
      return sys_mmap(args[1], args[2], args[3]);
    case SYS_mprotect:
      return sys_mprotect(args[0], args[1], args[2]);
    case SYS_munmap:
      return sys_munmap(args[0], args[1]);
    case SYS_getcwd:
      return sys_getcwd((char*)args[0], args[1]);
    case SYS_arch_prctl:
      return sys_arch_prctl(args[0], args[1]);
    case SYS_clock_gettime:
      return sys_clock_gettime((struct timespec*)args[1]);
    case SYS_getpid:
    case SYS_gettid:
    case SYS_set_tid_address:
      return 1;
    case SYS_futex:  // With one thread, there is never anyone to wake.
      return 0;
    case SYS_tgkill:  // From abort() or raise().
      power_off(128 + args[2]);
    case SYS_exit:
    case SYS_exit_group:
      power_off(args[0]);
    default:
      return -ENOSYS;
  }
}
