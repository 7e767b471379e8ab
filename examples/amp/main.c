// Plays a recording through a model of a guitar amplifier, in the blocks of an audio callback.
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "examples/amp/audio_file.h"
#include "examples/amp/fail.h"
#include "examples/amp/nam_file.h"

static const char USAGE[] =
    "usage: amp [--size S] MODEL.nam IN.wav OUT.wav\n"
    "Runs a Neural Amp Modeler LSTM or WaveNet on each channel, and writes a float WAV.\n"
    "If the file holds models of several sizes, S picks one: from 0, the smallest, to 1, the "
    "default.\n";

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void require_distinct(const char* input, const char* output) {
  struct stat a, b;
  if (stat(input, &a) == 0 && stat(output, &b) == 0 && a.st_dev == b.st_dev &&
      a.st_ino == b.st_ino) {
    FAIL("%s: the output would overwrite the input, %s", output, input);
  }
}

static void require_finite(const recording* audio, const char* path, const char* fault) {
  for (size_t i = 0; i < audio->frames * audio->channels; i++) {
    if (!isfinite(audio->samples[i]))
      FAIL("%s: %s at sample %zu", path, fault, i / audio->channels);
  }
}

// Replaces one channel by the model's output. Returns the seconds that took.
static double play(amp_model* model, const recording* audio, size_t channel) {
  amp_start(model);
  const double start = now();
  for (size_t done = 0; done < audio->frames; done += AMP_BLOCK) {
    const size_t count = audio->frames - done < AMP_BLOCK ? audio->frames - done : AMP_BLOCK;
    float* samples = audio->samples + done * audio->channels + channel;
    float in[AMP_BLOCK], out[AMP_BLOCK];
    for (size_t i = 0; i < count; i++) in[i] = samples[i * audio->channels];
    model->process(model, count, in, out);
    for (size_t i = 0; i < count; i++) samples[i * audio->channels] = out[i];
  }
  return now() - start;
}

int main(int argc, char** argv) {
  static const struct option options[] = {
      {"size", required_argument, NULL, 's'}, {"help", no_argument, NULL, 'h'}, {NULL, 0, NULL, 0}};
  double size = 1;
  int option = 0;
  while ((option = getopt_long(argc, argv, "h", options, NULL)) == 's') {
    char* end = NULL;
    size = strtod(optarg, &end);
    if (end == optarg || *end != '\0' || !(size >= 0 && size <= 1))
      FAIL("--size takes a number from 0 to 1, not '%s'", optarg);
  }
  if (option != -1 || argc - optind != 3) {
    fputs(USAGE, option == 'h' ? stdout : stderr);
    return option == 'h' ? 0 : 2;
  }
  const char *model_path = argv[optind], *in_path = argv[optind + 1], *out_path = argv[optind + 2];
  // `bazel run` starts in another folder than the user's, where relative paths would be lost.
  const char* folder = getenv("BUILD_WORKING_DIRECTORY");
  if (folder != NULL && chdir(folder) != 0) FAIL("%s: %s", folder, strerror(errno));
  require_distinct(model_path, out_path);
  require_distinct(in_path, out_path);

  size_t sample_rate = 0;
  amp_model* model = nam_load(model_path, size, &sample_rate);
  const recording audio = audio_read(in_path);
  if (sample_rate != 0 && audio.sample_rate != sample_rate) {
    FAIL("%s: the sample rate is %zu Hz, but the model needs %zu Hz", in_path, audio.sample_rate,
         sample_rate);
  }
  require_finite(&audio, in_path, "it is NaN or infinite");
  double seconds = 0;
  for (size_t channel = 0; channel < audio.channels; channel++)
    seconds += play(model, &audio, channel);
  require_finite(&audio, model_path, "the model overflows");
  audio_write(out_path, &audio);

  const double length = (double)audio.frames / (double)audio.sample_rate;
  printf("%.3f s of audio took %.3f s: %.2f%% of real time\n", length, seconds,
         audio.frames == 0 ? 0 : 100 * seconds / length);
  free(audio.samples);
  amp_destroy(model);
  return 0;
}
