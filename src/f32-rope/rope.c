#include "../../gen/families.h"
#include "../runtime/checks.h"
#include "frequency.h"

// Pairs whose tables are on the stack at a time.
#define KILN_ROPE_PAIRS 64

// A frequency is the one before times a ratio. Its error grows, so it starts afresh this often.
#define KILN_ROPE_RUN 8

// Some pairs of every head. An element turns with its partner, so a pair's first sine is negated.
typedef struct kiln_rope_table {
  size_t pairs;
  double turns[KILN_ROPE_PAIRS];  // For each position.
  float cosine[2 * KILN_ROPE_PAIRS], sine[2 * KILN_ROPE_PAIRS];
} kiln_rope_table;

// Positions and angles stay below this, where a double holds an angle well enough.
#define KILN_ROPE_LIMIT ((size_t)1 << 28)

static int kiln_rope_is_finite(double x) { return x - x == 0; }

static kiln_status kiln_rope_check(size_t head_size, size_t rotated, size_t last_position,
                                   const kiln_rope_options* options) {
  KILN_TRY(
      KILN_CHECK_FLAGS(options->flags, KILN_REPRODUCIBLE | KILN_ROPE_HALVES, options->reserved));
  if (rotated > head_size || rotated % 2 != 0) return KILN_ERROR_SHAPE_MISMATCH;
  const double base = options->base;
  if (base != 0 && (options->frequencies != NULL || base < 1 || !kiln_rope_is_finite(base))) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  for (size_t i = 0; options->frequencies != NULL && i < rotated / 2; i++) {
    const double angle = options->frequencies[i] * (double)last_position,
                 limit = (double)KILN_ROPE_LIMIT;
    if (!(-limit < angle && angle < limit)) return KILN_ERROR_INVALID_ARGUMENT;
  }
  return last_position < KILN_ROPE_LIMIT ? KILN_OK : KILN_ERROR_INVALID_ARGUMENT;
}

static void kiln_rope_fill(kiln_rope_table* table, double position, uint32_t flags) {
  const size_t pairs = table->pairs;
  float sine[KILN_ROPE_PAIRS], cosine[KILN_ROPE_PAIRS];
  for (size_t i = 0; i < pairs; i++) {
    sine[i] = kiln_rope_angle(kiln_rope_product(position, table->turns[i]));
  }
  kiln_f32_vcos_chosen(flags)(pairs, sine, cosine);
  kiln_f32_vsin_chosen(flags)(pairs, sine, sine);
  const int in_halves = (flags & KILN_ROPE_HALVES) != 0;
  for (size_t i = 0; i < pairs; i++) {
    const size_t first = in_halves ? i : 2 * i, second = first + (in_halves ? pairs : 1);
    table->cosine[first] = table->cosine[second] = cosine[i];
    table->sine[first] = -sine[i];
    table->sine[second] = sine[i];
  }
}

// `half` is the distance to a partner, or 0 if partners are adjacent.
static void kiln_rope_turn(const kiln_rope_table* table, kiln_f32_vrotate_ukernel_fn rotate,
                           size_t half, const float* x, float* y) {
  const size_t pairs = table->pairs;
  float other[2 * KILN_ROPE_PAIRS];
  if (half != 0) {
    KILN_MEMCPY(other, x, pairs * sizeof(float));
    rotate(pairs, x, x + half, table->cosine, table->sine, y);
    rotate(pairs, x + half, other, table->cosine + pairs, table->sine + pairs, y + half);
    return;
  }
  for (size_t i = 0; i < pairs; i++) {
    uint64_t pair;
    KILN_MEMCPY(&pair, x + 2 * i, sizeof(pair));
    pair = pair << 32 | pair >> 32;
    KILN_MEMCPY(other + 2 * i, &pair, sizeof(pair));
  }
  rotate(2 * pairs, x, other, table->cosine, table->sine, y);
}

kiln_status kiln_f32_rope(size_t rows, size_t heads, size_t head_size, size_t position,
                          const float* x, size_t ldx, float* y, size_t ldy,
                          const kiln_rope_options* options) {
  static const kiln_rope_options defaults = KILN_ZEROED;
  if (options == NULL) options = &defaults;
  const size_t rotated = options->rotated != 0 ? options->rotated : head_size;
  const size_t width = kiln_saturating_product(heads, head_size);
  if (width == SIZE_MAX || rows > SIZE_MAX - position) return KILN_ERROR_SIZE_OVERFLOW;
  KILN_TRY(kiln_rope_check(head_size, rotated, rows != 0 ? position + rows - 1 : 0, options));
  kiln_region in, out;
  KILN_TRY(kiln_open_matrix(rows, width, 0, x, ldx, sizeof(float), &in));
  KILN_TRY(kiln_open_matrix(rows, width, 0, y, ldy, sizeof(float), &out));
  if (rows == 0 || width == 0) return KILN_OK;
  if (x == y && (ldx == ldy || rows == 1)) in.extent = 0;  // It may work in place.
  const kiln_region buffers[3] = {
      out, in, kiln_bytes_region(options->frequencies, rotated / 2 * sizeof(double))};
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 1));

  const uint32_t flags = options->flags;
  kiln_f32_vrotate_ukernel_fn rotate = kiln_f32_vrotate_chosen(flags);
  const size_t pairs = rotated / 2, half = (flags & KILN_ROPE_HALVES) != 0 ? pairs : 0;
  const double base = options->base != 0 ? options->base : 10000;
  const double rate = kiln_rope_log(base) / (double)pairs, ratio = kiln_rope_decay(rate);
  double frequency = 1;
  kiln_rope_table table;
  for (size_t first = 0; first < pairs; first += table.pairs) {
    table.pairs = kiln_min(KILN_ROPE_PAIRS, pairs - first);
    for (size_t i = 0; i < table.pairs; i++) {
      const size_t pair = first + i;
      if (options->frequencies != NULL) {
        frequency = options->frequencies[pair];
      } else if (pair != 0 && pair % KILN_ROPE_RUN == 0) {
        frequency = kiln_rope_decay(kiln_rope_product(rate, (double)pair));
      }
      table.turns[i] = frequency * (1 / KILN_ROPE_TWO_PI);
      frequency *= ratio;
    }
    for (size_t row = 0; row < rows; row++) {
      kiln_rope_fill(&table, (double)(position + row), flags);
      for (size_t at = half != 0 ? first : 2 * first; at < width; at += head_size) {
        kiln_rope_turn(&table, rotate, half, x + row * ldx + at, y + row * ldy + at);
      }
    }
  }
  for (size_t row = 0; row < rows && x != y && rotated != head_size; row++) {
    for (size_t at = rotated; at < width; at += head_size) {
      KILN_MEMCPY(y + row * ldy + at, x + row * ldx + at, (head_size - rotated) * sizeof(float));
    }
  }
  return KILN_OK;
}
