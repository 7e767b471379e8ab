// Each output channel has one input channel. Neighbouring taps of a row share a lane, so that one
// dot product takes them all. A tile of columns and channels goes down the image, and keeps its
// latest lines staged in the L1 cache.

#include "layer.h"

#define KILN_I8_STAGED_BYTES (20 * 1024)
// A tile has at least a cache line of channels, if it can. It has no more than the second.
#define KILN_I8_FEWEST_CHANNELS 64
#define KILN_I8_MOST_CHANNELS 256
// Less its zero point, a weight may be the sum of so many signed bytes.
#define KILN_I8_MOST_PASSES 3

typedef struct kiln_i8_depthwise {
  const kiln_i8_conv2d_layer* layer;
  kiln_grid grid;        // Of lines and channels.
  size_t parts, passes;  // A row of the kernel has a term for each of both.
  size_t entry_bytes;
  size_t columns, channels;  // Of a tile.
  // A pixel's next part starts so many entries on. It shares them with a later pixel if it can.
  size_t part_step;
  int shares;
  size_t panel_bytes, line_bytes;
} kiln_i8_depthwise;

// A thread's scratch, and the tile that it is at.
typedef struct kiln_i8_tile {
  kiln_box box;  // Its rows are columns of pixels.
  size_t* offsets;
  size_t* lines;  // Which line of the padded images each slot holds.
  kiln_i8_entries* entries;
  size_t count;
  int8_t* staged;
} kiln_i8_tile;

static size_t kiln_i8_parts(const kiln_i8_conv2d_layer* layer) {
  return kiln_divide_up(layer->window.across.kernel, layer->table->tiling.taps);
}

static size_t kiln_i8_entry_bytes(const kiln_i8_conv2d_tiling* tiling) {
  return tiling->width * tiling->taps * tiling->operand_bytes;
}

static size_t kiln_i8_passes(const kiln_i8_conv2d_layer* layer) {
  const kiln_i8_conv2d_facts* facts = &layer->facts;
  if (layer->table->tiling.operand_bytes == 2) return 1;
  return facts->highest > 254 ? 3 : facts->highest > 127 || facts->lowest < -128 ? 2 : 1;
}

static size_t kiln_i8_depthwise_panel_bytes(const kiln_i8_conv2d_layer* layer) {
  const kiln_i8_conv2d_tiling* tiling = &layer->table->tiling;
  const size_t passes = tiling->operand_bytes == 2 ? 1 : KILN_I8_MOST_PASSES;
  return kiln_saturating_product(layer->window.down.kernel * kiln_i8_parts(layer),
                                 passes * kiln_i8_entry_bytes(tiling));
}

static uint32_t kiln_i8_depthwise_pack(const kiln_i8_conv2d_layer* layer,
                                       const kiln_i8_weights* weights, size_t output, size_t panel,
                                       size_t lane, int8_t* packed) {
  const kiln_i8_conv2d_tiling* tiling = &layer->table->tiling;
  const size_t columns = layer->window.across.kernel, rows = layer->window.down.kernel;
  const size_t parts = kiln_i8_parts(layer), passes = kiln_i8_passes(layer);
  uint32_t sum = 0;
  for (size_t tap = 0; tap < layer->window.taps; tap++) {
    const size_t column = tap % columns;
    const size_t part = (panel * rows + tap / columns) * parts + column / tiling->taps;
    size_t at = (part * passes * tiling->width + lane) * tiling->taps + column % tiling->taps;
    int32_t left = kiln_i8_weight(weights, output, 0, tap) - layer->facts.weight_zero;
    sum += (uint32_t)left;
    if (tiling->operand_bytes == 2) {
      ((int16_t*)(void*)packed)[at] = (int16_t)left;
      continue;
    }
    for (; left != 0; left -= packed[at], at += tiling->width * tiling->taps) {
      packed[at] = (int8_t)(left > 127 ? 127 : left < -128 ? -128 : left);
    }
  }
  return sum * (uint32_t)layer->facts.x_zero;
}

