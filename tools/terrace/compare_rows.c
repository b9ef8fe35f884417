/* An original and a decoded frame, walked a row at a time. */
#include "tools/terrace/compare_rows.h"

#include "tools/io/holes.h"

enum { WINDOW_ROWS = 3 };

static void fill_with_nan(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
}

/* Row y enters at the bottom. */
static void advance(row_window *window, const terrace_stream_info *info, const io_image *frame,
                    int y) {
    *window = (row_window){window->here, window->below, window->above};
    if (y < frame->height)
        row_with_nan_holes(info, frame, y, window->below);
    else
        fill_with_nan(window->below, (size_t)frame->width);
}

static void advance_both(row_pair *pair) {
    advance(&pair->original, pair->info, pair->original_frame, pair->y + 1);
    advance(&pair->decoded, pair->info, pair->decoded_frame, pair->y + 1);
}

bool row_pair_start(row_pair *pair, const terrace_stream_info *info, const io_image *original,
                    const io_image *decoded) {
    if (!image_allocate(&pair->memory, original->width + 2, 2 * WINDOW_ROWS, 1, SAMPLE_F64))
        return false;
    fill_with_nan(pair->memory.data, image_pixels(&pair->memory));
    double *row = (double *)pair->memory.data + 1;
    size_t stride = (size_t)pair->memory.width;
    *pair = (row_pair){.info = info,
                       .original_frame = original,
                       .decoded_frame = decoded,
                       .width = original->width,
                       .y = -1,
                       .original = {row, row + stride, row + 2 * stride},
                       .decoded = {row + 3 * stride, row + 4 * stride, row + 5 * stride},
                       .memory = pair->memory};
    advance_both(pair);
    return true;
}

bool row_pair_next(row_pair *pair) {
    if (++pair->y >= pair->original_frame->height)
        return false;
    advance_both(pair);
    return true;
}

void row_pair_free(row_pair *pair) {
    image_free(&pair->memory);
}
