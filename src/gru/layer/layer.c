#include "../../../gen/families.h"
#include "../../rnn/run.h"
#include "../../rnn/stream.h"
#include "../options.h"

static kiln_status kiln_gru_layer_describe(size_t input_size, size_t hidden_size,
                                           const kiln_gru_layer_options* options,
                                           kiln_rnn_recipe* recipe) {
  static const kiln_gru_layer_options defaults = KILN_ZEROED;
  if (options == NULL) options = &defaults;
  const kiln_rnn_layout layout = options->layout;
  KILN_TRY(kiln_rnn_describe(input_size, hidden_size, layout, options->direction, options->reserved,
                             recipe));
  kiln_gru_options cell = options->cell;
  KILN_TRY(kiln_gru_options_check(&cell));
  const kiln_gru_order order = layout == KILN_LAYOUT_PYTORCH ? KILN_GATES_RZN : KILN_GATES_ZRN;
  if (layout == KILN_LAYOUT_PADDLE || (cell.order != 0 && cell.order != order)) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  cell.order = order;
  if (cell.form == KILN_GRU_FORM_DEFAULT) {
    cell.form = layout == KILN_LAYOUT_ONNX ? KILN_GRU_RESET_BEFORE : KILN_GRU_RESET_AFTER;
  }
  const int resets_after = cell.form == KILN_GRU_RESET_AFTER;
  recipe->double_bias = layout == KILN_LAYOUT_ONNX || (layout == KILN_LAYOUT_KERAS && resets_after);
  recipe->small_kernels =
      resets_after && kiln_gru_is_fusable(&cell) ? &kiln_f32_small_gru_family : NULL;
  const uint8_t gate_order[4] = {order != KILN_GATES_RZN, order == KILN_GATES_RZN, 2, 0};
  KILN_MEMCPY(recipe->gate_order, gate_order, sizeof(gate_order));
  kiln_rnn_layer* header = &recipe->header;
  header->tag = KILN_RNN_GRU_TAG;
  header->flags = cell.flags;
  header->gate_blocks = 3;
  header->recurrent_blocks = resets_after ? 3 : 2;
  header->scratch_blocks = 4;  // Three for R h + Rb, and one for r * h.
  KILN_MEMCPY(header->cell_options, &cell, sizeof(cell));
  return KILN_OK;
}

kiln_status kiln_f32_gru_layer_size(size_t input_size, size_t hidden_size,
                                    const kiln_gru_layer_options* options, size_t* size) {
  kiln_rnn_recipe recipe;
  KILN_TRY(kiln_gru_layer_describe(input_size, hidden_size, options, &recipe));
  return kiln_rnn_size(&recipe, size);
}

kiln_status kiln_f32_gru_layer_pack(size_t input_size, size_t hidden_size,
                                    const kiln_f32_rnn_weights* weights, void* layer,
                                    size_t layer_size, const kiln_gru_layer_options* options) {
  kiln_rnn_recipe recipe;
  KILN_TRY(kiln_gru_layer_describe(input_size, hidden_size, options, &recipe));
  if (options != NULL && options->layout == KILN_LAYOUT_KERAS &&
      options->cell.form == KILN_GRU_FORM_DEFAULT) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  return kiln_rnn_pack(&recipe, weights, layer, layer_size);
}

static void kiln_gru_layer_stepper(const kiln_rnn_step* step) {
  const kiln_rnn_parts* parts = step->parts;
  const size_t hidden = step->layer->hidden_size;
  const size_t gates = 3 * hidden;
  const float* bias = step->weights + parts->bias_at + gates;
  float* h_gates = step->scratch;
  kiln_gru_options options;
  KILN_MEMCPY(&options, step->layer->cell_options, sizeof(options));

  kiln_rnn_multiply(step, &parts->recurrent, step->weights + parts->recurrent_at, step->h, bias, 0,
                    h_gates, gates);
  if (options.form == KILN_GRU_RESET_BEFORE) {
    float* reset_h = h_gates + step->rows * gates;
    for (size_t row = 0; row < step->rows; row++) {
      kiln_f32_gru_reset(hidden, step->gates + row * gates, h_gates + row * gates,
                         step->h + row * hidden, reset_h + row * hidden, &options);
    }
    kiln_rnn_multiply(step, &parts->rest, step->weights + parts->rest_at, reset_h,
                      bias + 2 * hidden, 0, h_gates + 2 * hidden, gates);
  }
  for (size_t row = 0; row < step->rows; row++) {
    if (!kiln_rnn_is_running(step, row)) continue;
    float* h = step->h + row * hidden;
    kiln_f32_gru_cell(hidden, step->gates + row * gates, h_gates + row * gates, h, h, &options);
  }
}

static const kiln_rnn_kind kiln_gru_kind = {KILN_RNN_GRU_TAG, kiln_gru_layer_stepper,
                                            &kiln_f32_small_gru_family};

kiln_status kiln_f32_gru_layer_run(const void* layer, size_t steps, size_t batch, const float* x,
                                   float* h, float* y, const kiln_rnn_run_options* options) {
  const kiln_rnn_call call = {&kiln_gru_kind, layer, 0, steps, batch, x, h, NULL, y, options};
  return kiln_rnn_run(&call);
}

kiln_status kiln_f32_gru_layer_step(const void* layer, size_t batch, const float* x, float* h,
                                    const kiln_rnn_run_options* options) {
  const kiln_rnn_call call = {&kiln_gru_kind, layer, 1, 1, batch, x, h, NULL, NULL, options};
  return kiln_rnn_run(&call);
}

kiln_status kiln_f32_gru_stream_init(const void* layer, const kiln_f32_rnn_head* head,
                                     const float* h, void* stream, size_t stream_size) {
  return kiln_rnn_stream_init(&kiln_gru_kind, layer, head, h, NULL, stream, stream_size);
}