// Returns the bytes before the staged lines. Each tap of a part enters and leaves the image once.
static size_t kiln_i8_place_lists(const kiln_i8_conv2d_layer* layer, char* scratch,
                                  kiln_i8_tile* tile) {
  const size_t rows = layer->window.down.kernel, parts = kiln_i8_parts(layer);
  const size_t words = rows + rows * parts * KILN_I8_MOST_PASSES;
  const size_t entries = parts * (2 * KILN_I8_MOST_TAPS + 1) * sizeof(kiln_i8_entries);
  const size_t bytes = kiln_round_up(words * sizeof(size_t) + entries, KILN_ALIGNMENT);
  if (tile == NULL) return bytes;
  tile->lines = (size_t*)(void*)scratch;
  tile->offsets = tile->lines + rows;
  tile->entries = (kiln_i8_entries*)(void*)(tile->lines + words);
  tile->staged = (int8_t*)scratch + bytes;
  return bytes;
}

static size_t kiln_i8_scratch_with(const kiln_i8_conv2d_layer* layer, size_t staged) {
  const size_t beyond = KILN_I8_DEPTHWISE_PIXELS * kiln_i8_entry_bytes(&layer->table->tiling);
  if (layer->window.taps > KILN_MAX_BYTES / 4096) return SIZE_MAX;
  return kiln_i8_place_lists(layer, NULL, NULL) + kiln_round_up(staged + beyond, KILN_ALIGNMENT);
}

// The smallest tile is a panel of one patch.
static size_t kiln_i8_depthwise_scratch(const kiln_i8_conv2d_layer* layer) {
  const size_t least = layer->window.down.kernel * kiln_i8_parts(layer) * KILN_I8_DEPTHWISE_PIXELS *
                       kiln_i8_entry_bytes(&layer->table->tiling);
  return kiln_i8_scratch_with(layer, kiln_max(least, KILN_I8_STAGED_BYTES));
}

// Lists `count` entries, from the one whose first tap is at `column` of the padded line.
static void kiln_i8_list_entries(const kiln_i8_conv2d_layer* layer, size_t column, size_t count,
                                 size_t taps, kiln_i8_tile* tile) {
  const kiln_window_axis* across = &layer->window.across;
  while (count != 0) {
    kiln_i8_entries* entries = &tile->entries[tile->count++];
    entries->count = count;
    for (size_t tap = 0; tap < KILN_I8_MOST_TAPS; tap++) {
      const size_t at = column + tap * across->dilation, end = across->before + across->inputs;
      entries->first[tap] = SIZE_MAX;
      if (tap >= taps || at >= end) continue;
      if (at >= across->before) {
        entries->first[tap] = (at - across->before) * layer->window.in_channels;
      }
      const size_t next = at < across->before ? across->before : end;
      entries->count = kiln_min(entries->count, kiln_divide_up(next - at, across->stride));
    }
    count -= entries->count;
    column += entries->count * across->stride;
  }
}

// Entry by entry, through a copy. That repeats each input for its outputs, and stays inside x.
static void kiln_i8_stage_copies(const kiln_i8_depthwise* call, const kiln_i8_tile* tile,
                                 const int8_t* line, kiln_i8_line_job job) {
  const size_t repeats = call->layer->window.group_outputs;
  const size_t first = tile->box.n0 / repeats, first_repeat = tile->box.n0 % repeats;
  const size_t step = job.step;
  int8_t copies[KILN_I8_MOST_TAPS * KILN_I8_MOST_CHANNELS] = {0};
  kiln_i8_entries one = {1, {0}};
  job.count = 1;
  job.entries = &one;
  job.line = copies;
  for (const kiln_i8_entries* each = tile->entries; each != tile->entries + tile->count; each++) {
    for (size_t entry = 0; entry < each->count; entry++, job.staged += call->entry_bytes) {
      for (size_t tap = 0; tap < KILN_I8_MOST_TAPS; tap++) {
        one.first[tap] = each->first[tap] != SIZE_MAX ? tap * KILN_I8_MOST_CHANNELS : SIZE_MAX;
        if (each->first[tap] == SIZE_MAX) continue;
        const int8_t* x = line + each->first[tap] + entry * step + first;
        for (size_t i = 0, repeat = first_repeat; i < tile->box.n; i++) {
          copies[one.first[tap] + i] = *x;
          if (++repeat == repeats) repeat = 0, x++;
        }
      }
      call->layer->table->stage_line(&job);
    }
  }
}

