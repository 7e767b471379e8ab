// Compiled twice: with the released header, and with today's.
#include "test/released/facts.h"

#ifdef KILN_RELEASED_HEADER
#include "test/released/kiln.h"
#define KILN_FACTS kiln_released_facts
#else
#include "include/kiln.h"
#define KILN_FACTS kiln_current_facts
#endif

#define KILN_KERNEL(name, op, isa)

// A function or a typedef whose type has changed conflicts with its released declaration.
#define KILN_CONSTANT(name)
#define KILN_STRUCT(type)
#define KILN_FIELD(type, field)
#define KILN_DECLARATION(...) __VA_ARGS__
#include "test/released/api.inc"
#undef KILN_CONSTANT
#undef KILN_STRUCT
#undef KILN_FIELD
#undef KILN_DECLARATION

#define KILN_CONSTANT(name) {#name, name},
#define KILN_STRUCT(type) {"size of " #type, sizeof(type)}, {"alignment of " #type, _Alignof(type)},
#define KILN_FIELD(type, field)                                             \
  {"offset of " #type "." #field, offsetof(type, field)},                   \
      {"size of " #type "." #field, sizeof(__typeof__(((type*)0)->field))}, \
      {"kind of " #type "." #field, __builtin_classify_type(((type*)0)->field)},
#define KILN_DECLARATION(...)
const kiln_fact KILN_FACTS[] = {
#include "test/released/api.inc"
    {NULL, 0}};
