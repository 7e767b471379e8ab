// Runs the checks of `kiln test` on the ops of ops.c.
#include "templates/standalone/examine.h"

int main(void) {
  int passed = 1;
  for (size_t i = 0; i < kiln_kernel_count(); i++) {
    const kiln_kernel* kernel = kiln_kernel_at(i);
    const kiln_subject subject = {
        kernel->name,
        kiln_specs[i],
        kernel->function,
        0,
        kernel->error_bound,
        kernel->error_unit,
        0,
    };
    passed &= kiln_can_run(&subject) && kiln_examine(&subject);
  }
  return !passed;
}
