// Written by scripts/release.py. Do not edit.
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
// - A function that returns a status writes nothing when it fails.
// - A null or zeroed options struct means the defaults.
#ifndef KILN_H_
#define KILN_H_

#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 2
#define KILN_VERSION_PATCH 0
#define KILN_VERSION_STRING "0.2.0"
#define KILN_VERSION_NUMBER \
  (KILN_VERSION_MAJOR * 1000000 + KILN_VERSION_MINOR * 1000 + KILN_VERSION_PATCH)

#if defined(KILN_API)
// The build's own choice.
#elif defined(KILN_BUILDING_SHARED) && defined(_WIN32)
#define KILN_API __declspec(dllexport)
#elif defined(KILN_BUILDING_SHARED)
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
  KILN_ERROR_BEYOND_CAPACITY = 20
};

// A constant sentence that describes any status, known or not.
KILN_API const char* kiln_status_string(kiln_status status);

// Flags of options structs and registry queries.
enum {
  // Use only kernels of class KILN_CLASS_PLAIN, which give the same bits on every CPU.
  KILN_REPRODUCIBLE = 1,
  // Trades accuracy for speed. In recurrent cells and layers: the fast sigmoid and tanh, each
  // within
  // 2.5e-4. In a 2-D convolution: Winograd's minimal filtering.
  KILN_FAST = 2
};

// How a quantized kernel rounds `p * scale`.
typedef int32_t kiln_rounding;
enum {
  KILN_ROUND_FP32 = 0,  // The f32 product, to nearest with ties to even.
  KILN_ROUND_RNDNU = 1  // The exact product, to nearest with ties toward +infinity.
};

typedef int32_t kiln_activation;
enum {
  KILN_ACT_DEFAULT = 0,
  KILN_ACT_SIGMOID = 1,
  KILN_ACT_TANH = 2,
  KILN_ACT_RELU = 3,
  KILN_ACT_IDENTITY = 4,
  KILN_ACT_HARD_SIGMOID = 5,  // It needs a slope, in the same options.
  KILN_ACT_GELU = 6,          // Recurrent cells and layers refuse all from here on.
  KILN_ACT_SILU = 7,
  KILN_ACT_CLAMP = 8,  // To the limits in the same options.
  KILN_ACT_HARD_SWISH = 9
};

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
  const char* name;  // "kiln_f32_vmul_ukernel__avx_x16"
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
  kiln_function private_tiling;
} kiln_kernel;

KILN_API size_t kiln_kernel_count(void);

// Null past the end. An op's kernels are adjacent, the most preferred first.
KILN_API const kiln_kernel* kiln_kernel_at(size_t index);

// Null if this build has no such kernel. A matrix product has one kernel for each ISA, whose tile
// may change between releases: its name with any tile finds that kernel.
KILN_API const kiln_kernel* kiln_kernel_find(const char* name);

// The fastest kernel of `op` that needs no more than `features`; null for an unknown op or flag.
// With kiln_cpu_detect() and no flags, it is the kernel that a direct call runs. `op` is a family,
// such as "qu8-vmul-rndnu"; or an op as `kiln list` prints it, such as "qu8-vmul" or "lstm", which
// means its first family. Recurrent layers have no kernels of their own.
KILN_API const kiln_kernel* kiln_kernel_best(const char* op, kiln_cpu_features features,
                                             uint32_t flags);

// Activations by name: "sigmoid", "tanh", "relu", "hard_sigmoid", "gelu", "silu", "clamp",
// "hard_swish", "identity", or "" for identity.
KILN_API kiln_status kiln_activation_from_name(const char* name, kiln_activation* activation);

// kiln_kernel_best for the named activation on `type`, such as "f32". Its function takes
// (n, x, y), so "hard_sigmoid" and "clamp", which need more, give null.
KILN_API const kiln_kernel* kiln_activation_kernel(const char* name, const char* type,
                                                   kiln_cpu_features features, uint32_t flags);

// ---- Ops

// The ops of kiln.h. Cast a kernel of the registry to its op's `_ukernel_fn`.

// ---- bf16-to-f32

// Widens bfloat16, subnormals included.
// Exact. The buffers must not overlap.
KILN_API void kiln_bf16_to_f32(size_t n, const uint16_t* x, float* y);

typedef void kiln_bf16_to_f32_ukernel(size_t n, const uint16_t* x, float* y);
typedef kiln_bf16_to_f32_ukernel* kiln_bf16_to_f32_ukernel_fn;

// ---- gemm

// What all matrix products share: flags, and the shapes of the tensor form.

// For the `flags` of kiln_f32_gemm_options and kiln_i8_gemm_options.
#define KILN_GEMM_TRANSPOSE_A 0x100u  // `a` holds k rows of m elements.
#define KILN_GEMM_TRANSPOSE_B 0x200u  // `b` holds n rows of k elements, as nn.Linear's weight.
#define KILN_GEMM_ACCUMULATE 0x400u   // Add to C. Without it, C is written and never read.
#define KILN_GEMM_CLAMP 0x800u        // f32 only: clamp the result to the options' [min, max].
// Lets Kiln sum f32 products in lanes and blocks: faster with few rows and B transposed, or with
// few columns, and more accurate for a large k. The bits may then depend on the shape, the layout
// and the ISA, but not on the threads. It is refused with KILN_REPRODUCIBLE. It does not change
// 8-bit products, which are exact.
#define KILN_GEMM_ANY_ORDER 0x1000u

// Two dense row-major tensors, seen as matrices (Paddle's `mul`). The first `x_num_col_dims`
// dimensions of x make its rows and the others its columns, and likewise for y. Each
// `num_col_dims` is from 1 to its rank minus 1.
typedef struct kiln_tensor_gemm_shape {
  size_t x_rank;
  const size_t* x_dims;
  size_t x_num_col_dims;
  size_t y_rank;
  const size_t* y_dims;
  size_t y_num_col_dims;
} kiln_tensor_gemm_shape;

// The product's shape: x's row dimensions, then y's column dimensions. `dims` has room for
// `capacity` of them; x_rank + y_rank - 2 is always enough.
KILN_API kiln_status kiln_tensor_gemm_output_shape(const kiln_tensor_gemm_shape* shape,
                                                   size_t capacity, size_t* dims, size_t* rank);

// The sizes of the same product as matrices, for the workspace queries and packed weights.
KILN_API kiln_status kiln_tensor_gemm_flatten(const kiln_tensor_gemm_shape* shape, size_t* m,
                                              size_t* n, size_t* k);

// ---- f32-vclamp

// y = min(max(x, low), high). The limits may be infinite, and NaN anywhere gives NaN. An x within
// them keeps its bits, -0 too.
// Exact.
KILN_API void kiln_f32_vclamp(size_t n, const float* x, float low, float high, float* y);

typedef void kiln_f32_vclamp_ukernel(size_t n, const float* x, float low, float high, float* y);
typedef kiln_f32_vclamp_ukernel* kiln_f32_vclamp_ukernel_fn;

// ---- f32-vgelu

// y = x * (1 + erf(x / sqrt(2))) / 2: GELU itself, not its tanh approximation.
// Relative error at most 1e-06; absolute where x < -1.
KILN_API void kiln_f32_vgelu(size_t n, const float* x, float* y);

typedef void kiln_f32_vgelu_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vgelu_ukernel* kiln_f32_vgelu_ukernel_fn;

// ---- f32-vhardswish

// y = x * clamp(x + 3, 0, 6) / 6, as in MobileNetV3.
// Error at most 3 ULP.
KILN_API void kiln_f32_vhardswish(size_t n, const float* x, float* y);

typedef void kiln_f32_vhardswish_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vhardswish_ukernel* kiln_f32_vhardswish_ukernel_fn;

// ---- f32-vrelu

// y = max(x, 0). NaN stays, and -0 gives +0.
// Exact.
KILN_API void kiln_f32_vrelu(size_t n, const float* x, float* y);

typedef void kiln_f32_vrelu_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vrelu_ukernel* kiln_f32_vrelu_ukernel_fn;

// ---- f32-vsigmoid

// y = 1 / (1 + e^-x), in [0, 1]. A subnormal result is 0.
// Error at most 3 ULP.
KILN_API void kiln_f32_vsigmoid(size_t n, const float* x, float* y);

typedef void kiln_f32_vsigmoid_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vsigmoid_ukernel* kiln_f32_vsigmoid_ukernel_fn;

// ---- f32-vsilu

// y = x * sigmoid(x), also known as swish.
// Relative error at most 1e-06; absolute where x < -1.
KILN_API void kiln_f32_vsilu(size_t n, const float* x, float* y);

typedef void kiln_f32_vsilu_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vsilu_ukernel* kiln_f32_vsilu_ukernel_fn;

// ---- f32-vtanh

// y = tanh(x), in [-1, 1]. Exactly odd.
// Error at most 3 ULP.
KILN_API void kiln_f32_vtanh(size_t n, const float* x, float* y);

typedef void kiln_f32_vtanh_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vtanh_ukernel* kiln_f32_vtanh_ukernel_fn;

// ---- conv

// What all convolutions share. Each computes y = activation(bias + product).

// Null or zeroed options mean the defaults. One struct may go to all of a convolution's calls, and
// each checks all of it. Sizes and packing depend only on KILN_REPRODUCIBLE, KILN_FAST and
// `kernel`, and a workspace's size also on `parallel`.
typedef struct kiln_conv_options {
  // KILN_REPRODUCIBLE; KILN_GEMM_ACCUMULATE to add the old y to the bias; in 2-D, KILN_FAST.
  uint32_t flags;
  kiln_activation activation;     // Any but hard sigmoid. The default is none.
  float min, max;                 // For KILN_ACT_CLAMP; otherwise both 0. Either may be infinite.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  void* workspace;                // Null, or scratch memory at any alignment.
  size_t workspace_size;
  const kiln_kernel* kernel;  // An entry of the op, such as "f32-conv1d". Null: the best.
  size_t reserved[4];
} kiln_conv_options;

// ---- f16-to-f32

// Widens IEEE half precision, subnormals included.
// Exact. The buffers must not overlap.
KILN_API void kiln_f16_to_f32(size_t n, const uint16_t* x, float* y);

typedef void kiln_f16_to_f32_ukernel(size_t n, const uint16_t* x, float* y);
typedef kiln_f16_to_f32_ukernel* kiln_f16_to_f32_ukernel_fn;

// ---- f32-argmax

// The index of the first NaN, or else of the first largest element; 0 if n is 0.
// Exact.
KILN_API size_t kiln_f32_argmax(size_t n, const float* x);

typedef size_t kiln_f32_argmax_ukernel(size_t n, const float* x);
typedef kiln_f32_argmax_ukernel* kiln_f32_argmax_ukernel_fn;

// ---- f32-online-softmax

// One step of a softmax whose row comes in pieces: top = max(x, previous), y = e^(x - top), and
// total = sum(y). A y below e^-60 is 0. Start with previous = -FLT_MAX, so that a piece of only
// -inf gives zeros.
// Relative error at most 1e-05, plus 1e-09 absolute. That holds for x in [-1e+30, 1e+30], previous
// in [-1e+30, 1e+30].
KILN_API void kiln_f32_online_softmax(size_t n, const float* x, float previous, float* y,
    float* top, float* total);

typedef void kiln_f32_online_softmax_ukernel(size_t n, const float* x, float previous, float* y,
    float* top, float* total);
typedef kiln_f32_online_softmax_ukernel* kiln_f32_online_softmax_ukernel_fn;

// ---- f32-to-f16

// Rounds to IEEE half precision: to nearest, ties to even. NaN stays NaN.
// Correctly rounded. The buffers must not overlap.
KILN_API void kiln_f32_to_f16(size_t n, const float* x, uint16_t* y);

typedef void kiln_f32_to_f16_ukernel(size_t n, const float* x, uint16_t* y);
typedef kiln_f32_to_f16_ukernel* kiln_f32_to_f16_ukernel_fn;

// ---- f32-vadd

// y = a + b.
// Correctly rounded.
KILN_API void kiln_f32_vadd(size_t n, const float* a, const float* b, float* y);

typedef void kiln_f32_vadd_ukernel(size_t n, const float* a, const float* b, float* y);
typedef kiln_f32_vadd_ukernel* kiln_f32_vadd_ukernel_fn;

// ---- f32-vexp

// y = e^x. Finite wherever the true result is. A subnormal result is 0.
// Error at most 2 ULP.
KILN_API void kiln_f32_vexp(size_t n, const float* x, float* y);

typedef void kiln_f32_vexp_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vexp_ukernel* kiln_f32_vexp_ukernel_fn;

// ---- f32-vscal

// y = x * s.
// Correctly rounded.
KILN_API void kiln_f32_vscal(size_t n, const float* x, float s, float* y);

typedef void kiln_f32_vscal_ukernel(size_t n, const float* x, float s, float* y);
typedef kiln_f32_vscal_ukernel* kiln_f32_vscal_ukernel_fn;

// ---- linear

// Linear layers on stored weights: y[m,n] = activation(bias + x[m,k] W^T), in f32, with strides in
// elements. W has n rows of k values, as nn.Linear and GGUF store them. Pack it once, then
// multiply.
//
// Float weights are widened exactly, and the bits are those of kiln_f32_gemm. For the other types,
// each 32 values of x (for S8, each row), whose largest magnitude is a, become q * step, with
// step = a / 127 and q = x * (127 / a), rounded to an integer with ties to even. An a below 2^-120
// counts as zero. For k up to 16,384, the result is within 1e-5 * sum|q * step| * max|w| of the
// true product of those values. A NaN or infinity in a row of x makes that row of y NaN.
//
// Within a class, a row's bits do not depend on the other rows, the threads or the ISA.
// y must not overlap an input. Any size may be zero. On failure, nothing is written.

