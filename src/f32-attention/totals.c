// Each row's totals over the chunks, in double.

#include <float.h>

#include "../../gen/families.h"
#include "block.h"

// A row's reference stays until a score is this far above it. If it followed every new top score,
// the errors of the factors would pile up in the early keys' weights.
#define KILN_ATTENTION_RISE 8.0f

void kiln_attention_start_rows(const kiln_attention_block* block) {
  const kiln_attention_problem* problem = block->problem;
  const size_t group = problem->group, first_query = block->first_row / group;
  const float* sinks = problem->options->sinks;
  kiln_attention_row* row = block->each;
  for (size_t head = block->first_head; head < block->first_head + block->heads; head++) {
    size_t query = first_query, member = block->first_row - first_query * group;
    for (size_t r = 0; r < block->rows; r++, row++) {
      row->query = query;
      row->head = head * group + member;
      row->reference = sinks != NULL ? sinks[row->head] : 0;
      row->weight = sinks != NULL && !(row->reference < -FLT_MAX);
      row->has_totals = 0;
      if (++member == group) member = 0, query++;
    }
  }
}

void kiln_attention_merge(const kiln_attention_block* block, kiln_attention_range rows,
                          kiln_attention_results results, float gain) {
  const kiln_attention_problem* problem = block->problem;
  const size_t size = problem->value_size, stride = kiln_attention_stride(size);
  const size_t count = rows.end - rows.first;
  kiln_attention_row* each = block->each + rows.first;
  float gaps[KILN_ATTENTION_FEW_ROWS], powers[KILN_ATTENTION_FEW_ROWS];
  int has_gaps = 0;
  const kiln_attention_softmax* facts = results.facts;
  for (size_t r = 0; r < count; r++) {
    gaps[r] = powers[r] = 0;
    if (facts[r].weight == 0) continue;
    if (each[r].weight == 0) {
      each[r].reference = facts[r].top;
      continue;
    }
    gaps[r] = facts[r].top - each[r].reference;
    powers[r] = gaps[r] > KILN_ATTENTION_RISE ? -gaps[r] : gaps[r];
    has_gaps = 1;
  }
  if (has_gaps) kiln_f32_vexp_chosen(problem->class_flags)(count, powers, powers);

  for (size_t r = 0; r < count; r++) {
    kiln_attention_row* row = &each[r];
    double* totals = block->totals + (rows.first + r) * size;
    float factor = has_gaps ? powers[r] : 1;
    if (facts[r].weight == 0) continue;
    if (gaps[r] > KILN_ATTENTION_RISE) {
      // Adding +0 settles the sign of a zero, and keeps a compiler from fusing the next sum.
      for (size_t i = 0; row->has_totals && i < size; i++) {
        totals[i] = totals[i] * (double)factor + 0;
      }
      row->weight = row->weight * (double)factor + 0;
      row->reference = facts[r].top;
      factor = 1;
    }
    problem->table->merge(size, results.sums + r * stride, factor * gain, totals, !row->has_totals);
    row->weight += (double)factor * (double)facts[r].weight;
    row->has_totals = 1;
  }
}

int kiln_attention_finish(const kiln_attention_block* block, size_t index, float* spare) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_row* row = &block->each[index];
  const size_t n = problem->v.size, size = problem->value_size;
  const double* totals = block->totals + index * size;
  float* y = problem->y + row->query * problem->ldy + row->head * n;
  if (!row->has_totals) {
    for (size_t i = 0; i < n; i++) y[i] = 0;
    return 1;
  }
  float* whole = n == size ? y : spare;
  const int is_finite = problem->table->narrow(size, totals, 1 / row->weight, whole);
  if (n != size) KILN_MEMCPY(y, whole, n * sizeof(float));
  // A mean of finite values is finite, though rounding may take it past the largest float.
  for (size_t i = 0; block->is_careful && i < n; i++) {
    if (totals[i] - totals[i] != 0) continue;
    y[i] = y[i] > FLT_MAX ? FLT_MAX : y[i] < -FLT_MAX ? -FLT_MAX : y[i];
  }
  return is_finite;
}
