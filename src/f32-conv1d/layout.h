// Where a convolution's weights and history keep each value.
#ifndef KILN_F32_CONV1D_LAYOUT_H_
#define KILN_F32_CONV1D_LAYOUT_H_

#include "kernel.h"

// The widest vector that the layouts serve. Both end in so many spare floats, which the unused
// lanes of a last vector may read.
#define KILN_F32_CONV1D_MOST_LANES ((size_t)64)

// The most output channels that are computed, and then activated, at a time.
#define KILN_F32_CONV1D_STRIPE ((size_t)128)

// A history is a ring of samples, whose layout depends on the shape alone.
//
// A block is taken in chunks. Each is appended at the ring's position, and every tap then reads one
// unbroken window. When a chunk would not fit, a new lap starts: the last `prefix` samples are
// copied to the front, and the position follows them. A window that would start before the front is
// read from the lap before, which is still in place. So a call never moves more of the past than a
// chunk, whatever the dilation.
typedef struct kiln_f32_conv1d_ring {
  size_t reach;  // Samples of the past, back to the oldest tap. With 0, there is no ring.
  size_t chunk, prefix, length;
  // With many channels, which are then always in the lanes. The ring is [time, channel].
  int is_depthwise;
  size_t time_step, channel_step;
  size_t floats;
} kiln_f32_conv1d_ring;

// The front of a history's memory.
typedef struct kiln_f32_conv1d_cursor {
  uint32_t type;
  uint32_t offset;  // From here to the ring, which was aligned when it was reset.
  size_t shape[5];
  size_t position;
  size_t lap;  // A sample that would be before the front is this much further on.
} kiln_f32_conv1d_cursor;

// The front of packed weights. The bias follows, then each group's weights, in panels of
// [tap, input, output] that are a vector wide. Either time or outputs can then fill the lanes.
typedef struct kiln_f32_conv1d_layout {
  size_t in_channels, out_channels, groups, taps, dilation;
  kiln_f32_conv1d_ring ring;
  // Of one group. A depthwise layer that has channels in the lanes counts as one group.
  size_t inputs, outputs;
  size_t panel, panel_step, group_step;
  size_t stripe;            // A whole number of pairs of panels.
  size_t least_along_time;  // A shorter chunk has channels in the lanes throughout.
  size_t per_lanes;         // 2^16 / lanes, rounded up, which saves each call a division.
  const kiln_kernel* kernel;
  const kiln_f32_conv1d_table* table;
  size_t lanes;
  int has_bias;
  size_t weights_offset;  // From the bias.
  size_t floats;          // From the bias to the end.
} kiln_f32_conv1d_layout;

// Checks the shape, and fills the layout for the kernel, but for `has_bias`.
KILN_INTERNAL kiln_status kiln_f32_conv1d_lay_out(const kiln_conv1d_shape* shape,
                                                  const kiln_kernel* kernel,
                                                  kiln_f32_conv1d_layout* layout);

// Writes the bias and the panels.
KILN_INTERNAL void kiln_f32_conv1d_fill(const kiln_f32_conv1d_layout* layout, const float* weights,
                                        const float* bias, float* packed);

#endif  // KILN_F32_CONV1D_LAYOUT_H_
