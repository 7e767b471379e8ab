// How a kernel turns sums into bytes. It is private to Kiln, and free to change.
//
// Kernels take channels in panels of two vectors. They read x's bytes with `flip` toggled, which
// moves either type into the range that their instructions need, and only shifts its zero point.
#ifndef KILN_CONV_BYTES_KERNEL_H_
#define KILN_CONV_BYTES_KERNEL_H_

#include "../../runtime/hints.h"

#define KILN_I8_WIDEST_PANEL 32

// A panel's terms are these arrays, each with a word for each channel.
enum {
  KILN_I8_BIAS,
  KILN_I8_SCALE,  // An f32's bits. It is 1 if the next five apply.
  // In fixed point: the sum is clamped to [floor, -floor) and multiplied by gain, then by
  // factor / 2^31. That is rounded down, or to nearest if `twice` is 1. Then it is divided by
  // 2^(shift + 1), with ties up, or away from zero if `twice`.
  KILN_I8_FLOOR,
  KILN_I8_GAIN,
  KILN_I8_FACTOR,
  KILN_I8_TWICE,
  KILN_I8_SHIFT,
  KILN_I8_TERMS
};

typedef struct kiln_i8_output {
  const int32_t* terms;  // Of the first panel. Those of the others follow.
  int is_fixed_point;
  float most;           // The upper limit, less the zero point.
  int32_t minus_least;  // The zero point, less the lower limit.
  int32_t lowest;       // The lower limit.
} kiln_i8_output;

// Up to KILN_I8_WIDEST_PANEL bytes, as two ends that may overlap. Not forced inline, which GCC
// refuses in a kernel whose target names a lesser Arm architecture than the command line does.
static inline void kiln_i8_copy_few(int8_t* to, const int8_t* from, size_t count) {
#define KILN_I8_COPY_ENDS(size) \
  KILN_MEMCPY(to, from, size), KILN_MEMCPY(to + count - (size), from + count - (size), size)
  if (count >= 16) {
    KILN_I8_COPY_ENDS(16);
  } else if (count >= 8) {
    KILN_I8_COPY_ENDS(8);
  } else if (count >= 4) {
    KILN_I8_COPY_ENDS(4);
  } else if (count >= 2) {
    KILN_I8_COPY_ENDS(2);
  } else {
    *to = *from;
  }
#undef KILN_I8_COPY_ENDS
}

#endif  // KILN_CONV_BYTES_KERNEL_H_
