// Reads what the CPU and the OS say about themselves; cpu_decode.h decides what it means.
#include "compiler.h"
#include "cpu_baseline.h"
#include "cpu_decode.h"

// Targets with nothing to ask get a constant. The others define kiln_cpu_probe().
#if defined(KILN_FIXED_FEATURES)
#define KILN_CPU_CONSTANT KILN_POSSIBLE_FEATURES

// A wasm engine that lacks an instruction refuses the whole module, so there is nothing to probe.
// Nor is there in a build that targets RVV. That also covers qemu 7, which does not report V.
#elif KILN_FREESTANDING || defined(__wasm__) || defined(__riscv_v) || \
    !(KILN_GCC || KILN_CLANG || KILN_MSVC)
#define KILN_CPU_CONSTANT kiln_cpu_baseline()

#elif defined(_WIN32) && KILN_ARCH_ARM64
#include <windows.h>

// Older SDKs have no names for these, and older systems report them as absent.
#define KILN_WINDOWS_DOTPROD 43
#define KILN_WINDOWS_SVE 46
#define KILN_WINDOWS_SVE_I8MM 57
#define KILN_WINDOWS_I8MM 66

KILN_COLD static kiln_cpu_features kiln_cpu_probe(void) {
  return kiln_arm64_features(IsProcessorFeaturePresent(KILN_WINDOWS_DOTPROD) != 0,
                             IsProcessorFeaturePresent(KILN_WINDOWS_I8MM) ||
                                 IsProcessorFeaturePresent(KILN_WINDOWS_SVE_I8MM),
                             IsProcessorFeaturePresent(KILN_WINDOWS_SVE) != 0);
}

#elif defined(__APPLE__) && (defined(__aarch64__) || defined(__x86_64__))
// sys/sysctl.h does not compile under _POSIX_C_SOURCE.
#ifdef __cplusplus
extern "C"
#endif
    int
    sysctlbyname(const char* name, void* value, size_t* size, void* new_value, size_t new_size);

static bool kiln_sysctl_is_set(const char* name) {
  int value = 0;
  size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, NULL, 0) == 0 && value != 0;
}

#if defined(__aarch64__)
KILN_COLD static kiln_cpu_features kiln_cpu_probe(void) {
  return kiln_arm64_features(kiln_sysctl_is_set("hw.optional.arm.FEAT_DotProd"),
                             kiln_sysctl_is_set("hw.optional.arm.FEAT_I8MM"), false);
}
#else
static kiln_x86_avx512_state kiln_darwin_probe_avx512(void) {
  char release[32];
  size_t size = sizeof release - 1;
  if (sysctlbyname("kern.osrelease", release, &size, NULL, 0) != 0) size = 0;
  release[size] = '\0';
  return kiln_darwin_avx512_state(kiln_sysctl_is_set("hw.optional.avx512f"), release);
}
#define KILN_X86_AVX512_STATE kiln_darwin_probe_avx512()
#endif

#elif KILN_ARCH_X86
#define KILN_X86_AVX512_STATE KILN_X86_AVX512_IN_XCR0

#elif defined(__linux__) && defined(__aarch64__)
#include <sys/auxv.h>

KILN_COLD static kiln_cpu_features kiln_cpu_probe(void) {
  return kiln_arm64_decode(getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}

#elif defined(__linux__) && defined(__arm__)
#include <sys/auxv.h>

KILN_COLD static kiln_cpu_features kiln_cpu_probe(void) {
  return kiln_arm32_decode(getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}

#elif defined(__linux__) && defined(__riscv)
#include <sys/auxv.h>

#define KILN_RISCV_HWPROBE_SYSCALL 258
#define KILN_RISCV_HWPROBE_EXTENSIONS 4

// Returns the extensions that all cores have, or 0 before Linux 6.4. Few C libraries wrap the call.
static uint64_t kiln_riscv_extensions(void) {
  uint64_t key_and_value[2] = {KILN_RISCV_HWPROBE_EXTENSIONS, 0};
  __asm__ volatile("mv a0, %0; li a1, 1; li a2, 0; li a3, 0; li a4, 0; li a7, %1; ecall"
                   :
                   : "r"(key_and_value), "i"(KILN_RISCV_HWPROBE_SYSCALL)
                   : "a0", "a1", "a2", "a3", "a4", "a7", "memory");
  return key_and_value[1];
}

KILN_COLD static kiln_cpu_features kiln_cpu_probe(void) {
  return kiln_riscv_decode(getauxval(AT_HWCAP), kiln_riscv_extensions());
}

#else
#define KILN_CPU_CONSTANT kiln_cpu_baseline()
#endif

// x86, on any OS.
#if defined(KILN_X86_AVX512_STATE)
#if defined(__GNUC__) || defined(__clang__)
static kiln_x86_registers kiln_x86_cpuid(uint32_t leaf, uint32_t subleaf) {
  kiln_x86_registers r;
  __asm__("cpuid" : "=a"(r.eax), "=b"(r.ebx), "=c"(r.ecx), "=d"(r.edx) : "a"(leaf), "c"(subleaf));
  return r;
}

// Volatile, so that it cannot be moved ahead of the test for OSXSAVE.
static uint32_t kiln_x86_read_xcr0(void) {
  uint32_t low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}
#else
#include <intrin.h>

static kiln_x86_registers kiln_x86_cpuid(uint32_t leaf, uint32_t subleaf) {
  int out[4];
  __cpuidex(out, (int)leaf, (int)subleaf);
  const kiln_x86_registers r = {(uint32_t)out[0], (uint32_t)out[1], (uint32_t)out[2],
                                (uint32_t)out[3]};
  return r;
}

static uint32_t kiln_x86_read_xcr0(void) { return (uint32_t)_xgetbv(0); }
#endif

KILN_COLD static kiln_cpu_features kiln_cpu_probe(void) {
  const kiln_x86_id id = kiln_x86_identify(kiln_x86_cpuid, kiln_x86_read_xcr0);
  return kiln_x86_decode(&id, KILN_X86_AVX512_STATE);
}
#endif

#if defined(KILN_CPU_CONSTANT)

kiln_cpu_features kiln_cpu_detect(void) { return KILN_CPU_CONSTANT; }

#else

// The features and this flag share one 32-bit word, which every target reads and writes whole.
// Threads that race each store the same value, so no ordering is needed.
#define KILN_CPU_CACHE_FILLED (UINT32_C(1) << 31)

#if defined(__GNUC__) || defined(__clang__)
static uint32_t kiln_cpu_cache;
static uint32_t kiln_cpu_cache_load(void) {
  return __atomic_load_n(&kiln_cpu_cache, __ATOMIC_RELAXED);
}
static void kiln_cpu_cache_store(uint32_t word) {
  __atomic_store_n(&kiln_cpu_cache, word, __ATOMIC_RELAXED);
}
#else
// MSVC makes one access of an aligned volatile word.
static volatile uint32_t kiln_cpu_cache;
static uint32_t kiln_cpu_cache_load(void) { return kiln_cpu_cache; }
static void kiln_cpu_cache_store(uint32_t word) { kiln_cpu_cache = word; }
#endif

kiln_cpu_features kiln_cpu_detect(void) {
  uint32_t word = kiln_cpu_cache_load();
  if (word == 0) {
    word = (uint32_t)(kiln_cpu_probe() | kiln_cpu_baseline()) | KILN_CPU_CACHE_FILLED;
    kiln_cpu_cache_store(word);
  }
  return word & ~KILN_CPU_CACHE_FILLED;
}

#endif