// How weights are stored. The numbers are GGUF's, so a tensor's type can be passed straight in. S8
// is Kiln's own: signed bytes, with an f32 scale for each row.
typedef int32_t kiln_storage;
enum {
  KILN_STORAGE_F32 = 0,
  KILN_STORAGE_F16 = 1,
  KILN_STORAGE_Q4_0 = 2,
  KILN_STORAGE_Q4_1 = 3,
  KILN_STORAGE_Q5_0 = 6,
  KILN_STORAGE_Q5_1 = 7,
  KILN_STORAGE_Q8_0 = 8,
  KILN_STORAGE_Q4_K = 12,
  KILN_STORAGE_Q5_K = 13,
  KILN_STORAGE_Q6_K = 14,
  KILN_STORAGE_BF16 = 30,
  KILN_STORAGE_S8 = 1000
};

// Null or zeroed options mean the defaults. One struct may go to all of these calls, and each
// checks all of it. Packing reads only KILN_REPRODUCIBLE, `kernel` and `parallel`.
typedef struct kiln_linear_options {
  uint32_t flags;  // KILN_REPRODUCIBLE, and KILN_GEMM_ACCUMULATE to add the old y to the bias.
  kiln_activation activation;     // Any but hard sigmoid. The default is none.
  float min, max;                 // For KILN_ACT_CLAMP; otherwise both 0. Either may be infinite.
  const float* bias;              // Null, or n values.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  // Scratch memory, at any alignment. If it is null and the product needs some, the call
  // allocates once. Up to four rows need none.
  void* workspace;
  size_t workspace_size;
  const kiln_kernel* kernel;  // An entry of the type's op, such as "linear-q4_0". Null: the best.
  size_t reserved[4];
} kiln_linear_options;

// Bytes in a row of k values. k must be a multiple of the type's block.
KILN_API kiln_status kiln_storage_row_bytes(kiln_storage type, size_t k, size_t* size);

// Decodes a row exactly, as for an embedding. `row` may have any alignment. S8 is refused.
KILN_API kiln_status kiln_storage_to_f32(kiln_storage type, size_t k, const void* row, float* y);

// Packed weights live in memory that the caller owns, aligned to 4 bytes. They may be copied, and
// shared between threads, but are not a file format: they are valid in this process, with options
// that select the same kernel.
KILN_API kiln_status kiln_linear_packed_size(kiln_storage type, size_t n, size_t k,
                                             const kiln_linear_options* options, size_t* size);

// `weights` may have any alignment, and is not needed afterward. Its rows are `row_bytes` apart, or
// dense if that is 0. `scales` has one for each row with S8, and is null otherwise.
KILN_API kiln_status kiln_linear_pack(kiln_storage type, size_t n, size_t k, const void* weights,
                                      size_t row_bytes, const float* scales, void* packed,
                                      size_t packed_size, const kiln_linear_options* options);

KILN_API kiln_status kiln_f32_linear_packed(size_t m, size_t n, size_t k, const float* x,
                                            size_t ldx, const void* packed, float* y, size_t ldy,
                                            const kiln_linear_options* options);

// Bytes of workspace for kiln_f32_linear_packed on weights of any type. The size never shrinks as
// m, n, k or the thread count grows, so one workspace serves a whole model.
KILN_API kiln_status kiln_f32_linear_packed_workspace_size(size_t m, size_t n, size_t k,
                                                           const kiln_linear_options* options,
                                                           size_t* size);

// ---- f32-gemm

// f32 matrix products: row-major C[m,n] = A[m,k] B[k,n], with strides in elements.
//
// Each output is one running sum: C if accumulating, else 0; the row's bias; the column's; then the
// products, in order of k; the clamp comes last. So its bits do not depend on the thread count, on
// packing, on transposition, or on the other rows and columns. Its error is within the standard
// bound for a sum of those terms, which grows with k: 65,536 terms of 0.1f are off by 6e-4 of their
// sum. With KILN_GEMM_ANY_ORDER the error stops growing: 2^20 such terms are within 1e-5.
//
// C must not overlap an input. Any size may be zero, and an empty matrix may be null. On failure,
// nothing is written.

// Null or zeroed options mean the defaults.
typedef struct kiln_f32_gemm_options {
  uint32_t flags;  // KILN_GEMM_* and KILN_REPRODUCIBLE.
  // Ignored unless `flags` has KILN_GEMM_CLAMP. Either may be infinite. NaN stays; -0 gives +0.
  float min, max;
  const float* bias;              // Null, or n values: one for each column.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  // Scratch memory, at any alignment. If it is null and the product needs some, the call
  // allocates once.
  void* workspace;
  size_t workspace_size;
  const kiln_kernel* kernel;  // An "f32-gemm" entry of the registry. Null means the best.
  const float* row_bias;      // Null, or m values: one for each row.
  size_t reserved[3];
} kiln_f32_gemm_options;

KILN_API kiln_status kiln_f32_gemm(size_t m, size_t n, size_t k, const float* a, size_t lda,
                                   const float* b, size_t ldb, float* c, size_t ldc,
                                   const kiln_f32_gemm_options* options);

// Bytes of workspace for kiln_f32_gemm with these sizes and options. Small products need none.
// The size never shrinks as m, n, k or the thread count grows, so it serves every smaller product.
KILN_API kiln_status kiln_f32_gemm_workspace_size(size_t m, size_t n, size_t k,
                                                  const kiln_f32_gemm_options* options,
                                                  size_t* size);

// Weights that serve many products can be packed once, into memory that the caller owns, aligned
// to 4 bytes. They may be copied, and shared between threads, but are not a file format: they are
// valid in this process, with options that select the same kernel.
KILN_API kiln_status kiln_f32_gemm_packed_size(size_t n, size_t k,
                                               const kiln_f32_gemm_options* options, size_t* size);
KILN_API kiln_status kiln_f32_gemm_pack(size_t n, size_t k, const float* b, size_t ldb,
                                        void* packed, size_t packed_size,
                                        const kiln_f32_gemm_options* options);

// kiln_f32_gemm with packed weights. KILN_GEMM_TRANSPOSE_B matters only when packing.
KILN_API kiln_status kiln_f32_gemm_packed(size_t m, size_t n, size_t k, const float* a, size_t lda,
                                          const void* packed, float* c, size_t ldc,
                                          const kiln_f32_gemm_options* options);

// Bytes of workspace for kiln_f32_gemm_packed: zero unless A is transposed, or the flags have
// KILN_GEMM_ANY_ORDER. It never shrinks either.
KILN_API kiln_status kiln_f32_gemm_packed_workspace_size(size_t m, size_t n, size_t k,
                                                         const kiln_f32_gemm_options* options,
                                                         size_t* size);

// The product of two dense tensors. The transpose flags are refused.
KILN_API kiln_status kiln_f32_tensor_gemm(const kiln_tensor_gemm_shape* shape, const float* x,
                                          const float* y, float* out,
                                          const kiln_f32_gemm_options* options);

// ---- linear-f16

// ---- linear-f32

// ---- f32-attention

// Attention over a cache of keys and values: softmax(scale * q k^T + mask) v, with strides in
// elements. A row of k or v has kv_heads x head_size floats, and a row of q or y heads x head_size.
// Head h uses KV head h / (heads / kv_heads).
//
// The result is within 5e-5 * max|v| of the true one on the cache's stored values, while
// scale * sum|q_i * k_i| is at most 100. A query that sees no key gives zeros. A NaN or infinity at
// a hidden position below `keys` may reach the result; later positions have no effect.
//
// Within a class, a query's bits do not depend on the other queries, the threads or the ISA.
// y must not overlap an input. On failure, nothing is written.

// Query i sees the keys up to i + keys - queries.
#define KILN_ATTENTION_CAUSAL 0x10000u

// Null or zeroed options mean the defaults. One struct may go to all of these calls, and each
// checks what it can. Only kiln_f32_attention and its workspace query use it.
typedef struct kiln_attention_options {
  uint32_t flags;  // KILN_ATTENTION_CAUSAL and KILN_REPRODUCIBLE.
  float scale;     // Finite. 0 means 1 / sqrt(head_size).
  size_t window;   // If not 0, a query sees only the last so many of its keys. It must be causal.
  const float* mask;   // Null, or [queries, keys] to add for all heads. -inf hides a key.
  size_t mask_stride;  // 0 means `keys`.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  // Scratch memory, at any alignment. If it is null and the call needs some, it allocates once.
  void* workspace;
  size_t workspace_size;
  const kiln_kernel* kernel;  // A "linear-f32" or "linear-f16" entry, as the cache. Null: the best.
  size_t reserved[4];
} kiln_attention_options;

// The caller owns the cache's memory, aligned to 4 bytes, and may copy it. It is not a file format.
// `type` is KILN_STORAGE_F32 or _F16. A head has 1 to 256 elements.
KILN_API kiln_status kiln_kv_cache_size(kiln_storage type, size_t capacity, size_t kv_heads,
                                        size_t head_size, const kiln_attention_options* options,
                                        size_t* size);

// Every position starts as zeros.
KILN_API kiln_status kiln_kv_cache_init(kiln_storage type, size_t capacity, size_t kv_heads,
                                        size_t head_size, void* cache, size_t size,
                                        const kiln_attention_options* options);

// Stores `count` rows from `position` on, in any order and over anything. f16 rounds to nearest.
KILN_API kiln_status kiln_kv_cache_write(void* cache, size_t position, size_t count, const float* k,
                                         size_t ldk, const float* v, size_t ldv);

KILN_API kiln_status kiln_kv_cache_read(const void* cache, size_t position, size_t count, float* k,
                                        size_t ldk, float* v, size_t ldv);

// Over the cache's first `keys` positions.
KILN_API kiln_status kiln_f32_attention(size_t queries, size_t keys, size_t heads, const float* q,
                                        size_t ldq, const void* cache, float* y, size_t ldy,
                                        const kiln_attention_options* options);

// Bytes of workspace for any number of keys. The size never shrinks as the others or the thread
// count grow.
KILN_API kiln_status kiln_f32_attention_workspace_size(size_t queries, size_t heads,
                                                       size_t head_size,
                                                       const kiln_attention_options* options,
                                                       size_t* size);

// ---- f32-conv1d

// Streaming causal 1-D convolution: PyTorch's Conv1d on a signal that comes in blocks, with
// (kernel - 1) * dilation samples of padding on the left. x and y are [channel, time], with strides
// in elements. For output channel o, and the input channels i of its group:
//
//   y[o, t] = activation(bias[o] + sum of weights[o, i, k] * x[i, t - (kernel - 1 - k) * dilation])
//
// Samples from before the block come from a history, which the caller owns. Each output is one
// running sum: the old y if accumulating, the bias, then the taps from the oldest on, each over its
// channels in order. So within a class, its bits do not depend on the split into blocks, the
// threads or the ISA. Its error is within the standard bound for a sum of that many terms.
//
// No call allocates, locks or calls the system. On failure, nothing is written.

typedef struct kiln_conv1d_shape {
  size_t in_channels, out_channels;  // Not zero.
  size_t groups;                     // It divides both. Zero means 1.
  size_t kernel;                     // The number of taps. Not zero.
  size_t dilation;                   // Zero means 1.
  size_t reserved[4];
} kiln_conv1d_shape;

// Packed weights live in memory that the caller owns, aligned to 4 bytes. They may be copied, and
// shared between threads and streams, but are not a file format: they are valid in this process,
// with options that select the same kernel.
KILN_API kiln_status kiln_f32_conv1d_packed_size(const kiln_conv1d_shape* shape,
                                                 const kiln_conv_options* options, size_t* size);

// `weights` is [out_channels, in_channels / groups, kernel], as in PyTorch and ONNX: the oldest tap
// is first. `bias` is null, or [out_channels]. Neither is needed afterward.
KILN_API kiln_status kiln_f32_conv1d_pack(const kiln_conv1d_shape* shape, const float* weights,
                                          const float* bias, void* packed, size_t packed_size,
                                          const kiln_conv_options* options);

// A history holds the past of one stream, for blocks of any length and any weights of this shape.
// The caller owns its memory, aligned to 4 bytes, and may copy it to save or fork the stream. Kiln
// owns its layout, which is not a file format.
KILN_API kiln_status kiln_f32_conv1d_history_size(const kiln_conv1d_shape* shape,
                                                  const kiln_conv_options* options, size_t* size);

// Starts a stream, or starts it again, with a past of zeros.
KILN_API kiln_status kiln_f32_conv1d_history_reset(const kiln_conv1d_shape* shape, void* history,
                                                   size_t history_size,
                                                   const kiln_conv_options* options);

// Takes the next `samples` of each input channel, and gives as many of each output channel. With
// one tap, `history` may be null. No two buffers may overlap, and y == x is refused.
KILN_API kiln_status kiln_f32_conv1d(size_t samples, const float* x, size_t ldx, const void* packed,
                                     void* history, float* y, size_t ldy,
                                     const kiln_conv_options* options);

// Bytes of workspace that make blocks of up to `samples` fastest. kiln_f32_conv1d never needs one,
// and in this release the size is always zero.
KILN_API kiln_status kiln_f32_conv1d_workspace_size(const kiln_conv1d_shape* shape, size_t samples,
                                                    const kiln_conv_options* options, size_t* size);

