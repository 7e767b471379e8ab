// Takes a block in chunks: appends each to the ring, and chooses what goes in the lanes.

#include "driver.h"

#include "../runtime/grid.h"

// With channels in the lanes, a stripe's sums for so many samples are on the stack at a time.
#define KILN_F32_CONV1D_BATCH ((size_t)16)

#define KILN_F32_CONV1D_MOST_TASKS 256

// Vectors of one channel that are still in the cache for their activation.
#define KILN_F32_CONV1D_LONG_RUN 256

typedef struct kiln_f32_conv1d_chunk {
  const kiln_f32_conv1d_call* call;
  size_t samples;
  size_t vectors;  // Of the first samples, which have time in the lanes.
  const float* x;  // The ring, or the caller's samples.
  size_t time_step, channel_step;
  size_t oldest;    // The time of the first tap's window. Before the front, it has wrapped.
  size_t old_taps;  // Those that read the lap before.
  float* y;
  size_t ldy;
} kiln_f32_conv1d_chunk;

// Some outputs of one group.
typedef struct kiln_f32_conv1d_stripe {
  size_t outputs;
  const float *x, *weights, *bias;
  float* y;
} kiln_f32_conv1d_stripe;

// Gives the kernel every term of a block's sums: the taps in the lap before, then those in this
// one. `signal` and `weights` are the block's operands, either way round.
KILN_INLINE void kiln_f32_conv1d_sum(const kiln_f32_conv1d_chunk* chunk,
                                     kiln_f32_conv1d_ukernel* kernel, kiln_f32_conv1d_block* block,
                                     kiln_f32_conv1d_operand* signal, const float* x,
                                     kiln_f32_conv1d_operand* weights, const float* w) {
  const kiln_f32_conv1d_layout* layout = &chunk->call->layout;
  const size_t inputs = layout->inputs;
  signal->run_step = layout->dilation * chunk->time_step;
  weights->run_step = inputs * layout->panel;
  // With one input, the taps are the inner loop.
  signal->step = inputs == 1 ? signal->run_step : chunk->channel_step;
  weights->step = layout->panel;
  for (size_t tap = 0, taps = 0; tap < layout->taps; tap += taps) {
    const int is_old = tap < chunk->old_taps;
    const size_t time = chunk->oldest + tap * layout->dilation + (is_old ? chunk->call->lap : 0);
    taps = (is_old ? chunk->old_taps : layout->taps) - tap;
    block->runs = inputs == 1 ? 1 : taps;
    block->depth = inputs == 1 ? taps : inputs;
    signal->data = x + time * chunk->time_step;
    weights->data = w + tap * weights->run_step;
    kernel(block);
    block->accumulates = 1;
    block->row_bias = block->column_bias = NULL;
  }
}

KILN_INLINE void kiln_f32_conv1d_along_time(const kiln_f32_conv1d_chunk* chunk,
                                            const kiln_f32_conv1d_stripe* stripe) {
  const kiln_f32_conv1d_call* call = chunk->call;
  kiln_f32_conv1d_block block;
  block.rows = stripe->outputs;
  block.vectors = chunk->vectors;
  block.panel = call->layout.panel;
  block.panel_step = call->layout.panel_step;
  block.vector_step = call->layout.lanes;
  block.c = stripe->y;
  block.ldc = chunk->ldy;
  block.row_bias = stripe->bias;
  block.column_bias = NULL;
  block.accumulates = call->choices.accumulates;
  kiln_f32_conv1d_sum(chunk, call->layout.table->run, &block, &block.b, stripe->x, &block.a,
                      stripe->weights);
  const size_t samples = block.vectors * block.vector_step;
  const int is_dense = samples == chunk->ldy;
  kiln_epilogue_apply(&call->choices.epilogue, is_dense ? 1 : stripe->outputs,
                      is_dense ? stripe->outputs * samples : samples, stripe->y, chunk->ldy);
}

