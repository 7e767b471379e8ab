// Kiln: neural-network microkernels. SPDX-License-Identifier: MIT
//
// The contract of every function:
// - Counts are in elements. A count of zero is valid, even with null pointers.
// - Natural alignment is enough. No byte outside a buffer is read or written.
// - The output of an elementwise or row op is exactly one of the inputs, or disjoint from them. An
//   elementwise result does not depend on its position or on the count.
// - Unless an op says otherwise, NaN in gives NaN out, and infinities and huge inputs give the
//   function's limit.
// - Kernels never allocate, print, abort, call libm or change the floating-point mode. They are
//   thread-safe from the first call, with no init call.
// - The floating-point mode must round to nearest, with exceptions masked, as a program starts.
//   Flush-to-zero is allowed. The exception flags after a call mean nothing.
// - A function that returns a status writes nothing when it fails. It fails if a buffer that it
//   writes, such as a workspace, overlaps another, unless it says that it works in place.
// - Packing remembers which options it was given that only a later call applies, such as a bias or
//   an activation. That call fails if it lacks one of them. KILN_ACT_IDENTITY says "none".
// - A null or zeroed options struct means the defaults.
#ifndef KILN_H_
#define KILN_H_

#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 3
#define KILN_VERSION_PATCH 0
#define KILN_VERSION_STRING "0.3.0"
#define KILN_VERSION_NUMBER \
  (KILN_VERSION_MAJOR * 1000000 + KILN_VERSION_MINOR * 1000 + KILN_VERSION_PATCH)

#if defined(KILN_API)
// The build's own choice.
#elif defined(KILN_BUILDING_SHARED) && defined(_WIN32)
#define KILN_API __declspec(dllexport)
#elif defined(KILN_BUILDING_SHARED) || (defined(KILN_BUILDING_COPY) && defined(__wasm__))
#define KILN_API __attribute__((visibility("default")))
#elif defined(KILN_BUILDING_COPY) && defined(__ELF__) && defined(__PIC__) && !defined(__PIE__)
// A shared library exports its vendored copy, but its own calls never reach another library's.
#define KILN_API __attribute__((visibility("protected")))
#else
#define KILN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// KILN_VERSION_STRING and KILN_VERSION_NUMBER of the library that is running. A shared library may
// be newer than the header that a program was compiled with.
KILN_API const char* kiln_version(void);
KILN_API uint32_t kiln_version_number(void);

// Codes are append-only.
typedef int32_t kiln_status;
enum {
  KILN_OK = 0,
  KILN_ERROR_NULL_POINTER = 1,
  KILN_ERROR_INVALID_ARGUMENT = 2,
  KILN_ERROR_INVALID_SCALE = 3,
  KILN_ERROR_INVALID_RANGE = 4,
  KILN_ERROR_UNKNOWN_ACTIVATION = 5,
  KILN_ERROR_UNKNOWN_FLAG = 6,
  KILN_ERROR_STRIDE_TOO_SMALL = 7,
  KILN_ERROR_SHAPE_MISMATCH = 8,
  KILN_ERROR_SIZE_OVERFLOW = 9,
  KILN_ERROR_SUM_OVERFLOW = 10,
  KILN_ERROR_BUFFER_TOO_SMALL = 11,
  KILN_ERROR_MISALIGNED = 12,
  KILN_ERROR_WRONG_PACKING = 13,
  KILN_ERROR_UNUSABLE_KERNEL = 14,
  KILN_ERROR_OUT_OF_MEMORY = 15,
  KILN_ERROR_SCALE_RATIO = 16,
  KILN_ERROR_UNKNOWN_STORAGE = 17,
  KILN_ERROR_STORAGE_NOT_VENDORED = 18,
  KILN_ERROR_PARTIAL_BLOCK = 19,
  KILN_ERROR_BEYOND_CAPACITY = 20,
  KILN_ERROR_OVERLAP = 21,
  KILN_ERROR_OPTIONS_MISMATCH = 22,
  KILN_ERROR_VALUE_OVERFLOW = 23
};

// A constant sentence that describes any status, known or not.
KILN_API const char* kiln_status_string(kiln_status status);

// Flags of options structs and registry queries.
enum {
  // Use only kernels of class KILN_CLASS_PLAIN, which give the same bits on every CPU.
  KILN_REPRODUCIBLE = 1,
  // Trades accuracy for speed. In recurrent cells and layers: the fast sigmoid and tanh, each
  // within 2.5e-4. In a 2-D convolution: Winograd's minimal filtering. In a linear layer on S8: one
  // scale for each row of x.
  KILN_FAST = 2
};

// How a quantized kernel rounds `p * scale`.
typedef int32_t kiln_rounding;
enum {
  KILN_ROUND_FP32 = 0,   // The f32 product, to nearest with ties to even.
  KILN_ROUND_RNDNU = 1,  // The exact product, to nearest with ties toward +infinity.
  KILN_ROUND_TFLITE = 2  // In two steps, as LiteRT's reference kernels. For layers on images.
};

typedef int32_t kiln_activation;  // One of the KILN_ACT_ constants, which come with the ops.

// ---- Threads

typedef void (*kiln_task)(void* argument, size_t index);

