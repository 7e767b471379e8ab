// The order of the four blocks of an LSTM's `gates`. g is the candidate.
typedef int32_t kiln_gate_order;
enum {
  KILN_GATES_GIFO = 0,  // Paddle.
  KILN_GATES_IFGO = 1,  // PyTorch and Keras.
  KILN_GATES_IOFG = 2   // ONNX.
};

typedef struct kiln_lstm_options {
  kiln_gate_order order;      // Paddle's by default. PyTorch's gates need KILN_GATES_IFGO.
  kiln_activation gate;       // Sigmoid by default.
  kiln_activation candidate;  // tanh by default.
  kiln_activation cell;       // tanh by default.
  uint32_t flags;             // KILN_REPRODUCIBLE and KILN_FAST only; not a direction.
  float gate_clip;  // If above 0, clips the inputs of i, f, g and o to +-this: ONNX's `clip`.
  float cell_clip;  // If above 0, clips the stored c to +-this, as TFLite and Tesseract do.
  // For KILN_ACT_HARD_SIGMOID: 0.2 in ONNX and Keras 2; 1/6 in PyTorch and Keras 3. It is refused
  // if every activation is left at its default.
  float hard_sigmoid_slope;
  uint32_t reserved[8];  // Zero.
} kiln_lstm_options;

// One step of an LSTM, from its pre-activations:
//   i = gate(zi + pi * c_prev)    f = gate(zf + pf * c_prev)    c = f * c_prev + i * candidate(zg)
//   o = gate(zo + po * c)         h = o * cell(c)
// `gates` is four blocks of `d`. `peephole` is null or three blocks: i, f, o. A null `c_prev` means
// the first step, where c is the second term alone. `c` may be `c_prev`.
// The state never turns subnormal: a c below 2^-50 is stored as 0, and so may an h be.
//
// With the default activations, c and h are within 1e-6 * max(1, |c_prev|) while each peephole
// product stays within 8. With others, they are within 1e-5 for inputs up to 1.
KILN_API kiln_status kiln_f32_lstm_cell(size_t d, const float* gates, const float* c_prev,
                                        const float* peephole, float* c, float* h,
                                        const kiln_lstm_options* options);
