// The silero-vad network for 16 kHz audio, on Kiln's kernels.
#ifndef KILN_EXAMPLES_VAD_DETECTOR_H_
#define KILN_EXAMPLES_VAD_DETECTOR_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { VAD_SAMPLE_RATE = 16000, VAD_FRAME = 512 };

typedef struct vad_detector vad_detector;

// Reads a tensor of that shape, which ends with a zero. Returns memory from malloc, or null after
// saying why on standard error.
typedef float* (*vad_read_tensor)(void* source, const char* name, const size_t* shape);

// Null on failure, which has been reported on standard error.
vad_detector* vad_create(vad_read_tensor read, void* source);
void vad_destroy(vad_detector* detector);

// The probability of speech in the next VAD_FRAME samples, which lie in [-1, 1]. It does not
// allocate, so it suits a real-time thread.
float vad_process(vad_detector* detector, const float* samples);

#ifdef __cplusplus
}
#endif

#endif  // KILN_EXAMPLES_VAD_DETECTOR_H_
