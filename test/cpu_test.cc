// The CPU probe: every architecture's rules on made-up CPUs, then the real probe on this one.
// Bit positions are written out from the vendors' manuals, so as not to repeat the probe's own.
#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "include/kiln.h"
#include "src/runtime/cpu_decode.h"

#if KILN_HAVE_CPUINFO
#include <cpuinfo.h>
#endif
#if KILN_HAVE_THREADS
#include <thread>
#endif

namespace {

constexpr uint32_t Bit(int position) { return uint32_t{1} << position; }

constexpr kiln_cpu_features kSse = KILN_CPU_SSE2 | KILN_CPU_SSE41;
constexpr kiln_cpu_features kAvx512 = KILN_CPU_AVX512 | KILN_CPU_AVX512VNNI;
constexpr kiln_cpu_features kFromAvx2 = KILN_CPU_AVX2 | KILN_CPU_AVXVNNI | kAvx512;
constexpr kiln_cpu_features kFromAvx = KILN_CPU_AVX | KILN_CPU_FMA | kFromAvx2;
constexpr kiln_cpu_features kAllX86 = kSse | kFromAvx;
constexpr kiln_cpu_features kArmV8 = KILN_CPU_NEON | KILN_CPU_NEONV8;
constexpr kiln_cpu_features kAllArm32 = kArmV8 | KILN_CPU_DOTPROD | KILN_CPU_I8MM;
constexpr kiln_cpu_features kAllArm64 = kAllArm32 | KILN_CPU_SVE;

// A register's bits that matter, and the features that are lost without each.
struct Requirement {
  int bit;
  kiln_cpu_features lost;
};

// Clears each bit of an otherwise full register in turn. Bits not listed must change nothing.
template <typename Decode>
void ExpectRequirements(const char* name, kiln_cpu_features all,
                        const std::vector<Requirement>& requirements, Decode decode) {
  EXPECT_EQ(decode(~uint32_t{0}), all) << name;
  for (int bit = 0; bit < 32; bit++) {
    kiln_cpu_features expected = all;
    for (const Requirement& requirement : requirements) {
      if (requirement.bit == bit) expected &= ~requirement.lost;
    }
    EXPECT_EQ(decode(~Bit(bit)), expected) << name << " without bit " << bit;
  }
}

// Has every feature until a test takes some away.
struct FakeX86 {
  uint32_t last_leaf = 7, last_subleaf = 1;
  uint32_t leaf1_ecx = ~0u, leaf1_edx = ~0u, leaf7_ebx = ~0u, leaf7_ecx = ~0u, leaf7_1_eax = ~0u;
  uint32_t xcr0 = ~0u;
  kiln_x86_avx512_state avx512_state = KILN_X86_AVX512_IN_XCR0;
};

kiln_cpu_features Detect(const FakeX86& fake) {
  static FakeX86 cpu;
  cpu = fake;
  const auto cpuid = [](uint32_t leaf, uint32_t subleaf) -> kiln_x86_registers {
    if (leaf == 0) return {cpu.last_leaf, 0, 0, 0};
    if (leaf == 1) return {0, 0, cpu.leaf1_ecx, cpu.leaf1_edx};
    // Answers beyond the last leaf too, as hardware does.
    if (subleaf == 0) return {cpu.last_subleaf, cpu.leaf7_ebx, cpu.leaf7_ecx, 0};
    return {cpu.leaf7_1_eax, 0, 0, 0};
  };
  const auto read_xcr0 = [] {
    EXPECT_TRUE(cpu.leaf1_ecx & Bit(27)) << "xgetbv is illegal without OSXSAVE";
    return cpu.xcr0;
  };
  const kiln_x86_id id = kiln_x86_identify(cpuid, read_xcr0);
  return kiln_x86_decode(&id, cpu.avx512_state);
}

auto X86With(uint32_t FakeX86::* field) {
  return [field](uint32_t value) {
    FakeX86 cpu;
    cpu.*field = value;
    return Detect(cpu);
  };
}

TEST(CpuX86, NeedsEachBit) {
  constexpr kiln_cpu_features kFromSse41 = KILN_CPU_SSE41 | kFromAvx;
  ExpectRequirements("1:EDX", kAllX86, {{25, kAllX86}, {26, kAllX86}},
                     X86With(&FakeX86::leaf1_edx));
  ExpectRequirements("1:ECX", kAllX86,
                     {{0, kFromSse41},               // SSE3
                      {9, kFromSse41},               // SSSE3
                      {12, KILN_CPU_FMA | kAvx512},  // FMA
                      {19, kFromSse41},              // SSE4.1
                      {20, kFromAvx},                // SSE4.2
                      {23, kFromAvx},                // POPCNT
                      {27, kFromAvx},                // OSXSAVE
                      {28, kFromAvx},                // AVX
                      {29, kFromAvx2}},              // F16C
                     X86With(&FakeX86::leaf1_ecx));
  ExpectRequirements("7:EBX", kAllX86,
                     {{5, kFromAvx2}, {16, kAvx512}, {17, kAvx512}, {30, kAvx512}, {31, kAvx512}},
                     X86With(&FakeX86::leaf7_ebx));
  ExpectRequirements("7:ECX", kAllX86, {{11, KILN_CPU_AVX512VNNI}}, X86With(&FakeX86::leaf7_ecx));
  ExpectRequirements("7.1:EAX", kAllX86, {{4, KILN_CPU_AVXVNNI}}, X86With(&FakeX86::leaf7_1_eax));
  ExpectRequirements("XCR0", kAllX86,
                     {{1, kFromAvx}, {2, kFromAvx}, {5, kAvx512}, {6, kAvx512}, {7, kAvx512}},
                     X86With(&FakeX86::xcr0));
}

TEST(CpuX86, UsesOnlyRegistersThatTheOsSaves) {
  EXPECT_EQ(X86With(&FakeX86::xcr0)(3), kSse);
  EXPECT_EQ(X86With(&FakeX86::xcr0)(7), kAllX86 & ~kAvx512);
}

TEST(CpuX86, SkipsXgetbvWithoutOsxsave) { EXPECT_EQ(X86With(&FakeX86::leaf1_ecx)(~Bit(27)), kSse); }

TEST(CpuX86, IgnoresLeavesBeyondTheLast) {
  EXPECT_EQ(X86With(&FakeX86::last_leaf)(0), 0u);
  EXPECT_EQ(X86With(&FakeX86::last_leaf)(6), kAllX86 & ~kFromAvx2);
  EXPECT_EQ(X86With(&FakeX86::last_subleaf)(0), kAllX86 & ~KILN_CPU_AVXVNNI);
}

TEST(CpuX86, LazyStateExcusesOnlyTheAvx512BitsOfXcr0) {
  FakeX86 cpu;
  cpu.avx512_state = KILN_X86_AVX512_LAZY;
  cpu.xcr0 = 7;
  EXPECT_EQ(Detect(cpu), kAllX86);
  cpu.leaf7_ebx = ~Bit(16);
  EXPECT_EQ(Detect(cpu), kAllX86 & ~kAvx512);
  cpu.xcr0 = 3;
  EXPECT_EQ(Detect(cpu), kSse);
}

kiln_cpu_features OnDarwin(const char* release, uint32_t xcr0, bool has_avx512 = true) {
  FakeX86 cpu;
  cpu.xcr0 = xcr0;
  cpu.avx512_state = kiln_darwin_avx512_state(has_avx512, release);
  return Detect(cpu);
}

TEST(CpuX86, UsesAvx512OnlyFromDarwin21Point3) {
  // XCR0 shows the registers once any other code on the thread has used them.
  for (const uint32_t xcr0 : {0x07u, 0xe7u}) {
    for (const char* release : {"21.3.0", "21.3", "21.10.0", "22.0.0", "100.1.0"}) {
      EXPECT_EQ(OnDarwin(release, xcr0), kAllX86) << release;
    }
    for (const char* release : {"21.2.0", "21.2.9", "21", "20.6.0", "9.8.0", "", ".22", "new"}) {
      EXPECT_EQ(OnDarwin(release, xcr0), kAllX86 & ~kAvx512) << release;
    }
  }
  EXPECT_EQ(OnDarwin("22.0.0", 0x07, false), kAllX86 & ~kAvx512);
}

TEST(CpuArm32, NeedsEachBit) {
  ExpectRequirements("HWCAP", kAllArm32,
                     {{12, kAllArm32},
                      {16, kAllArm32 & ~KILN_CPU_NEON},
                      {24, KILN_CPU_DOTPROD},
                      {27, KILN_CPU_I8MM}},
                     [](uint32_t hwcap) { return kiln_arm32_decode(hwcap, ~0u); });
}

TEST(CpuArm32, AnyV8ExtensionProvesV8) {
  constexpr uint32_t kNeonAndVfpv4 = Bit(12) | Bit(16);
  EXPECT_EQ(kiln_arm32_decode(kNeonAndVfpv4, 0), KILN_CPU_NEON);
  for (int bit = 0; bit < 5; bit++) {
    EXPECT_EQ(kiln_arm32_decode(kNeonAndVfpv4, Bit(bit)), kArmV8) << "HWCAP2 bit " << bit;
  }
}

TEST(CpuArm64, NeedsEachBit) {
  ExpectRequirements("HWCAP", kAllArm64,
                     {{0, kAllArm64}, {1, kAllArm64}, {20, KILN_CPU_DOTPROD}, {22, KILN_CPU_SVE}},
                     [](uint32_t hwcap) { return kiln_arm64_decode(hwcap, ~0u); });
  ExpectRequirements("HWCAP2", kAllArm64, {{13, KILN_CPU_I8MM}},
                     [](uint32_t hwcap2) { return kiln_arm64_decode(~0u, hwcap2); });
}

TEST(CpuRiscv, NeedsEachBit) {
  ExpectRequirements("HWCAP", KILN_CPU_RVV, {{'V' - 'A', KILN_CPU_RVV}},
                     [](uint32_t hwcap) { return kiln_riscv_decode(hwcap, ~0u); });
  ExpectRequirements("hwprobe", KILN_CPU_RVV, {{2, KILN_CPU_RVV}},
                     [](uint32_t extensions) { return kiln_riscv_decode(~0u, extensions); });
}

#if KILN_HAVE_THREADS
// Ahead of the other tests of the real probe, so that TSan sees the first calls.
TEST(CpuDetect, RacingCallsAgree) {
  std::vector<kiln_cpu_features> results(8);
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (kiln_cpu_features& result : results) {
    threads.emplace_back([&result] { result = kiln_cpu_detect(); });
  }
  for (std::thread& thread : threads) thread.join();
  for (const kiln_cpu_features result : results) EXPECT_EQ(result, kiln_cpu_detect());
}
#endif

TEST(CpuDetect, FitsTheBuildTarget) {
  kiln_cpu_features required = 0, possible = 0;
#if defined(__x86_64__) || defined(__i386__)
  possible = kAllX86;
#if defined(__SSE2__)
  required = KILN_CPU_SSE2;
#endif
#elif defined(__aarch64__)
  required = kArmV8;
  possible = kAllArm64;
#elif defined(__arm__)
  possible = kAllArm32;
#if defined(__ARM_NEON)
  required = __ARM_ARCH >= 8 ? kArmV8 : KILN_CPU_NEON;
#endif
#elif defined(__riscv_v)
  required = possible = KILN_CPU_RVV;
#elif defined(__riscv)
  possible = KILN_CPU_RVV;
#elif defined(__wasm_relaxed_simd__)
  required = possible = KILN_CPU_WASMSIMD | KILN_CPU_WASMRELAXED;
#elif defined(__wasm_simd128__)
  required = possible = KILN_CPU_WASMSIMD;
#endif
  EXPECT_EQ(kiln_cpu_detect() & required, required);
  EXPECT_EQ(kiln_cpu_detect() & ~possible, 0u);
}

// KILN_CPU is the model that toolchain/run gives the emulator.
TEST(CpuDetect, MatchesTheEmulatedModel) {
  constexpr kiln_cpu_features kHaswell = kSse | KILN_CPU_AVX | KILN_CPU_FMA | KILN_CPU_AVX2;
  const struct {
    std::string name;
    kiln_cpu_features features;
  } kModels[] = {
      {"qemu64", KILN_CPU_SSE2},
      {"core2duo", KILN_CPU_SSE2},
      {"Nehalem", kSse},
      {"SandyBridge", kSse | KILN_CPU_AVX},
      {"Haswell", kHaswell},
      {"Haswell,-xsave", kSse},
      {"Haswell,-fma", kHaswell & ~KILN_CPU_FMA},
      {"corei7_skylake_x", kHaswell | KILN_CPU_AVX512},
      {"tigerlake", kHaswell | kAvx512},
      {"cortex-a9,neon=off", 0},
      {"cortex-a15", KILN_CPU_NEON},
      {"cortex-a53", kArmV8},
      {"neoverse-n1", kArmV8 | KILN_CPU_DOTPROD},
      {"a64fx", kArmV8 | KILN_CPU_SVE},
  };
  const char* name = std::getenv("KILN_CPU");
  for (const auto& model : kModels) {
    if (name != nullptr && model.name == name) {
      EXPECT_EQ(kiln_cpu_detect(), model.features) << name;
      return;
    }
  }
  GTEST_SKIP() << "KILN_CPU names no model that this test knows";
}

#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 11
TEST(CpuDetect, AgreesWithGccOnAvxVnni) {
  EXPECT_EQ((kiln_cpu_detect() & KILN_CPU_AVXVNNI) != 0, __builtin_cpu_supports("avxvnni") != 0);
}
#endif

#if KILN_HAVE_CPUINFO
// Debian's cpuinfo knows nothing of AVX-VNNI, i8mm or RISC-V.
TEST(CpuDetect, AgreesWithCpuinfo) {
  if (!cpuinfo_initialize()) GTEST_SKIP() << "cpuinfo does not work here";
  const auto has = [](kiln_cpu_features feature) { return (kiln_cpu_detect() & feature) != 0; };

  // It reports each CPUID bit alone, where the probe also wants those that a feature builds on.
  const bool sse41 = cpuinfo_has_x86_ssse3() && cpuinfo_has_x86_sse4_1();
  const bool avx512 = cpuinfo_has_x86_avx512f() && cpuinfo_has_x86_avx512bw() &&
                      cpuinfo_has_x86_avx512dq() && cpuinfo_has_x86_avx512vl();
  EXPECT_EQ(has(KILN_CPU_SSE2), cpuinfo_has_x86_sse2());
  EXPECT_EQ(has(KILN_CPU_SSE41), sse41);
  EXPECT_EQ(has(KILN_CPU_AVX), cpuinfo_has_x86_avx());
  EXPECT_EQ(has(KILN_CPU_FMA), cpuinfo_has_x86_fma3());
  EXPECT_EQ(has(KILN_CPU_AVX2), cpuinfo_has_x86_avx2());
  EXPECT_EQ(has(KILN_CPU_AVX512), avx512);
  EXPECT_EQ(has(KILN_CPU_AVX512VNNI), avx512 && cpuinfo_has_x86_avx512vnni());

  // On Arm it leans on /proc/cpuinfo, which under an emulator is the host's, and on lists of known
  // cores, so it may miss what the kernel reports. It also credits some cores with a dot product
  // that an old kernel does not report, so that one cannot be compared either way.
  EXPECT_TRUE(has(KILN_CPU_NEON) || !cpuinfo_has_arm_neon());
  EXPECT_TRUE(has(KILN_CPU_NEONV8) || !cpuinfo_has_arm_neon_v8());
  EXPECT_TRUE(has(KILN_CPU_SVE) || !cpuinfo_has_arm_sve());
}
#endif

}  // namespace
