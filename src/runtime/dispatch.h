// Choosing among the kernels of one family.
#ifndef KILN_RUNTIME_DISPATCH_H_
#define KILN_RUNTIME_DISPATCH_H_

#include "../../gen/isas.h"
#include "compiler.h"

#ifdef KILN_ALWAYS_REPRODUCIBLE
#define KILN_BUILD_FLAGS KILN_REPRODUCIBLE
#else
#define KILN_BUILD_FLAGS 0
#endif

// Racing first calls all store the same pointer to constant data, so relaxed order is enough.
// Without atomics, as on Cortex-M0, a volatile pointer is still read and written whole.
#if defined(__GCC_ATOMIC_POINTER_LOCK_FREE) && __GCC_ATOMIC_POINTER_LOCK_FREE == 2
#define KILN_LOAD_RELAXED(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define KILN_STORE_RELAXED(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#else
#define KILN_LOAD_RELAXED(place) (place)
#define KILN_STORE_RELAXED(place, value) ((place) = (value))
#endif

// The first fields of a kiln_kernel.
#define KILN_ENTRY(kernel, family, type, isa) #kernel, family, type, isa, (kiln_function)kernel

// The interchangeable kernels of one function, the most preferred first.
typedef struct kiln_family {
  const kiln_kernel* kernels;
  size_t count;
  const char* op;    // As the command line names it. An op may have several families.
  int is_unary;      // Its kernels take (n, x, y), and work on each element alone.
  int prefers_neon;  // To SVE whose vectors are no wider.
  const kiln_kernel* volatile chosen[2];  // For this CPU: without and with KILN_REPRODUCIBLE.
} kiln_family;

#if KILN_HAVE_SVE
KILN_TARGET("+sve") static inline size_t kiln_sve_bytes(void) {
  size_t bytes = 0;
  __asm__ volatile("cntb %0" : "=r"(bytes));
  return bytes;
}
#endif

// Never null: every family has a plain scalar kernel.
KILN_INLINE const kiln_kernel* kiln_first_usable(const kiln_family* family,
                                                 kiln_cpu_features features, uint32_t flags) {
  const int plain_only = ((flags | KILN_BUILD_FLAGS) & KILN_REPRODUCIBLE) != 0;
  const kiln_kernel* kernel = family->kernels;
  while ((kernel->features & ~features) != 0 ||
         (plain_only && kernel->arithmetic != KILN_CLASS_PLAIN)) {
    kernel++;
  }
  return kernel;
}

KILN_INLINE const kiln_kernel* kiln_family_best(const kiln_family* family,
                                                kiln_cpu_features features, uint32_t flags) {
#if KILN_HAVE_SVE
  if (family->prefers_neon && (kiln_cpu_detect() & KILN_CPU_SVE) != 0 && kiln_sve_bytes() == 16) {
    const kiln_kernel* neon = kiln_first_usable(family, features & ~KILN_CPU_SVE, flags);
    if (neon->features != 0) return neon;
  }
#endif
  return kiln_first_usable(family, features, flags);
}

KILN_SELDOM static const kiln_kernel* kiln_choose_first(kiln_family* family, uint32_t flags) {
  const kiln_kernel* kernel = kiln_family_best(family, kiln_cpu_detect(), flags);
  KILN_STORE_RELAXED(family->chosen[(flags & KILN_REPRODUCIBLE) != 0], kernel);
  return kernel;
}

// The best kernel for this CPU, remembered after the first call.
KILN_INLINE const kiln_kernel* kiln_choose(kiln_family* family, uint32_t flags) {
  const kiln_kernel* kernel = KILN_LOAD_RELAXED(family->chosen[(flags & KILN_REPRODUCIBLE) != 0]);
  return kernel != NULL ? kernel : kiln_choose_first(family, flags);
}

#endif  // KILN_RUNTIME_DISPATCH_H_