// Takes the samples from `first` on, through sums of [time, channel].
KILN_NOINLINE static void kiln_f32_conv1d_along_channels(const kiln_f32_conv1d_chunk* chunk,
                                                         const kiln_f32_conv1d_stripe* stripe,
                                                         size_t first) {
  const kiln_f32_conv1d_call* call = chunk->call;
  const kiln_f32_conv1d_table* table = call->layout.table;
  const int is_depthwise = call->layout.ring.is_depthwise;
  kiln_f32_conv1d_ukernel* kernel = is_depthwise ? table->depthwise : table->run;
  float memory[KILN_F32_CONV1D_BATCH * KILN_F32_CONV1D_STRIPE + KILN_ALIGNMENT / sizeof(float)];
  float* sums = memory + (size_t)(0 - (uintptr_t)memory) % KILN_ALIGNMENT / sizeof(float);
  kiln_f32_conv1d_block block;
  block.vectors = kiln_divide_up(stripe->outputs, call->layout.lanes);
  if (is_depthwise) block.vectors += block.vectors % 2;
  block.panel = KILN_F32_CONV1D_BATCH;
  block.panel_step = chunk->time_step;
  block.vector_step = call->layout.panel_step;
  block.c = sums;
  block.ldc = block.vectors * call->layout.lanes;
  block.row_bias = NULL;
  for (size_t time = first; time < chunk->samples; time += block.rows) {
    block.rows = kiln_min(chunk->samples - time, KILN_F32_CONV1D_BATCH);
    block.column_bias = stripe->bias;
    block.accumulates = call->choices.accumulates;
    if (block.accumulates) {
      // Whatever the stack holds could be a slow subnormal in the unused lanes.
      const size_t cleared = stripe->outputs != block.ldc ? block.rows * block.ldc : 0;
      for (size_t i = 0; i < cleared; i++) sums[i] = 0;
      table->transpose(stripe->outputs, block.rows, stripe->y + time, chunk->ldy, sums, block.ldc);
    }
    const float* x = stripe->x + time * chunk->time_step;
    kiln_f32_conv1d_sum(chunk, kernel, &block, &block.a, x, &block.b, stripe->weights);
    kiln_epilogue_apply(&call->choices.epilogue, 1, block.rows * block.ldc, sums, 0);
    table->transpose(block.rows, stripe->outputs, sums, block.ldc, stripe->y + time, chunk->ldy);
  }
}

// Outputs [first, end) of a group. `first` starts a pair of panels.
static void kiln_f32_conv1d_outputs(const kiln_f32_conv1d_chunk* chunk, size_t group, size_t first,
                                    size_t end) {
  const kiln_f32_conv1d_layout* layout = &chunk->call->layout;
  const size_t done = chunk->vectors * layout->lanes;
  kiln_f32_conv1d_stripe stripe;
  for (size_t output = first; output < end; output += stripe.outputs) {
    const size_t channel = group * layout->outputs + output;
    const size_t input = layout->ring.is_depthwise ? channel : group * layout->inputs;
    stripe.outputs = kiln_min(end - output, layout->stripe);
    stripe.x = chunk->x + input * chunk->channel_step;
    stripe.weights = chunk->call->packed + layout->weights_offset + group * layout->group_step;
    if (output != 0) stripe.weights += output / layout->panel * layout->panel_step;
    stripe.bias = layout->has_bias ? chunk->call->packed + channel : NULL;
    stripe.y = chunk->y + channel * chunk->ldy;
    if (done != 0) kiln_f32_conv1d_along_time(chunk, &stripe);
    if (done != chunk->samples) kiln_f32_conv1d_along_channels(chunk, &stripe, done);
  }
}

// A depthwise layer's channels, each alone, with time in the lanes.
static void kiln_f32_conv1d_channels(const kiln_f32_conv1d_chunk* chunk, size_t first, size_t end) {
  const kiln_f32_conv1d_layout* layout = &chunk->call->layout;
  const float *bias = chunk->call->packed, *weights = bias + layout->weights_offset;
  for (size_t channel = first; channel < end; channel++) {
    const kiln_f32_conv1d_stripe stripe = {
        1, chunk->x + channel * chunk->channel_step,
        weights + channel / layout->panel * layout->panel_step + channel % layout->panel,
        layout->has_bias ? bias + channel : NULL, chunk->y + channel * chunk->ldy};
    kiln_f32_conv1d_along_time(chunk, &stripe);
  }
}

