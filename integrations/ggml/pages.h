// What the plug-in asks of the operating system's memory. Outside Linux, it only allocates.
#ifndef GGML_KILN_PAGES_H_
#define GGML_KILN_PAGES_H_

#include <stddef.h>
#include <stdint.h>

// On huge pages where it can, since generating a token reads them all. `free` frees it.
void* ggml_kiln_allocate_pages(size_t bytes);

typedef struct ggml_kiln_mapping {
  uintptr_t start, end;
} ggml_kiln_mapping;

// If these bytes lie in a file that is mapped for reading: their pages, and as many again on either
// side. Otherwise it is empty.
ggml_kiln_mapping ggml_kiln_mapping_around(const void* data, size_t bytes);

// Takes the pages out of the process, so that weights are not resident twice. They stay readable.
void ggml_kiln_release(ggml_kiln_mapping mapping);

#endif  // GGML_KILN_PAGES_H_
