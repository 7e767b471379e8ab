// Times the candidates of one op in turns, so that a busy moment slows them all alike.
#ifndef KILN_STANDALONE_RACE_H_
#define KILN_STANDALONE_RACE_H_

#include <time.h>

#include "check.h"

static double kiln_seconds(void) {
#ifdef CLOCK_MONOTONIC
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
#else
  return (double)clock() / CLOCKS_PER_SEC;
#endif
}

// Short enough to fit between interruptions, and long enough for this clock to resolve.
static double kiln_sample_seconds(void) {
  double tick = 1;
  for (int i = 0; i < 5; i++) {
    const double start = kiln_seconds();
    double now = start;
    while (now == start) now = kiln_seconds();
    tick = fmin(tick, now - start);
  }
  return fmax(100e-6, 100 * tick);
}

static double kiln_time(const kiln_trial* trial, const kiln_subject* subject, size_t size,
                        size_t repeats) {
  const double start = kiln_seconds();
  kiln_trial_run(trial, subject->function, size, repeats);
  return kiln_seconds() - start;
}

typedef struct kiln_runner {
  const kiln_subject* subject;
  size_t repeats;
  double best[KILN_ROUNDS];  // Seconds for all its repeats.
} kiln_runner;

static void kiln_run_rounds(kiln_runner* runners, size_t count, size_t size) {
  const double sample = kiln_sample_seconds();
  const double round_seconds = 0.005 * (double)count;
  kiln_trial trial;
  kiln_trial_init(&trial, runners->subject->spec, size);
  for (kiln_runner* runner = runners; runner < runners + count; runner++) {
    // The better of two, since one interruption would end this too early.
    runner->repeats = 1;
    while (fmin(kiln_time(&trial, runner->subject, size, runner->repeats),
                kiln_time(&trial, runner->subject, size, runner->repeats)) < sample) {
      runner->repeats *= 2;
    }
  }
  for (int round = 0; round < KILN_ROUNDS; round++) {
    const double end = kiln_seconds() + round_seconds;
    for (int turn = 0; turn < 3 || kiln_seconds() < end; turn++) {
      for (kiln_runner* runner = runners; runner < runners + count; runner++) {
        const double taken = kiln_time(&trial, runner->subject, size, runner->repeats);
        if (turn == 0 || taken < runner->best[round]) runner->best[round] = taken;
      }
    }
  }
  free(trial.memory);
}

// Checks the subjects, times those that are right, and prints both results as TOML.
static void kiln_race(const kiln_subject* subjects, size_t count, size_t size) {
  kiln_runner* runners = (kiln_runner*)kiln_allocate(count * sizeof(kiln_runner));
  size_t entered = 0;
  for (const kiln_subject* subject = subjects; subject < subjects + count; subject++) {
    if (!kiln_can_run(subject)) continue;
    const char* failure = kiln_check(subject);
    if (failure != NULL) printf("wrong.%s = \"%s\"\n", subject->name, failure);
    if (failure == NULL) runners[entered++].subject = subject;
  }
  // A comment, so that the report still reads where a console mixes the two streams.
  fprintf(stderr, "# Timing %u candidates of %s\n", (unsigned)entered, subjects->spec->op);
  if (entered != 0) kiln_run_rounds(runners, entered, size);
  for (const kiln_runner* runner = runners; runner < runners + entered; runner++) {
    printf("times.%s = [", runner->subject->name);
    for (int round = 0; round < KILN_ROUNDS; round++) {
      const double elements = (double)runner->repeats * (double)size;
      printf("%s%.5g", round == 0 ? "" : ", ", runner->best[round] * 1e9 / elements);
    }
    printf("]\n");
  }
  fflush(stdout);
  free(runners);
}

#endif  // KILN_STANDALONE_RACE_H_
