// The entry of libggml-kiln.so, which a host loads from GGML_BACKEND_PATH.

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "device.h"
#include "host_identity.h"

#define EXPORTED __attribute__((visibility("default")))

// `caller` is an address in the host's ggml, whose symbols need not be global.
static bool accepts_host(const void* caller) {
  Dl_info place;
  void* library = dladdr(caller, &place) ? dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
  char identity[200] = "unknown";
  const bool has_all = ggml_kiln_find_host(library != NULL ? library : dlopen(NULL, RTLD_NOW));
  if (has_all)
    snprintf(identity, sizeof(identity), "%s (%s)", HOST(ggml_version)(), HOST(ggml_commit)());
  if (has_all && strcmp(identity, GGML_KILN_HOST_IDENTITY) == 0 &&
      ggml_kiln_host_matches_headers()) {
    return true;
  }
  // A host may have silenced its log, and the user must learn why nothing is faster.
  fprintf(
      stderr,
      "kiln: off, because it was built for another ggml, %s, and this one is %s. Build it again "
      "with HOST_SOURCE and HOST_LIBRARIES set to this program's source and libraries.\n",
      GGML_KILN_HOST_IDENTITY, identity);
  return false;
}

// A host asks this first, and at 0 goes on without the library. It may ask more than once.
EXPORTED int ggml_backend_score(void) {
  static int score = -1;
  if (score < 0) score = ggml_kiln_is_wanted() && accepts_host(__builtin_return_address(0));
  return score;
}

// With another name, programs would take it for an accelerator.
static const char* name_of(ggml_backend_reg_t reg) {
  (void)reg;
  return "CPU";
}

static size_t count_devices(ggml_backend_reg_t reg) {
  (void)reg;
  return 0;
}

// Kiln joins the CPU's device, so it registers none of its own.
EXPORTED ggml_backend_reg_t ggml_backend_init(void) {
  static struct ggml_backend_reg empty = {
      .api_version = GGML_BACKEND_API_VERSION,
      .iface = {.get_name = name_of, .get_device_count = count_devices}};
  ggml_backend_dev_t cpu = HOST(ggml_backend_dev_by_type)(GGML_BACKEND_DEVICE_TYPE_CPU);
  if (cpu == NULL) return NULL;
  ggml_kiln_join(cpu);
  return &empty;
}
