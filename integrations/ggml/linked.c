// The entry of a host that is built with Kiln. CMake compiles ggml's registry so that it calls this
// in place of ggml_backend_cpu_reg.

#include "device.h"
#include "ggml-cpu.h"

#define GGML_KILN_ADDRESS(name) name,
ggml_kiln_host_functions ggml_kiln_host = {GGML_KILN_HOST_FUNCTIONS(GGML_KILN_ADDRESS)};

ggml_backend_reg_t ggml_kiln_cpu_reg(void) {
  ggml_backend_reg_t reg = ggml_backend_cpu_reg();
  if (ggml_kiln_is_wanted()) ggml_kiln_join(ggml_backend_reg_dev_get(reg, 0));
  return reg;
}
