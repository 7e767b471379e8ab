// The allocator, for calls that need a workspace and are given none.
#ifndef KILN_RUNTIME_ALLOCATION_H_
#define KILN_RUNTIME_ALLOCATION_H_

#include "target.h"

#if KILN_FREESTANDING && defined(__has_include) && !defined(KILN_NO_MALLOC)
#if !__has_include(<stdlib.h>)
#define KILN_NO_MALLOC
#endif
#endif

#ifndef KILN_NO_MALLOC
#include <stdlib.h>
#endif

#endif  // KILN_RUNTIME_ALLOCATION_H_
