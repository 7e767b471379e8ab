#include "../../gen/families.h"

static const kiln_family* const kiln_families[] = {KILN_ALL_FAMILIES};
#define KILN_FAMILY_COUNT (sizeof(kiln_families) / sizeof(kiln_families[0]))

// What follows `prefix` in `text`, or null if either is null or `text` starts otherwise.
static const char* kiln_after(const char* text, const char* prefix) {
  if (text == NULL || prefix == NULL) return NULL;
  for (; *prefix != '\0'; text++, prefix++) {
    if (*text != *prefix) return NULL;
  }
  return text;
}

static int kiln_same_text(const char* a, const char* b) {
  const char* rest = kiln_after(a, b);
  return rest != NULL && *rest == '\0';
}

KILN_COLD size_t kiln_kernel_count(void) {
  size_t count = 0;
  for (size_t f = 0; f < KILN_FAMILY_COUNT; f++) count += kiln_families[f]->count;
  return count;
}

KILN_COLD const kiln_kernel* kiln_kernel_at(size_t index) {
  for (size_t f = 0; f < KILN_FAMILY_COUNT; f++) {
    if (index < kiln_families[f]->count) return &kiln_families[f]->kernels[index];
    index -= kiln_families[f]->count;
  }
  return NULL;
}

KILN_COLD const kiln_kernel* kiln_kernel_find(const char* name) {
  for (size_t f = 0; f < KILN_FAMILY_COUNT; f++) {
    for (size_t k = 0; k < kiln_families[f]->count; k++) {
      const kiln_kernel* kernel = &kiln_families[f]->kernels[k];
      if (kiln_same_text(name, kernel->name)) return kernel;
    }
  }
  return NULL;
}

KILN_COLD static const kiln_kernel* kiln_best_of(const kiln_family* family,
                                                 kiln_cpu_features features, uint32_t flags) {
  if ((flags & ~(uint32_t)KILN_REPRODUCIBLE) != 0) return NULL;
  return kiln_family_best(family, features, flags);
}

KILN_COLD const kiln_kernel* kiln_kernel_best(const char* op, kiln_cpu_features features,
                                              uint32_t flags) {
  const kiln_family* found = NULL;
  for (size_t f = 0; f < KILN_FAMILY_COUNT; f++) {
    const kiln_family* family = kiln_families[f];
    if (kiln_same_text(op, family->kernels->op)) return kiln_best_of(family, features, flags);
    if (found == NULL && kiln_same_text(op, family->op)) found = family;
  }
  return found != NULL ? kiln_best_of(found, features, flags) : NULL;
}

typedef struct kiln_named_activation {
  const char *name, *op;
  kiln_activation number;
} kiln_named_activation;

KILN_COLD static const kiln_named_activation* kiln_activation_named(const char* name) {
  static const kiln_named_activation all[] = {KILN_ALL_ACTIVATIONS,
                                              {"", "-videntity", KILN_ACT_IDENTITY}};
  for (size_t i = 0; i < sizeof(all) / sizeof(all[0]); i++) {
    if (kiln_same_text(name, all[i].name)) return &all[i];
  }
  return NULL;
}

KILN_COLD kiln_status kiln_activation_from_name(const char* name, kiln_activation* activation) {
  if (name == NULL || activation == NULL) return KILN_ERROR_NULL_POINTER;
  const kiln_named_activation* found = kiln_activation_named(name);
  if (found == NULL) return KILN_ERROR_UNKNOWN_ACTIVATION;
  *activation = found->number;
  return KILN_OK;
}

KILN_COLD const kiln_kernel* kiln_activation_kernel(const char* name, const char* type,
                                                    kiln_cpu_features features, uint32_t flags) {
  const kiln_named_activation* found = kiln_activation_named(name);
  for (size_t f = 0; f < KILN_FAMILY_COUNT && found != NULL; f++) {
    const kiln_family* family = kiln_families[f];
    if (family->is_unary && kiln_same_text(kiln_after(family->kernels->op, type), found->op)) {
      return kiln_best_of(family, features, flags);
    }
  }
  return NULL;
}
