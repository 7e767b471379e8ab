// Turns the ggml plug-in on or off for the models and the back ends that are made next, so that one
// process can compare the two.
#ifndef KILN_TEST_GGML_SWITCH_H_
#define KILN_TEST_GGML_SWITCH_H_

#include <ggml-backend.h>

#include <cstdlib>

namespace kiln {

inline void UseKiln(bool is_on) {
  // The plug-in joins the CPU when the back ends load, and only if it is on then.
  static const bool loaded = (unsetenv("GGML_KILN"), ggml_backend_load_all(), true);
  setenv("GGML_KILN", loaded && is_on ? "1" : "0", 1);
}

}  // namespace kiln

#endif  // KILN_TEST_GGML_SWITCH_H_
