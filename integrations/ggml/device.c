#include "device.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "backend.h"
#include "ops.h"
#include "weights.h"

// Lists of buffer types and of features end in a null entry, and are far shorter than this.
enum { MOST_ENTRIES = 64 };

// The CPU's own functions.
static struct ggml_backend_device_i cpu_device;
static struct ggml_backend_reg_i cpu_reg;
static void (*cpu_set_use_ref)(ggml_backend_t, bool);

static ggml_backend_buffer_type_t buffer_types[MOST_ENTRIES];
static struct ggml_backend_feature features[MOST_ENTRIES];

static bool is_set_to(const char* value) {
  const char* setting = getenv("GGML_KILN");
  return setting != NULL && strcmp(setting, value) == 0;
}

bool ggml_kiln_is_wanted(void) { return !is_set_to("0"); }

// This waits for the first use, since a program may set up its log after its back ends.
static void announce(void) {
  static atomic_flag is_done = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&is_done)) return;
  HOST_LOG(INFO,
           "Kiln %s runs the CPU's products with weights, and its flash attention. "
           "GGML_KILN=0 turns it off.\n",
           kiln_version());
}

static ggml_backend_t init_backend(ggml_backend_dev_t device, const char* parameters) {
  announce();
  ggml_backend_t backend =
      ggml_kiln_wrap_backend(cpu_device.init_backend(device, parameters), is_set_to("test"));
  if (backend != NULL) ggml_kiln_pause_backend(backend, !ggml_kiln_is_wanted());
  return backend;
}

// A loader chooses a weight's buffer type by asking about its op, with the weight in an empty
// buffer. Once a weight is there, any op may read it.
static bool supports_op(ggml_backend_dev_t device, const struct ggml_tensor* op) {
  for (size_t i = 0; i < GGML_MAX_SRC; i++) {
    const struct ggml_tensor* source = op->src[i];
    if (ggml_kiln_holds(source) && source->buffer->size == 0 &&
        source->buffer->usage != GGML_BACKEND_BUFFER_USAGE_WEIGHTS) {
      if (i == 0) return ggml_kiln_wants_weight_of(op);
      // A norm that stayed in the file would keep megabytes of it resident: Linux maps large pages.
      if (!ggml_kiln_is_vector(source) || (op->op != GGML_OP_MUL && op->op != GGML_OP_ADD)) {
        return false;
      }
    }
  }
  return cpu_device.supports_op(device, op);
}

static bool supports_buffer_type(ggml_backend_dev_t device, ggml_backend_buffer_type_t type) {
  return type == buffer_types[0] || cpu_device.supports_buft(device, type);
}

static ggml_backend_buffer_type_t* list_buffer_types(ggml_backend_dev_t device) {
  (void)device;
  announce();
  return ggml_kiln_is_wanted() ? buffer_types : buffer_types + 1;
}

static struct ggml_backend_feature* list_features(ggml_backend_reg_t reg) {
  (void)reg;
  return features;
}

// ggml's tests compare with a back end that they set to its reference code.
static void set_use_ref(ggml_backend_t backend, bool is_reference) {
  ggml_kiln_pause_backend(backend, is_reference);
  cpu_set_use_ref(backend, is_reference);
}

static void* find_function(ggml_backend_reg_t reg, const char* name) {
  void* own = cpu_reg.get_proc_address(reg, name);
  if (strcmp(name, "ggml_backend_dev_get_extra_bufts") == 0) return (void*)list_buffer_types;
  if (strcmp(name, "ggml_backend_get_features") == 0) return (void*)list_features;
  if (strcmp(name, "ggml_backend_cpu_set_use_ref") == 0 && own != NULL) return (void*)set_use_ref;
  return own;
}

static bool has_feature(const struct ggml_backend_feature* list, const char* name) {
  for (; list->name != NULL; list++) {
    if (strcmp(list->name, name) == 0) return true;
  }
  return false;
}

void ggml_kiln_join(ggml_backend_dev_t cpu) {
  ggml_backend_reg_t reg = cpu->reg;
  const struct ggml_backend_feature* own_features =
      ((ggml_backend_get_features_t)reg->iface.get_proc_address(reg, "ggml_backend_get_features"))(
          reg);
  if (has_feature(own_features, "KILN")) return;
  if (kiln_cpu_detect() == 0) {
    HOST_LOG(WARN, "off, because Kiln has no vector kernels for this CPU.\n");
    return;
  }
  size_t count = 0;
  for (; own_features[count].name != NULL && count + 2 < MOST_ENTRIES; count++) {
    features[count] = own_features[count];
  }
  features[count] = (struct ggml_backend_feature){"KILN", "1"};

  // Kiln widens halves to f32, and would lose to instructions that multiply them as they are.
  if (has_feature(features, "AVX512_BF16")) ggml_kiln_leave_type(GGML_TYPE_BF16);
  if (has_feature(features, "FP16_VA")) ggml_kiln_leave_type(GGML_TYPE_F16);

  const ggml_backend_buffer_type_t* own_types =
      ((ggml_backend_dev_get_extra_bufts_t)reg->iface.get_proc_address(
          reg, "ggml_backend_dev_get_extra_bufts"))(cpu);
  buffer_types[0] = ggml_kiln_buffer_type(cpu);
  for (size_t i = 0; own_types[i] != NULL && i + 2 < MOST_ENTRIES; i++) {
    buffer_types[i + 1] = own_types[i];
  }

  cpu_device = cpu->iface;
  cpu_reg = reg->iface;
  cpu_set_use_ref =
      (void (*)(ggml_backend_t, bool))cpu_reg.get_proc_address(reg, "ggml_backend_cpu_set_use_ref");
  cpu->iface.init_backend = init_backend;
  cpu->iface.supports_op = supports_op;
  cpu->iface.supports_buft = supports_buffer_type;
  reg->iface.get_proc_address = find_function;
}
