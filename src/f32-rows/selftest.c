#include "../../include/kiln.h"

const char* kiln_f32_rows_selftest(void) {
  enum { kM = 35, kN = 21 };
  static float x[kM * kN], y[kM * kN];
  size_t indices[kM];
  for (int i = 0; i < kM * kN; i++) x[i] = (float)(i * 7 % 23) / 4;
  kiln_status status = kiln_f32_softmax_rows(kM, kN, x, kN, y, kN, NULL);
  if (status == KILN_OK) status = kiln_f32_argmax_rows(kM, kN, x, kN, indices, NULL);
  if (status != KILN_OK) return kiln_status_string(status);
  for (size_t row = 0; row < kM; row++) {
    float alone[kN];
    if (indices[row] != kiln_f32_argmax(kN, x + row * kN)) return "an index differs from its row's";
    kiln_f32_softmax(kN, x + row * kN, alone);
    for (size_t i = 0; i < kN; i++) {
      if (alone[i] != y[row * kN + i]) return "a softmax differs from its row's";
    }
  }
  return NULL;
}
