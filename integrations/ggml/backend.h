// The CPU's back end, with Kiln. For one run of a graph, Kiln's nodes become custom ops. So the
// graph stays in one piece, and runs on the host's own threads.
#ifndef GGML_KILN_BACKEND_H_
#define GGML_KILN_BACKEND_H_

#include "host.h"

// Takes over `cpu`, which may be null. With `is_under_test`, it also takes products whose weights
// were not packed, by packing them in each call, and at its end logs how many nodes it ran.
ggml_backend_t ggml_kiln_wrap_backend(ggml_backend_t cpu, bool is_under_test);

// While it is paused, it runs only what ggml cannot.
void ggml_kiln_pause_backend(ggml_backend_t backend, bool is_paused);

#endif  // GGML_KILN_BACKEND_H_
