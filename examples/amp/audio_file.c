#include "examples/amp/audio_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sndfile.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "examples/amp/fail.h"
#include "examples/vad/container.h"

// A WAV's length has 32 bits, and includes its header.
enum { MOST_SAMPLES = (1 << 30) - (1 << 12) };

recording audio_read(const char* path) {
  const int file = open(path, O_RDONLY);
  if (file < 0) FAIL("%s: %s", path, strerror(errno));
  SF_INFO info = {0};
  SNDFILE* sound = sf_open_fd(file, SFM_READ, &info, SF_TRUE);
  if (sound == NULL) FAIL("%s: %s", path, sf_strerror(NULL));
  recording audio = {0, (size_t)info.channels, (size_t)info.samplerate, NULL};
  // A pipe's header need not know the length.
  for (size_t room = 1 << 12;; room *= 2) {
    float* larger = realloc(audio.samples, room * audio.channels * sizeof(float));
    if (larger == NULL) FAIL("%s: there is no memory for it", path);
    audio.samples = larger;
    audio.frames += (size_t)sf_readf_float(sound, audio.samples + audio.frames * audio.channels,
                                           (sf_count_t)(room - audio.frames));
    if (audio.frames * audio.channels > MOST_SAMPLES)
      FAIL("%s: it is too long for a float WAV", path);
    if (audio.frames < room) break;
  }
  const char* fault = container_fault(file, &info, (sf_count_t)audio.frames);
  if (fault != NULL) FAIL("%s: %s", path, fault);
  sf_close(sound);  // It closes `file` too.
  return audio;
}

// Returns what went wrong, or null.
static const char* write_wav(int file, const recording* audio) {
  static char fault[256];
  SF_INFO info = {.samplerate = (int)audio->sample_rate,
                  .channels = (int)audio->channels,
                  .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SNDFILE* sound = sf_open_fd(file, SFM_WRITE, &info, SF_FALSE);
  if (sound == NULL) return sf_strerror(NULL);
  // That chunk holds the time, so equal runs would give different files.
  sf_command(sound, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
  const sf_count_t frames = (sf_count_t)audio->frames;
  const int is_whole = sf_writef_float(sound, audio->samples, frames) == frames;
  snprintf(fault, sizeof(fault), "%s", sf_strerror(sound));
  const int error = sf_close(sound);
  return !is_whole ? fault : error != 0 ? sf_error_number(error) : NULL;
}

// Writes beside the target, then renames, so that no one ever sees half a file.
void audio_write(const char* path, const recording* audio) {
  char resolved[PATH_MAX], draft[PATH_MAX + 32];
  struct stat old;
  const int exists = stat(path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) FAIL("%s: it is not a regular file", path);
  const char* target = realpath(path, resolved) != NULL ? resolved : path;  // A link stays one.
  snprintf(draft, sizeof(draft), "%s.%ld.part", target, (long)getpid());

  // A signal now would leave the draft behind.
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  const int file = open(draft, O_WRONLY | O_CREAT | O_EXCL, exists ? old.st_mode & 0777 : 0666);
  if (file < 0) FAIL("%s: %s", path, strerror(errno));
  const char* fault = write_wav(file, audio);
  if (fault == NULL && (close(file) != 0 || rename(draft, target) != 0)) fault = strerror(errno);
  if (fault != NULL) {
    unlink(draft);
    FAIL("%s: %s", path, fault);
  }
  sigprocmask(SIG_SETMASK, &before, NULL);
}
