// What `kiln test` adds to the self-test: a search of each domain, and guard pages. It needs POSIX.
#ifndef KILN_STANDALONE_EXAMINE_H_
#define KILN_STANDALONE_EXAMINE_H_

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../test/harness/portable/row_patterns.h"
#include "check.h"

// The domain's ends, zeros, NaN, every normal magnitude, and the ranges where functions bend.
static double kiln_draw_anywhere(const kiln_spec* spec, size_t argument, uint32_t* seed) {
  const kiln_spec_argument* domain = &spec->arguments[argument];
  const int pick = (int)(16 * kiln_random(seed));
  const double share = kiln_random(seed);
  const double sign = kiln_random(seed) < 0.5 ? -1 : 1;
  const int is_float = spec->input_type == KILN_SPEC_F32;
  const double specials[] = {0, 1, is_float ? FLT_MAX : DBL_MAX, INFINITY,
                             argument < spec->inputs ? NAN : 0.5};
  const int exponent = (int)(kiln_random(seed) * (is_float ? 254 : 2046)) - (is_float ? 126 : 1022);
  double value = domain->lowest + share * (domain->highest - domain->lowest);
  if (!isfinite(value) || pick < 8) value = sign * share * (pick < 6 ? 1 : 100);
  if (pick < 4) value = sign * ldexp(1 + share, exponent);
  if (pick == 0) value = sign * specials[(int)(5 * share)];
  if (pick >= 12 || domain->role != KILN_ROLE_ELEMENT || kiln_spec_is_byte(spec->input_type)) {
    return kiln_draw(spec, argument, seed);
  }
  return kiln_spec_round(spec->input_type, kiln_draw_clamped(domain, value));
}

// For a conversion: any 16-bit value, and half the time the tie beyond it.
static double kiln_draw_half(const kiln_spec* spec, size_t argument, uint32_t* seed) {
  const int widens = kiln_spec_is_half(spec->input_type);
  const kiln_spec_type half = widens ? spec->input_type : spec->output_type;
  double value = kiln_spec_from_half(half, (uint16_t)(65536 * kiln_random(seed)));
  if (!widens && isfinite(value) && kiln_random(seed) < 0.5) {
    value += copysign(kiln_spec_ulp(half, value) / 2, value);
  }
  return kiln_draw_clamped(&spec->arguments[argument], value);
}

static uint32_t kiln_search_seed(uint32_t round) { return round * UINT32_C(2654435761); }

static const char* kiln_search(const kiln_subject* subject) {
  kiln_trial trial;
  const kiln_spec* spec = subject->spec;
  kiln_trial_init(&trial, spec, KILN_CHECKED_SIZE);
  const char* failure = NULL;
  for (uint32_t round = 0; round < 100 && failure == NULL; round++) {
    const int by_halves = kiln_spec_is_half(spec->input_type) ||
                          (kiln_spec_is_half(spec->output_type) && round % 2 == 0);
    kiln_trial_fill(&trial, KILN_CHECKED_SIZE, by_halves ? kiln_draw_half : kiln_draw_anywhere,
                    kiln_search_seed(round));
    failure = kiln_check_bound(subject, &trial, KILN_CHECKED_SIZE);
  }
  free(trial.memory);
  return failure;
}

// In a row, one extreme value would hide all the others, so rows follow patterns instead.
static const char* kiln_search_rows(const kiln_subject* subject) {
  enum { kLongest = 20011 };
  kiln_trial trial;
  kiln_trial_init(&trial, subject->spec, kLongest);
  const char* failure = NULL;
  uint32_t round = 0;
  for (size_t n = 0; n <= kLongest && failure == NULL; n = n < 70 ? n + 1 : 3 * n + 1) {
    for (kiln_row_pattern pattern = 0; pattern < KILN_ROW_PATTERNS && failure == NULL; pattern++) {
      kiln_trial_fill(&trial, n, kiln_draw, kiln_search_seed(round++));
      kiln_row_pattern_fill(subject->spec, pattern, n, (void*)trial.inputs[0],
                            kiln_search_seed(round++));
      failure = kiln_check_bound(subject, &trial, n);
      if (failure == NULL) continue;
      snprintf(kiln_failure + strlen(kiln_failure), 64, ", in a row with %s",
               kiln_row_pattern_name(pattern));
    }
  }
  free(trial.memory);
  return failure;
}

// A multiple of any page size, and room for the longest buffer.
enum { KILN_GUARDED_BYTES = 1 << 16 };

// Memory between two inaccessible stretches. It lasts as long as the process.
static char* kiln_guarded_memory(void) {
  char* start = (char*)mmap(NULL, (size_t)3 * KILN_GUARDED_BYTES, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED ||
      mprotect(start + KILN_GUARDED_BYTES, KILN_GUARDED_BYTES, PROT_READ | PROT_WRITE) != 0) {
    perror("guard pages");
    exit(2);
  }
  return start + KILN_GUARDED_BYTES;
}

