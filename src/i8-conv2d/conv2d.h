// The public functions, for any signs.
#ifndef KILN_I8_CONV2D_CONV2D_H_
#define KILN_I8_CONV2D_CONV2D_H_

#include "../runtime/compiler.h"

typedef enum kiln_i8_conv2d_signs {
  KILN_I8_CONV2D_QS8,
  KILN_I8_CONV2D_QU8,
  KILN_I8_CONV2D_U8S8
} kiln_i8_conv2d_signs;

KILN_INTERNAL kiln_status kiln_i8_conv2d_packed_size(const kiln_conv2d_shape* shape,
                                                     const kiln_conv_options* options,
                                                     size_t* size);
KILN_INTERNAL kiln_status kiln_i8_conv2d_pack(kiln_i8_conv2d_signs signs,
                                              const kiln_conv2d_shape* shape, const void* weights,
                                              const int32_t* bias,
                                              const kiln_requantization* requantization,
                                              void* packed, size_t packed_size,
                                              const kiln_conv_options* options);
KILN_INTERNAL kiln_status kiln_i8_conv2d(kiln_i8_conv2d_signs signs, size_t batch, size_t height,
                                         size_t width, const void* x, const void* packed, void* y,
                                         const kiln_conv_options* options);
KILN_INTERNAL kiln_status kiln_i8_conv2d_workspace_size(const kiln_conv2d_shape* shape,
                                                        size_t batch, size_t height, size_t width,
                                                        const kiln_conv_options* options,
                                                        size_t* size);

#endif  // KILN_I8_CONV2D_CONV2D_H_
