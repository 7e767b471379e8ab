#include "../../../gen/families.h"
#include "../../rnn/run.h"
#include "../../rnn/stream.h"
#include "../options.h"

static kiln_status kiln_lstm_layer_describe(size_t input_size, size_t hidden_size,
                                            const kiln_lstm_layer_options* options,
                                            kiln_rnn_recipe* recipe) {
  static const kiln_lstm_layer_options defaults = KILN_ZEROED;
  static const kiln_gate_order order_by_layout[] = {KILN_GATES_IFGO, KILN_GATES_IFGO,
                                                    KILN_GATES_IOFG, KILN_GATES_GIFO};
  if (options == NULL) options = &defaults;
  KILN_TRY(kiln_rnn_describe(input_size, hidden_size, options->layout, options->direction,
                             options->reserved, recipe));
  kiln_lstm_options cell = options->cell;
  KILN_TRY(kiln_lstm_options_check(&cell));
  if (cell.order != 0 && cell.order != order_by_layout[options->layout]) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  cell.order = order_by_layout[options->layout];
  recipe->double_bias = options->layout == KILN_LAYOUT_ONNX;
  recipe->small_kernels = kiln_lstm_is_fusable(&cell) ? &kiln_f32_small_lstm_family : NULL;
  const kiln_gate_blocks blocks = kiln_blocks_in(cell.order);
  KILN_MEMCPY(recipe->gate_order, &blocks, sizeof(blocks));
  kiln_rnn_layer* header = &recipe->header;
  header->tag = KILN_RNN_LSTM_TAG;
  header->flags = cell.flags;
  header->gate_blocks = header->recurrent_blocks = 4;
  KILN_MEMCPY(header->cell_options, &cell, sizeof(cell));
  return KILN_OK;
}

kiln_status kiln_f32_lstm_layer_size(size_t input_size, size_t hidden_size,
                                     const kiln_lstm_layer_options* options, size_t* size) {
  kiln_rnn_recipe recipe;
  KILN_TRY(kiln_lstm_layer_describe(input_size, hidden_size, options, &recipe));
  return kiln_rnn_size(&recipe, size);
}

kiln_status kiln_f32_lstm_layer_pack(size_t input_size, size_t hidden_size,
                                     const kiln_f32_rnn_weights* weights, void* layer,
                                     size_t layer_size, const kiln_lstm_layer_options* options) {
  kiln_rnn_recipe recipe;
  KILN_TRY(kiln_lstm_layer_describe(input_size, hidden_size, options, &recipe));
  return kiln_rnn_pack(&recipe, weights, layer, layer_size);
}

static void kiln_lstm_layer_stepper(const kiln_rnn_step* step) {
  const kiln_rnn_parts* parts = step->parts;
  const size_t hidden = step->layer->hidden_size;
  kiln_rnn_multiply(step, &parts->recurrent, step->weights + parts->recurrent_at, step->h, NULL,
                    KILN_GEMM_ACCUMULATE, step->gates, 4 * hidden);

  kiln_lstm_options options;
  KILN_MEMCPY(&options, step->layer->cell_options, sizeof(options));
  const float* peephole =
      step->layer->has_peephole ? step->weights + parts->bias_at + 8 * hidden : NULL;
  for (size_t row = 0; row < step->rows; row++) {
    if (!kiln_rnn_is_running(step, row)) continue;
    float* c = step->c + row * hidden;
    kiln_f32_lstm_cell(hidden, step->gates + row * 4 * hidden, c, peephole, c,
                       step->h + row * hidden, &options);
  }
}

static const kiln_rnn_kind kiln_lstm_kind = {KILN_RNN_LSTM_TAG, kiln_lstm_layer_stepper,
                                             &kiln_f32_small_lstm_family};

kiln_status kiln_f32_lstm_layer_run(const void* layer, size_t steps, size_t batch, const float* x,
                                    float* h, float* c, float* y,
                                    const kiln_rnn_run_options* options) {
  const kiln_rnn_call call = {&kiln_lstm_kind, layer, 0, steps, batch, x, h, c, y, options};
  return kiln_rnn_run(&call);
}

kiln_status kiln_f32_lstm_layer_step(const void* layer, size_t batch, const float* x, float* h,
                                     float* c, const kiln_rnn_run_options* options) {
  const kiln_rnn_call call = {&kiln_lstm_kind, layer, 1, 1, batch, x, h, c, NULL, options};
  return kiln_rnn_run(&call);
}

kiln_status kiln_f32_lstm_stream_init(const void* layer, const kiln_f32_rnn_head* head,
                                      const float* h, const float* c, void* stream,
                                      size_t stream_size) {
  return kiln_rnn_stream_init(&kiln_lstm_kind, layer, head, h, c, stream, stream_size);
}
