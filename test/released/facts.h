// What a compiled program assumes of kiln.h, as one version of that header has it.
#ifndef KILN_TEST_RELEASED_FACTS_H_
#define KILN_TEST_RELEASED_FACTS_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_fact {
  const char* name;  // Null at the end of a list.
  uint64_t value;
} kiln_fact;

extern const kiln_fact kiln_released_facts[], kiln_current_facts[];

#ifdef __cplusplus
}
#endif

#endif  // KILN_TEST_RELEASED_FACTS_H_
