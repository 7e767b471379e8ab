#include "../../include/kiln.h"

// Indexed by kiln_status.
static const char* const kiln_status_sentences[] = {
    // OK
    "success",
    // NULL_POINTER
    "a required pointer is null",
    // INVALID_ARGUMENT
    "an argument, option or zero point is out of range, or needs another option",
    // INVALID_SCALE
    "a scale is not a finite number above zero",
    // INVALID_RANGE
    "a minimum is above its maximum, or is not a number",
    // UNKNOWN_ACTIVATION
    "this function does not take that activation",
    // UNKNOWN_FLAG
    "a flag or reserved field is set that this Kiln does not know",
    // STRIDE_TOO_SMALL
    "a stride is smaller than the row that it steps over",
    // SHAPE_MISMATCH
    "the operands' shapes do not agree",
    // SIZE_OVERFLOW
    "a size is too large for the address space",
    // SUM_OVERFLOW
    "an int32 sum could overflow, by its length or its bias",
    // BUFFER_TOO_SMALL
    "a workspace or output is smaller than its size query asks for",
    // MISALIGNED
    "packed weights or a cache are not aligned to 4 bytes, or a tensor to its elements",
    // WRONG_PACKING
    "the weights or the cache were made for another function, kernel, vector length or process",
    // UNUSABLE_KERNEL
    "the kernel asked for does not suit this op, this CPU or the flags",
    // OUT_OF_MEMORY
    "no workspace was given, and allocating one failed",
    // SCALE_RATIO
    "an input's scale is more than 8192 times the output's",
    // UNKNOWN_STORAGE
    "this function does not take that storage type",
    // STORAGE_NOT_VENDORED
    "this copy of Kiln was vendored without that storage type",
    // PARTIAL_BLOCK
    "a row's length is not a multiple of the storage type's block",
    // BEYOND_CAPACITY
    "a position or a row index is beyond the cache's capacity",
    // OVERLAP
    "a buffer that the call writes overlaps another",
    // OPTIONS_MISMATCH
    "the options differ from packing's in a bias, an activation or another setting",
    // VALUE_OVERFLOW
    "a value is too large for the type that would store it",
};

const char* kiln_status_string(kiln_status status) {
  const size_t count = sizeof(kiln_status_sentences) / sizeof(kiln_status_sentences[0]);
  return (uint32_t)status < count ? kiln_status_sentences[status] : "unknown status";
}
