// Reads f32 tensors from a .safetensors file, on a little-endian machine.
#ifndef KILN_EXAMPLES_VAD_SAFETENSORS_H_
#define KILN_EXAMPLES_VAD_SAFETENSORS_H_

#include "examples/vad/detector.h"

#ifdef __cplusplus
extern "C" {
#endif

// Null on failure, which has been reported on standard error.
vad_detector* vad_create_from_safetensors(const char* path);

#ifdef __cplusplus
}
#endif

#endif  // KILN_EXAMPLES_VAD_SAFETENSORS_H_