// The caller's threads. Kiln starts none, and its results never depend on their number. They must
// all run in the caller's floating-point mode: mind that a pool's threads do not follow a later
// change to flush-to-zero. kiln_pthreadpool.h makes one from a pthreadpool, and passes the mode on.
typedef struct kiln_parallel {
  // Calls `task(argument, i)` once for each `i < count`, in any order and on any threads, and
  // returns when all have finished. Tasks never wait for each other.
  void (*parallel_for)(void* context, kiln_task task, void* argument, size_t count);
  void* context;
  size_t threads;  // How many tasks can run at once. With 0 or 1, `parallel_for` is not called.
  size_t reserved[3];
} kiln_parallel;

// ---- CPU features

typedef uint64_t kiln_cpu_features;
#define KILN_CPU_SSE2 (UINT64_C(1) << 0)
#define KILN_CPU_SSE41 (UINT64_C(1) << 1)  // With SSSE3.
#define KILN_CPU_AVX (UINT64_C(1) << 2)
#define KILN_CPU_FMA (UINT64_C(1) << 3)
#define KILN_CPU_AVX2 (UINT64_C(1) << 4)    // With F16C.
#define KILN_CPU_AVX512 (UINT64_C(1) << 5)  // F, BW, DQ and VL.
#define KILN_CPU_AVX512VNNI (UINT64_C(1) << 6)
#define KILN_CPU_AVXVNNI (UINT64_C(1) << 7)
#define KILN_CPU_NEON (UINT64_C(1) << 8)
#define KILN_CPU_NEONV8 (UINT64_C(1) << 9)
#define KILN_CPU_DOTPROD (UINT64_C(1) << 10)
#define KILN_CPU_I8MM (UINT64_C(1) << 11)
#define KILN_CPU_SVE (UINT64_C(1) << 12)
#define KILN_CPU_RVV (UINT64_C(1) << 13)
#define KILN_CPU_WASMSIMD (UINT64_C(1) << 14)
#define KILN_CPU_WASMRELAXED (UINT64_C(1) << 15)

// The features that both this CPU and its operating system support. With no system to ask, they are
// those that the compiler targets; or KILN_FIXED_FEATURES, if Kiln was built with that macro.
KILN_API kiln_cpu_features kiln_cpu_detect(void);

// ---- The registry: a constant table of every kernel in this build

typedef int32_t kiln_class;
enum {
  KILN_CLASS_PLAIN = 0,  // The same bits on every ISA and tile. Integer kernels are plain.
  KILN_CLASS_FMA = 1,    // The same bits as every other kernel of this class.
  KILN_CLASS_APPROX = 2  // Only the error bound holds.
};

typedef int32_t kiln_unit;
enum {
  KILN_UNIT_ULP = 0,       // Units in the last place of the true value.
  KILN_UNIT_ABSOLUTE = 1,  // Under the conditions that the op states.
  KILN_UNIT_RELATIVE = 2   // To the true value, with the exceptions that the op states.
};

// Cast it to the op's `kiln_<op>_ukernel_fn` before calling. A matrix product's kernel is private:
// to run it, put its entry in the product's options.
typedef void (*kiln_function)(void);

// Only Kiln creates entries, and it may append fields.
typedef struct kiln_kernel {
  const char* name;  // "kiln_f32_vmul_ukernel__avx_x16", "kiln_f32_gemm_ukernel__avx2"
  const char* op;    // The family: "f32-vmul", "qu8-vmul-rndnu"
  const char* type;  // "f32"; for a conversion, "f32_qu8"
  const char* isa;   // "avx"
  kiln_function function;
  kiln_cpu_features features;  // The kernel runs only on a CPU with all of these.
  uint32_t tile;               // Elements in a step of the main loop; vectors, if `scalable`.
  uint32_t scalable;
  kiln_class arithmetic;
  kiln_unit error_unit;
  double error_bound;  // For a matrix product, of each rounding in an output's sum.
  const void* private_table;
} kiln_kernel;

KILN_API size_t kiln_kernel_count(void);

// Null past the end. An op's kernels are adjacent, the most preferred first.
KILN_API const kiln_kernel* kiln_kernel_at(size_t index);

// Null if this build has no kernel of exactly that name. Products, linear layers, convolutions and
// pooling have one kernel for each ISA, and its name ends with the ISA.
KILN_API const kiln_kernel* kiln_kernel_find(const char* name);

// The fastest kernel of `op` that needs no more than `features`; null for an unknown op or flag.
// With kiln_cpu_detect() and no flags, it is the kernel that a direct call runs. `op` is a family,
// such as "qu8-vmul-rndnu"; or an op as `kiln list` prints it, such as "qu8-vmul" or "lstm", which
// means its first family. Recurrent layers have no kernels of their own.
KILN_API const kiln_kernel* kiln_kernel_best(const char* op, kiln_cpu_features features,
                                             uint32_t flags);

// The KILN_ACT_ constant whose last words are `name` in lower case, such as "hard_swish". "" is
// identity.
KILN_API kiln_status kiln_activation_from_name(const char* name, kiln_activation* activation);

// kiln_kernel_best for the named activation on `type`, such as "f32". Its function takes
// (n, x, y), so "hard_sigmoid" and "clamp", which need more, give null.
KILN_API const kiln_kernel* kiln_activation_kernel(const char* name, const char* type,
                                                   kiln_cpu_features features, uint32_t flags);

// ---- Ops

#include "../gen/ops.h"
#include "../gen/variants.h"

#ifdef __cplusplus
}
#endif

#endif  // KILN_H_
