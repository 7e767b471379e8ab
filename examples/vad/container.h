// Checks that a WAV or AIFF file holds the samples that its header declares. libsndfile reads a
// damaged one as far as it can, and reports no error.
#ifndef KILN_EXAMPLES_VAD_CONTAINER_H_
#define KILN_EXAMPLES_VAD_CONTAINER_H_

#include <sndfile.h>

// What is wrong with the audio on descriptor `file`, or null. Call it once libsndfile has read all
// that it can, which was `samples`.
const char* container_fault(int file, const SF_INFO* info, sf_count_t samples);

#endif  // KILN_EXAMPLES_VAD_CONTAINER_H_
