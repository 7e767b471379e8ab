#include "stream.h"

#include "../../gen/families.h"
#include "../runtime/packed.h"
#include "run.h"
#include "small.h"

// The front of a stream's memory. h and c follow in whole cache lines, then a small kernel's
// scratch, the head's bias and its panels. Nothing points into the stream, so that it can be
// copied.
typedef struct kiln_rnn_stream {
  uint32_t type;
  uint32_t offset;  // From here to h, which was aligned at the start.
  size_t bytes, layer_bytes;
  const kiln_rnn_kind* kind;
  const kiln_rnn_layer* layer;
  const kiln_rnn_small_table* small_kernel;  // Null unless the layer is small.
  size_t alternates, is_reversed;
  kiln_f32_panels head;  // Without one, n is 0.
} kiln_rnn_stream;

KILN_INLINE size_t kiln_rnn_whole_lines(size_t floats) { return (floats + 15) & ~(size_t)15; }

static kiln_status kiln_rnn_stream_describe(const void* packed, const kiln_f32_rnn_head* head,
                                            kiln_rnn_stream* stream) {
  size_t unused = 0;
  KILN_TRY(kiln_f32_rnn_workspace_size(packed, 1, NULL, &unused));
  const kiln_rnn_layer* layer = stream->layer = (const kiln_rnn_layer*)packed;
  if (layer->direction == KILN_RNN_BIDIRECTIONAL ||
      kiln_rnn_row_floats(layer) > KILN_RNN_STACK_FLOATS) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  if (head != NULL) {
    KILN_TRY(KILN_CHECK_FLAGS(0, 0, head->reserved));
    if (head->outputs == 0) return KILN_ERROR_INVALID_ARGUMENT;
  }
  const size_t outputs = head != NULL ? head->outputs : 0;
  stream->head =
      kiln_f32_panels_layout(kiln_choose(&kiln_f32_gemm_family, layer->flags & KILN_REPRODUCIBLE),
                             outputs, layer->hidden_size);
  const size_t panels = kiln_f32_panels_bytes(&stream->head);
  if (panels > KILN_MAX_BYTES / 4) return KILN_ERROR_SIZE_OVERFLOW;
  const size_t floats =
      4 * kiln_rnn_whole_lines(layer->hidden_size) + kiln_rnn_whole_lines(outputs);
  stream->bytes = sizeof(*stream) + KILN_ALIGNMENT + floats * sizeof(float) + panels;
  KILN_MEMCPY(&stream->layer_bytes, layer->bytes, sizeof(size_t));
  return KILN_OK;
}

kiln_status kiln_f32_rnn_stream_size(const void* layer, const kiln_f32_rnn_head* head,
                                     size_t* size) {
  kiln_rnn_stream stream;
  KILN_TRY(kiln_rnn_stream_describe(layer, head, &stream));
  return kiln_report_size(stream.bytes, size);
}

kiln_status kiln_rnn_stream_init(const kiln_rnn_kind* kind, const void* packed,
                                 const kiln_f32_rnn_head* head, const float* h, const float* c,
                                 void* memory, size_t size) {
  kiln_rnn_stream stream;
  // A run of no steps checks that the layer suits this kind and this CPU.
  const kiln_rnn_call trial = {kind, packed, 1, 0, 0, NULL, NULL, NULL, NULL, NULL};
  KILN_TRY(kiln_rnn_run(&trial));
  KILN_TRY(kiln_rnn_stream_describe(packed, head, &stream));
  KILN_TRY(kiln_check_memory(memory));
  if (head != NULL && head->weights == NULL) return KILN_ERROR_NULL_POINTER;
  if (size < stream.bytes) return KILN_ERROR_BUFFER_TOO_SMALL;
  const kiln_rnn_layer* layer = stream.layer;
  const size_t hidden = layer->hidden_size, outputs = stream.head.n, row = hidden * sizeof(float);
  const float *weights = head != NULL ? head->weights : NULL,
              *bias = head != NULL ? head->bias : NULL;
  const kiln_region buffers[6] = {kiln_bytes_region(memory, stream.bytes),
                                  kiln_bytes_region(packed, stream.layer_bytes),
                                  kiln_bytes_region(h, row),
                                  kiln_bytes_region(c, row),
                                  kiln_bytes_region(weights, outputs * row),
                                  kiln_bytes_region(bias, outputs * sizeof(float))};
  KILN_TRY(kiln_find_overlap(buffers, 1, 6));

  stream.type = KILN_RNN_STREAM;
  stream.offset = (uint32_t)(sizeof(stream) + kiln_padding((char*)memory + sizeof(stream)));
  stream.is_reversed = stream.alternates = 0;
  stream.kind = kind;
  stream.small_kernel = NULL;
  if ((layer->flags & KILN_RNN_IS_SMALL) != 0) {
    stream.small_kernel =
        kiln_rnn_small_table_of(kiln_rnn_small_kernel(kind->small_kernels, layer));
    stream.alternates = kiln_rnn_small_floats(layer, layer->lanes) > KILN_RNN_CACHED_FLOATS;
  }
  KILN_MEMCPY(memory, &stream, sizeof(stream));
  float* state = (float*)memory + stream.offset / sizeof(float);
  const size_t units = kiln_rnn_whole_lines(hidden);
  for (size_t i = 0; i < (stream.bytes - stream.offset) / sizeof(float); i++) state[i] = 0;
  if (h != NULL) KILN_MEMCPY(state, h, row);
  if (c != NULL) KILN_MEMCPY(state + units, c, row);
  // A product's sum starts from +0.
  for (size_t i = 0; bias != NULL && i < outputs; i++) state[4 * units + i] += bias[i];
  if (head != NULL) {
    kiln_f32_panels_pack(&stream.head, 0, outputs, weights, 1, hidden,
                         state + 4 * units + kiln_rnn_whole_lines(outputs));
  }
  return KILN_OK;
}

