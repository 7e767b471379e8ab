typedef struct kiln_lstm_layer_options {
  kiln_rnn_layout layout;
  kiln_rnn_direction direction;
  kiln_lstm_options cell;  // Leave its `order` zero: the layout sets it.
  uint32_t reserved[8];    // Zero.
} kiln_lstm_layer_options;

// Bytes for a packed layer. The hidden size is not zero.
KILN_API kiln_status kiln_f32_lstm_layer_size(size_t input_size, size_t hidden_size,
                                              const kiln_lstm_layer_options* options, size_t* size);

// Packs the weights and the options into `layer`: the caller's memory, aligned to 4 bytes.
// `weights` has one entry for each direction, forward first. A layer may be copied, and shared
// between threads, but it is not a file format.
KILN_API kiln_status kiln_f32_lstm_layer_pack(size_t input_size, size_t hidden_size,
                                              const kiln_f32_rnn_weights* weights, void* layer,
                                              size_t layer_size,
                                              const kiln_lstm_layer_options* options);

// Runs whole sequences. x is [steps, batch, I]. y is [steps, batch, directions * H], or null.
// The state, h and c, is [directions, batch, H]: initial on entry, final on return.
// Given no workspace, the call may allocate once; but never at batch 1 on one thread, with
// H up to 1024.
KILN_API kiln_status kiln_f32_lstm_layer_run(const void* layer, size_t steps, size_t batch,
                                             const float* x, float* h, float* c, float* y,
                                             const kiln_rnn_run_options* options);

// One step, with the same bits as a run; the output is h. It never allocates, locks or calls the
// system. With H up to 1024 it needs no workspace, though a batch is much faster with one. It takes
// 20 KB of stack, or 48 KB unoptimized. A bidirectional layer cannot be stepped.
KILN_API kiln_status kiln_f32_lstm_layer_step(const void* layer, size_t batch, const float* x,
                                              float* h, float* c,
                                              const kiln_rnn_run_options* options);

// Starts a stream for kiln_f32_rnn_stream_step, or starts it again. A null state means zeros. The
// layer must stay where it is, have one direction, and have H up to 1024. The head is copied.
KILN_API kiln_status kiln_f32_lstm_stream_init(const void* layer, const kiln_f32_rnn_head* head,
                                               const float* h, const float* c, void* stream,
                                               size_t stream_size);
