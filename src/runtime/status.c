#include "../../include/kiln.h"

const char* kiln_status_string(kiln_status status) {
  switch (status) {
    case KILN_OK:
      return "success";
    case KILN_ERROR_NULL_POINTER:
      return "a required pointer is null";
    case KILN_ERROR_INVALID_ARGUMENT:
      return "an argument or option has a value that is not defined";
    case KILN_ERROR_INVALID_SCALE:
      return "a scale is not a finite number above zero";
    case KILN_ERROR_INVALID_RANGE:
      return "a minimum is above its maximum, or is not a number";
    case KILN_ERROR_UNKNOWN_ACTIVATION:
      return "the activation is unknown, or not one that this function takes";
    case KILN_ERROR_UNKNOWN_FLAG:
      return "a flag or reserved field is set that this version of Kiln does not know";
    case KILN_ERROR_STRIDE_TOO_SMALL:
      return "a stride is smaller than the row that it steps over";
    case KILN_ERROR_SHAPE_MISMATCH:
      return "the operands' shapes do not agree";
    case KILN_ERROR_SIZE_OVERFLOW:
      return "a size is too large for the address space";
    case KILN_ERROR_SUM_OVERFLOW:
      return "k is so large that an int32 sum could overflow";
    case KILN_ERROR_BUFFER_TOO_SMALL:
      return "a workspace or output buffer is smaller than its size query asks for";
    case KILN_ERROR_MISALIGNED:
      return "packed weights or a cache are not aligned to 4 bytes";
    case KILN_ERROR_WRONG_PACKING:
      return "the weights or the cache were not made for this function and kernel, in this process";
    case KILN_ERROR_UNUSABLE_KERNEL:
      return "the kernel asked for does not suit this op, this CPU or the flags";
    case KILN_ERROR_OUT_OF_MEMORY:
      return "no workspace was given, and allocating one failed";
    case KILN_ERROR_SCALE_RATIO:
      return "an input's scale is more than 8192 times the output's";
    case KILN_ERROR_UNKNOWN_STORAGE:
      return "the storage type is unknown, or not one that this function takes";
    case KILN_ERROR_STORAGE_NOT_VENDORED:
      return "this copy of Kiln was vendored without that storage type";
    case KILN_ERROR_PARTIAL_BLOCK:
      return "k is not a multiple of the storage type's block";
    case KILN_ERROR_BEYOND_CAPACITY:
      return "a position is beyond the cache's capacity";
    default:
      return "unknown status";
  }
}
