#include "test/harness/guarded.h"

#include <cstdio>
#include <cstdlib>

#ifndef __wasm__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace kiln {
namespace {

void Require(bool succeeded) {
  if (succeeded) return;
  std::perror("GuardedMemory");
  std::abort();
}

}  // namespace

#ifdef __wasm__

GuardedMemory::GuardedMemory(size_t capacity) {
  constexpr size_t kPage = 65536;
  const size_t pages = capacity / kPage + 1;
  const size_t first_page = __builtin_wasm_memory_grow(0, pages);
  Require(first_page != SIZE_MAX);
  begin_ = reinterpret_cast<uint8_t*>(first_page * kPage);
  end_ = begin_ + pages * kPage;
}

// Linear memory cannot shrink.
GuardedMemory::~GuardedMemory() = default;

#else

GuardedMemory::GuardedMemory(size_t capacity) {
  const auto page = static_cast<size_t>(getpagesize());
  const size_t size = (capacity / page + 1) * page;
  void* mapping =
      mmap(nullptr, size + 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Require(mapping != MAP_FAILED);
  begin_ = static_cast<uint8_t*>(mapping) + page;
  end_ = begin_ + size;
  Require(mprotect(mapping, page, PROT_NONE) == 0 && mprotect(end_, page, PROT_NONE) == 0);
}

GuardedMemory::~GuardedMemory() {
  const auto page = static_cast<size_t>(getpagesize());
  munmap(begin_ - page, end_ - begin_ + 2 * page);
}

#endif

}  // namespace kiln
