// The f32 and s8 matrix products under common names, for tests and benchmarks of both.
#ifndef KILN_TEST_HARNESS_PRODUCTS_H_
#define KILN_TEST_HARNESS_PRODUCTS_H_

#include "include/kiln.h"

namespace kiln {

struct F32Products {
  using Input = float;
  using Output = float;
  using Options = kiln_f32_gemm_options;
  static constexpr const char* kOp = "f32-gemm";
  static constexpr auto kMultiply = kiln_f32_gemm;
  static constexpr auto kWorkspaceSize = kiln_f32_gemm_workspace_size;
  static constexpr auto kPackedSize = kiln_f32_gemm_packed_size;
  static constexpr auto kPack = kiln_f32_gemm_pack;
  static constexpr auto kMultiplyPacked = kiln_f32_gemm_packed;
  static constexpr auto kPackedWorkspaceSize = kiln_f32_gemm_packed_workspace_size;
  static constexpr auto kMultiplyTensors = kiln_f32_tensor_gemm;
};

struct S8Products {
  using Input = int8_t;
  using Output = int32_t;
  using Options = kiln_i8_gemm_options;
  static constexpr const char* kOp = "i8-gemm";
  static constexpr auto kMultiply = kiln_s8_gemm;
  static constexpr auto kWorkspaceSize = kiln_i8_gemm_workspace_size;
  static constexpr auto kPackedSize = kiln_i8_gemm_packed_size;
  static constexpr auto kPack = kiln_s8_gemm_pack;
  static constexpr auto kMultiplyPacked = kiln_s8_gemm_packed;
  static constexpr auto kPackedWorkspaceSize = kiln_i8_gemm_packed_workspace_size;
  static constexpr auto kMultiplyTensors = kiln_s8_tensor_gemm;
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_PRODUCTS_H_
