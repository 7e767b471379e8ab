// Reads and writes whole recordings, with libsndfile.
#ifndef KILN_EXAMPLES_AMP_AUDIO_FILE_H_
#define KILN_EXAMPLES_AMP_AUDIO_FILE_H_

#include <stddef.h>

typedef struct recording {
  size_t frames, channels, sample_rate;
  float* samples;  // [frame, channel]. The caller frees them.
} recording;

recording audio_read(const char* path);

// Writes a float WAV. If that fails, whatever was at `path` stays as it was.
void audio_write(const char* path, const recording* audio);

#endif  // KILN_EXAMPLES_AMP_AUDIO_FILE_H_