// ---- window

// ---- f32-conv2d

// 2-D convolution: PyTorch's Conv2d and ONNX's Conv, on dense NHWC images. x is [batch, height,
// width, in_channels], and y is [batch, out_height, out_width, out_channels].
//
// Each output is one running sum: the old y if accumulating, the bias, then the taps row by row,
// each over its group's channels in order. So within a class, its bits do not depend on the
// threads, the batch or the ISA. Its error is within the standard bound for a sum of that many
// terms. Taps in the padding are left out, which matters only to weights that are not finite.
//
// With KILN_FAST when packing, a 3x3 layer with one group, no stride and no dilation may use
// Winograd's minimal filtering. Before the bias, an output is then within
// (in_channels + 10) * 2^-20 * max|x| * sum|weights of its channel|, and an infinity in its window
// may make it NaN. Its bits still do not depend on the threads, the batch or the ISA.
//
// y must not overlap an input, and y == x is refused. On failure, nothing is written.

// Pairs are height, width.
typedef struct kiln_conv2d_shape {
  size_t in_channels, out_channels;  // Not zero.
  size_t groups;                     // It divides both. Zero means 1.
  size_t kernel[2];                  // Not zero.
  size_t stride[2];                  // Zero means 1.
  size_t dilation[2];                // Zero means 1.
  size_t padding[4];                 // Top, left, bottom, right: the order of ONNX's `pads`.
  size_t reserved[4];
} kiln_conv2d_shape;

// A kernel larger than the padded image is refused, here and below.
KILN_API kiln_status kiln_conv2d_output_size(const kiln_conv2d_shape* shape, size_t height,
                                             size_t width, size_t* out_height, size_t* out_width);

// Packed weights serve images of any size. They live in memory that the caller owns, aligned to 4
// bytes. They may be copied, and shared between threads, but are not a file format: they are valid
// in this process, with options that select the same kernel.
KILN_API kiln_status kiln_f32_conv2d_packed_size(const kiln_conv2d_shape* shape,
                                                 const kiln_conv_options* options, size_t* size);

// `weights` is [out_channels, in_channels / groups, kernel[0], kernel[1]], as in PyTorch and ONNX.
// `bias` is null, or [out_channels]. Neither is needed afterward.
KILN_API kiln_status kiln_f32_conv2d_pack(const kiln_conv2d_shape* shape, const float* weights,
                                          const float* bias, void* packed, size_t packed_size,
                                          const kiln_conv_options* options);

// Only Winograd's method needs a workspace. If the options have none, it allocates once.
KILN_API kiln_status kiln_f32_conv2d(size_t batch, size_t height, size_t width, const float* x,
                                     const void* packed, float* y,
                                     const kiln_conv_options* options);

// Bytes of workspace: under 2 MB for each thread, with or without KILN_FAST. The size never shrinks
// as the batch, the output's sides, the channels, the kernel or the thread count grows.
KILN_API kiln_status kiln_f32_conv2d_workspace_size(const kiln_conv2d_shape* shape, size_t batch,
                                                    size_t height, size_t width,
                                                    const kiln_conv_options* options, size_t* size);

// ---- f32-gemm-dot

// ---- f32-gemm-plan

// Plans, for an f32 product that runs many times with the same sizes and options. A plan makes the
// checks and choices of kiln_f32_gemm once. They are most of the time of a tiny product.

// The caller owns it, and there is nothing to free. It may be copied, but is valid only in this
// process. Threads may share it, unless its options have a workspace.
typedef struct kiln_f32_gemm_plan {
  kiln_function private_routine, private_patch;
  size_t private_patch_m, private_patch_n;
  size_t private_m, private_n, private_k, private_lda, private_ldb, private_ldc;
  kiln_f32_gemm_options private_options;
  size_t private_spare[8];
} kiln_f32_gemm_plan;

// Takes the arguments of kiln_f32_gemm but for the matrices, and refuses what that would. The
// options are copied. What they point to is not: runs use the biases, `parallel` and workspace.
KILN_API kiln_status kiln_f32_gemm_plan_init(size_t m, size_t n, size_t k, size_t lda, size_t ldb,
                                             size_t ldc, kiln_f32_gemm_plan* plan,
                                             const kiln_f32_gemm_options* options);

// kiln_f32_gemm with the plan's arguments, and the same bits. It fails only for a null pointer, a
// zeroed plan (KILN_ERROR_INVALID_ARGUMENT), or too little memory for a product that needs some.
KILN_API kiln_status kiln_f32_gemm_planned(const kiln_f32_gemm_plan* plan, const float* a,
                                           const float* b, float* c);

// ---- f32-layernorm

// y = (x - mean) / sqrt(variance + epsilon) * weight + bias, over one row, with the biased
// variance. weight and bias may each be null. The bound is for y before them, while the mean is at
// most 100,000 times sqrt(variance + epsilon). For larger x it still holds, until a sum overflows
// and the row is NaN. A constant row gives 0 before the bias. epsilon may be 0: then the bound
// needs a variance of at least 1e-30, and a constant row gives NaN.
// Relative error at most 5e-06, plus 5e-06 absolute. That holds for x in [-1e+15, 1e+15], weight
// in [-1, 1], bias in [-1, 1], epsilon in [1e-30, 1e+30].
KILN_API void kiln_f32_layernorm(size_t n, const float* x, const float* weight, const float* bias,
    float epsilon, float* y);

typedef void kiln_f32_layernorm_ukernel(size_t n, const float* x, const float* weight,
    const float* bias, float epsilon, float* y);
typedef kiln_f32_layernorm_ukernel* kiln_f32_layernorm_ukernel_fn;

// ---- f32-log-softmax

// y = x - log(sum(e^x)), over one row of any finite values. An entry of -inf gives -inf. A row
// with NaN or +inf, or with only -inf, gives NaN throughout.
// Relative error at most 5e-06, plus 5e-06 absolute.
KILN_API void kiln_f32_log_softmax(size_t n, const float* x, float* y);

typedef void kiln_f32_log_softmax_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_log_softmax_ukernel* kiln_f32_log_softmax_ukernel_fn;

// ---- f32-pool2d

// Max and average pooling, as ONNX defines them. x is [batch, height, width, channels] and y is
// [batch, out_height, out_width, channels], both dense (NHWC). They must not overlap.
//
// Padding never wins a maximum, and a NaN always does. A window that lies wholly in the padding has
// a maximum of -infinity and a mean of 0. A zero result of a maximum is +0. A mean is within
// (kernel[0] + kernel[1]) * 2^-24 of its window's largest magnitude.
//
// The bits depend on neither the threads nor the batch, nor on the ISA within a class. No call
// allocates. On failure, nothing is written.

// Pairs are height, width.
typedef struct kiln_pool2d_shape {
  size_t channels;     // Not zero.
  size_t kernel[2];    // Not zero.
  size_t stride[2];    // Zero means 1, as in ONNX. PyTorch's default is the kernel's size.
  size_t dilation[2];  // Zero means 1.
  size_t padding[4];   // Top, left, bottom, right.
  size_t reserved[4];
} kiln_pool2d_shape;

// ONNX's ceil_mode: adds a last window that overhangs the padding, if it starts before the image
// ends.
#define KILN_POOL_CEIL 0x40000u
// ONNX's count_include_pad: a mean counts the padding as zeros. That is PyTorch's default.
#define KILN_POOL_COUNT_PADDING 0x80000u

// Null or zeroed options mean the defaults. One struct may go to all of these calls, and each
// checks all of it. The output's size depends only on KILN_POOL_CEIL.
typedef struct kiln_pool_options {
  uint32_t flags;                 // Those above, and KILN_REPRODUCIBLE.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  void* workspace;                // Null, or scratch memory at any alignment.
  size_t workspace_size;
  const kiln_kernel* kernel;  // An entry of "f32-pool2d". Null: the best.
  size_t reserved[4];
} kiln_pool_options;

// A window larger than the padded image is refused, here and below.
KILN_API kiln_status kiln_pool2d_output_size(const kiln_pool2d_shape* shape, size_t height,
                                             size_t width, const kiln_pool_options* options,
                                             size_t* out_height, size_t* out_width);

KILN_API kiln_status kiln_f32_max_pool2d(const kiln_pool2d_shape* shape, size_t batch,
                                         size_t height, size_t width, const float* x, float* y,
                                         const kiln_pool_options* options);

KILN_API kiln_status kiln_f32_average_pool2d(const kiln_pool2d_shape* shape, size_t batch,
                                             size_t height, size_t width, const float* x, float* y,
                                             const kiln_pool_options* options);

// One window over each whole image, so y is [batch, channels]. Only the batch may be zero.
KILN_API kiln_status kiln_f32_global_average_pool2d(size_t batch, size_t height, size_t width,
                                                    size_t channels, const float* x, float* y,
                                                    const kiln_pool_options* options);

// Bytes of workspace that make pooling fastest. It never needs one, and in this release the size is
// always zero.
KILN_API kiln_status kiln_f32_pool2d_workspace_size(const kiln_pool2d_shape* shape, size_t batch,
                                                    size_t height, size_t width,
                                                    const kiln_pool_options* options, size_t* size);

// ---- f32-rmsnorm

// y = x / sqrt(mean(x^2) + epsilon) * weight, over one row. weight may be null. The bound is for y
// before the weight. For larger x it still holds, until the sum of squares overflows and the row
// is NaN. epsilon may be 0: then the bound needs a mean square of at least 1e-30, and a row of
// zeros gives NaN.
// Relative error at most 5e-06, plus 5e-06 absolute. That holds for x in [-1e+15, 1e+15], weight
// in [-1, 1], epsilon in [1e-30, 1e+30].
KILN_API void kiln_f32_rmsnorm(size_t n, const float* x, const float* weight, float epsilon,
    float* y);

typedef void kiln_f32_rmsnorm_ukernel(size_t n, const float* x, const float* weight, float epsilon,
    float* y);
typedef kiln_f32_rmsnorm_ukernel* kiln_f32_rmsnorm_ukernel_fn;

// ---- f32-vcos

// y = cos(x). Beyond the domain of its bound, some value in [-1, 1]; NaN at an infinity.
// Absolute error at most 3e-07. That holds for x in [-8192, 8192].
KILN_API void kiln_f32_vcos(size_t n, const float* x, float* y);

typedef void kiln_f32_vcos_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vcos_ukernel* kiln_f32_vcos_ukernel_fn;

// ---- f32-vrotate

// y = a * cosine + b * sine: one coordinate of a rotation. Scale the error by max(|a|, |b|).
// Absolute error at most 1.2e-07. That holds for a in [-1, 1], b in [-1, 1], cosine in [-1, 1],
// sine in [-1, 1].
KILN_API void kiln_f32_vrotate(size_t n, const float* a, const float* b, const float* cosine,
    const float* sine, float* y);

typedef void kiln_f32_vrotate_ukernel(size_t n, const float* a, const float* b,
    const float* cosine, const float* sine, float* y);
typedef kiln_f32_vrotate_ukernel* kiln_f32_vrotate_ukernel_fn;

// ---- f32-vsin

// y = sin(x). Beyond the domain of its bound, some value in [-1, 1]; NaN at an infinity.
// Absolute error at most 3e-07. That holds for x in [-8192, 8192].
KILN_API void kiln_f32_vsin(size_t n, const float* x, float* y);

typedef void kiln_f32_vsin_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vsin_ukernel* kiln_f32_vsin_ukernel_fn;

// ---- f32-rope

// Rotary position embeddings. Pair i of each head, (a, b), becomes (a cos t - b sin t,
// a sin t + b cos t), where t = position * frequency[i]. Angles are reduced in double precision, so
// a result is within 1e-6 of max(|a|, |b|) while the position and |t| are below 2^28.

// Pair i is elements i and i + rotated / 2, as in Hugging Face's Llama and in GPT-NeoX. Without
// this flag it is elements 2 i and 2 i + 1, as in GGUF's Llama and in GPT-J.
#define KILN_ROPE_HALVES 0x20000u

// Null or zeroed options mean the defaults.
typedef struct kiln_rope_options {
  uint32_t flags;  // KILN_ROPE_HALVES and KILN_REPRODUCIBLE.
  size_t rotated;  // The even number of each head's first elements that turn. 0 means all.
  // frequency[i] = base^(-2 i / rotated). It is finite and at least 1, and 0 means 10,000.
  double base;
  // Or, with base 0: rotated / 2 finite frequencies, in radians for each position.
  const double* frequencies;
  size_t reserved[4];
} kiln_rope_options;

// Row r of x has `heads` heads of `head_size` floats, and is at `position + r`. y is x with the
// same stride, or disjoint from it. It never allocates.
KILN_API kiln_status kiln_f32_rope(size_t rows, size_t heads, size_t head_size, size_t position,
                                   const float* x, size_t ldx, float* y, size_t ldy,
                                   const kiln_rope_options* options);

// ---- f32-vmul

// y = a * b.
// Correctly rounded.
KILN_API void kiln_f32_vmul(size_t n, const float* a, const float* b, float* y);

typedef void kiln_f32_vmul_ukernel(size_t n, const float* a, const float* b, float* y);
typedef kiln_f32_vmul_ukernel* kiln_f32_vmul_ukernel_fn;

// ---- f32-videntity

// y = x: a copy.
// Exact.
KILN_API void kiln_f32_videntity(size_t n, const float* x, float* y);

typedef void kiln_f32_videntity_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_videntity_ukernel* kiln_f32_videntity_ukernel_fn;

// ---- f32-vhardsigmoid

