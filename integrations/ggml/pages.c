#include "pages.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

#define HUGE_PAGE ((size_t)2 << 20)

void* ggml_kiln_allocate_pages(size_t bytes) {
  void* memory = NULL;
  if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : 64, bytes) != 0) return NULL;
#ifdef __linux__
  madvise(memory, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
#endif
  return memory;
}

// Only a shared mapping is safe: releasing any other memory would lose what it holds.
ggml_kiln_mapping ggml_kiln_mapping_around(const void* data, size_t bytes) {
  ggml_kiln_mapping found = {0, 0};
#ifdef __linux__
  const uintptr_t first = (uintptr_t)data, margin = bytes + HUGE_PAGE;
  FILE* list = fopen("/proc/self/maps", "re");
  if (list == NULL) return found;
  uintptr_t start = 0, end = 0;
  char access[5] = "";
  while (end <= first &&
         fscanf(list, "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &start, &end, access) == 3) {
  }
  fclose(list);
  if (start > first || end < first + bytes || strcmp(access, "r--s") != 0) return found;
  const uintptr_t low = first - start > margin ? (first - margin) / HUGE_PAGE * HUGE_PAGE : start;
  found.start = low > start ? low : start;
  found.end = end - (first + bytes) > margin ? first + bytes + margin : end;
#else
  (void)data, (void)bytes;
#endif
  return found;
}

void ggml_kiln_release(ggml_kiln_mapping mapping) {
#ifdef __linux__
  // Unlike MADV_PAGEOUT, this leaves the file in the system's cache for the next start.
  if (mapping.end != 0) madvise((void*)mapping.start, mapping.end - mapping.start, MADV_DONTNEED);
#else
  (void)mapping;
#endif
}