// Whether a call with every buffer against a guard repeats `whole`. Input `shared`, if there is
// one, is also the first output.
static int kiln_repeats_at_guards(const kiln_subject* subject, const kiln_trial* whole,
                                  char* const* memory, size_t n, int at_end, size_t shared) {
  const kiln_spec* spec = subject->spec;
  const size_t input_bytes = n * kiln_spec_size(spec->input_type);
  kiln_trial placed = *whole;
  // NOLINTBEGIN(clang-analyzer-core.NonNullParamChecker): every buffer has its memory.
  for (size_t i = 0; i < kiln_spec_written(spec); i++) {
    const size_t output_bytes = kiln_spec_written_bytes(spec, i, n);
    char* output = memory[spec->inputs + i] + (at_end ? KILN_GUARDED_BYTES - output_bytes : 0);
    placed.outputs[i] = memset(output, 0xA5, output_bytes);
  }
  for (size_t i = 0; i < spec->inputs; i++) {
    void* input = memory[i] + (at_end ? KILN_GUARDED_BYTES - input_bytes : 0);
    placed.inputs[i] =
        memcpy(i == shared ? placed.outputs[0] : input, whole->inputs[i], input_bytes);
  }
  // NOLINTEND(clang-analyzer-core.NonNullParamChecker)
  kiln_call_kernel(subject, &placed, n);
  for (size_t i = 0; i < kiln_spec_written(spec); i++) {
    const size_t output_bytes = kiln_spec_written_bytes(spec, i, n);
    if (memcmp(placed.outputs[i], whole->outputs[i], output_bytes) != 0) return 0;
  }
  return 1;
}

static const char* kiln_check_at_guards(const kiln_subject* subject) {
  const kiln_spec* spec = subject->spec;
  char* memory[KILN_SPEC_MAX_OPERANDS + KILN_SPEC_MAX_WRITTEN] = {NULL};
  for (size_t i = 0; i < spec->inputs + kiln_spec_written(spec); i++) {
    memory[i] = kiln_guarded_memory();
  }
  kiln_trial whole;
  kiln_trial_init(&whole, spec, KILN_CHECKED_SIZE);
  kiln_call_kernel(subject, &whole, KILN_CHECKED_SIZE);
  const size_t first_shared = kiln_spec_works_in_place(spec) ? 0 : spec->inputs;
  const char* failure = NULL;
  for (size_t n = 0; n < KILN_CHECKED_SIZE && failure == NULL; n = kiln_next_size(n)) {
    failure = kiln_expect_size(subject, &whole, n);
    for (size_t shared = first_shared; shared <= spec->inputs; shared++) {
      if (!kiln_repeats_at_guards(subject, &whole, memory, n, 0, shared) ||
          !kiln_repeats_at_guards(subject, &whole, memory, n, 1, shared)) {
        failure = "it gives other results against a guard page, or in place";
      }
    }
  }
  free(whole.memory);
  return failure;
}

// Lets this process see what a child was doing when it died.
static void kiln_share_activity(void) {
  if (kiln_current == &kiln_own_activity) {
    void* shared = mmap(NULL, sizeof(kiln_activity), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
      perror("shared memory");
      exit(2);
    }
    kiln_current = (kiln_activity*)shared;
  }
  kiln_current->callee = NULL;
}

// A sanitizer ends the child with an exit status, and not a signal.
static void kiln_report_crash(const kiln_subject* subject, int status) {
  const kiln_spec* spec = subject->spec;
  const char* callee = kiln_current->callee;
  printf("FAILED   %s: it crashed in the %s, with %s %d", subject->name,
         callee != NULL ? callee : "test itself, perhaps after a stray write",
         WIFSIGNALED(status) ? "signal" : "status",
         WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
  if (callee != NULL) {
    printf(": n = %lu", (unsigned long)kiln_current->n);
    for (size_t i = 0; i < spec->inputs; i++) {
      if (kiln_current->null_inputs >> i & 1) printf(", %s = null", spec->arguments[i].name);
    }
    for (size_t i = 0; i < kiln_spec_written(spec); i++) {
      if (kiln_current->null_written >> i & 1) printf(", %s = null", spec->written_names[i]);
    }
  }
  printf("\n");
}

// Prints the verdict, and returns whether it is good. A child process takes any fault.
static int kiln_examine(const kiln_subject* subject) {
  kiln_share_activity();
  fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    const char* const units[] = {"ULP", "absolute", "relative"};
    const char* failure = kiln_check(subject);
    const int is_row = subject->spec->expect_row != NULL;
    if (failure == NULL) failure = is_row ? kiln_search_rows(subject) : kiln_search(subject);
    if (failure == NULL) failure = kiln_check_at_guards(subject);
    if (failure != NULL) printf("FAILED   %s: %s\n", subject->name, failure);
    if (failure == NULL)
      printf("ok       %s: worst error %.3g %s\n", subject->name, kiln_worst_error,
             units[subject->error_unit]);
    exit(failure != NULL);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) {
    perror("running a kernel");
    exit(2);
  }
  if (WIFSIGNALED(status) || kiln_current->callee != NULL) kiln_report_crash(subject, status);
  return status == 0;
}

#endif  // KILN_STANDALONE_EXAMINE_H_
