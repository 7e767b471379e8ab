// Cuts attention into blocks and tasks, and lays out their memory.
//
// A task usually takes its blocks through all keys. With too few rows for that, threads share the
// chunks instead: in each round they store the results of some, which are then merged in order.

#include "../../gen/families.h"
#include "../runtime/tasks.h"
#include "block.h"
#include "options.h"

// The most rows of a block. Each block widens the keys and values again.
#define KILN_ATTENTION_BLOCK (24 * KILN_ATTENTION_BAND)
// With more rows than this in all, threads do not share chunks.
#define KILN_ATTENTION_SHARING_ROWS 128
// Each thread's part of a round is at most so many chunks, and unless it is one, so many bytes.
#define KILN_ATTENTION_ROUND 16
#define KILN_ATTENTION_ROUND_BYTES ((size_t)192 << 10)
// The fewest multiply-adds that are worth a task.
#define KILN_ATTENTION_TASK_WORK ((size_t)1 << 16)

// Memory is handed out from `start`, or only counted if that is null.
typedef struct kiln_attention_arena {
  char* start;
  size_t used;
} kiln_attention_arena;

KILN_INLINE void* kiln_attention_take(kiln_attention_arena* arena, size_t bytes) {
  void* taken = arena->start != NULL ? arena->start + arena->used : NULL;
  arena->used += (bytes + KILN_ALIGNMENT - 1) / KILN_ALIGNMENT * KILN_ALIGNMENT;
  return taken;
}

KILN_INLINE size_t kiln_attention_result_bytes(size_t rows, size_t value_size) {
  return rows *
         (kiln_attention_stride(value_size) * sizeof(float) + sizeof(kiln_attention_softmax));
}

KILN_INLINE kiln_attention_results kiln_attention_take_results(kiln_attention_arena* arena,
                                                               size_t rows, size_t value_size) {
  kiln_attention_results results;
  results.sums =
      (float*)kiln_attention_take(arena, rows * kiln_attention_stride(value_size) * sizeof(float));
  results.facts =
      (kiln_attention_softmax*)kiln_attention_take(arena, rows * sizeof(*results.facts));
  return results;
}

// What decides the size of a thread's scratch.
typedef struct kiln_attention_needs {
  size_t rows, band;  // The most in a block, and in a band.
  size_t key_size, value_size;
  int is_strided, packs, shares;
} kiln_attention_needs;

// Returns the bytes of one thread's scratch.
KILN_INLINE size_t kiln_attention_lay_out(const kiln_attention_needs* needs, char* scratch,
                                          kiln_attention_block* block) {
  kiln_attention_arena arena = {scratch, 0};
  const size_t rows = needs->rows, key_size = needs->key_size, value_size = needs->value_size;
  const size_t floats = sizeof(float), scores = needs->band * KILN_ATTENTION_SCORES * floats;
  block->chunk = (kiln_attention_chunk*)kiln_attention_take(&arena, sizeof(*block->chunk));
  block->each = (kiln_attention_row*)kiln_attention_take(&arena, rows * sizeof(*block->each));
  block->q = (float*)kiln_attention_take(&arena, rows * kiln_attention_stride(key_size) * floats);
  block->scores = (float*)kiln_attention_take(&arena, scores);
  block->results = kiln_attention_take_results(&arena, needs->shares ? 1 : needs->band, value_size);
  block->totals = (double*)kiln_attention_take(
      &arena, (needs->shares ? 1 : rows) * value_size * sizeof(double));
  block->more_scores =
      (float*)kiln_attention_take(&arena, key_size > KILN_ATTENTION_SEGMENT ? scores : 0);
  if (needs->packs) {
    block->key_panel = (char*)kiln_attention_take(&arena, KILN_ATTENTION_CHUNK * key_size * floats);
    block->value_panel =
        (char*)kiln_attention_take(&arena, KILN_ATTENTION_CHUNK * value_size * floats);
  }
  if (!needs->is_strided) return arena.used;
  block->rows_at = (const char**)kiln_attention_take(
      &arena, (2 * KILN_ATTENTION_CHUNK + KILN_ATTENTION_AHEAD) * sizeof(char*));
  block->stage = (char*)kiln_attention_take(&arena, 16 * kiln_max(key_size, value_size) * floats);
  return arena.used;
}

