/* An original and a decoded frame, walked a row at a time with the rows above and below at hand. */
#ifndef TERRACE_COMPARE_ROWS_H
#define TERRACE_COMPARE_ROWS_H

#include "tools/io/image.h"

#include <math.h>
#include <string.h>

/* Three neighbouring rows as doubles, with NaN for holes and for all that lies outside the frame.
 * Each can be read from index -1 to the width. */
typedef struct {
    double *above, *here, *below;
} row_window;

/* All zeros is empty. */
typedef struct {
    const terrace_stream_info *info; /* says which samples of either frame are holes */
    const io_image *original_frame, *decoded_frame;
    int width, y;
    row_window original, decoded;
    io_image memory;
} row_pair;

/* The frames have one size. Fails for lack of memory. */
bool row_pair_start(row_pair *pair, const terrace_stream_info *info, const io_image *original,
                    const io_image *decoded);

/* Moves to the first or the next row. Returns false after the last. */
bool row_pair_next(row_pair *pair);

void row_pair_free(row_pair *pair);

/* 1 unless the value is NaN, in a form that compilers vectorise. */
static inline int is_number(double value) {
    return !isunordered(value, value);
}

static inline bool same_bits(const void *row, const void *other, int width) {
    return !memcmp(row, other, (size_t)width * sizeof(double));
}

#endif
