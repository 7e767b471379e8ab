// CMake runs this on the libggml of HOST_LIBRARIES. If that fits the headers of HOST_SOURCE, it
// prints the version and the commit that the plug-in will insist on.

#include <dlfcn.h>
#include <stdio.h>

#include "host.h"

int main(int count, char** arguments) {
  void* library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
  if (library == NULL) {
    printf("it does not load: %s", dlerror());
    return 1;
  }
  if (!ggml_kiln_find_host(library) || !ggml_kiln_host_matches_headers()) {
    printf("it was built from another version than HOST_SOURCE");
    return 1;
  }
  printf("ggml %s (%s)", HOST(ggml_version)(), HOST(ggml_commit)());
  return 0;
}
