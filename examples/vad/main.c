// Prints the probability of speech for every 32 ms of a recording, or the stretches of speech.
#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "examples/vad/container.h"
#include "examples/vad/safetensors.h"

static const char USAGE[] =
    "usage: vad [--segments] MODEL.safetensors AUDIO.wav\n"
    "Prints one probability of speech for each 512 samples of 16 kHz mono audio.\n"
    "  --segments  print the start and end of each stretch of speech instead, in seconds\n";

// Speech starts above one threshold, and ends after a pause below a lower one.
static const float START_ABOVE = 0.5f;
static const float END_BELOW = 0.35f;
enum { PAUSE_FRAMES = 4 };

static SNDFILE* open_audio(int file, const char* path, SF_INFO* info) {
  SNDFILE* audio = sf_open_fd(file, SFM_READ, info, SF_TRUE);
  if (audio == NULL) {
    fprintf(stderr, "vad: %s: %s\n", path, sf_strerror(NULL));
    return NULL;
  }
  if (info->samplerate != VAD_SAMPLE_RATE) {
    fprintf(stderr, "vad: %s: the sample rate is %d Hz, but the model needs %d Hz\n", path,
            info->samplerate, VAD_SAMPLE_RATE);
  } else if (info->channels != 1) {
    fprintf(stderr, "vad: %s: it has %d channels, but the model needs one\n", path, info->channels);
  } else {
    return audio;
  }
  sf_close(audio);
  return NULL;
}

typedef struct detection {
  float* probabilities;
  size_t frames;
  sf_count_t samples;
} detection;

// Returns what went wrong, or null.
static const char* process(vad_detector* detector, SNDFILE* audio, detection* found) {
  for (size_t capacity = 0;;) {
    float samples[VAD_FRAME] = {0};
    const sf_count_t count = sf_read_float(audio, samples, VAD_FRAME);
    if (count == 0) return NULL;
    for (sf_count_t i = 0; i < count; i++) {
      if (!isfinite(samples[i])) return "a sample is NaN or infinite";
    }
    if (found->frames == capacity) {
      capacity = 2 * capacity + 1024;
      float* larger = realloc(found->probabilities, capacity * sizeof(float));
      if (larger == NULL) return "out of memory";
      found->probabilities = larger;
    }
    const float probability = vad_process(detector, samples);
    if (isnan(probability))
      return "the network overflowed: a sample is far outside [-1, 1], or a weight is huge";
    found->probabilities[found->frames++] = probability;
    found->samples += count;
  }
}

// Gathers everything before anything is printed, so that a failure leaves no partial result.
static int detect(vad_detector* detector, const char* path, detection* found) {
  const int file = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY);
  if (file < 0) {
    fputs("vad: ", stderr);
    perror(path);
    return 0;
  }
  SF_INFO info = {0};
  SNDFILE* audio = open_audio(file, path, &info);
  if (audio == NULL) return 0;
  const char* fault = process(detector, audio, found);
  if (fault == NULL) fault = container_fault(file, &info, found->samples);
  if (fault != NULL) fprintf(stderr, "vad: %s: %s\n", path, fault);
  sf_close(audio);  // It closes `file` too.
  return fault == NULL;
}

static void print_segments(const detection* found) {
  for (size_t start = 0; start < found->frames; start++) {
    if (!(found->probabilities[start] > START_ABOVE)) continue;
    size_t end = start + 1;
    for (size_t i = end; i < found->frames && i < end + PAUSE_FRAMES; i++) {
      if (found->probabilities[i] >= END_BELOW) end = i + 1;
    }
    const double last = end == found->frames ? (double)found->samples : (double)end * VAD_FRAME;
    printf("%.3f %.3f\n", (double)start * VAD_FRAME / VAD_SAMPLE_RATE, last / VAD_SAMPLE_RATE);
    start = end;
  }
}

int main(int argc, char** argv) {
  int segments = 0;
  int help = 0;
  const struct option options[] = {
      {"segments", no_argument, &segments, 1}, {"help", no_argument, &help, 1}, {NULL, 0, NULL, 0}};
  int option = 0;
  while (option == 0) option = getopt_long(argc, argv, "", options, NULL);
  if (help || option != -1 || argc - optind != 2) {
    fputs(USAGE, help ? stdout : stderr);
    return help ? 0 : 2;
  }
  // `bazel run` starts in another folder than the user's, where relative paths would be lost.
  const char* folder = getenv("BUILD_WORKING_DIRECTORY");
  if (folder != NULL && chdir(folder) != 0) {
    perror(folder);
    return 1;
  }

  vad_detector* detector = vad_create_from_safetensors(argv[optind]);
  detection found = {NULL, 0, 0};
  const int succeeded = detector != NULL && detect(detector, argv[optind + 1], &found);
  if (succeeded && segments) print_segments(&found);
  for (size_t i = 0; succeeded && !segments && i < found.frames; i++) {
    printf("%.7f\n", found.probabilities[i]);
  }
  free(found.probabilities);
  vad_destroy(detector);
  return succeeded && fflush(stdout) == 0 ? 0 : 1;
}
