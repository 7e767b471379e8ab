// Anonymous memory, with real page protection so that guard pages work. The page tables are the
// allocator's only record.
#include <errno.h>
#include <sys/mman.h>

#include "rom.h"

enum {
  PAGE_DIRTY = 0x40,       // Set by the CPU. Only such pages need zeroing before reuse.
  PAGE_ALLOCATED = 0x200,  // Ignored by the CPU.
};

static uintptr_t round_to_pages(uintptr_t size) { return (size + PAGE_BYTES - 1) & -PAGE_BYTES; }

static uint64_t* entry(uintptr_t page) { return (uint64_t*)PAGE_TABLES + page / PAGE_BYTES; }

static void set_flags(uintptr_t page, uint64_t flags) {
  *entry(page) = page | flags;
  __asm__ volatile("invlpg (%0)" : : "r"(page) : "memory");
}

static void protect_page(uintptr_t page, int protection) {
  uint64_t flags = PAGE_ALLOCATED | (*entry(page) & PAGE_DIRTY);
  if (protection != PROT_NONE) flags |= PAGE_PRESENT;
  if (protection & PROT_WRITE) flags |= PAGE_WRITABLE;
  set_flags(page, flags);
}

static void zero_page(uintptr_t page) {
  set_flags(page, PAGE_PRESENT | PAGE_WRITABLE);
  uintptr_t cursor = page;
  size_t words = PAGE_BYTES / 8;
  __asm__ volatile("rep stosq" : "+D"(cursor), "+c"(words) : "a"(0L) : "memory");
  set_flags(page, 0);
}

void map_pages(uintptr_t start, uintptr_t end, int protection) {
  for (uintptr_t page = start & -PAGE_BYTES; page < end; page += PAGE_BYTES) {
    if ((*entry(page) & (PAGE_ALLOCATED | PAGE_DIRTY)) == PAGE_DIRTY) zero_page(page);
    protect_page(page, protection);
  }
}

static void unmap_pages(uintptr_t start, uintptr_t end) {
  for (uintptr_t page = start; page < end; page += PAGE_BYTES) {
    set_flags(page, *entry(page) & PAGE_DIRTY);
  }
}

static bool is_program_range(uintptr_t start, size_t size) {
  return start % PAGE_BYTES == 0 && start >= PROGRAM_START && start <= RAM_BYTES &&
         size <= RAM_BYTES - start;
}

// Returns 0 if no run of free pages from `start` on is long enough.
static uintptr_t find_free(uintptr_t start, size_t size) {
  for (uintptr_t page = start; page < RAM_BYTES; page += PAGE_BYTES) {
    if (*entry(page) & PAGE_ALLOCATED) {
      start = page + PAGE_BYTES;
    } else if (page + PAGE_BYTES - start >= size) {
      return start;
    }
  }
  return 0;
}

long sys_brk(uintptr_t end) {
  static size_t heap_bytes;
  if (end >= BRK_START && end <= BRK_END) {
    const uintptr_t mapped_end = BRK_START + round_to_pages(heap_bytes);
    map_pages(mapped_end, end, PROT_READ | PROT_WRITE);
    unmap_pages(round_to_pages(end), mapped_end);
    heap_bytes = end - BRK_START;
  }
  return BRK_START + heap_bytes;
}

long sys_mmap(size_t size, int protection, int flags) {
  // Going on from the last mapping keeps the search short, and freed pages unmapped for longer.
  static size_t next_offset;
  if (size == 0 || !(flags & MAP_ANONYMOUS) || (flags & MAP_FIXED)) return -EINVAL;
  uintptr_t start = find_free(MMAP_START + next_offset, size);
  if (start == 0) start = find_free(MMAP_START, size);
  if (start == 0) return -ENOMEM;
  map_pages(start, start + size, protection);
  next_offset = start + round_to_pages(size) - MMAP_START;
  return start;
}

long sys_mprotect(uintptr_t start, size_t size, int protection) {
  if (!is_program_range(start, size)) return -EINVAL;
  for (uintptr_t page = start; page < start + size; page += PAGE_BYTES) {
    if (!(*entry(page) & PAGE_ALLOCATED)) return -ENOMEM;
    protect_page(page, protection);
  }
  return 0;
}

long sys_munmap(uintptr_t start, size_t size) {
  if (!is_program_range(start, size)) return -EINVAL;
  unmap_pages(start, start + size);
  return 0;
}