static void kiln_i8_stage_line(const kiln_i8_depthwise* call, const kiln_i8_tile* tile,
                               size_t image, size_t padded_row, kiln_i8_line_job* job) {
  const kiln_window* window = &call->layer->window;
  const size_t row = padded_row - window->down.before;
  const size_t bytes = window->across.inputs * window->in_channels;
  job->line = NULL;
  if (row < window->down.inputs && bytes != 0) {
    const int8_t* line = (const int8_t*)window->x + (image * window->down.inputs + row) * bytes;
    const size_t width = call->layer->table->tiling.width;
    const size_t reach = bytes - window->in_channels + tile->box.n0 + job->panels * width;
    if (window->group_outputs != 1 || reach > (size_t)((const int8_t*)window->x_end - line)) {
      kiln_i8_stage_copies(call, tile, line, *job);
      return;
    }
    job->line = line + tile->box.n0;
  }
  call->layer->table->stage_line(job);
}

static void kiln_i8_run_tile(const kiln_i8_depthwise* call, const kiln_i8_tile* tile, size_t first,
                             size_t count) {
  const kiln_i8_conv2d_layer* layer = call->layer;
  const kiln_window* window = &layer->window;
  const kiln_window_axis* down = &window->down;
  const size_t width = layer->table->tiling.width, panel = tile->box.n0 / width;
  const size_t terms = down->kernel * call->parts * call->passes;
  kiln_i8_line_job line = {kiln_divide_up(tile->box.n, width),
                           tile->count,
                           tile->entries,
                           NULL,
                           window->across.stride * window->in_channels,
                           layer->padding,
                           layer->facts.flip,
                           NULL,
                           call->panel_bytes};
  kiln_i8_depthwise_job job = {tile->box.m,
                               tile->box.n,
                               terms,
                               tile->staged,
                               call->panel_bytes,
                               tile->offsets,
                               layer->weights + panel * terms * call->entry_bytes,
                               NULL,
                               window->out_channels,
                               kiln_i8_output_from(layer, panel)};
  size_t image = first / down->outputs, row = first % down->outputs;
  for (size_t done = 0; done < count; done++) {
    size_t* offset = tile->offsets;
    size_t slot = row * down->stride / down->dilation % down->kernel;
    for (size_t i = 0; (done == 0 || row == 0) && i < down->kernel; i++) tile->lines[i] = SIZE_MAX;
    for (size_t i = 0; i < down->kernel; i++, slot = slot + 1 < down->kernel ? slot + 1 : 0) {
      const size_t padded_row = row * down->stride + i * down->dilation;
      line.staged = tile->staged + slot * call->line_bytes;
      if (tile->lines[slot] != padded_row) kiln_i8_stage_line(call, tile, image, padded_row, &line);
      tile->lines[slot] = padded_row;
      for (size_t part = 0; part < call->parts; part++) {
        const size_t entry = part * (call->shares ? call->part_step : tile->box.m);
        for (size_t pass = 0; pass < call->passes; pass++) {
          *offset++ = slot * call->line_bytes + entry * call->entry_bytes;
        }
      }
    }
    const size_t pixel = (first + done) * window->across.outputs + tile->box.m0;
    job.y = (int8_t*)window->y + pixel * job.ldy + tile->box.n0;
    layer->table->depthwise(&job);
    if (++row == down->outputs) row = 0, image++;
  }
}