// y = clamp(slope * x + 1/2, 0, 1). The slope is 0.2 in ONNX and Keras 2, and 1/6 in PyTorch and
// Keras 3.
// Absolute error at most 6e-08.
KILN_API void kiln_f32_vhardsigmoid(size_t n, const float* x, float slope, float* y);

typedef void kiln_f32_vhardsigmoid_ukernel(size_t n, const float* x, float slope, float* y);
typedef kiln_f32_vhardsigmoid_ukernel* kiln_f32_vhardsigmoid_ukernel_fn;

// ---- f32-vsigmoid-fast

// A faster, less accurate sigmoid. Still in [0, 1], reaching both ends.
// Absolute error at most 0.00025.
KILN_API void kiln_f32_vsigmoid_fast(size_t n, const float* x, float* y);

typedef void kiln_f32_vsigmoid_fast_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vsigmoid_fast_ukernel* kiln_f32_vsigmoid_fast_ukernel_fn;

// ---- f32-vtanh-fast

// A faster, less accurate tanh. Still odd and in [-1, 1], reaching both ends.
// Absolute error at most 0.00025.
KILN_API void kiln_f32_vtanh_fast(size_t n, const float* x, float* y);

typedef void kiln_f32_vtanh_fast_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vtanh_fast_ukernel* kiln_f32_vtanh_fast_ukernel_fn;

// ---- gru

// The order of the three blocks of a GRU's gates. n is the candidate. The LSTM's constants do not
// belong here: KILN_GATES_IFGO has the value of KILN_GATES_ZRN, which is not PyTorch's order.
typedef int32_t kiln_gru_order;
enum {
  KILN_GATES_RZN = 0,  // PyTorch.
  KILN_GATES_ZRN = 1   // Keras and ONNX.
};

// Where the reset gate acts.
typedef int32_t kiln_gru_form;
enum {
  // RESET_AFTER, except for a layer in ONNX's layout, where it is ONNX's default: RESET_BEFORE.
  KILN_GRU_FORM_DEFAULT = 0,
  // n = tanh(Wx + Wb + r * (R h + Rb)): PyTorch, Keras, and ONNX with linear_before_reset.
  KILN_GRU_RESET_AFTER = 1,
  // n = tanh(Wx + Wb + R (r * h) + Rb): ONNX's default, and Keras with reset_after=False.
  KILN_GRU_RESET_BEFORE = 2
};

typedef struct kiln_gru_options {
  kiln_gru_order order;  // KILN_GATES_RZN or KILN_GATES_ZRN.
  kiln_gru_form form;
  kiln_activation gate;       // Sigmoid by default.
  kiln_activation candidate;  // tanh by default.
  uint32_t flags;             // KILN_REPRODUCIBLE and KILN_FAST only; not a direction.
  float gate_clip;            // If above 0, clips the inputs of z, r and n to +-this.
  float hard_sigmoid_slope;   // 0.2 in ONNX and Keras 2; 1/6 in PyTorch and Keras 3.
  uint32_t reserved[8];       // Zero.
} kiln_gru_options;

// One step of a GRU: h = (1 - z) * n + z * h_prev, where `h` may be `h_prev`.
// `x_gates` is Wx + Wb and `h_gates` is R h_prev + Rb, each three blocks of `d`. In the form
// RESET_BEFORE, the last block of `h_gates` is R (r * h_prev) + Rb instead: see kiln_f32_gru_reset.
// An h below 2^-50 is stored as 0, so that a decaying state never turns subnormal.
//
// With the default activations, h is within 1e-6 * max(1, |h_prev|, |last block of h_gates|).
KILN_API kiln_status kiln_f32_gru_cell(size_t d, const float* x_gates, const float* h_gates,
                                       const float* h_prev, float* h,
                                       const kiln_gru_options* options);

// reset_h = r * h_prev, for the form RESET_BEFORE. It reads only the gates' block for r.
// A value below 2^-50 may be stored as 0. None is subnormal if h_prev came from the cell.
KILN_API kiln_status kiln_f32_gru_reset(size_t d, const float* x_gates, const float* h_gates,
                                        const float* h_prev, float* reset_h,
                                        const kiln_gru_options* options);

// The GRU cell with the reset gate after the product. Scale the error by max(1, |h_prev|, |hn|).
// Absolute error at most 1e-06. That holds for hn in [-1, 1], h_prev in [-1, 1].
typedef void kiln_f32_gru_cell_ukernel(size_t n, const float* xz, const float* xr, const float* xn,
    const float* hz, const float* hr, const float* hn, const float* h_prev, float* h);
typedef kiln_f32_gru_cell_ukernel* kiln_f32_gru_cell_ukernel_fn;

// The same with the fast activations.
// Absolute error at most 0.001. That holds for hn in [-1, 1], h_prev in [-1, 1].
typedef void kiln_f32_gru_cell_fast_ukernel(size_t n, const float* xz, const float* xr,
    const float* xn, const float* hz, const float* hr, const float* hn, const float* h_prev,
    float* h);
typedef kiln_f32_gru_cell_fast_ukernel* kiln_f32_gru_cell_fast_ukernel_fn;

// h = r * h_prev: the first half of the GRU cell with the reset gate before the product.
// Absolute error at most 1e-06. That holds for h_prev in [-1, 1].
typedef void kiln_f32_gru_reset_ukernel(size_t n, const float* xr, const float* hr,
    const float* h_prev, float* h);
typedef kiln_f32_gru_reset_ukernel* kiln_f32_gru_reset_ukernel_fn;

// The same with the fast activations.
// Absolute error at most 0.001. That holds for h_prev in [-1, 1].
typedef void kiln_f32_gru_reset_fast_ukernel(size_t n, const float* xr, const float* hr,
    const float* h_prev, float* h);
typedef kiln_f32_gru_reset_fast_ukernel* kiln_f32_gru_reset_fast_ukernel_fn;

// The second half of that cell. Scale the error by max(1, |h_prev|).
// Absolute error at most 1e-06. That holds for h_prev in [-1, 1].
typedef void kiln_f32_gru_update_ukernel(size_t n, const float* xz, const float* xn,
    const float* hz, const float* hn, const float* h_prev, float* h);
typedef kiln_f32_gru_update_ukernel* kiln_f32_gru_update_ukernel_fn;

// The same with the fast activations.
// Absolute error at most 0.001. That holds for h_prev in [-1, 1].
typedef void kiln_f32_gru_update_fast_ukernel(size_t n, const float* xz, const float* xn,
    const float* hz, const float* hn, const float* h_prev, float* h);
typedef kiln_f32_gru_update_fast_ukernel* kiln_f32_gru_update_fast_ukernel_fn;

// ---- rnn

// What the LSTM and GRU layers share. I is the input size, H the hidden size, and G is 4H for an
// LSTM or 3H for a GRU.

// For the `layout` of a layer's options: the framework that the weights come from. It fixes their
// shapes and the order of the gates.
typedef int32_t kiln_rnn_layout;
enum {
  KILN_LAYOUT_PYTORCH = 0,  // [G, I] and [G, H]. `bias` and `recurrent_bias` are each [G].
  KILN_LAYOUT_KERAS = 1,    // [I, G] and [H, G]. `bias` is [G]; [2, G] for a RESET_AFTER GRU.
  KILN_LAYOUT_ONNX = 2,     // [G, I] and [G, H]. `bias` is [2, G]: Wb, then Rb.
  KILN_LAYOUT_PADDLE = 3    // The fused LSTM: [I, G] and [H, G]. `bias` is [G]. No GRU.
};

// For the `direction` of a layer's options. These are not flags: in `cell.flags` they would mean
// KILN_REPRODUCIBLE and KILN_FAST.
typedef int32_t kiln_rnn_direction;
enum { KILN_RNN_FORWARD = 0, KILN_RNN_REVERSE = 1, KILN_RNN_BIDIRECTIONAL = 2 };

// One direction's weights, dense and row-major.
typedef struct kiln_f32_rnn_weights {
  const float* input;
  const float* recurrent;
  const float* bias;            // May be null.
  const float* recurrent_bias;  // PyTorch's second bias, or null. Null in other layouts.
  const float* peephole;        // Null, or for an LSTM [3, H]: i, f, o; in ONNX's layout i, o, f.
  const void* reserved[3];      // Null.
} kiln_f32_rnn_weights;

// For the `flags` of kiln_rnn_run_options.
#define KILN_RNN_BATCH_FIRST 0x100u  // x and y are [batch, steps, ...], not [steps, batch, ...].
#define KILN_RNN_DIRECTION_MAJOR 0x200u  // y is [steps, directions, batch, H], as ONNX's default.

typedef struct kiln_rnn_run_options {
  uint32_t flags;  // Also KILN_REPRODUCIBLE, which refuses a layer that was packed without it.
  // Null, or the number of steps of each sequence. Past its end, y is zero and the state stays.
  // A reverse run starts at the sequence's own last step.
  const size_t* lengths;
  // Threads share the sequences and the directions. Null means the calling thread alone.
  const kiln_parallel* parallel;
  void* workspace;  // Null, or kiln_f32_rnn_workspace_size bytes at any alignment.
  size_t workspace_size;
  size_t reserved[4];
} kiln_rnn_run_options;

// Bytes of workspace for running or stepping a packed LSTM or GRU layer, whatever the number of
// steps. Only the options' `parallel` matters here. The size never shrinks as the batch, H or the
// thread count grows, so it serves every smaller call.
KILN_API kiln_status kiln_f32_rnn_workspace_size(const void* layer, size_t batch,
                                                 const kiln_rnn_run_options* options, size_t* size);

// ---- f32-small-gru

// ---- lstm

// The order of the four blocks of an LSTM's `gates`. g is the candidate.
typedef int32_t kiln_gate_order;
enum {
  KILN_GATES_GIFO = 0,  // Paddle.
  KILN_GATES_IFGO = 1,  // PyTorch and Keras.
  KILN_GATES_IOFG = 2   // ONNX.
};

typedef struct kiln_lstm_options {
  kiln_gate_order order;      // Paddle's by default. PyTorch's gates need KILN_GATES_IFGO.
  kiln_activation gate;       // Sigmoid by default.
  kiln_activation candidate;  // tanh by default.
  kiln_activation cell;       // tanh by default.
  uint32_t flags;             // KILN_REPRODUCIBLE and KILN_FAST only; not a direction.
  float gate_clip;  // If above 0, clips the inputs of i, f, g and o to +-this: ONNX's `clip`.
  float cell_clip;  // If above 0, clips the stored c to +-this, as TFLite and Tesseract do.
  float hard_sigmoid_slope;  // 0.2 in ONNX and Keras 2; 1/6 in PyTorch and Keras 3.
  uint32_t reserved[8];      // Zero.
} kiln_lstm_options;

// One step of an LSTM, from its pre-activations:
//   i = gate(zi + pi * c_prev)    f = gate(zf + pf * c_prev)    c = f * c_prev + i * candidate(zg)
//   o = gate(zo + po * c)         h = o * cell(c)
// `gates` is four blocks of `d`. `peephole` is null or three blocks: i, f, o. A null `c_prev` means
// the first step, where c is the second term alone. `c` may be `c_prev`.
// The state never turns subnormal: a c below 2^-50 is stored as 0, and so may an h be.
//
// With the default activations, c and h are within 1e-6 * max(1, |c_prev|) while each peephole
// product stays within 8. With others, they are within 1e-5 for inputs up to 1.
KILN_API kiln_status kiln_f32_lstm_cell(size_t d, const float* gates, const float* c_prev,
                                        const float* peephole, float* c, float* h,
                                        const kiln_lstm_options* options);

// The LSTM cell with sigmoid, tanh and tanh, fused. Each gate has its own pointer. c_prev may be
// null, and so may pi, pf and po together. Scale the error by max(1, |c_prev|).
// Absolute error at most 1e-06. That holds for c_prev in [-1, 1], pi in [-8, 8], pf in [-8, 8], po
// in [-4, 4].
typedef void kiln_f32_lstm_cell_ukernel(size_t n, const float* zi, const float* zf,
    const float* zg, const float* zo, const float* c_prev, const float* pi, const float* pf,
    const float* po, float* c, float* h);
typedef kiln_f32_lstm_cell_ukernel* kiln_f32_lstm_cell_ukernel_fn;

// The same with the fast sigmoid and tanh.
// Absolute error at most 0.002. That holds for c_prev in [-1, 1], pi in [-8, 8], pf in [-8, 8], po
// in [-4, 4].
typedef void kiln_f32_lstm_cell_fast_ukernel(size_t n, const float* zi, const float* zf,
    const float* zg, const float* zo, const float* c_prev, const float* pi, const float* pf,
    const float* po, float* c, float* h);
typedef kiln_f32_lstm_cell_fast_ukernel* kiln_f32_lstm_cell_fast_ukernel_fn;

// ---- f32-small-lstm

// ---- f32-softmax

// y = e^x / sum(e^x), over one row of any finite values. An entry of -inf gives 0. A row with NaN
// or +inf, or with only -inf, gives NaN throughout. The sum has one order at every vector width.
// Relative error at most 1e-05, plus 1e-09 absolute.
KILN_API void kiln_f32_softmax(size_t n, const float* x, float* y);

typedef void kiln_f32_softmax_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_softmax_ukernel* kiln_f32_softmax_ukernel_fn;

// ---- f32-sum

// The sum of one row, in the same order on every ISA; 0 if n is 0. With terms of both signs, the
// bound is relative to the sum of their magnitudes.
// Relative error at most 3e-06. That holds for x in [0, 1e+30].
KILN_API float kiln_f32_sum(size_t n, const float* x);

