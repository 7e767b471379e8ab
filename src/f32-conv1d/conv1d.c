// The 1-D convolution's public functions: their checks, and the headers of weights and histories.

#include "../../gen/families.h"
#include "driver.h"

// The layout takes whole cache lines, so that the panels stay aligned.
#define KILN_F32_CONV1D_LAYOUT_BYTES kiln_round_up(sizeof(kiln_f32_conv1d_layout), KILN_ALIGNMENT)

KILN_INLINE kiln_status kiln_f32_conv1d_choose(const kiln_conv_options* options,
                                               kiln_conv_choices* choices) {
  options = kiln_conv_or_defaults(options);
  KILN_TRY(kiln_conv_choose(&kiln_f32_conv1d_family, options, choices));
  if (choices->kernel->scalable &&
      kiln_f32_conv1d_table_of(choices->kernel)->lanes() > KILN_F32_CONV1D_MOST_LANES) {
    // Only RVV beyond 1,024 bits is wider. The plain kernel stands in, with a plain activation.
    choices->kernel = kiln_choose(&kiln_f32_conv1d_family, KILN_REPRODUCIBLE);
    return kiln_conv_choose_epilogue(options, choices);
  }
  return KILN_OK;
}

KILN_COLD static kiln_status kiln_f32_conv1d_describe(const kiln_conv1d_shape* shape,
                                                      const kiln_conv_options* options,
                                                      kiln_f32_conv1d_layout* layout) {
  kiln_conv_choices choices;
  KILN_TRY(kiln_f32_conv1d_choose(options, &choices));
  return kiln_f32_conv1d_lay_out(shape, choices.kernel, layout);
}

static size_t kiln_f32_conv1d_payload_bytes(const kiln_f32_conv1d_layout* layout) {
  return KILN_F32_CONV1D_LAYOUT_BYTES + layout->floats * sizeof(float);
}

kiln_status kiln_f32_conv1d_packed_size(const kiln_conv1d_shape* shape,
                                        const kiln_conv_options* options, size_t* size) {
  kiln_f32_conv1d_layout layout;
  KILN_TRY(kiln_f32_conv1d_describe(shape, options, &layout));
  return kiln_packed_bytes(kiln_f32_conv1d_payload_bytes(&layout), size);
}

kiln_status kiln_f32_conv1d_pack(const kiln_conv1d_shape* shape, const float* weights,
                                 const float* bias, void* packed, size_t packed_size,
                                 const kiln_conv_options* options) {
  kiln_f32_conv1d_layout layout;
  void* payload;
  KILN_TRY(kiln_f32_conv1d_describe(shape, options, &layout));
  if (weights == NULL) return KILN_ERROR_NULL_POINTER;
  const size_t floats = layout.out_channels * layout.inputs * layout.taps;
  KILN_TRY(kiln_begin_packing(
      kiln_conv_header(KILN_F32_CONV1D_PACKED, layout.kernel, options),
      kiln_f32_conv1d_payload_bytes(&layout), kiln_bytes_region(weights, floats * sizeof(float)),
      kiln_bytes_region(bias, layout.out_channels * sizeof(float)), packed, packed_size, &payload));
  layout.has_bias = bias != NULL;
  KILN_MEMCPY(payload, &layout, sizeof(layout));
  kiln_f32_conv1d_fill(&layout, weights, bias,
                       (float*)payload + KILN_F32_CONV1D_LAYOUT_BYTES / sizeof(float));
  return KILN_OK;
}

static size_t kiln_f32_conv1d_history_bytes(const kiln_f32_conv1d_ring* ring) {
  return sizeof(kiln_f32_conv1d_cursor) + KILN_ALIGNMENT + ring->floats * sizeof(float);
}

kiln_status kiln_f32_conv1d_history_size(const kiln_conv1d_shape* shape,
                                         const kiln_conv_options* options, size_t* size) {
  kiln_f32_conv1d_layout layout;
  KILN_TRY(kiln_f32_conv1d_describe(shape, options, &layout));
  return kiln_report_size(kiln_f32_conv1d_history_bytes(&layout.ring), size);
}