// Groups [first, end), or if there is one, those outputs.
static void kiln_f32_conv1d_parts(const kiln_f32_conv1d_chunk* chunk, size_t first, size_t end) {
  const kiln_f32_conv1d_layout* layout = &chunk->call->layout;
  if (layout->outputs == layout->out_channels) {
    kiln_f32_conv1d_outputs(chunk, 0, first, end);
    return;
  }
  for (size_t group = first; group < end; group++)
    kiln_f32_conv1d_outputs(chunk, group, 0, layout->outputs);
}

KILN_INLINE size_t kiln_f32_conv1d_part_count(const kiln_f32_conv1d_layout* layout) {
  return layout->outputs == layout->out_channels ? layout->outputs : layout->groups;
}

KILN_INLINE void kiln_f32_conv1d_set_samples(kiln_f32_conv1d_chunk* chunk, size_t samples) {
  const kiln_f32_conv1d_layout* layout = &chunk->call->layout;
  chunk->samples = samples;
  chunk->vectors = samples < layout->least_along_time ? 0 : samples * layout->per_lanes >> 16;
}

// A chunk, or any number of samples that read x in place, as boxes of time by parts.
typedef struct kiln_f32_conv1d_offer {
  const kiln_f32_conv1d_chunk* whole;
  kiln_grid grid;
  // A thread with another vector length leaves its task to the caller's.
  unsigned char* is_left;
} kiln_f32_conv1d_offer;

static void kiln_f32_conv1d_take(const void* argument, size_t task, char* none) {
  const kiln_f32_conv1d_offer* offer = (const kiln_f32_conv1d_offer*)argument;
  const kiln_box box = kiln_grid_box(&offer->grid, task);
  kiln_f32_conv1d_chunk chunk = *offer->whole;
  const kiln_f32_conv1d_layout* layout = &chunk.call->layout;
  const int is_each_alone = layout->ring.is_depthwise && chunk.time_step == 1;
  (void)none;
  offer->is_left[task] = !kiln_f32_conv1d_suits_thread(chunk.call);
  for (size_t time = box.m0; time < box.m0 + box.m && !offer->is_left[task];
       time += chunk.samples) {
    chunk.x = offer->whole->x + time;
    chunk.y = offer->whole->y + time;
    if (is_each_alone) {
      chunk.samples = kiln_min(box.m0 + box.m - time, KILN_F32_CONV1D_LONG_RUN * layout->lanes);
      chunk.vectors = chunk.samples / layout->lanes;
      kiln_f32_conv1d_channels(&chunk, box.n0, box.n0 + box.n);
    } else {
      kiln_f32_conv1d_set_samples(&chunk, kiln_min(box.m0 + box.m - time, layout->ring.chunk));
      kiln_f32_conv1d_parts(&chunk, box.n0, box.n0 + box.n);
    }
  }
}

// Time is cut in multiples of `unit`.
KILN_NOINLINE static void kiln_f32_conv1d_share(const kiln_f32_conv1d_chunk* whole, size_t unit) {
  const kiln_f32_conv1d_layout* layout = &whole->call->layout;
  const kiln_parallel* parallel = whole->call->choices.parallel;
  const int by_group = layout->outputs != layout->out_channels;
  const size_t terms = layout->taps * layout->inputs;
  kiln_parallel capped = KILN_ZEROED;
  capped.threads =
      kiln_min(kiln_thread_count(parallel), KILN_F32_CONV1D_MOST_TASKS / KILN_TASKS_PER_THREAD);
  unsigned char is_left[KILN_F32_CONV1D_MOST_TASKS];
  kiln_f32_conv1d_offer offer;
  offer.whole = whole;
  offer.is_left = is_left;
  kiln_grid_init(&offer.grid, whole->samples, kiln_f32_conv1d_part_count(layout),
                 by_group ? layout->outputs * terms : terms, unit, by_group ? 1 : 2 * layout->panel,
                 KILN_FETCH_COST, &capped);
  const kiln_tasks tasks = {kiln_f32_conv1d_take, &offer, offer.grid.tasks, offer.grid.threads, 0};
  kiln_run_tasks_in(&tasks, parallel, NULL);
  for (size_t task = 0; task < offer.grid.tasks; task++) {
    if (is_left[task]) kiln_f32_conv1d_take(&offer, task, NULL);
  }
}

