// Winograd's F(2x2, 3x3) cuts images into tiles of 2x2 outputs, which read 4x4 inputs. Tiles are
// numbered through the whole batch.
#ifndef KILN_WINDOW_TILES_H_
#define KILN_WINDOW_TILES_H_

#include "window.h"

// A tile's image, and its first output pixel.
typedef struct kiln_window_tile {
  size_t image, row, column;
} kiln_window_tile;

KILN_INLINE int kiln_window_has_tiles(const kiln_window* window) {
  const kiln_window_axis *down = &window->down, *across = &window->across;
  return down->kernel == 3 && across->kernel == 3 && window->groups == 1 &&
         (down->stride | across->stride | down->dilation | across->dilation) == 1;
}

KILN_INLINE size_t kiln_window_tiles(const kiln_window* window) {
  const size_t height = window->down.outputs, width = window->across.outputs;
  return window->pixels / (height * width) * ((height + 1) / 2) * ((width + 1) / 2);
}

KILN_INLINE kiln_window_tile kiln_window_tile_at(const kiln_window* window, size_t index) {
  const size_t down = (window->down.outputs + 1) / 2, across = (window->across.outputs + 1) / 2;
  const size_t line = index / across;
  const kiln_window_tile tile = {line / down, line % down * 2, index % across * 2};
  return tile;
}

// Lists a tile's inputs, row by row. Those outside the image are `padding`.
KILN_INLINE void kiln_window_tile_inputs(const kiln_window* window, kiln_window_tile tile,
                                         const void* padding, const void* pixels[16]) {
  const size_t height = window->down.inputs, width = window->across.inputs;
  const size_t bytes = window->in_channels * window->element_bytes;
  for (size_t i = 0; i < 16; i++) {
    // Above the image or to its left, these wrap to beyond it.
    const size_t row = tile.row + i / 4 - window->down.before;
    const size_t column = tile.column + i % 4 - window->across.before;
    const size_t pixel = (tile.image * height + row) * width + column;
    pixels[i] = row < height && column < width ? (const char*)window->x + pixel * bytes : padding;
  }
}

#endif  // KILN_WINDOW_TILES_H_