// Returns the bytes that threads share: all rows' totals, and their results for so many chunks.
KILN_INLINE size_t kiln_attention_lay_out_all(size_t rows, size_t chunks, size_t value_size,
                                              char* memory, kiln_attention_block* all) {
  kiln_attention_arena arena = {memory, 0};
  all->each = (kiln_attention_row*)kiln_attention_take(&arena, rows * sizeof(*all->each));
  all->totals = (double*)kiln_attention_take(&arena, rows * value_size * sizeof(double));
  all->results = kiln_attention_take_results(&arena, chunks * rows, value_size);
  return arena.used;
}

typedef struct kiln_attention_plan {
  const kiln_attention_problem* problem;
  size_t threads, tasks;
  size_t rows;                      // Of each KV head.
  size_t block_heads, head_blocks;  // The last may have fewer heads.
  size_t row_blocks;                // They share the rows evenly.
  kiln_attention_needs needs;
  size_t scratch_bytes, shared_bytes;
  size_t first_chunk, chunks;

  // If threads share chunks: the most of a round, and else 0.
  size_t round_chunks;
  size_t done, count;        // The chunks before this round, and in it.
  kiln_attention_block all;  // Every row, with its results for each chunk of the round.
} kiln_attention_plan;

static void kiln_attention_place(const kiln_attention_plan* plan, char* scratch,
                                 kiln_attention_block* block) {
  kiln_attention_lay_out(&plan->needs, scratch, block);
  block->problem = plan->problem;
  block->band = plan->needs.band;
  block->packs = plan->needs.packs;
  block->is_careful = 0;
}

static void kiln_attention_start(const kiln_attention_block* block) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_tensor* q = &problem->q;
  kiln_f32_vscal_ukernel* const rescale = kiln_f32_vscal_chosen(problem->class_flags);
  kiln_attention_start_rows(block);
  for (size_t r = 0; r < block->heads * block->rows; r++) {
    const kiln_attention_row* row = &block->each[r];
    const void* from = q->data + row->head * q->head_bytes + row->query * q->row_bytes;
    float* to = block->q + r * kiln_attention_stride(problem->key_size);
    rescale(q->size, (const float*)from, problem->scale, to);
    for (size_t i = q->size; i < problem->key_size; i++) to[i] = 0;
  }
}

// Later rows may see more keys, so they come first.
static void kiln_attention_open_block(const kiln_attention_plan* plan, size_t index,
                                      kiln_attention_block* block) {
  block->first_row = 0;
  block->rows = plan->rows;
  if (plan->row_blocks != 1) {
    const size_t part = plan->row_blocks - 1 - index / plan->head_blocks;
    const size_t each = plan->rows / plan->row_blocks, longer = plan->rows % plan->row_blocks;
    block->first_row = part * each + kiln_min(part, longer);
    block->rows = each + (part < longer);
    index %= plan->head_blocks;
  }
  block->first_head = index * plan->block_heads;
  block->heads = kiln_min(plan->block_heads, plan->problem->kv_heads - block->first_head);
  kiln_attention_start(block);
}

static void kiln_attention_take_keys(const kiln_attention_block* block) {
  const size_t first = kiln_attention_visible(block->problem, block->each[0].query).first;
  const size_t end = kiln_attention_visible(block->problem, block->each[block->rows - 1].query).end;
  for (size_t at = first - first % KILN_ATTENTION_CHUNK; at < end; at += KILN_ATTENTION_CHUNK) {
    kiln_attention_take_chunk(block, at, NULL);
  }
}

// A NaN may come from a hidden value, times its weight of zero, and an infinity from a sum of
// finite values. Such a row is computed again, alone. That changes no bit of a finite chunk.
KILN_COLD static void kiln_attention_redo(kiln_attention_block block, kiln_attention_row row) {
  const size_t group = block.problem->group;
  block.first_head = row.head / group;
  block.first_row = row.query * group + row.head % group;
  block.heads = block.rows = 1;
  block.packs = 0;
  block.is_careful = 1;
  kiln_attention_start(&block);
  kiln_attention_take_keys(&block);
  kiln_attention_finish(&block, 0, block.results.sums);
}

// `own` has the thread's scratch, of which a second try takes the first row. It may be `block`.
static void kiln_attention_finish_rows(const kiln_attention_block* block, kiln_attention_range rows,
                                       const kiln_attention_block* own) {
  for (size_t r = rows.first; r < rows.end; r++) {
    block->each[r].is_doubtful = !kiln_attention_finish(block, r, own->results.sums);
  }
  for (size_t r = rows.first; r < rows.end; r++) {
    if (block->each[r].is_doubtful) kiln_attention_redo(*own, block->each[r]);
  }
}

