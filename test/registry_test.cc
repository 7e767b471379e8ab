#include <gtest/gtest.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "include/kiln.h"
#include "test/harness/random.h"

namespace {

constexpr kiln_cpu_features kEverything = ~kiln_cpu_features{0};

std::vector<const kiln_kernel*> AllKernels() {
  std::vector<const kiln_kernel*> kernels(kiln_kernel_count());
  for (size_t index = 0; index < kernels.size(); index++) kernels[index] = kiln_kernel_at(index);
  return kernels;
}

std::set<std::string> AllOps() {
  std::set<std::string> ops;
  for (const kiln_kernel* kernel : AllKernels()) ops.insert(kernel->op);
  return ops;
}

TEST(Registry, FindsEveryKernelByItsName) {
  ASSERT_GT(kiln_kernel_count(), 0U);
  for (const kiln_kernel* kernel : AllKernels()) {
    EXPECT_EQ(kiln_kernel_find(std::string(kernel->name).c_str()), kernel);
  }
  EXPECT_EQ(kiln_kernel_at(kiln_kernel_count()), nullptr);
  EXPECT_EQ(kiln_kernel_at(SIZE_MAX), nullptr);
}

TEST(Registry, AProductsKernelIsNamedByItsIsaAlone) {
  EXPECT_EQ(kiln_kernel_find("kiln_f32_gemm_ukernel__scalar"), kiln_kernel_best("f32-gemm", 0, 0));
  EXPECT_EQ(kiln_kernel_find("kiln_f32_vmul_ukernel__scalar"), nullptr);
}

TEST(Registry, KnowsTheCommandLinesNames) {
  for (const auto& [name, op] : {std::pair{"qu8-vmul", "qu8-vmul-fp32"},
                                 {"qs8-vmul", "qs8-vmul-fp32"},
                                 {"qu8-vmulc", "qu8-vmulc-fp32"},
                                 {"lstm", "f32-lstm-cell"},
                                 {"f64-lstm", "f64-lstm-cell"},
                                 {"gru", "f32-gru-cell"}}) {
    for (const uint32_t flags : {0, +KILN_REPRODUCIBLE}) {
      const kiln_kernel* kernel = kiln_kernel_best(name, kiln_cpu_detect(), flags);
      ASSERT_NE(kernel, nullptr) << name;
      EXPECT_EQ(kernel, kiln_kernel_best(op, kiln_cpu_detect(), flags)) << name;
    }
  }
  for (const char* no_kernels : {"lstm-layer", "gru-layer", "rnn", "gemm"}) {
    EXPECT_EQ(kiln_kernel_best(no_kernels, kEverything, 0), nullptr) << no_kernels;
  }
}

TEST(Registry, DescribesAKernel) {
  const kiln_kernel* kernel = kiln_kernel_find("kiln_f32_vtanh_ukernel__scalar_x2");
  ASSERT_NE(kernel, nullptr);
  EXPECT_STREQ(kernel->op, "f32-vtanh");
  EXPECT_STREQ(kernel->type, "f32");
  EXPECT_STREQ(kernel->isa, "scalar");
  EXPECT_EQ(kernel->tile, 2U);
  EXPECT_EQ(kernel->arithmetic, KILN_CLASS_PLAIN);
  EXPECT_EQ(kernel->error_bound, 3);
  EXPECT_EQ(reinterpret_cast<kiln_f32_vtanh_ukernel_fn>(kernel->function),
            kiln_f32_vtanh_ukernel__scalar_x2);
}

TEST(Registry, UnknownRequestsGiveNull) {
  for (const char* name :
       {"", "f32-v", "f32-vmulx", "kiln_f32_vmul_ukernel__scalar_x",
        "kiln_f32_vmul_ukernel__scalar_x11", static_cast<const char*>(nullptr)}) {
    EXPECT_EQ(kiln_kernel_find(name), nullptr);
    EXPECT_EQ(kiln_kernel_best(name, kEverything, 0), nullptr);
  }
  EXPECT_EQ(kiln_kernel_best("f32-vmul", kEverything, 1U << 31), nullptr);
}

TEST(Registry, NeverChoosesBeyondTheMask) {
  kiln::Random random(3);
  for (const std::string& op : AllOps()) {
    EXPECT_STREQ(kiln_kernel_best(op.c_str(), 0, 0)->isa, "scalar");
    for (int trial = 0; trial < 200; trial++) {
      // Each single feature masked in turn, then random masks.
      const kiln_cpu_features mask = trial < 64 ? ~(kiln_cpu_features{1} << trial) : random.Bits();
      const kiln_kernel* best = kiln_kernel_best(op.c_str(), mask, 0);
      const kiln_kernel* plain = kiln_kernel_best(op.c_str(), mask, KILN_REPRODUCIBLE);
      ASSERT_EQ(best->op, op);
      ASSERT_EQ((best->features | plain->features) & ~mask, 0U) << best->name;
      ASSERT_EQ(plain->arithmetic, KILN_CLASS_PLAIN) << plain->name;
    }
  }
}

TEST(Registry, ChoosesVectorsWhereTheCpuHasThem) {
  if (kiln_cpu_detect() == 0) GTEST_SKIP() << "This CPU has no vectors.";
  for (const std::string& op : AllOps()) {
#ifdef __arm__
    if (op.rfind("f64", 0) == 0) continue;  // 32-bit NEON has no f64 lanes.
#endif
#if defined(__arm__) || defined(__riscv)
    if (op == "f32-gemm-plan") continue;  // Plans there run the vector kernels of f32-gemm.
#endif
#ifdef __riscv
    if (op == "f32-rows") continue;  // Each row runs a vector kernel of its own op.
#endif
#ifndef __aarch64__
    // A table of 256 takes 16 shuffles, which need more than 16 lanes to beat scalar loads.
    if (op == "i8-vlookup" && (kiln_cpu_detect() & KILN_CPU_AVX2) == 0) continue;
#endif
    EXPECT_STRNE(kiln_kernel_best(op.c_str(), kiln_cpu_detect(), 0)->isa, "scalar") << op;
  }
}

#if defined(__x86_64__) || defined(__i386__)
TEST(Registry, FusedKernelsNeedFma) {
  const kiln_cpu_features haswell =
      KILN_CPU_SSE2 | KILN_CPU_SSE41 | KILN_CPU_AVX | KILN_CPU_FMA | KILN_CPU_AVX2;
  EXPECT_STREQ(kiln_kernel_best("f32-vexp", haswell, 0)->isa, "avx2");
  EXPECT_STREQ(kiln_kernel_best("f32-vexp", haswell, KILN_REPRODUCIBLE)->isa, "avx");
  EXPECT_STREQ(kiln_kernel_best("f32-vexp", haswell & ~KILN_CPU_FMA, 0)->isa, "avx");
  EXPECT_STREQ(kiln_kernel_best("f32-vexp", haswell & ~KILN_CPU_AVX, 0)->isa, "sse2");
}
#endif

TEST(Activations, AreFoundByName) {
  const struct {
    const char* name;
    kiln_activation activation;
    const char* op;
  } known[] = {{"sigmoid", KILN_ACT_SIGMOID, "f32-vsigmoid"},
               {"tanh", KILN_ACT_TANH, "f32-vtanh"},
               {"relu", KILN_ACT_RELU, "f32-vrelu"},
               {"gelu", KILN_ACT_GELU, "f32-vgelu"},
               {"silu", KILN_ACT_SILU, "f32-vsilu"},
               {"hard_swish", KILN_ACT_HARD_SWISH, "f32-vhardswish"},
               {"identity", KILN_ACT_IDENTITY, "f32-videntity"},
               {"", KILN_ACT_IDENTITY, "f32-videntity"}};
  for (const auto& row : known) {
    kiln_activation activation = KILN_ACT_DEFAULT;
    EXPECT_EQ(kiln_activation_from_name(row.name, &activation), KILN_OK);
    EXPECT_EQ(activation, row.activation);
    const kiln_kernel* kernel = kiln_activation_kernel(row.name, "f32", kiln_cpu_detect(), 0);
    ASSERT_NE(kernel, nullptr);
    EXPECT_EQ(kernel, kiln_kernel_best(row.op, kiln_cpu_detect(), 0));
  }
}

// Callers cast the function to (n, x, y), and hard sigmoid's also takes a slope.
TEST(Activations, HardSigmoidHasANameButNoKernel) {
  kiln_activation activation = KILN_ACT_DEFAULT;
  EXPECT_EQ(kiln_activation_from_name("hard_sigmoid", &activation), KILN_OK);
  EXPECT_EQ(activation, KILN_ACT_HARD_SIGMOID);
  for (const char* name : {"hard_sigmoid", "hardsigmoid", "clamp", "scal", "add"}) {
    for (const char* type : {"f32", "f64"}) {
      EXPECT_EQ(kiln_activation_kernel(name, type, kEverything, 0), nullptr) << name;
    }
  }
}

TEST(Activations, UnknownNamesAreRefused) {
  kiln_activation activation = 77;
  EXPECT_EQ(kiln_activation_from_name("exp", &activation), KILN_ERROR_UNKNOWN_ACTIVATION);
  EXPECT_EQ(kiln_activation_from_name(nullptr, &activation), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(activation, 77);
  EXPECT_EQ(kiln_activation_kernel("exp", "f32", 0, 0), nullptr);
  EXPECT_EQ(kiln_activation_kernel("tanh", "f3", 0, 0), nullptr);
  EXPECT_EQ(kiln_activation_kernel("tanh", nullptr, 0, 0), nullptr);
}

// GCC and Clang print a template's argument by its name, if the enum has one for that value.
template <auto kValue>
constexpr bool IsAnErrorCode() {
  return std::string_view(__PRETTY_FUNCTION__).find("KILN_ERROR_") != std::string_view::npos;
}

// Counts the codes that the header declares, so that a new one needs no entry here.
template <kiln_status kNext = 1>
constexpr kiln_status CountCodes() {
  if constexpr (IsAnErrorCode<static_cast<decltype(KILN_OK)>(kNext)>()) {
    return CountCodes<kNext + 1>();
  }
  return kNext;
}

TEST(Status, EveryCodeHasItsOwnSentence) {
  ASSERT_GT(CountCodes(), KILN_ERROR_SCALE_RATIO);
  std::set<std::string> sentences = {"", kiln_status_string(-1)};
  for (kiln_status status = KILN_OK; status < CountCodes(); status++) {
    EXPECT_TRUE(sentences.insert(kiln_status_string(status)).second) << "code " << status;
  }
  EXPECT_STREQ(kiln_status_string(CountCodes()), kiln_status_string(-1));
}

}  // namespace
