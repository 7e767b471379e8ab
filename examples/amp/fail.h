// Every error ends this example, with a message.
#ifndef KILN_EXAMPLES_AMP_FAIL_H_
#define KILN_EXAMPLES_AMP_FAIL_H_

#include <stdio.h>
#include <stdlib.h>

#include "kiln.h"

#define FAIL(...) \
  (fputs("amp: ", stderr), fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(1))

static inline void check(kiln_status status) {
  if (status != KILN_OK) FAIL("%s", kiln_status_string(status));
}

static inline void* allocate(size_t count, size_t size) {
  void* memory = calloc(count != 0 ? count : 1, size);
  if (memory == NULL) FAIL("there is no memory for %zu times %zu bytes", count, size);
  return memory;
}

#endif  // KILN_EXAMPLES_AMP_FAIL_H_
