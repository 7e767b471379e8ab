// The features that the compiler targets. The program cannot run on a CPU without them.
#ifndef KILN_RUNTIME_CPU_BASELINE_H_
#define KILN_RUNTIME_CPU_BASELINE_H_

#include "target.h"

static inline kiln_cpu_features kiln_cpu_baseline(void) {
  kiln_cpu_features features = 0;
#if KILN_ARCH_X86
#if defined(__SSE2__) || KILN_MSVC
  features |= KILN_CPU_SSE2;
#endif
#if defined(__SSE4_1__)
  features |= KILN_CPU_SSE41;
#endif
#if defined(__AVX__)
  features |= KILN_CPU_SSE41 | KILN_CPU_AVX;
#endif
#if defined(__FMA__)
  features |= KILN_CPU_FMA;
#endif
#if defined(__AVX2__)
  features |= KILN_CPU_AVX2;
#endif
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
  features |= KILN_CPU_AVX512 | KILN_CPU_FMA;
#endif
#if defined(__AVX512VNNI__)
  features |= KILN_CPU_AVX512VNNI;
#endif
#if defined(__AVXVNNI__)
  features |= KILN_CPU_AVXVNNI;
#endif
#endif
#if defined(__ARM_NEON)
  features |= KILN_CPU_NEON | (__ARM_ARCH >= 8 ? KILN_CPU_NEONV8 : 0);
#endif
#if defined(__ARM_FEATURE_DOTPROD)
  features |= KILN_CPU_DOTPROD;
#endif
#if defined(__ARM_FEATURE_MATMUL_INT8)
  features |= KILN_CPU_I8MM;
#endif
#if defined(__ARM_FEATURE_SVE)
  features |= KILN_CPU_SVE;
#endif
#if defined(__riscv_v)
  features |= KILN_CPU_RVV;
#endif
#if defined(__wasm_simd128__)
  features |= KILN_CPU_WASMSIMD;
#endif
#if defined(__wasm_relaxed_simd__)
  features |= KILN_CPU_WASMRELAXED;
#endif
  return features;
}

#endif  // KILN_RUNTIME_CPU_BASELINE_H_
