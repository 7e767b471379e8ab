#include "../../include/kiln.h"

// The layers' own self-tests run the time loop.
const char* kiln_rnn_selftest(void) {
  static const uint32_t never_packed[256] = {0};
  size_t size = 0;
  const kiln_status status = kiln_f32_rnn_workspace_size(never_packed, 1, NULL, &size);
  return status == KILN_ERROR_WRONG_PACKING ? NULL : "memory that holds no layer was accepted";
}