typedef float kiln_f32_sum_ukernel(size_t n, const float* x);
typedef kiln_f32_sum_ukernel* kiln_f32_sum_ukernel_fn;

// ---- f32-to-bf16

// Rounds to bfloat16: to nearest, ties to even. NaN stays NaN.
// Correctly rounded. The buffers must not overlap.
KILN_API void kiln_f32_to_bf16(size_t n, const float* x, uint16_t* y);

typedef void kiln_f32_to_bf16_ukernel(size_t n, const float* x, uint16_t* y);
typedef kiln_f32_to_bf16_ukernel* kiln_f32_to_bf16_ukernel_fn;

// ---- f32-vaddbias

// y = x + s.
// Correctly rounded.
KILN_API void kiln_f32_vaddbias(size_t n, const float* x, float s, float* y);

typedef void kiln_f32_vaddbias_ukernel(size_t n, const float* x, float s, float* y);
typedef kiln_f32_vaddbias_ukernel* kiln_f32_vaddbias_ukernel_fn;

// ---- f32-vaddrelu

// y = relu(a + b). NaN stays, and -0 gives +0.
// Correctly rounded.
KILN_API void kiln_f32_vaddrelu(size_t n, const float* a, const float* b, float* y);

typedef void kiln_f32_vaddrelu_ukernel(size_t n, const float* a, const float* b, float* y);
typedef kiln_f32_vaddrelu_ukernel* kiln_f32_vaddrelu_ukernel_fn;

// ---- f32-vgelu-tanh

// y = x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))) / 2: the form of GELU that GPT-2 and Gemma
// were trained with.
// Relative error at most 1e-06; absolute where x < -1.
KILN_API void kiln_f32_vgelu_tanh(size_t n, const float* x, float* y);

typedef void kiln_f32_vgelu_tanh_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vgelu_tanh_ukernel* kiln_f32_vgelu_tanh_ukernel_fn;

// ---- f32-vlog

// y = ln(x), for subnormals too. -inf at zero, and NaN below.
// Error at most 2 ULP.
KILN_API void kiln_f32_vlog(size_t n, const float* x, float* y);

typedef void kiln_f32_vlog_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vlog_ukernel* kiln_f32_vlog_ukernel_fn;

// ---- f32-vsqrt

// y = sqrt(x). NaN below zero.
// Correctly rounded.
KILN_API void kiln_f32_vsqrt(size_t n, const float* x, float* y);

typedef void kiln_f32_vsqrt_ukernel(size_t n, const float* x, float* y);
typedef kiln_f32_vsqrt_ukernel* kiln_f32_vsqrt_ukernel_fn;

// ---- f32-vswiglu

// y = silu(gate) * up, as in Llama's feed-forward layers. Scale an absolute error by |up|.
// Relative error at most 1e-06, plus 1e-37 absolute; absolute where gate < -1. That holds for gate
// in [-1e+30, 1e+30], up in [-1, 1].
KILN_API void kiln_f32_vswiglu(size_t n, const float* gate, const float* up, float* y);

typedef void kiln_f32_vswiglu_ukernel(size_t n, const float* gate, const float* up, float* y);
typedef kiln_f32_vswiglu_ukernel* kiln_f32_vswiglu_ukernel_fn;

// ---- f64-vadd

// y = a + b.
// Correctly rounded.
KILN_API void kiln_f64_vadd(size_t n, const double* a, const double* b, double* y);

typedef void kiln_f64_vadd_ukernel(size_t n, const double* a, const double* b, double* y);
typedef kiln_f64_vadd_ukernel* kiln_f64_vadd_ukernel_fn;

// ---- f64-vmul

// y = a * b.
// Correctly rounded.
KILN_API void kiln_f64_vmul(size_t n, const double* a, const double* b, double* y);

typedef void kiln_f64_vmul_ukernel(size_t n, const double* a, const double* b, double* y);
typedef kiln_f64_vmul_ukernel* kiln_f64_vmul_ukernel_fn;

// ---- f64-vsigmoid

// y = 1 / (1 + e^-x), in [0, 1]. A subnormal result is 0.
// Error at most 3 ULP.
KILN_API void kiln_f64_vsigmoid(size_t n, const double* x, double* y);

typedef void kiln_f64_vsigmoid_ukernel(size_t n, const double* x, double* y);
typedef kiln_f64_vsigmoid_ukernel* kiln_f64_vsigmoid_ukernel_fn;

// ---- f64-vtanh

// y = tanh(x), in [-1, 1]. Exactly odd.
// Error at most 3 ULP.
KILN_API void kiln_f64_vtanh(size_t n, const double* x, double* y);

typedef void kiln_f64_vtanh_ukernel(size_t n, const double* x, double* y);
typedef kiln_f64_vtanh_ukernel* kiln_f64_vtanh_ukernel_fn;

// ---- f64-vrelu

// y = max(x, 0). NaN stays, and -0 gives +0.
// Exact.
KILN_API void kiln_f64_vrelu(size_t n, const double* x, double* y);

typedef void kiln_f64_vrelu_ukernel(size_t n, const double* x, double* y);
typedef kiln_f64_vrelu_ukernel* kiln_f64_vrelu_ukernel_fn;

// ---- f64-videntity

// y = x: a copy.
// Exact.
KILN_API void kiln_f64_videntity(size_t n, const double* x, double* y);

typedef void kiln_f64_videntity_ukernel(size_t n, const double* x, double* y);
typedef kiln_f64_videntity_ukernel* kiln_f64_videntity_ukernel_fn;

// ---- f64-vclamp

// y = min(max(x, low), high). The limits may be infinite, and NaN anywhere gives NaN. An x within
// them keeps its bits, -0 too.
// Exact.
KILN_API void kiln_f64_vclamp(size_t n, const double* x, double low, double high, double* y);

typedef void kiln_f64_vclamp_ukernel(size_t n, const double* x, double low, double high, double* y);
typedef kiln_f64_vclamp_ukernel* kiln_f64_vclamp_ukernel_fn;

// ---- f64-vhardsigmoid

// y = clamp(slope * x + 1/2, 0, 1). The slope is 0.2 in ONNX and Keras 2, and 1/6 in PyTorch and
// Keras 3.
// Absolute error at most 1.2e-16.
KILN_API void kiln_f64_vhardsigmoid(size_t n, const double* x, double slope, double* y);

typedef void kiln_f64_vhardsigmoid_ukernel(size_t n, const double* x, double slope, double* y);
typedef kiln_f64_vhardsigmoid_ukernel* kiln_f64_vhardsigmoid_ukernel_fn;

// ---- f64-lstm

// kiln_f32_lstm_cell in double precision: with 2e-15 for 1e-6 and 2^-108 for 2^-50.
// KILN_FAST changes nothing.
KILN_API kiln_status kiln_f64_lstm_cell(size_t d, const double* gates, const double* c_prev,
                                        const double* peephole, double* c, double* h,
                                        const kiln_lstm_options* options);

// f32-lstm-cell in double precision.
// Absolute error at most 2e-15. That holds for c_prev in [-1, 1], pi in [-8, 8], pf in [-8, 8], po
// in [-4, 4].
typedef void kiln_f64_lstm_cell_ukernel(size_t n, const double* zi, const double* zf,
    const double* zg, const double* zo, const double* c_prev, const double* pi, const double* pf,
    const double* po, double* c, double* h);
typedef kiln_f64_lstm_cell_ukernel* kiln_f64_lstm_cell_ukernel_fn;

// ---- f64-vaddbias

// y = x + s.
// Correctly rounded.
KILN_API void kiln_f64_vaddbias(size_t n, const double* x, double s, double* y);

typedef void kiln_f64_vaddbias_ukernel(size_t n, const double* x, double s, double* y);
typedef kiln_f64_vaddbias_ukernel* kiln_f64_vaddbias_ukernel_fn;

// ---- f64-vaddrelu

// y = relu(a + b). NaN stays, and -0 gives +0.
// Correctly rounded.
KILN_API void kiln_f64_vaddrelu(size_t n, const double* a, const double* b, double* y);

typedef void kiln_f64_vaddrelu_ukernel(size_t n, const double* a, const double* b, double* y);
typedef kiln_f64_vaddrelu_ukernel* kiln_f64_vaddrelu_ukernel_fn;

// ---- f64-vexp

// y = e^x. Finite wherever the true result is. A subnormal result is 0.
// Error at most 2 ULP.
KILN_API void kiln_f64_vexp(size_t n, const double* x, double* y);

typedef void kiln_f64_vexp_ukernel(size_t n, const double* x, double* y);
typedef kiln_f64_vexp_ukernel* kiln_f64_vexp_ukernel_fn;

// ---- f64-vscal

// y = x * s.
// Correctly rounded.
KILN_API void kiln_f64_vscal(size_t n, const double* x, double s, double* y);

typedef void kiln_f64_vscal_ukernel(size_t n, const double* x, double s, double* y);
typedef kiln_f64_vscal_ukernel* kiln_f64_vscal_ukernel_fn;

// ---- gru-layer

typedef struct kiln_gru_layer_options {
  kiln_rnn_layout layout;
  kiln_rnn_direction direction;
  kiln_gru_options cell;  // Leave its `order` zero: the layout sets it.
  uint32_t reserved[8];   // Zero.
} kiln_gru_layer_options;

// Bytes for a packed layer. The hidden size is not zero.
KILN_API kiln_status kiln_f32_gru_layer_size(size_t input_size, size_t hidden_size,
                                             const kiln_gru_layer_options* options, size_t* size);

// Packs the weights and the options into `layer`: the caller's memory, aligned to 4 bytes.
// `weights` has one entry for each direction, forward first. A layer may be copied, and shared
// between threads, but it is not a file format.
//
// A Keras GRU with reset_after=False, the default under TensorFlow 1, needs `cell.form` set to
// KILN_GRU_RESET_BEFORE. Otherwise this reads [2, G] floats from a bias that has only [G].
KILN_API kiln_status kiln_f32_gru_layer_pack(size_t input_size, size_t hidden_size,
                                             const kiln_f32_rnn_weights* weights, void* layer,
                                             size_t layer_size,
                                             const kiln_gru_layer_options* options);

// Runs whole sequences. x is [steps, batch, I]. y is [steps, batch, directions * H], or null.
// The state h is [directions, batch, H]: initial on entry, final on return. No two buffers overlap.
// Given no workspace, the call may allocate once; but never at batch 1 on one thread, with H up to
// 576.
KILN_API kiln_status kiln_f32_gru_layer_run(const void* layer, size_t steps, size_t batch,
                                            const float* x, float* h, float* y,
                                            const kiln_rnn_run_options* options);

// One step, with the same bits as a run; the output is h. It never allocates, locks or calls the
// system. With H up to 576 it needs no workspace, though a batch is much faster with one. It takes
// 20 KB of stack, or 48 KB unoptimized. A bidirectional layer cannot be stepped.
KILN_API kiln_status kiln_f32_gru_layer_step(const void* layer, size_t batch, const float* x,
                                             float* h, const kiln_rnn_run_options* options);

// ---- i8-gemm

// Exact 8-bit matrix products: row-major C[m,n] = (A[m,k] - a_zero_point) (B[k,n] - b_zero_point),
// in int32, with strides in elements. Every CPU gives the same result, on the full range of inputs.
//
// A k at which the sum could overflow is refused: with zero points of 0, beyond 131,071 for s8,
// 65,793 for u8s8 and 33,025 for u8. The bias, and C if accumulating, are added modulo 2^32.
//
// C must not overlap an input. Any size may be zero, and an empty matrix may be null. On failure,
// nothing is written.

// Null or zeroed options mean the defaults.
typedef struct kiln_i8_gemm_options {
  uint32_t flags;  // KILN_GEMM_*, except the clamp. KILN_REPRODUCIBLE changes nothing.
  // One zero point for the whole matrix, within the range of its type.
  int32_t a_zero_point, b_zero_point;
  // Or, if not null, one for each row of A (m) or column of B (n), of that matrix's type. The
  // single zero point must then be 0.
  const void* a_zero_points;
  const void* b_zero_points;
  const int32_t* bias;            // Null, or n values: one for each column.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  // Scratch memory, at any alignment. If it is null and the product needs some, the call
  // allocates once.
  void* workspace;
  size_t workspace_size;
  const kiln_kernel* kernel;  // An "i8-gemm" entry of the registry. Null means the best.
  size_t reserved[4];
} kiln_i8_gemm_options;