// Appends the chunk's samples to the ring, and finds the taps' windows.
static void kiln_f32_conv1d_append(kiln_f32_conv1d_call* call, kiln_f32_conv1d_chunk* chunk,
                                   const float* x, size_t ldx) {
  const kiln_f32_conv1d_ring* ring = &call->layout.ring;
  const size_t channels = call->layout.in_channels;
  const size_t stride = ring->is_depthwise ? ring->time_step : ring->channel_step;
  if (ring->length - call->position < chunk->samples) {
    call->lap = call->position - ring->prefix;
    call->position = ring->prefix;
    call->layout.table->copy(ring->is_depthwise ? ring->prefix : channels,
                             ring->is_depthwise ? channels : ring->prefix,
                             call->ring + call->lap * ring->time_step, stride, call->ring, stride);
  }
  (ring->is_depthwise ? call->layout.table->transpose : call->layout.table->copy)(
      channels, chunk->samples, x, ldx, call->ring + call->position * ring->time_step, stride);
  chunk->oldest = call->position - ring->reach;
  chunk->old_taps = 0;
  if (call->position < ring->reach) {
    chunk->old_taps = kiln_divide_up(ring->reach - call->position, call->layout.dilation);
  }
  call->position += chunk->samples;
}

// Takes samples [first, end) through the ring. Without y, it only appends them.
static void kiln_f32_conv1d_in_chunks(kiln_f32_conv1d_call* call, size_t first, size_t end,
                                      const float* x, size_t ldx, float* y, size_t ldy) {
  const kiln_f32_conv1d_ring* ring = &call->layout.ring;
  const int has_ring = ring->reach != 0;
  kiln_f32_conv1d_chunk chunk;
  chunk.call = call;
  chunk.time_step = has_ring ? ring->time_step : 1;
  chunk.channel_step = has_ring ? ring->channel_step : ldx;
  chunk.oldest = chunk.old_taps = 0;
  chunk.ldy = ldy;
  for (size_t done = first; done < end; done += chunk.samples) {
    kiln_f32_conv1d_set_samples(&chunk, kiln_min(end - done, ring->chunk));
    chunk.x = has_ring ? call->ring : x + done;
    if (has_ring) kiln_f32_conv1d_append(call, &chunk, x + done, ldx);
    if (y == NULL) continue;
    chunk.y = y + done;
    if (call->choices.parallel == NULL) {
      kiln_f32_conv1d_parts(&chunk, 0, kiln_f32_conv1d_part_count(&call->layout));
    } else {
      kiln_f32_conv1d_share(&chunk, chunk.samples);
    }
  }
}

// The later samples of a long block have all their taps in x. Read there, they need no transposing
// if depthwise, and threads meet only once. Other layers on one thread gain more from the ring,
// whose rows never share cache sets.
KILN_NOINLINE static void kiln_f32_conv1d_run_long(kiln_f32_conv1d_call* call, size_t samples,
                                                   const float* x, size_t ldx, float* y,
                                                   size_t ldy) {
  const size_t reach = call->layout.ring.reach, lanes = call->layout.lanes;
  const size_t count = (samples - reach) / lanes * lanes, first = samples - count;
  const kiln_f32_conv1d_chunk rest = {call, count, 0, x + first - reach, 1,
                                      ldx,  0,     0, y + first,         ldy};
  kiln_f32_conv1d_in_chunks(call, 0, first, x, ldx, y, ldy);
  kiln_f32_conv1d_share(&rest, 8 * lanes);
  kiln_f32_conv1d_in_chunks(call, samples - kiln_min(count, reach), samples, x, ldx, NULL, 0);
}

void kiln_f32_conv1d_run(kiln_f32_conv1d_call* call, size_t samples, const float* x, size_t ldx,
                         float* y, size_t ldy) {
  const kiln_f32_conv1d_ring* ring = &call->layout.ring;
  if (samples >= ring->reach + 2 * ring->chunk &&
      (ring->is_depthwise || kiln_thread_count(call->choices.parallel) > 1)) {
    kiln_f32_conv1d_run_long(call, samples, x, ldx, y, ldy);
  } else {
    kiln_f32_conv1d_in_chunks(call, 0, samples, x, ldx, y, ldy);
  }
}
