// The order of the three blocks of a GRU's gates. n is the candidate. The LSTM's constants do not
// belong here: KILN_GATES_IFGO has the value of KILN_GATES_ZRN, which is not PyTorch's order.
typedef int32_t kiln_gru_order;
enum {
  KILN_GATES_RZN = 0,  // PyTorch.
  KILN_GATES_ZRN = 1   // Keras and ONNX.
};

// Where the reset gate acts.
typedef int32_t kiln_gru_form;
enum {
  // RESET_AFTER; for a layer in ONNX's layout, RESET_BEFORE. Keras's layout has no default.
  KILN_GRU_FORM_DEFAULT = 0,
  // n = tanh(Wx + Wb + r * (R h + Rb)): PyTorch, Keras, and ONNX with linear_before_reset.
  KILN_GRU_RESET_AFTER = 1,
  // n = tanh(Wx + Wb + R (r * h) + Rb): ONNX's default, and Keras with reset_after=False.
  KILN_GRU_RESET_BEFORE = 2
};

typedef struct kiln_gru_options {
  kiln_gru_order order;  // KILN_GATES_RZN or KILN_GATES_ZRN.
  kiln_gru_form form;
  kiln_activation gate;       // Sigmoid by default.
  kiln_activation candidate;  // tanh by default.
  uint32_t flags;             // KILN_REPRODUCIBLE and KILN_FAST only; not a direction.
  float gate_clip;            // If above 0, clips the inputs of z, r and n to +-this.
  // For KILN_ACT_HARD_SIGMOID: 0.2 in ONNX and Keras 2; 1/6 in PyTorch and Keras 3. It is refused
  // if every activation is left at its default.
  float hard_sigmoid_slope;
  uint32_t reserved[8];  // Zero.
} kiln_gru_options;

// One step of a GRU: h = (1 - z) * n + z * h_prev, where `h` may be `h_prev`.
// `x_gates` is Wx + Wb and `h_gates` is R h_prev + Rb, each three blocks of `d`. In the form
// RESET_BEFORE, the last block of `h_gates` is R (r * h_prev) + Rb instead: see kiln_f32_gru_reset.
// An h below 2^-50 is stored as 0, so that a decaying state never turns subnormal.
//
// With the default activations, h is within 1e-6 * max(1, |h_prev|, |last block of h_gates|).
KILN_API kiln_status kiln_f32_gru_cell(size_t d, const float* x_gates, const float* h_gates,
                                       const float* h_prev, float* h,
                                       const kiln_gru_options* options);

// reset_h = r * h_prev, for the form RESET_BEFORE. It reads only the gates' block for r, and
// `reset_h` may be `h_prev`. A value below 2^-50 may be stored as 0. None is subnormal if h_prev
// came from the cell.
KILN_API kiln_status kiln_f32_gru_reset(size_t d, const float* x_gates, const float* h_gates,
                                        const float* h_prev, float* reset_h,
                                        const kiln_gru_options* options);
