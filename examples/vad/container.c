// Both formats are a header of 12 bytes, then chunks: a name of 4 letters, a 32-bit length, and
// that many bytes, padded to an even count.
#include "examples/vad/container.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_HEADER = 12, CHUNK_HEADER = 8, NAME = 4 };

// Programs that write to a pipe declare a huge length, since they cannot know the true one.
static const int64_t UNKNOWN_LENGTH = 0x7F000000;

static const char TRUNCATED[] = "the file is truncated";
static const char UNFINISHED[] = "its header declares no samples, but data follows";

typedef struct chunk {
  char name[NAME];
  int64_t start, length;  // Of its contents.
} chunk;

static int is_chunk_name(const char* name) {
  for (int i = 0; i < NAME; i++) {
    if (!isprint((unsigned char)name[i])) return 0;
  }
  return 1;
}

static int read_chunk(int file, int64_t at, int big_endian, chunk* found) {
  unsigned char header[CHUNK_HEADER];
  if (pread(file, header, sizeof(header), at) != CHUNK_HEADER) return 0;
  memcpy(found->name, header, NAME);
  found->start = at + CHUNK_HEADER;
  found->length = 0;
  for (int i = 0; i < 4; i++) {
    found->length = found->length * 256 + header[big_endian ? NAME + i : CHUNK_HEADER - 1 - i];
  }
  return 1;
}

static int64_t end_of(const chunk* each) { return each->start + each->length + each->length % 2; }

static const char* fault_in_file(int file, int64_t size, sf_count_t samples) {
  chunk each;
  if (!read_chunk(file, 0, 0, &each)) return NULL;
  const int is_aiff = memcmp(each.name, "FORM", NAME) == 0;
  const int big_endian = is_aiff || memcmp(each.name, "RIFX", NAME) == 0;
  if (!big_endian && memcmp(each.name, "RIFF", NAME) != 0) return NULL;

  int64_t at = FILE_HEADER;
  do {
    if (!read_chunk(file, at, big_endian, &each)) return NULL;
    at = end_of(&each);
  } while (memcmp(each.name, is_aiff ? "SSND" : "data", NAME) != 0);
  if (each.length < UNKNOWN_LENGTH && each.start + each.length > size) return TRUNCATED;
  if (samples != 0 || at >= size) return NULL;

  // A recorder that is interrupted leaves the length 0. In a file that is truly empty, only other
  // chunks can follow.
  const int is_empty = read_chunk(file, at, big_endian, &each) && is_chunk_name(each.name) &&
                       each.start + each.length <= size;
  return is_empty ? NULL : UNFINISHED;
}

// A pipe's header cannot be read again, but libsndfile has kept its count of samples.
static const char* fault_in_pipe(int file, const SF_INFO* info, sf_count_t samples) {
  const int is_known = info->frames < UNKNOWN_LENGTH / (int64_t)sizeof(double);
  if (is_known && samples < info->frames) return TRUNCATED;
  char next[NAME] = {0};
  return samples == 0 && read(file, next, NAME) > 0 && !is_chunk_name(next) ? UNFINISHED : NULL;
}

const char* container_fault(int file, const SF_INFO* info, sf_count_t samples) {
  struct stat status;
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
    return fault_in_pipe(file, info, samples);
  }
  return samples < info->frames ? TRUNCATED : fault_in_file(file, status.st_size, samples);
}