static void kiln_attention_take_blocks(const void* argument, size_t task, char* scratch) {
  const kiln_attention_plan* plan = (const kiln_attention_plan*)argument;
  kiln_attention_block block;
  kiln_attention_place(plan, scratch, &block);
  for (size_t i = task; i < plan->head_blocks * plan->row_blocks; i += plan->tasks) {
    kiln_attention_open_block(plan, i, &block);
    kiln_attention_take_keys(&block);
    const kiln_attention_range rows = {0, block.heads * block.rows};
    kiln_attention_finish_rows(&block, rows, &block);
  }
}

KILN_INLINE kiln_attention_results kiln_attention_result_at(const kiln_attention_plan* plan,
                                                            size_t chunk, size_t row) {
  return kiln_attention_results_from(plan->problem, plan->all.results,
                                     chunk * plan->problem->kv_heads * plan->rows + row);
}

// Each task has a run of one block's chunks, or of several blocks'.
static void kiln_attention_share_chunks(const void* argument, size_t task, char* scratch) {
  const kiln_attention_plan* plan = (const kiln_attention_plan*)argument;
  const size_t units = plan->head_blocks * plan->count, tasks = kiln_min(plan->tasks, units);
  const size_t first = task * units / tasks, end = (task + 1) * units / tasks;
  kiln_attention_block block;
  kiln_attention_place(plan, scratch, &block);
  for (size_t i = first; i < end; i++) {
    const size_t chunk = i % plan->count;
    if (i == first || chunk == 0) kiln_attention_open_block(plan, i / plan->count, &block);
    const size_t position = (plan->first_chunk + plan->done + chunk) * KILN_ATTENTION_CHUNK;
    const kiln_attention_results results =
        kiln_attention_result_at(plan, chunk, block.first_head * plan->rows);
    kiln_attention_take_chunk(&block, position, &results);
  }
}

static size_t kiln_attention_merging_tasks(const kiln_attention_plan* plan) {
  const size_t rows = plan->problem->kv_heads * plan->rows;
  const size_t worth = rows * plan->count * plan->problem->value_size / 8192;
  return kiln_max(kiln_min(kiln_min(plan->threads, rows), worth), 1);
}

static void kiln_attention_merge_round(const void* argument, size_t task, char* scratch) {
  const kiln_attention_plan* plan = (const kiln_attention_plan*)argument;
  const size_t count = plan->problem->kv_heads * plan->rows;
  const size_t tasks = kiln_attention_merging_tasks(plan);
  const kiln_attention_range own = {task * count / tasks, (task + 1) * count / tasks};
  for (size_t first = own.first; first < own.end; first += KILN_ATTENTION_FEW_ROWS) {
    const kiln_attention_range band = {first, kiln_min(first + KILN_ATTENTION_FEW_ROWS, own.end)};
    for (size_t chunk = 0; chunk < plan->count; chunk++) {
      kiln_attention_merge(&plan->all, band, kiln_attention_result_at(plan, chunk, first), 1);
    }
  }
  if (plan->done + plan->count != plan->chunks) return;
  kiln_attention_block block;
  kiln_attention_place(plan, scratch, &block);
  kiln_attention_finish_rows(&plan->all, own, &block);
}

// The one task of a call that shares chunks. It gets all of the memory.
static void kiln_attention_run_rounds(const void* argument, size_t none, char* memory) {
  kiln_attention_plan plan = *(const kiln_attention_plan*)argument;
  const kiln_attention_problem* problem = plan.problem;
  char* scratch = memory + plan.shared_bytes;
  (void)none;
  plan.all.problem = problem;
  plan.all.first_head = plan.all.first_row = 0;
  plan.all.heads = problem->kv_heads;
  plan.all.rows = plan.rows;
  plan.all.is_careful = 0;
  kiln_attention_lay_out_all(problem->kv_heads * plan.rows, plan.round_chunks, problem->value_size,
                             memory, &plan.all);
  kiln_attention_start_rows(&plan.all);
  for (plan.done = 0; plan.done < plan.chunks; plan.done += plan.count) {
    plan.count = KILN_PIECE(plan.chunks - plan.done, plan.round_chunks);
    const size_t takers = kiln_min(plan.tasks, plan.head_blocks * plan.count);
    const size_t mergers = kiln_attention_merging_tasks(&plan);
    const kiln_tasks take = {kiln_attention_share_chunks, &plan, takers,
                             kiln_min(plan.threads, takers), plan.scratch_bytes};
    const kiln_tasks merge = {kiln_attention_merge_round, &plan, mergers, mergers,
                              plan.scratch_bytes};
    kiln_run_tasks_in(&take, problem->options->parallel, scratch);
    kiln_run_tasks_in(&merge, problem->options->parallel, scratch);
  }
}

