// What the LSTM and GRU layers share. I is the input size, H the hidden size, and G is 4H for an
// LSTM or 3H for a GRU.

// For the `layout` of a layer's options: the framework that the weights come from. It fixes their
// shapes and the order of the gates.
typedef int32_t kiln_rnn_layout;
enum {
  KILN_LAYOUT_PYTORCH = 0,  // [G, I] and [G, H]. `bias` and `recurrent_bias` are each [G].
  KILN_LAYOUT_KERAS = 1,    // [I, G] and [H, G]. `bias` is [G]; [2, G] for a RESET_AFTER GRU.
  KILN_LAYOUT_ONNX = 2,     // [G, I] and [G, H]. `bias` is [2, G]: Wb, then Rb.
  KILN_LAYOUT_PADDLE = 3    // The fused LSTM: [I, G] and [H, G]. `bias` is [G]. No GRU.
};

// For the `direction` of a layer's options. These are not flags: in `cell.flags` they would mean
// KILN_REPRODUCIBLE and KILN_FAST.
typedef int32_t kiln_rnn_direction;
enum { KILN_RNN_FORWARD = 0, KILN_RNN_REVERSE = 1, KILN_RNN_BIDIRECTIONAL = 2 };

// One direction's weights, dense and row-major.
typedef struct kiln_f32_rnn_weights {
  const float* input;
  const float* recurrent;
  const float* bias;            // May be null.
  const float* recurrent_bias;  // PyTorch's second bias, or null. Null in other layouts.
  const float* peephole;        // Null, or for an LSTM [3, H]: i, f, o; in ONNX's layout i, o, f.
  const void* reserved[3];      // Null.
} kiln_f32_rnn_weights;

// For the `flags` of kiln_rnn_run_options.
#define KILN_RNN_BATCH_FIRST 0x100u  // x and y are [batch, steps, ...], not [steps, batch, ...].
#define KILN_RNN_DIRECTION_MAJOR 0x200u  // y is [steps, directions, batch, H], as ONNX's default.

typedef struct kiln_rnn_run_options {
  uint32_t flags;  // Also KILN_REPRODUCIBLE, which refuses a layer that was packed without it.
  // Null, or the number of steps of each sequence. Past its end, y is zero and the state stays.
  // A reverse run starts at the sequence's own last step.
  const size_t* lengths;
  // Threads share the sequences and the directions. Null means the calling thread alone.
  const kiln_parallel* parallel;
  void* workspace;  // Null, or kiln_f32_rnn_workspace_size bytes at any alignment.
  size_t workspace_size;
  size_t reserved[4];
} kiln_rnn_run_options;

// Bytes of workspace for running or stepping a packed LSTM or GRU layer, whatever the number of
// steps. Only the options' `parallel` matters here. The size never shrinks as the batch, H or the
// thread count grows, so it serves every smaller call.
KILN_API kiln_status kiln_f32_rnn_workspace_size(const void* layer, size_t batch,
                                                 const kiln_rnn_run_options* options, size_t* size);

// A linear layer on h, as nn.Linear holds it.
typedef struct kiln_f32_rnn_head {
  size_t outputs;        // Not zero.
  const float* weights;  // [outputs, H]
  const float* bias;     // Null, or [outputs].
  size_t reserved[4];
} kiln_f32_rnn_head;

// A stream is one sequence that comes a step at a time: its state, an optional head, and all that a
// step would otherwise check and look up. kiln_f32_lstm_stream_init and kiln_f32_gru_stream_init
// start one, in memory that the caller owns, aligned to 4 bytes. A copy of that forks the stream.
// `head` may be null.
KILN_API kiln_status kiln_f32_rnn_stream_size(const void* layer, const kiln_f32_rnn_head* head,
                                              size_t* size);

// x is [I]. y is the head's outputs, or without one h, and may be x. h has the bits of the layer's
// run, and the head those of kiln_f32_gemm. It never allocates, locks or calls the system.
KILN_API kiln_status kiln_f32_rnn_stream_step(void* stream, const float* x, float* y);

// Copies the state out. Either may be null, and for a GRU `c` must be.
KILN_API kiln_status kiln_f32_rnn_stream_state(const void* stream, float* h, float* c);
