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
      return "the activation is not one that Kiln knows";
    case KILN_ERROR_UNKNOWN_FLAG:
      return "a flag or reserved field is set that this version of Kiln does not know";
    default:
      return "unknown status";
  }
}
