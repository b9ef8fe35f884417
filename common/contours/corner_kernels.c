/* Converts region maps and hole masks to the grid of corners, and back. */
#include "common/contours/corners.h"
#include "common/motion/flags.h"

static void fill(uint16_t *from, const uint16_t *to, uint16_t value) {
    while (from < to)
        *from++ = value;
}

/* The fields of a pixel's byte in `rows`. Hole masks use only the low bit of each. */
enum { PIXEL_HOLE = 1, PIXEL_PREDICTED_SHIFT = 1, PIXEL_SOURCE_SHIFT = 3 };

/* Returns whether the plane's row has anything in it. */
static bool add_field(uint8_t *restrict row, const uint8_t *plane, size_t first, int width,
                      int shift) {
    uint8_t any = 0;
    for (int x = 0; plane && x < width; x++) {
        uint8_t field = plane[first + (size_t)x] & TRC_BOTH_CRACKS;
        any |= field;
        row[x] |= (uint8_t)(field << shift);
    }
    return any;
}

static inline uint8_t by_heading(int east, int south, int west, int north, int bit) {
    return (uint8_t)((east >> bit & 1) | (south >> bit & 1) << 1 | (west >> bit & 1) << 2 |
                     (north >> bit & 1) << 3);
}

/* This and the next take the rows of pixels above and below a row of corners, from x = -1. */
static void set_region_row(const uint8_t *above, const uint8_t *below, int count,
                           uint16_t *restrict corners) {
    _Static_assert(TRC_CRACK_LEFT == 1 && TRC_CRACK_UP == 2, "an up crack shifts to a left one");
    for (int x = 0; x < count; x++) {
        uint8_t se = below[x + 1], sw = below[x], nw = above[x], ne = above[x + 1];
        uint8_t holes = by_heading(se, sw, nw, ne, 0);
        uint8_t predicted = by_heading(se >> 1, se, sw >> 1, ne, PIXEL_PREDICTED_SHIFT);
        uint8_t source = by_heading(se >> 1, se, 0, 0, PIXEL_SOURCE_SHIFT);

        corners[x] =
            (uint16_t)(predicted << TRC_CORNER_PREDICTED_SHIFT | holes << TRC_CORNER_HOLES_SHIFT |
                       source << TRC_CORNER_SOURCE_SHIFT);
    }
}

static void set_outline_row(const uint8_t *above, const uint8_t *below, int count,
                            uint16_t *restrict corners) {
    for (int x = 0; x < count; x++) {
        uint8_t se = below[x + 1], sw = below[x], nw = above[x], ne = above[x + 1];
        uint8_t holes = by_heading(se, sw, nw, ne, PIXEL_PREDICTED_SHIFT);
        uint8_t predicted = by_heading(se ^ ne, se ^ sw, nw ^ sw, nw ^ ne, PIXEL_PREDICTED_SHIFT);
        uint8_t source = by_heading(se ^ ne, se ^ sw, 0, 0, PIXEL_SOURCE_SHIFT);
        corners[x] =
            (uint16_t)(predicted << TRC_CORNER_PREDICTED_SHIFT | holes << TRC_CORNER_HOLES_SHIFT |
                       source << TRC_CORNER_SOURCE_SHIFT);
    }
}

static void load(const trc_corners *c, const uint8_t *source, const uint8_t *holes,
                 const uint8_t *predicted) {
    int width = c->width;
    size_t length = (size_t)width + 2;
    uint8_t outside = holes ? PIXEL_HOLE : 0;
    uint16_t margin = TRC_CORNER_SETTLED | (holes ? TRC_CORNER_HOLES : 0), *done = c->memory;
    memset(c->rows, outside, 2 * length);
    bool nonzero_above = true;
    for (int y = 0; y <= c->height; y++) {
        uint8_t *below = c->rows + (y & 1) * length, *above = c->rows + (~y & 1) * length;
        size_t first = (size_t)y * (size_t)width;
        bool nonzero = y == c->height;
        memset(below + 1, nonzero ? outside : 0, (size_t)width);
        if (!nonzero) {
            nonzero |= add_field(below + 1, holes, first, width, 0);
            nonzero |= add_field(below + 1, predicted, first, width, PIXEL_PREDICTED_SHIFT);
            nonzero |= add_field(below + 1, source, first, width, PIXEL_SOURCE_SHIFT);
        }
        uint16_t *row = c->origin + y * c->stride;
        fill(done, row, margin);
        /* Between two blank rows, only the corners at the ends, which touch the outside, are not 0.
         */
        int count = nonzero || nonzero_above ? width : 1;
        memset(row + count, 0, (size_t)(width - count) * sizeof *row);
        if (holes) {
            set_region_row(above, below, count, row);
            set_region_row(above + width, below + width, 1, row + width);
        } else {
            set_outline_row(above, below, count, row);
            set_outline_row(above + width, below + width, 1, row + width);
        }
        nonzero_above = nonzero;
        done = row + width + 1;
    }
    fill(done, done + (TRC_CORNER_MARGIN + 1) * c->stride, margin);
}

static void store_regions(const trc_corners *corners, uint8_t *restrict cracks) {
    int width = corners->width;
    for (int y = 0; y < corners->height; y++, cracks += width) {
        const uint16_t *row = corners->origin + y * corners->stride;
        for (int x = 0; x < width; x++) {
            uint16_t visible = (uint16_t)(row[x] & ~trc_hidden_headings(row[x]));
            cracks[x] = (uint8_t)((visible >> TRC_SOUTH & 1) * TRC_CRACK_LEFT +
                                  (visible >> TRC_EAST & 1) * TRC_CRACK_UP);
        }
    }
}

static void toggle_row(const trc_corners *corners, int y, uint8_t *restrict mask) {
    const uint16_t *row = corners->origin + y * corners->stride;
    for (int x = 0, width = corners->width; x < width; x++)
        mask[x] ^= row[x] >> TRC_EAST & 1;
}

const trc_corner_kernels TRC_KERNEL(trc_corner_kernels) = {load, store_regions, toggle_row};