// The most rows of a head that read the caller's values in place, which each patch widens again. On
// Kiln's cache, it is the most whose products do not prefetch the next chunk.
static size_t kiln_attention_few_rows(const kiln_attention_problem* problem) {
  const int type = problem->v.type;
  const int is_slow = type == KILN_ATTENTION_F16 && !problem->table->keeps_halves;
  if (problem->is_written != NULL || is_slow) return KILN_ATTENTION_PATCH_ROWS;
  return type >= KILN_ATTENTION_Q8_0 ? 8 : 16;
}

// Shapes the blocks for up to `threads`, with at most `most_rows` in each.
static void kiln_attention_cut(kiln_attention_plan* plan, size_t threads, size_t most_rows) {
  const kiln_attention_problem* problem = plan->problem;
  const size_t heads = problem->kv_heads, rows = plan->rows;
  size_t wanted = 1;
  plan->round_chunks = 0;
  plan->row_blocks = rows <= most_rows ? 1 : kiln_divide_up(rows, most_rows);
  if (threads > 1) {
    const size_t first = kiln_attention_visible(problem, 0).first;
    const size_t seen = kiln_min(problem->keys - first, problem->options->window - 1);
    const size_t work = kiln_saturating_product(
        kiln_saturating_product(heads * rows, (problem->key_size + problem->value_size) / 2), seen);
    threads = kiln_min(threads, kiln_max(work / KILN_ATTENTION_TASK_WORK, 1));
    wanted = threads == 1 ? 1 : threads * kiln_tasks_per_thread(work, threads);
    plan->first_chunk = first / KILN_ATTENTION_CHUNK;
    plan->chunks = kiln_divide_up(problem->keys, KILN_ATTENTION_CHUNK) - plan->first_chunk;
  }
  size_t others = 1;  // Tasks for each block of heads.
  if (threads > 1 && heads % threads != 0 && heads * rows <= KILN_ATTENTION_SHARING_ROWS &&
      plan->row_blocks == 1 && plan->chunks > 1 && (rows == 1 || heads * plan->chunks >= threads)) {
    const size_t fit =
        KILN_ATTENTION_ROUND_BYTES / kiln_attention_result_bytes(heads * rows, problem->value_size);
    plan->round_chunks =
        kiln_min(threads * kiln_min(kiln_max(fit, 1), KILN_ATTENTION_ROUND), plan->chunks);
    // The last chunk may be short, so small pieces share the work more evenly.
    others = kiln_max(plan->round_chunks / 4, 1);
  } else if (threads > 1) {
    plan->row_blocks = kiln_max(plan->row_blocks, kiln_min(kiln_divide_up(threads, heads), rows));
    while ((heads * plan->row_blocks < wanted || heads * plan->row_blocks % threads != 0) &&
           heads * plan->row_blocks < 2 * wanted &&
           rows / (plan->row_blocks + 1) >= 6 * (size_t)KILN_ATTENTION_BAND) {
      plan->row_blocks++;
    }
  }
  const size_t block_rows = plan->row_blocks == 1 ? rows : kiln_divide_up(rows, plan->row_blocks);
  kiln_attention_needs* needs = &plan->needs;
  needs->is_strided = problem->is_written == NULL;
  const int are_few = block_rows <= kiln_attention_few_rows(problem);
  plan->block_heads = 1;
  plan->head_blocks = heads;
  if (are_few) {
    const size_t fit = kiln_min(most_rows, KILN_ATTENTION_FEW_ROWS);
    const size_t share = wanted == 1 ? heads : heads * others / wanted;
    const size_t most = kiln_min(share, heads * block_rows <= fit ? heads : fit / block_rows);
    plan->head_blocks = most >= heads ? 1 : kiln_divide_up(heads, kiln_max(most, 1));
    plan->block_heads = most >= heads ? heads : kiln_divide_up(heads, plan->head_blocks);
  }
  needs->rows = plan->block_heads * block_rows;
  needs->band = are_few ? needs->rows : kiln_min(needs->rows, KILN_ATTENTION_BAND);
  needs->key_size = problem->key_size;
  needs->value_size = problem->value_size;
  // Without instructions for f16, many rows share one widening of the cache, if there is room.
  const int widens = problem->v.type == KILN_ATTENTION_F16 && !problem->table->keeps_halves &&
                     problem->options->kernel == NULL && block_rows > 16;
  needs->packs = needs->is_strided ? !are_few : widens;
  needs->shares = plan->round_chunks != 0;
  plan->tasks =
      kiln_min(wanted, plan->head_blocks * (needs->shares ? plan->round_chunks : plan->row_blocks));
  plan->threads = kiln_min(threads, plan->tasks);

  kiln_attention_block counted;
  plan->scratch_bytes = kiln_attention_lay_out(needs, NULL, &counted);
  if (!needs->shares) return;
  plan->shared_bytes = kiln_attention_lay_out_all(heads * rows, plan->round_chunks,
                                                  problem->value_size, NULL, &counted);
}

