// How a layer's tensors are quantized: a byte q stands for scale * (q - zero_point). The layer has
// an exact int32 sum for each output, and y = clamp(round(sum) + y_zero_point).
//
// KILN_ROUND_FP32 and _RNDNU round sum * s, with s = (x_scale * weight_scale) / y_scale in f32.
// KILN_ROUND_TFLITE takes that ratio in double, as f * 2^e with f in [0.5, 1). It rounds f to 31
// bits, then sum * f * 2^max(e, 0) with ties up, then that / 2^max(-e, 0) with ties away from zero.
typedef struct kiln_requantization {
  float x_scale, y_scale;  // Each scale is finite and above zero.
  const float* weight_scales;
  size_t weight_scale_count;                              // 1, or one for each output channel.
  int32_t x_zero_point, y_zero_point, weight_zero_point;  // Each within its tensor's type.
  kiln_rounding rounding;
  size_t reserved[4];
} kiln_requantization;
