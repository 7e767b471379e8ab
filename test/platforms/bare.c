// Runs an LSTM layer with no C library, on Arm. Only the exit is Linux's, for qemu's sake.
#include "kiln.h"

void* memcpy(void* to, const void* from, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char*)to)[i] = ((const char*)from)[i];
  return to;
}

void* memset(void* to, int byte, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char*)to)[i] = (char)byte;
  return to;
}

#if defined(__arm__)
// The Arm ABI's name for memcpy, which Clang calls, and what libgcc's division ends in.
// NOLINTBEGIN(bugprone-reserved-identifier)
void* __aeabi_memcpy4(void* to, const void* from, size_t size) __attribute__((alias("memcpy")));
void __aeabi_idiv0(void) { __builtin_trap(); }
// NOLINTEND(bugprone-reserved-identifier)
#endif

enum { STEPS = 5, H = 40 };

static int check_layer(void) {
  static float ones[4 * H * H], layer[16 * H * H], h[H], c[H], y[STEPS * H];
  static const kiln_f32_rnn_weights weights = {.input = ones, .recurrent = ones};
  for (int i = 0; i < 4 * H * H; i++) ones[i] = 1;
  if (kiln_f32_lstm_layer_pack(H, H, &weights, layer, sizeof(layer), NULL) != KILN_OK) return 1;
  if (kiln_f32_lstm_layer_run(layer, STEPS, 1, ones, h, c, y, NULL) != KILN_OK) return 2;
  // Every gate is wide open, so c counts the steps, and the first h is tanh(1).
  for (int i = 0; i < H; i++) {
    if (!(c[i] > STEPS - 1e-4f && c[i] < STEPS + 1e-4f)) return 3;
    if (!(y[i] > 0.76158f && y[i] < 0.76161f)) return 4;
  }
  return 0;
}

void start(void) {
  const long status = check_layer();
#if defined(__aarch64__)
  __asm__ volatile("mov x0, %0; mov x8, 93; svc 0" : : "r"(status));
#else
  __asm__ volatile("mov r0, %0; mov r7, #1; svc 0" : : "r"(status));
#endif
}