kiln_status kiln_f32_conv1d_history_reset(const kiln_conv1d_shape* shape, void* history,
                                          size_t history_size, const kiln_conv_options* options) {
  kiln_f32_conv1d_layout layout;
  KILN_TRY(kiln_f32_conv1d_describe(shape, options, &layout));
  KILN_TRY(kiln_check_memory(history));
  if (history_size < kiln_f32_conv1d_history_bytes(&layout.ring))
    return KILN_ERROR_BUFFER_TOO_SMALL;
  const size_t front = sizeof(kiln_f32_conv1d_cursor);
  const kiln_f32_conv1d_cursor cursor = {
      KILN_F32_CONV1D_HISTORY,
      (uint32_t)(front + kiln_padding((char*)history + front)),
      {layout.in_channels, layout.out_channels, layout.groups, layout.taps, layout.dilation},
      layout.ring.prefix,
      layout.ring.length - layout.ring.prefix};
  KILN_MEMCPY(history, &cursor, front);
  float* ring = (float*)history + cursor.offset / sizeof(float);
  for (size_t i = 0; i < layout.ring.floats; i++) ring[i] = 0;
  return KILN_OK;
}

// Checks a history against the call's layout, and gives the call its ring.
static kiln_status kiln_f32_conv1d_open_history(void* history, kiln_f32_conv1d_call* call) {
  const kiln_f32_conv1d_layout* layout = &call->layout;
  kiln_f32_conv1d_cursor cursor;
  if (history == NULL) return layout->ring.reach == 0 ? KILN_OK : KILN_ERROR_NULL_POINTER;
  if ((uintptr_t)history % 4 != 0) return KILN_ERROR_MISALIGNED;
  KILN_MEMCPY(&cursor, history, sizeof(cursor));
  if (cursor.type != KILN_F32_CONV1D_HISTORY) return KILN_ERROR_WRONG_PACKING;
  if (cursor.shape[0] != layout->in_channels || cursor.shape[1] != layout->out_channels ||
      cursor.shape[2] != layout->groups || cursor.shape[3] != layout->taps ||
      cursor.shape[4] != layout->dilation) {
    return KILN_ERROR_SHAPE_MISMATCH;
  }
  call->ring = (float*)history + cursor.offset / sizeof(float);
  call->position = cursor.position;
  call->lap = cursor.lap;
  return KILN_OK;
}

kiln_status kiln_f32_conv1d(size_t samples, const float* x, size_t ldx, const void* packed,
                            void* history, float* y, size_t ldy, const kiln_conv_options* options) {
  kiln_f32_conv1d_call call;
  const void* payload;
  kiln_region weights, in, out;
  options = kiln_conv_or_defaults(options);
  KILN_TRY(kiln_f32_conv1d_choose(options, &call.choices));
  KILN_TRY(kiln_open_packed(kiln_conv_header(KILN_F32_CONV1D_PACKED, call.choices.kernel, options),
                            packed, &payload, &weights));
  KILN_MEMCPY(&call.layout, payload, sizeof(call.layout));
  if (!kiln_f32_conv1d_suits_thread(&call)) return KILN_ERROR_WRONG_PACKING;
  call.packed = (const float*)payload + KILN_F32_CONV1D_LAYOUT_BYTES / sizeof(float);
  call.ring = NULL;
  call.position = call.lap = 0;
  KILN_TRY(kiln_f32_conv1d_open_history(history, &call));
  if (samples == 0) return KILN_OK;
  KILN_TRY(kiln_open_matrix(call.layout.in_channels, samples, 0, x, ldx, sizeof(float), &in));
  KILN_TRY(kiln_open_matrix(call.layout.out_channels, samples, 0, y, ldy, sizeof(float), &out));
  const kiln_region buffers[5] = {
      kiln_bytes_region(options->workspace, options->workspace_size),
      kiln_bytes_region(history, kiln_f32_conv1d_history_bytes(&call.layout.ring)), out, in,
      weights};
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 3));

  kiln_f32_conv1d_run(&call, samples, x, ldx, y, ldy);
  if (history != NULL) {
    KILN_MEMCPY((char*)history + offsetof(kiln_f32_conv1d_cursor, position), &call.position,
                sizeof(size_t));
    KILN_MEMCPY((char*)history + offsetof(kiln_f32_conv1d_cursor, lap), &call.lap, sizeof(size_t));
  }
  return KILN_OK;
}

kiln_status kiln_f32_conv1d_workspace_size(const kiln_conv1d_shape* shape, size_t samples,
                                           const kiln_conv_options* options, size_t* size) {
  kiln_f32_conv1d_layout layout;
  KILN_TRY(kiln_f32_conv1d_describe(shape, options, &layout));
  const size_t channels = kiln_max(layout.in_channels, layout.out_channels);
  KILN_TRY(kiln_check_product_sizes(channels, samples, 0, sizeof(float)));
  return kiln_report_size(0, size);
}