KILN_INLINE kiln_status kiln_rnn_stream_open(const void* memory, kiln_rnn_stream* stream) {
  KILN_TRY(kiln_check_memory(memory));
  KILN_MEMCPY(&stream->type, memory, sizeof(stream->type));
  if (stream->type != KILN_RNN_STREAM) return KILN_ERROR_WRONG_PACKING;
  KILN_MEMCPY(stream, memory, sizeof(*stream));
  return KILN_OK;
}

kiln_status kiln_f32_rnn_stream_step(void* memory, const float* x, float* y) {
  kiln_rnn_stream stream;
  KILN_TRY(kiln_rnn_stream_open(memory, &stream));
  const kiln_rnn_layer* layer = stream.layer;
  const size_t inputs = layer->input_size, hidden = layer->hidden_size, outputs = stream.head.n;
  const size_t y_bytes = (outputs != 0 ? outputs : hidden) * sizeof(float);
  if (y == NULL || (x == NULL && inputs != 0)) return KILN_ERROR_NULL_POINTER;
  if (kiln_extents_meet((uintptr_t)memory, stream.bytes, (uintptr_t)y, y_bytes) ||
      kiln_extents_meet((uintptr_t)layer, stream.layer_bytes, (uintptr_t)y, y_bytes) ||
      (inputs != 0 &&
       kiln_extents_meet((uintptr_t)memory, stream.bytes, (uintptr_t)x, inputs * sizeof(float)))) {
    return KILN_ERROR_OVERLAP;
  }
  const size_t units = kiln_rnn_whole_lines(hidden);
  float *h = (float*)memory + stream.offset / sizeof(float), *c = h + units, *bias = h + 4 * units;
  const float* panels = bias + kiln_rnn_whole_lines(outputs);
  if (stream.small_kernel != NULL) {
    const float* weights = (const float*)layer + layer->weights_offset / sizeof(float);
    kiln_rnn_small_step step;
    step.weights = weights;
    step.x = x != NULL ? x : weights;  // With no inputs, x may be null and is never read.
    step.inputs = inputs;
    step.hidden = hidden;
    step.is_reversed = stream.is_reversed;
    step.h = h;
    step.c = c;
    step.scratch = c + units;
    step.head = panels;
    step.head_bias = bias;
    step.head_step = stream.head.lanes;
    step.y = outputs == 1 ? y : NULL;
    stream.is_reversed ^= stream.alternates;
    KILN_MEMCPY((char*)memory + offsetof(kiln_rnn_stream, is_reversed), &stream.is_reversed,
                sizeof(size_t));
    stream.small_kernel->step(&step);
    if (outputs == 1) return KILN_OK;
  } else {
    const kiln_rnn_call call = {
        stream.kind, layer, 1, 1, 1, x, h, layer->tag == KILN_RNN_LSTM_TAG ? c : NULL, NULL, NULL};
    KILN_TRY(kiln_rnn_run(&call));
  }
  if (outputs == 0) {
    KILN_MEMCPY(y, h, y_bytes);
  } else {
    kiln_f32_panels_multiply_columns(&stream.head, panels, 0, outputs, 1, h, hidden, bias, 0, y,
                                     outputs);
  }
  return KILN_OK;
}

kiln_status kiln_f32_rnn_stream_state(const void* memory, float* h, float* c) {
  kiln_rnn_stream stream;
  KILN_TRY(kiln_rnn_stream_open(memory, &stream));
  if (c != NULL && stream.layer->tag != KILN_RNN_LSTM_TAG) return KILN_ERROR_INVALID_ARGUMENT;
  const size_t hidden = stream.layer->hidden_size, row = hidden * sizeof(float);
  const kiln_region buffers[4] = {kiln_bytes_region(h, row), kiln_bytes_region(c, row),
                                  kiln_bytes_region(memory, stream.bytes),
                                  kiln_bytes_region(stream.layer, stream.layer_bytes)};
  KILN_TRY(kiln_find_overlap(buffers, 2, 4));
  const float* state = (const float*)memory + stream.offset / sizeof(float);
  if (h != NULL) KILN_MEMCPY(h, state, row);
  if (c != NULL) KILN_MEMCPY(c, state + kiln_rnn_whole_lines(hidden), row);
  return KILN_OK;
}