KILN_API kiln_status kiln_s8_gemm(size_t m, size_t n, size_t k, const int8_t* a, size_t lda,
                                  const int8_t* b, size_t ldb, int32_t* c, size_t ldc,
                                  const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8s8_gemm(size_t m, size_t n, size_t k, const uint8_t* a, size_t lda,
                                    const int8_t* b, size_t ldb, int32_t* c, size_t ldc,
                                    const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8_gemm(size_t m, size_t n, size_t k, const uint8_t* a, size_t lda,
                                  const uint8_t* b, size_t ldb, int32_t* c, size_t ldc,
                                  const kiln_i8_gemm_options* options);

// Bytes of workspace for any of those three. Small products need none.
// The size never shrinks as m, n, k or the thread count grows, so it serves every smaller product.
KILN_API kiln_status kiln_i8_gemm_workspace_size(size_t m, size_t n, size_t k,
                                                 const kiln_i8_gemm_options* options, size_t* size);

// Weights that serve many products can be packed once, into memory that the caller owns, aligned
// to 4 bytes. They may be copied, and shared between threads, but are not a file format: they are
// valid in this process, with options that select the same kernel. Zero points are not packed:
// give them to each product.
KILN_API kiln_status kiln_i8_gemm_packed_size(size_t n, size_t k,
                                              const kiln_i8_gemm_options* options, size_t* size);
KILN_API kiln_status kiln_s8_gemm_pack(size_t n, size_t k, const int8_t* b, size_t ldb,
                                       void* packed, size_t packed_size,
                                       const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8_gemm_pack(size_t n, size_t k, const uint8_t* b, size_t ldb,
                                       void* packed, size_t packed_size,
                                       const kiln_i8_gemm_options* options);

// The products with packed weights: from kiln_s8_gemm_pack for the first two, and from
// kiln_u8_gemm_pack for the last. KILN_GEMM_TRANSPOSE_B matters only when packing.
KILN_API kiln_status kiln_s8_gemm_packed(size_t m, size_t n, size_t k, const int8_t* a, size_t lda,
                                         const void* packed, int32_t* c, size_t ldc,
                                         const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8s8_gemm_packed(size_t m, size_t n, size_t k, const uint8_t* a,
                                           size_t lda, const void* packed, int32_t* c, size_t ldc,
                                           const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8_gemm_packed(size_t m, size_t n, size_t k, const uint8_t* a, size_t lda,
                                         const void* packed, int32_t* c, size_t ldc,
                                         const kiln_i8_gemm_options* options);

// Bytes of workspace for any of those three. It never shrinks either.
KILN_API kiln_status kiln_i8_gemm_packed_workspace_size(size_t m, size_t n, size_t k,
                                                        const kiln_i8_gemm_options* options,
                                                        size_t* size);

// The products of two dense tensors. The transpose flags are refused.
KILN_API kiln_status kiln_s8_tensor_gemm(const kiln_tensor_gemm_shape* shape, const int8_t* x,
                                         const int8_t* y, int32_t* out,
                                         const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8s8_tensor_gemm(const kiln_tensor_gemm_shape* shape, const uint8_t* x,
                                           const int8_t* y, int32_t* out,
                                           const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8_tensor_gemm(const kiln_tensor_gemm_shape* shape, const uint8_t* x,
                                         const uint8_t* y, int32_t* out,
                                         const kiln_i8_gemm_options* options);

// ---- i8-gemm-dot

// ---- linear-bf16

// ---- linear-q4_0

// ---- linear-q4_1

// ---- linear-q4_k

// ---- linear-q5_0

// ---- linear-q5_1

// ---- linear-q5_k

// ---- linear-q6_k

// ---- linear-q8_0

// ---- linear-s8

// ---- lstm-layer

typedef struct kiln_lstm_layer_options {
  kiln_rnn_layout layout;
  kiln_rnn_direction direction;
  kiln_lstm_options cell;  // Leave its `order` zero: the layout sets it.
  uint32_t reserved[8];    // Zero.
} kiln_lstm_layer_options;

// Bytes for a packed layer. The hidden size is not zero.
KILN_API kiln_status kiln_f32_lstm_layer_size(size_t input_size, size_t hidden_size,
                                              const kiln_lstm_layer_options* options, size_t* size);

// Packs the weights and the options into `layer`: the caller's memory, aligned to 4 bytes.
// `weights` has one entry for each direction, forward first. A layer may be copied, and shared
// between threads, but it is not a file format.
KILN_API kiln_status kiln_f32_lstm_layer_pack(size_t input_size, size_t hidden_size,
                                              const kiln_f32_rnn_weights* weights, void* layer,
                                              size_t layer_size,
                                              const kiln_lstm_layer_options* options);

// Runs whole sequences. x is [steps, batch, I]. y is [steps, batch, directions * H], or null.
// The state, h and c, is [directions, batch, H]: initial on entry, final on return. No two buffers
// overlap. Given no workspace, the call may allocate once; but never at batch 1 on one thread, with
// H up to 1024.
KILN_API kiln_status kiln_f32_lstm_layer_run(const void* layer, size_t steps, size_t batch,
                                             const float* x, float* h, float* c, float* y,
                                             const kiln_rnn_run_options* options);

// One step, with the same bits as a run; the output is h. It never allocates, locks or calls the
// system. With H up to 1024 it needs no workspace, though a batch is much faster with one. It takes
// 20 KB of stack, or 48 KB unoptimized. A bidirectional layer cannot be stepped.
KILN_API kiln_status kiln_f32_lstm_layer_step(const void* layer, size_t batch, const float* x,
                                              float* h, float* c,
                                              const kiln_rnn_run_options* options);

// ---- qs8-dequantize

// Fill it with kiln_qs8_dequantize_params_init. It suits every variant on every ISA.
typedef struct kiln_qs8_dequantize_params {
  float private_scale;
  int8_t private_zero_point;
  uint8_t private_reserved[59];
} kiln_qs8_dequantize_params;

// `scale` is any finite number above zero.
KILN_API kiln_status kiln_qs8_dequantize_params_init(kiln_qs8_dequantize_params* params,
                                                     float scale, int8_t zero_point);

// ONNX's DequantizeLinear: y = (x - zero_point) * scale.
// Correctly rounded. The buffers must not overlap.
KILN_API void kiln_qs8_dequantize(size_t n, const int8_t* x, float* y,
    const kiln_qs8_dequantize_params* params);

typedef void kiln_qs8_dequantize_ukernel(size_t n, const int8_t* x, float* y,
    const kiln_qs8_dequantize_params* params);
typedef kiln_qs8_dequantize_ukernel* kiln_qs8_dequantize_ukernel_fn;

// ---- qs8-quantize

// Fill it with kiln_qs8_quantize_params_init. It suits every variant on every ISA.
typedef struct kiln_qs8_quantize_params {
  float private_scale;
  float private_reciprocal_high;
  float private_reciprocal_low;
  int32_t private_divides;
  int8_t private_zero_point;
  uint8_t private_reserved[47];
} kiln_qs8_quantize_params;

// `scale` is any finite number above zero.
KILN_API kiln_status kiln_qs8_quantize_params_init(kiln_qs8_quantize_params* params, float scale,
                                                   int8_t zero_point);

// ONNX's QuantizeLinear: y = clamp(round(x / scale) + zero_point, -128, 127), with an f32 division
// and ties to even. NaN gives -128.
// Exact. The buffers must not overlap.
KILN_API void kiln_qs8_quantize(size_t n, const float* x, int8_t* y,
    const kiln_qs8_quantize_params* params);

typedef void kiln_qs8_quantize_ukernel(size_t n, const float* x, int8_t* y,
    const kiln_qs8_quantize_params* params);
typedef kiln_qs8_quantize_ukernel* kiln_qs8_quantize_ukernel_fn;

// ---- qs8-vmul

// Fill it with kiln_qs8_vmul_params_init. It suits every variant on every ISA.
typedef struct kiln_qs8_vmul_params {
  float private_scale;
  int32_t private_multiplier;
  int32_t private_shift;
  int8_t private_a_zero_point;
  int8_t private_b_zero_point;
  int8_t private_y_zero_point;
  int8_t private_y_min;
  int8_t private_y_max;
  uint8_t private_rounding;
  uint8_t private_reserved[46];
} kiln_qs8_vmul_params;

// `scale` is a_scale * b_scale / y_scale: any finite number above zero.
KILN_API kiln_status kiln_qs8_vmul_params_init(kiln_qs8_vmul_params* params, int8_t a_zero_point,
                                               int8_t b_zero_point, int8_t y_zero_point,
                                               float scale, int8_t y_min, int8_t y_max,
                                               kiln_rounding rounding);

// kiln_qu8_vmul for signed bytes, with the same two roundings.
KILN_API void kiln_qs8_vmul(size_t n, const int8_t* a, const int8_t* b, int8_t* y,
                            const kiln_qs8_vmul_params* params);

// kiln_qs8_vmul with KILN_ROUND_FP32, whatever rounding `params` was made with.
// Exact.
typedef void kiln_qs8_vmul_fp32_ukernel(size_t n, const int8_t* a, const int8_t* b, int8_t* y,
    const kiln_qs8_vmul_params* params);
typedef kiln_qs8_vmul_fp32_ukernel* kiln_qs8_vmul_fp32_ukernel_fn;

// kiln_qs8_vmul with KILN_ROUND_RNDNU, whatever rounding `params` was made with.
// Exact.
typedef void kiln_qs8_vmul_rndnu_ukernel(size_t n, const int8_t* a, const int8_t* b, int8_t* y,
    const kiln_qs8_vmul_params* params);
typedef kiln_qs8_vmul_rndnu_ukernel* kiln_qs8_vmul_rndnu_ukernel_fn;

// ---- qu8-dequantize

// Fill it with kiln_qu8_dequantize_params_init. It suits every variant on every ISA.
typedef struct kiln_qu8_dequantize_params {
  float private_scale;
  uint8_t private_zero_point;
  uint8_t private_reserved[59];
} kiln_qu8_dequantize_params;

// `scale` is any finite number above zero.
KILN_API kiln_status kiln_qu8_dequantize_params_init(kiln_qu8_dequantize_params* params,
                                                     float scale, uint8_t zero_point);

// ONNX's DequantizeLinear: y = (x - zero_point) * scale.
// Correctly rounded. The buffers must not overlap.
KILN_API void kiln_qu8_dequantize(size_t n, const uint8_t* x, float* y,
    const kiln_qu8_dequantize_params* params);

typedef void kiln_qu8_dequantize_ukernel(size_t n, const uint8_t* x, float* y,
    const kiln_qu8_dequantize_params* params);
typedef kiln_qu8_dequantize_ukernel* kiln_qu8_dequantize_ukernel_fn;

// ---- qu8-quantize

// Fill it with kiln_qu8_quantize_params_init. It suits every variant on every ISA.
typedef struct kiln_qu8_quantize_params {
  float private_scale;
  float private_reciprocal_high;
  float private_reciprocal_low;
  int32_t private_divides;
  uint8_t private_zero_point;
  uint8_t private_reserved[47];
} kiln_qu8_quantize_params;

// `scale` is any finite number above zero.
KILN_API kiln_status kiln_qu8_quantize_params_init(kiln_qu8_quantize_params* params, float scale,
                                                   uint8_t zero_point);

// ONNX's QuantizeLinear: y = clamp(round(x / scale) + zero_point, 0, 255), with an f32 division
// and ties to even. NaN gives 0.
// Exact. The buffers must not overlap.
KILN_API void kiln_qu8_quantize(size_t n, const float* x, uint8_t* y,
    const kiln_qu8_quantize_params* params);

typedef void kiln_qu8_quantize_ukernel(size_t n, const float* x, uint8_t* y,
    const kiln_qu8_quantize_params* params);
typedef kiln_qu8_quantize_ukernel* kiln_qu8_quantize_ukernel_fn;

// ---- qu8-vadd

// Fill it with kiln_qu8_vadd_params_init. It suits every variant on every ISA.
typedef struct kiln_qu8_vadd_params {
  int32_t private_a_multiplier;
  int32_t private_b_multiplier;
  int32_t private_bias;
  int32_t private_shift;
  uint8_t private_y_zero_point;
  uint8_t private_y_min;
  uint8_t private_y_max;
  uint8_t private_reserved[45];
} kiln_qu8_vadd_params;

// Scales are finite and above zero. The ratios a_scale / y_scale and b_scale / y_scale, taken in
// double, are at most 8192. The shift s is the largest, up to 21, at which both ratios times 2^s
// are at most 2^21. The multipliers are those products, rounded to nearest with ties up.
KILN_API kiln_status kiln_qu8_vadd_params_init(kiln_qu8_vadd_params* params, uint8_t a_zero_point,
                                               uint8_t b_zero_point, uint8_t y_zero_point,
                                               float a_scale, float b_scale, float y_scale,
                                               uint8_t y_min, uint8_t y_max);

// y = clamp(floor(((a - za) * ma + (b - zb) * mb) / 2^s + 1/2) + zy, y_min, y_max), with the
// multipliers and shift of kiln_qu8_vadd_params_init. That is within 1 of the sum in real numbers.
// Exact.
KILN_API void kiln_qu8_vadd(size_t n, const uint8_t* a, const uint8_t* b, uint8_t* y,
    const kiln_qu8_vadd_params* params);

typedef void kiln_qu8_vadd_ukernel(size_t n, const uint8_t* a, const uint8_t* b, uint8_t* y,
    const kiln_qu8_vadd_params* params);
typedef kiln_qu8_vadd_ukernel* kiln_qu8_vadd_ukernel_fn;

// ---- qu8-vmul

// Fill it with kiln_qu8_vmul_params_init. It suits every variant on every ISA.
typedef struct kiln_qu8_vmul_params {
  float private_scale;
  int32_t private_multiplier;
  int32_t private_shift;
  uint8_t private_a_zero_point;
  uint8_t private_b_zero_point;
  uint8_t private_y_zero_point;
  uint8_t private_y_min;
  uint8_t private_y_max;
  uint8_t private_rounding;
  uint8_t private_reserved[46];
} kiln_qu8_vmul_params;

// `scale` is a_scale * b_scale / y_scale: any finite number above zero.
KILN_API kiln_status kiln_qu8_vmul_params_init(kiln_qu8_vmul_params* params, uint8_t a_zero_point,
                                               uint8_t b_zero_point, uint8_t y_zero_point,
                                               float scale, uint8_t y_min, uint8_t y_max,
                                               kiln_rounding rounding);

// With p = (a - a_zero_point) * (b - b_zero_point):
// y = clamp(round(p * scale) + y_zero_point, y_min, y_max). The same bytes on every CPU.
KILN_API void kiln_qu8_vmul(size_t n, const uint8_t* a, const uint8_t* b, uint8_t* y,
                            const kiln_qu8_vmul_params* params);

// kiln_qu8_vmul with KILN_ROUND_FP32, whatever rounding `params` was made with.
// Exact.
typedef void kiln_qu8_vmul_fp32_ukernel(size_t n, const uint8_t* a, const uint8_t* b, uint8_t* y,
    const kiln_qu8_vmul_params* params);
typedef kiln_qu8_vmul_fp32_ukernel* kiln_qu8_vmul_fp32_ukernel_fn;

// kiln_qu8_vmul with KILN_ROUND_RNDNU, whatever rounding `params` was made with.
// Exact.
typedef void kiln_qu8_vmul_rndnu_ukernel(size_t n, const uint8_t* a, const uint8_t* b, uint8_t* y,
    const kiln_qu8_vmul_params* params);
typedef kiln_qu8_vmul_rndnu_ukernel* kiln_qu8_vmul_rndnu_ukernel_fn;

// ---- qu8-vmulc

// kiln_qu8_vmul with the same `b` for every element. It takes the same params.
KILN_API void kiln_qu8_vmulc(size_t n, const uint8_t* a, uint8_t b, uint8_t* y,
                             const kiln_qu8_vmul_params* params);

// kiln_qu8_vmulc with KILN_ROUND_FP32, whatever rounding `params` was made with.
// Exact.
typedef void kiln_qu8_vmulc_fp32_ukernel(size_t n, const uint8_t* a, uint8_t b, uint8_t* y,
    const kiln_qu8_vmul_params* params);
typedef kiln_qu8_vmulc_fp32_ukernel* kiln_qu8_vmulc_fp32_ukernel_fn;

// kiln_qu8_vmulc with KILN_ROUND_RNDNU, whatever rounding `params` was made with.
// Exact.
typedef void kiln_qu8_vmulc_rndnu_ukernel(size_t n, const uint8_t* a, uint8_t b, uint8_t* y,
    const kiln_qu8_vmul_params* params);
typedef kiln_qu8_vmulc_rndnu_ukernel* kiln_qu8_vmulc_rndnu_ukernel_fn;

// Kernels that may be called by name. Each is defined only where the compiler can build its ISA,
// and runs only on a CPU that has it. The registry has these and all others: see kiln_kernel_find.

KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__scalar_x1;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__scalar_x2;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__scalar_x4;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__sse2_x8;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__sse2_x16;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__avx_x16;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__avx_x32;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__avx512_x32;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__avx512_x64;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__neon_x8;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__neon_x16;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__sve_x1v;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__sve_x4v;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__rvv_x1v;
KILN_API kiln_f32_vclamp_ukernel kiln_f32_vclamp_ukernel__rvv_x2v;

KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__scalar_x4;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__sse2_x16;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__avx_x48;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__avx2_x48;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__avx2_x56;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__avx512_x64;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__avx512_x48;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__neon_x16;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__neonfma_x16;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__sve_x2v;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__wasmrelaxed_x16;
KILN_API kiln_f32_vgelu_ukernel kiln_f32_vgelu_ukernel__rvv_x1v;

KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__scalar_x1;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__scalar_x2;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__scalar_x4;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__sse2_x8;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__sse2_x16;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__avx_x16;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__avx_x32;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__avx512_x32;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__avx512_x64;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__neon_x8;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__neon_x16;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__sve_x1v;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__sve_x4v;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__rvv_x1v;
KILN_API kiln_f32_vrelu_ukernel kiln_f32_vrelu_ukernel__rvv_x2v;

KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__scalar_x1;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__scalar_x2;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__scalar_x4;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__sse2_x8;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__sse2_x16;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__avx_x16;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__avx_x32;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__avx2_x32;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__avx2_x16;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__avx512_x32;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__avx512_x64;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__avx512_x80;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__neon_x8;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__neon_x16;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__neonfma_x8;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__neonfma_x16;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__sve_x1v;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__sve_x2v;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__wasmrelaxed_x16;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__rvv_x2v;
KILN_API kiln_f32_vsigmoid_ukernel kiln_f32_vsigmoid_ukernel__rvv_x1v;

KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__scalar_x4;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__sse2_x16;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__avx_x48;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__avx2_x32;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__avx512_x64;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__neon_x16;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__neonfma_x16;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__sve_x2v;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__wasmrelaxed_x16;
KILN_API kiln_f32_vsilu_ukernel kiln_f32_vsilu_ukernel__rvv_x1v;

KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__scalar_x1;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__scalar_x2;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__scalar_x4;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__sse2_x8;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__sse2_x16;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__avx_x16;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__avx_x32;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__avx2_x16;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__avx2_x40;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__avx512_x32;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__avx512_x64;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__neon_x8;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__neon_x16;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__neonfma_x8;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__neonfma_x16;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__sve_x1v;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__sve_x2v;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__wasmrelaxed_x16;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__rvv_x2v;
KILN_API kiln_f32_vtanh_ukernel kiln_f32_vtanh_ukernel__rvv_x1v;

KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__scalar_x1;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__scalar_x2;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__scalar_x4;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__sse2_x8;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__sse2_x16;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__avx_x16;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__avx_x32;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__avx512_x32;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__avx512_x64;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__neon_x8;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__neon_x16;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__sve_x1v;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__sve_x4v;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__rvv_x1v;
KILN_API kiln_f32_vadd_ukernel kiln_f32_vadd_ukernel__rvv_x2v;

KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__scalar_x1;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__scalar_x2;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__scalar_x4;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__sse2_x8;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__sse2_x16;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__avx_x16;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__avx_x32;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__avx2_x16;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__avx2_x40;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__avx512_x32;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__avx512_x64;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__neon_x8;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__neon_x16;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__neonfma_x8;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__neonfma_x16;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__sve_x1v;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__sve_x2v;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__wasmrelaxed_x16;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__rvv_x2v;
KILN_API kiln_f32_vexp_ukernel kiln_f32_vexp_ukernel__rvv_x1v;

KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__scalar_x1;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__scalar_x2;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__scalar_x4;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__sse2_x8;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__sse2_x16;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__avx_x16;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__avx_x32;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__avx512_x32;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__avx512_x64;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__neon_x8;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__neon_x16;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__sve_x1v;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__sve_x4v;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__rvv_x1v;
KILN_API kiln_f32_vscal_ukernel kiln_f32_vscal_ukernel__rvv_x2v;

KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__scalar_x1;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__scalar_x2;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__scalar_x4;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__sse2_x8;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__sse2_x16;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__avx_x16;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__avx_x32;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__avx512_x32;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__avx512_x64;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__neon_x8;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__neon_x16;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__sve_x1v;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__sve_x4v;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__rvv_x1v;
KILN_API kiln_f32_vmul_ukernel kiln_f32_vmul_ukernel__rvv_x2v;

KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__scalar_x1;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__scalar_x2;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__scalar_x4;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__sse2_x8;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__sse2_x16;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__avx_x16;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__avx_x32;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__avx512_x32;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__avx512_x64;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__neon_x8;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__neon_x16;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__sve_x1v;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__sve_x4v;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__wasmsimd_x8;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__wasmsimd_x16;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__rvv_x1v;
KILN_API kiln_f32_videntity_ukernel kiln_f32_videntity_ukernel__rvv_x2v;

KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__scalar_x1;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__scalar_x2;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__scalar_x4;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__sse2_x8;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__sse2_x16;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__avx_x16;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__avx_x32;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__avx512_x32;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__avx512_x64;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__neon_x8;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__neon_x16;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__sve_x1v;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__sve_x4v;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__rvv_x1v;
KILN_API kiln_f32_vhardsigmoid_ukernel kiln_f32_vhardsigmoid_ukernel__rvv_x2v;

KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__scalar_x1;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__scalar_x2;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__scalar_x4;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__sse2_x8;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__sse2_x16;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__avx_x16;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__avx_x32;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__avx2_x32;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__avx2_x16;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__avx512_x32;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__avx512_x64;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__neon_x8;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__neon_x16;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__neonfma_x8;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__neonfma_x16;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__sve_x1v;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__sve_x2v;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__wasmrelaxed_x16;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__rvv_x2v;
KILN_API kiln_f32_vsigmoid_fast_ukernel kiln_f32_vsigmoid_fast_ukernel__rvv_x1v;

KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__scalar_x1;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__scalar_x2;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__scalar_x4;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__sse2_x8;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__sse2_x16;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__avx_x16;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__avx_x32;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__avx2_x32;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__avx2_x16;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__avx512_x32;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__avx512_x64;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__neon_x8;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__neon_x16;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__neonfma_x8;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__neonfma_x16;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__sve_x1v;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__sve_x2v;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__wasmrelaxed_x16;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__rvv_x2v;
KILN_API kiln_f32_vtanh_fast_ukernel kiln_f32_vtanh_fast_ukernel__rvv_x1v;

KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__scalar_x1;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__sse2_x8;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__avx_x16;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__avx2_x16;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__avx512_x32;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__neon_x8;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__neonfma_x8;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__sve_x1v;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__wasmsimd_x8;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_gru_cell_ukernel kiln_f32_gru_cell_ukernel__rvv_x1v;

KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__scalar_x1;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__sse2_x8;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__avx_x16;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__avx2_x16;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__avx512_x32;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__neon_x8;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__neonfma_x8;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__sve_x1v;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__wasmsimd_x8;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_gru_cell_fast_ukernel kiln_f32_gru_cell_fast_ukernel__rvv_x1v;

KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__scalar_x1;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__sse2_x8;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__avx_x16;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__avx2_x16;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__avx512_x32;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__neon_x8;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__neonfma_x8;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__sve_x1v;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__wasmsimd_x8;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_gru_reset_ukernel kiln_f32_gru_reset_ukernel__rvv_x1v;

KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__scalar_x1;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__sse2_x8;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__avx_x16;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__avx2_x16;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__avx512_x32;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__neon_x8;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__neonfma_x8;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__sve_x1v;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__wasmsimd_x8;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_gru_reset_fast_ukernel kiln_f32_gru_reset_fast_ukernel__rvv_x1v;

KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__scalar_x1;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__sse2_x8;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__avx_x16;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__avx2_x16;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__avx512_x32;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__neon_x8;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__neonfma_x8;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__sve_x1v;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__wasmsimd_x8;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_gru_update_ukernel kiln_f32_gru_update_ukernel__rvv_x1v;

KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__scalar_x1;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__sse2_x8;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__avx_x16;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__avx2_x16;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__avx512_x32;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__neon_x8;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__neonfma_x8;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__sve_x1v;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__wasmsimd_x8;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_gru_update_fast_ukernel kiln_f32_gru_update_fast_ukernel__rvv_x1v;

KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__scalar_x4;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__scalar_x2;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__scalar_x1;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__sse2_x4;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__sse2_x8;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__avx_x8;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__avx_x16;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__avx2_x16;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__avx2_x8;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__avx512_x16;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__avx512_x32;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__neon_x4;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__neon_x8;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__neonfma_x4;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__neonfma_x8;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__sve_x2v;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__sve_x1v;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__wasmsimd_x4;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__wasmsimd_x8;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__wasmrelaxed_x4;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_lstm_cell_ukernel kiln_f32_lstm_cell_ukernel__rvv_x1v;

KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__scalar_x1;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__sse2_x8;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__avx_x16;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__avx2_x8;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__avx512_x32;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__neon_x8;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__neonfma_x8;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__sve_x1v;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__wasmsimd_x8;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__wasmrelaxed_x8;
KILN_API kiln_f32_lstm_cell_fast_ukernel kiln_f32_lstm_cell_fast_ukernel__rvv_x1v;

KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__scalar_x4;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__sse2_x16;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__avx_x32;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__avx2_x32;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__avx512_x64;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__neon_x16;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__neonfma_x16;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__sve_x2v;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__wasmsimd_x16;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__wasmrelaxed_x16;
KILN_API kiln_f32_softmax_ukernel kiln_f32_softmax_ukernel__rvv_x1v;

KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__scalar_x1;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__scalar_x2;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__scalar_x4;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__sse2_x8;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__sse2_x16;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__avx_x16;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__avx_x32;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__avx512_x32;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__avx512_x64;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__neon_x8;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__neon_x16;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__sve_x1v;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__sve_x4v;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__rvv_x1v;
KILN_API kiln_f32_vaddbias_ukernel kiln_f32_vaddbias_ukernel__rvv_x2v;

KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__scalar_x1;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__scalar_x2;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__scalar_x4;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__sse2_x8;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__sse2_x16;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__avx_x16;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__avx_x32;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__avx512_x32;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__avx512_x64;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__neon_x8;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__neon_x16;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__sve_x1v;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__sve_x4v;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__wasmsimd_x8;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__wasmsimd_x16;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__rvv_x1v;
KILN_API kiln_f32_vaddrelu_ukernel kiln_f32_vaddrelu_ukernel__rvv_x2v;

KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__scalar_x1;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__scalar_x2;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__scalar_x4;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__sse2_x4;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__sse2_x8;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__avx_x8;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__avx_x16;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__avx512_x16;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__avx512_x32;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__aarch64_x4;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__aarch64_x8;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__sve_x1v;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__sve_x4v;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__rvv_x1v;
KILN_API kiln_f64_vadd_ukernel kiln_f64_vadd_ukernel__rvv_x2v;

KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__scalar_x1;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__scalar_x2;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__scalar_x4;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__sse2_x4;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__sse2_x8;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__avx_x8;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__avx_x16;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__avx512_x16;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__avx512_x32;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__aarch64_x4;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__aarch64_x8;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__sve_x1v;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__sve_x4v;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__rvv_x1v;
KILN_API kiln_f64_vmul_ukernel kiln_f64_vmul_ukernel__rvv_x2v;

KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__scalar_x1;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__scalar_x2;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__scalar_x4;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__sse2_x4;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__sse2_x8;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__avx_x8;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__avx_x16;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__avx2_x16;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__avx2_x8;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__avx512_x16;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__avx512_x32;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__aarch64_x4;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__aarch64_x8;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__neonfma_x4;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__neonfma_x8;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__sve_x1v;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__sve_x2v;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__wasmrelaxed_x4;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__wasmrelaxed_x8;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__rvv_x2v;
KILN_API kiln_f64_vsigmoid_ukernel kiln_f64_vsigmoid_ukernel__rvv_x1v;

KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__scalar_x1;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__scalar_x2;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__scalar_x4;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__sse2_x4;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__sse2_x8;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__avx_x8;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__avx_x16;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__avx2_x8;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__avx2_x20;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__avx512_x16;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__avx512_x32;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__aarch64_x4;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__aarch64_x8;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__neonfma_x4;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__neonfma_x8;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__sve_x1v;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__sve_x2v;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__wasmrelaxed_x4;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__wasmrelaxed_x8;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__rvv_x2v;
KILN_API kiln_f64_vtanh_ukernel kiln_f64_vtanh_ukernel__rvv_x1v;

KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__scalar_x1;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__scalar_x2;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__scalar_x4;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__sse2_x4;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__sse2_x8;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__avx_x8;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__avx_x16;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__avx512_x16;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__avx512_x32;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__aarch64_x4;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__aarch64_x8;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__sve_x1v;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__sve_x4v;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__rvv_x1v;
KILN_API kiln_f64_vrelu_ukernel kiln_f64_vrelu_ukernel__rvv_x2v;

KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__scalar_x1;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__scalar_x2;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__scalar_x4;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__sse2_x4;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__sse2_x8;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__avx_x8;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__avx_x16;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__avx512_x16;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__avx512_x32;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__aarch64_x4;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__aarch64_x8;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__sve_x1v;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__sve_x4v;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__wasmsimd_x4;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__wasmsimd_x8;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__rvv_x1v;
KILN_API kiln_f64_videntity_ukernel kiln_f64_videntity_ukernel__rvv_x2v;

KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__scalar_x1;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__scalar_x2;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__scalar_x4;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__sse2_x4;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__sse2_x8;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__avx_x8;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__avx_x16;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__avx512_x16;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__avx512_x32;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__aarch64_x4;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__aarch64_x8;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__sve_x1v;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__sve_x4v;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__rvv_x1v;
KILN_API kiln_f64_vclamp_ukernel kiln_f64_vclamp_ukernel__rvv_x2v;

KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__scalar_x1;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__scalar_x2;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__scalar_x4;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__sse2_x4;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__sse2_x8;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__avx_x8;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__avx_x16;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__avx512_x16;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__avx512_x32;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__aarch64_x4;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__aarch64_x8;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__sve_x1v;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__sve_x4v;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__rvv_x1v;
KILN_API kiln_f64_vhardsigmoid_ukernel kiln_f64_vhardsigmoid_ukernel__rvv_x2v;

KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__scalar_x1;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__sse2_x4;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__avx_x8;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__avx2_x4;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__avx512_x16;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__aarch64_x4;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__neonfma_x4;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__sve_x1v;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__wasmsimd_x4;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__wasmrelaxed_x4;
KILN_API kiln_f64_lstm_cell_ukernel kiln_f64_lstm_cell_ukernel__rvv_x1v;

KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__scalar_x1;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__scalar_x2;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__scalar_x4;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__sse2_x4;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__sse2_x8;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__avx_x8;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__avx_x16;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__avx512_x16;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__avx512_x32;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__aarch64_x4;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__aarch64_x8;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__sve_x1v;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__sve_x4v;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__rvv_x1v;
KILN_API kiln_f64_vaddbias_ukernel kiln_f64_vaddbias_ukernel__rvv_x2v;

KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__scalar_x1;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__scalar_x2;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__scalar_x4;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__sse2_x4;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__sse2_x8;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__avx_x8;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__avx_x16;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__avx512_x16;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__avx512_x32;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__aarch64_x4;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__aarch64_x8;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__sve_x1v;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__sve_x4v;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__rvv_x1v;
KILN_API kiln_f64_vaddrelu_ukernel kiln_f64_vaddrelu_ukernel__rvv_x2v;

KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__scalar_x1;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__scalar_x2;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__scalar_x4;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__sse2_x4;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__sse2_x8;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__avx_x8;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__avx_x16;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__avx2_x8;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__avx2_x20;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__avx512_x16;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__avx512_x32;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__aarch64_x4;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__aarch64_x8;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__neonfma_x4;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__neonfma_x8;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__sve_x1v;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__sve_x2v;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__wasmrelaxed_x4;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__wasmrelaxed_x8;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__rvv_x2v;
KILN_API kiln_f64_vexp_ukernel kiln_f64_vexp_ukernel__rvv_x1v;

KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__scalar_x1;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__scalar_x2;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__scalar_x4;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__sse2_x4;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__sse2_x8;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__avx_x8;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__avx_x16;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__avx512_x16;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__avx512_x32;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__aarch64_x4;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__aarch64_x8;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__sve_x1v;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__sve_x4v;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__wasmsimd_x4;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__wasmsimd_x8;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__rvv_x1v;
KILN_API kiln_f64_vscal_ukernel kiln_f64_vscal_ukernel__rvv_x2v;

KILN_API kiln_qs8_dequantize_ukernel kiln_qs8_dequantize_ukernel__scalar_x4;
KILN_API kiln_qs8_dequantize_ukernel kiln_qs8_dequantize_ukernel__sse2_x16;
KILN_API kiln_qs8_dequantize_ukernel kiln_qs8_dequantize_ukernel__sse41_x16;
KILN_API kiln_qs8_dequantize_ukernel kiln_qs8_dequantize_ukernel__avx2_x32;
KILN_API kiln_qs8_dequantize_ukernel kiln_qs8_dequantize_ukernel__avx512_x64;
KILN_API kiln_qs8_dequantize_ukernel kiln_qs8_dequantize_ukernel__neon_x16;
KILN_API kiln_qs8_dequantize_ukernel kiln_qs8_dequantize_ukernel__sve_x4v;
KILN_API kiln_qs8_dequantize_ukernel kiln_qs8_dequantize_ukernel__wasmsimd_x16;
KILN_API kiln_qs8_dequantize_ukernel kiln_qs8_dequantize_ukernel__rvv_x2v;

KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__scalar_x4;
KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__sse2_x32;
KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__avx2_x64;
KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__avx512_x64;
KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__neon_x32;
KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__neonv8_x32;
KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__neonfma_x32;
KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__sve_x4v;
KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__wasmsimd_x16;
KILN_API kiln_qs8_quantize_ukernel kiln_qs8_quantize_ukernel__rvv_x2v;

KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__scalar_x4;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__sse2_mul16_ld128_x16;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__sse41_mul16_ld128_x16;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__avx_mul16_ld128_x16;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__avx2_mul16_ld256_x64;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__avx512_mul16_ld512_x64;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__neon_ld128_x16;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__neonv8_ld128_x16;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__sve_x2v;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__wasmsimd_mul32_ld64_x16;
KILN_API kiln_qs8_vmul_fp32_ukernel kiln_qs8_vmul_fp32_ukernel__rvv_x1v;

KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__scalar_x4;
KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__sse2_mul16_ld128_x16;
KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__sse41_mul16_ld128_x16;
KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__avx_mul16_ld128_x16;
KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__avx2_mul16_ld256_x32;
KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__avx512_mul16_ld512_x64;
KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__neon_ld128_x16;
KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__sve_x2v;
KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__wasmsimd_mul32_ld64_x16;
KILN_API kiln_qs8_vmul_rndnu_ukernel kiln_qs8_vmul_rndnu_ukernel__rvv_x1v;

KILN_API kiln_qu8_dequantize_ukernel kiln_qu8_dequantize_ukernel__scalar_x4;
KILN_API kiln_qu8_dequantize_ukernel kiln_qu8_dequantize_ukernel__sse2_x16;
KILN_API kiln_qu8_dequantize_ukernel kiln_qu8_dequantize_ukernel__sse41_x16;
KILN_API kiln_qu8_dequantize_ukernel kiln_qu8_dequantize_ukernel__avx2_x32;
KILN_API kiln_qu8_dequantize_ukernel kiln_qu8_dequantize_ukernel__avx512_x64;
KILN_API kiln_qu8_dequantize_ukernel kiln_qu8_dequantize_ukernel__neon_x16;
KILN_API kiln_qu8_dequantize_ukernel kiln_qu8_dequantize_ukernel__sve_x4v;
KILN_API kiln_qu8_dequantize_ukernel kiln_qu8_dequantize_ukernel__wasmsimd_x16;
KILN_API kiln_qu8_dequantize_ukernel kiln_qu8_dequantize_ukernel__rvv_x2v;

KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__scalar_x4;
KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__sse2_x32;
KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__avx2_x64;
KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__avx512_x64;
KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__neon_x32;
KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__neonv8_x32;
KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__neonfma_x32;
KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__sve_x4v;
KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__wasmsimd_x16;
KILN_API kiln_qu8_quantize_ukernel kiln_qu8_quantize_ukernel__rvv_x2v;

KILN_API kiln_qu8_vadd_ukernel kiln_qu8_vadd_ukernel__scalar_x4;
KILN_API kiln_qu8_vadd_ukernel kiln_qu8_vadd_ukernel__sse2_mul16_ld128_x16;
KILN_API kiln_qu8_vadd_ukernel kiln_qu8_vadd_ukernel__avx_mul16_ld128_x16;
KILN_API kiln_qu8_vadd_ukernel kiln_qu8_vadd_ukernel__avx2_mul16_ld256_x32;
KILN_API kiln_qu8_vadd_ukernel kiln_qu8_vadd_ukernel__avx512_mul16_ld512_x64;
KILN_API kiln_qu8_vadd_ukernel kiln_qu8_vadd_ukernel__neon_ld128_x16;
KILN_API kiln_qu8_vadd_ukernel kiln_qu8_vadd_ukernel__sve_x2v;
KILN_API kiln_qu8_vadd_ukernel kiln_qu8_vadd_ukernel__wasmsimd_mul32_ld64_x16;
KILN_API kiln_qu8_vadd_ukernel kiln_qu8_vadd_ukernel__rvv_x1v;

KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__scalar_x1;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__scalar_x2;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__scalar_x4;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__sse2_mul16_ld64_x8;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__sse2_mul16_ld64_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__sse2_mul16_ld128_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__sse41_mul16_ld64_x8;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__sse41_mul16_ld64_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__avx_mul16_ld64_x8;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__avx_mul16_ld64_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__avx_mul16_ld128_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__avx2_mul16_ld256_x64;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__avx2_mul16_ld256_x32;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__avx512_mul16_ld512_x128;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__avx512_mul16_ld512_x64;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__neon_ld64_x8;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__neon_ld64_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__neon_ld128_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__neonv8_ld64_x8;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__neonv8_ld64_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__neonv8_ld128_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__sve_x1v;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__sve_x2v;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__wasmsimd_mul32_ld64_x8;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__wasmsimd_mul32_ld64_x16;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__rvv_x2v;
KILN_API kiln_qu8_vmul_fp32_ukernel kiln_qu8_vmul_fp32_ukernel__rvv_x1v;

KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__scalar_x1;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__scalar_x2;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__scalar_x4;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__sse2_mul16_ld128_x16;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__sse41_mul16_ld128_x16;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__avx2_mul16_ld256_x32;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__avx512_mul16_ld512_x64;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__neon_ld64_x8;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__neon_ld64_x16;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__neon_ld128_x16;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__sve_x1v;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__sve_x2v;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__wasmsimd_mul32_ld64_x8;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__wasmsimd_mul32_ld64_x16;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__rvv_x2v;
KILN_API kiln_qu8_vmul_rndnu_ukernel kiln_qu8_vmul_rndnu_ukernel__rvv_x1v;

KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__scalar_x4;
KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__sse2_mul16_ld128_x16;
KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__avx_mul16_ld128_x16;
KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__avx2_mul16_ld256_x64;
KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__avx512_mul16_ld512_x64;
KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__neon_ld128_x16;
KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__neonv8_ld128_x16;
KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__sve_x2v;
KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__wasmsimd_mul32_ld64_x16;
KILN_API kiln_qu8_vmulc_fp32_ukernel kiln_qu8_vmulc_fp32_ukernel__rvv_x1v;

KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__scalar_x4;
KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__sse2_mul16_ld128_x16;
KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__sse41_mul16_ld128_x16;
KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__avx_mul16_ld128_x16;
KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__avx2_mul16_ld256_x32;
KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__avx512_mul16_ld512_x64;
KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__neon_ld128_x16;
KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__sve_x2v;
KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__wasmsimd_mul32_ld64_x16;
KILN_API kiln_qu8_vmulc_rndnu_ukernel kiln_qu8_vmulc_rndnu_ukernel__rvv_x1v;

#ifdef __cplusplus
}
#endif

#endif  // KILN_H_
