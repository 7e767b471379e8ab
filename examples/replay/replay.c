// Replays recorded LSTM pre-activations through Kiln's cell, and compares h after every step.
//
// usage: replay UNITS GATES.f32 EXPECTED_H.f32
// Both files are raw floats, a step after another. The gates are in PyTorch's order: i, f, g, o.
#include <kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_UNITS = 4096 };
static const double TOLERANCE = 1e-5;

static int replay(size_t units, FILE* gates_file, FILE* expected_file) {
  static float gates[4 * MAX_UNITS], c[MAX_UNITS], h[MAX_UNITS], expected[MAX_UNITS];
  const kiln_lstm_options options = {.order = KILN_GATES_IFGO};
  size_t steps = 0;
  double worst = 0;
  for (;; steps++) {
    const size_t gate_bytes = fread(gates, 1, 4 * units * sizeof(float), gates_file);
    const size_t h_bytes = fread(expected, 1, units * sizeof(float), expected_file);
    if (ferror(gates_file) || ferror(expected_file)) {
      perror("replay");
      return 2;
    }
    if (gate_bytes == 0 && h_bytes == 0 && steps > 0) break;
    if (feof(gates_file) || feof(expected_file)) {
      fprintf(stderr, "replay: the %s file ends inside or before step %zu\n",
              feof(gates_file) ? "gates" : "expected", steps + 1);
      return 2;
    }
    const kiln_status status =
        kiln_f32_lstm_cell(units, gates, steps == 0 ? NULL : c, NULL, c, h, &options);
    if (status != KILN_OK) {
      fprintf(stderr, "replay: %s\n", kiln_status_string(status));
      return 2;
    }
    for (size_t unit = 0; unit < units; unit++) {
      const double error = fabs((double)h[unit] - expected[unit]);
      if (error > worst || isnan(error)) worst = error;
    }
  }
  printf("%s: %zu steps, worst error in h %.2g (allowed: %g)\n",
         kiln_kernel_best("f32-lstm-cell", kiln_cpu_detect(), 0)->name, steps, worst, TOLERANCE);
  return worst <= TOLERANCE ? 0 : 1;
}

int main(int argc, char** argv) {
  char* rest = NULL;
  const unsigned long units = argc == 4 ? strtoul(argv[1], &rest, 10) : 0;
  if (units == 0 || units > MAX_UNITS || *rest != '\0') {
    fprintf(stderr, "usage: replay UNITS GATES.f32 EXPECTED_H.f32, with 1 to %d units\n",
            MAX_UNITS);
    return 2;
  }
  FILE* gates = fopen(argv[2], "rb");
  if (gates == NULL) {
    perror(argv[2]);
    return 2;
  }
  FILE* expected = fopen(argv[3], "rb");
  if (expected == NULL) {
    perror(argv[3]);
    fclose(gates);
    return 2;
  }
  const int result = replay(units, gates, expected);
  fclose(gates);
  fclose(expected);
  return result;
}