kiln_status kiln_attention_run(const kiln_attention_problem* problem) {
  const kiln_attention_options* options = problem->options;
  kiln_attention_plan plan;
  plan.problem = problem;
  plan.rows = problem->queries * problem->group;
  size_t threads = kiln_thread_count(options->parallel), most_rows = KILN_ATTENTION_BLOCK;
  for (;;) {
    kiln_attention_cut(&plan, threads, most_rows);
    kiln_tasks tasks = {kiln_attention_take_blocks, &plan, plan.tasks, plan.threads,
                        plan.scratch_bytes};
    if (plan.round_chunks != 0) {
      const kiln_tasks rounds = {kiln_attention_run_rounds, &plan, 1, 1,
                                 plan.shared_bytes + plan.threads * plan.scratch_bytes};
      tasks = rounds;
    }
    const kiln_status status =
        kiln_run_tasks(&tasks, options->parallel, options->workspace, options->workspace_size);
    if (status != KILN_ERROR_BUFFER_TOO_SMALL || (most_rows == 1 && threads == 1)) return status;
    // A small workspace costs rows first, and then threads.
    if (most_rows > 2 || threads == 1) {
      most_rows = most_rows > 16 ? 16 : most_rows / 2;
    } else {
      threads /= 2;
    }
  }
}

kiln_status kiln_f32_attention_workspace_size(size_t queries, size_t heads, size_t head_size,
                                              const kiln_attention_options* options, size_t* size) {
  KILN_TRY(kiln_attention_open_options(&options));
  if (head_size > KILN_ATTENTION_MOST_SIZE) return KILN_ERROR_INVALID_ARGUMENT;
  kiln_attention_block counted;
  const size_t n = kiln_round_up(head_size, KILN_ATTENTION_STRIP);
  const size_t rows = kiln_saturating_product(queries, heads);
  const size_t threads = rows == 0 ? 0 : kiln_thread_count(options->parallel);
  kiln_attention_needs needs = {kiln_min(rows, KILN_ATTENTION_BLOCK),
                                kiln_min(rows, KILN_ATTENTION_FEW_ROWS),
                                n,
                                n,
                                1,
                                rows > KILN_ATTENTION_PATCH_ROWS,
                                0};
  size_t each = kiln_attention_lay_out(&needs, NULL, &counted);
  if (threads > 1) {
    needs.rows = kiln_min(rows, KILN_ATTENTION_SHARING_ROWS);
    needs.shares = 1;
    const size_t chunk = kiln_attention_result_bytes(needs.rows, n);
    const size_t round =
        kiln_min(KILN_ATTENTION_ROUND * chunk, kiln_max(KILN_ATTENTION_ROUND_BYTES, chunk));
    each = kiln_max(each, kiln_attention_lay_out(&needs, NULL, &counted) + round + KILN_ALIGNMENT +
                              kiln_attention_lay_out_all(needs.rows, 0, n, NULL, &counted));
  }
  return kiln_report_size(threads == 0 ? 0 : kiln_workspace_bytes(threads, each), size);
}