static void kiln_i8_depthwise_task(const void* argument, size_t task, char* scratch) {
  const kiln_i8_depthwise* call = (const kiln_i8_depthwise*)argument;
  const kiln_window_axis* across = &call->layer->window.across;
  const size_t taps = call->layer->table->tiling.taps;
  const kiln_box box = kiln_grid_box(&call->grid, task);
  kiln_i8_tile tile;
  kiln_i8_place_lists(call->layer, scratch, &tile);
  for (tile.box.m0 = 0; tile.box.m0 < across->outputs; tile.box.m0 += call->columns) {
    tile.box.m = kiln_min(call->columns, across->outputs - tile.box.m0);
    tile.count = 0;
    for (size_t part = 0; part < (call->shares ? 1 : call->parts); part++) {
      kiln_i8_list_entries(call->layer,
                           tile.box.m0 * across->stride + part * taps * across->dilation,
                           tile.box.m + (call->shares ? (call->parts - 1) * call->part_step : 0),
                           kiln_min(taps, across->kernel - part * taps), &tile);
    }
    for (tile.box.n0 = box.n0; tile.box.n0 < box.n0 + box.n; tile.box.n0 += call->channels) {
      tile.box.n = kiln_min(call->channels, box.n0 + box.n - tile.box.n0);
      kiln_i8_run_tile(call, &tile, box.m0, box.m);
    }
  }
}

static void kiln_i8_size_tiles(kiln_i8_depthwise* call) {
  const kiln_window_axis* across = &call->layer->window.across;
  const size_t width = call->layer->table->tiling.width, patch = KILN_I8_DEPTHWISE_PIXELS;
  const size_t reach = call->layer->table->tiling.taps * across->dilation;
  call->part_step = reach / across->stride;
  call->shares = call->parts != 1 && reach % across->stride == 0 && call->part_step <= patch;
  const size_t each = call->shares ? 1 : call->parts;
  const size_t more = call->shares ? (call->parts - 1) * call->part_step : 0;
  // Entries of one line, in all panels.
  const size_t room = KILN_I8_STAGED_BYTES / call->entry_bytes / call->layer->window.down.kernel;
  const size_t for_lines = room / kiln_min(kiln_min(across->outputs, room) * each + more, room + 1);
  const size_t panels =
      kiln_min(kiln_max(for_lines, KILN_I8_FEWEST_CHANNELS / width), room / (patch * each + more));
  call->channels =
      kiln_i8_even_piece(call->grid.task_n, kiln_min(panels * width, KILN_I8_MOST_CHANNELS), width);
  const size_t entries = room / (call->channels / width);
  call->columns =
      kiln_min(kiln_i8_even_piece(across->outputs, (kiln_max(entries, more) - more) / each, patch),
               across->outputs);
  if (across->outputs * each + more <= entries) call->columns = across->outputs;
  call->panel_bytes = (call->columns * each + more) * call->entry_bytes;
  call->line_bytes = call->channels / width * call->panel_bytes;
}

static kiln_status kiln_i8_depthwise_run(const kiln_i8_conv2d_layer* layer) {
  const kiln_window* window = &layer->window;
  const kiln_conv_options* options = layer->options;
  if (kiln_i8_depthwise_scratch(layer) == SIZE_MAX) return KILN_ERROR_SIZE_OVERFLOW;
  kiln_i8_depthwise call;
  call.layer = layer;
  call.parts = kiln_i8_parts(layer);
  call.passes = kiln_i8_passes(layer);
  call.entry_bytes = kiln_i8_entry_bytes(&layer->table->tiling);
  // Each tap costs as much as several multiply-adds of a product.
  kiln_grid_init(&call.grid, window->pixels / window->across.outputs, window->out_channels,
                 kiln_saturating_product(window->across.outputs, 2 * window->taps), 1,
                 KILN_I8_FEWEST_CHANNELS, KILN_FETCH_COST, options->parallel);
  kiln_i8_size_tiles(&call);
  const kiln_tasks tasks = {kiln_i8_depthwise_task, &call, call.grid.tasks, call.grid.threads,
                            kiln_i8_scratch_with(layer, window->down.kernel * call.line_bytes)};
  return kiln_run_tasks(&tasks, options->parallel, options->workspace, options->workspace_size);
}

const kiln_i8_conv2d_method kiln_i8_conv2d_depthwise = {
    1, kiln_i8_depthwise_panel_bytes, kiln_i8_depthwise_pack, kiln_i8_depthwise_scratch,
    kiln_i8_depthwise_run};
