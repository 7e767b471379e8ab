// The detector of examples/vad for targets that lack libsndfile and cJSON. It reads each tensor
// from NAME.f32 and the audio from samples.f32, in the current folder.
#include <stdio.h>
#include <stdlib.h>

#include "examples/vad/detector.h"

static float* read_tensor(void* source, const char* name, const size_t* shape) {
  (void)source;
  size_t count = 1;
  while (*shape != 0) count *= *shape++;
  char path[64];
  snprintf(path, sizeof(path), "%s.f32", name);
  FILE* file = fopen(path, "rb");
  float* values = malloc(count * sizeof(float));
  if (file == NULL || values == NULL || fread(values, sizeof(float), count, file) != count) {
    perror(path);
    exit(1);
  }
  fclose(file);
  return values;
}

int main(void) {
  vad_detector* detector = vad_create(read_tensor, NULL);
  if (detector == NULL) return 1;
  FILE* audio = fopen("samples.f32", "rb");
  if (audio == NULL) return 1;
  float samples[VAD_FRAME];
  while (fread(samples, sizeof(samples), 1, audio) == 1) {
    printf("%.7f\n", vad_process(detector, samples));
  }
  fclose(audio);
  vad_destroy(detector);
  return 0;
}
