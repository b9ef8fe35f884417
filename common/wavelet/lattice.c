/* Derives each lattice's walls from the hole mask and the region map. */
#include "common/wavelet/lattice.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN = TRC_LATTICE_MARGIN };

static size_t bytes_of(const trc_lattice *lattice) {
    return (size_t)lattice->stride * (size_t)(lattice->height + 2 * MARGIN);
}

bool trc_lattices_init(trc_lattices *lattices, int width, int height) {
    *lattices = (trc_lattices){.simd = trc_simd_best(),
                               .row = calloc((size_t)width + 4 * MARGIN, sizeof(int32_t))};
    size_t bytes = 0;
    for (int k = 0, w = width, h = height;; k++, w = (w + 1) / 2, h = (h + 1) / 2) {
        lattices->levels[k] = (trc_lattice){.index = k,
                                            .width = w,
                                            .height = h,
                                            .evens = (w + 1) / 2,
                                            .odds = w / 2,
                                            .pitch = (ptrdiff_t)width << k,
                                            .stride = w + 3 * MARGIN,
                                            .to_odds = (w + 1) / 2 + MARGIN};
        bytes += bytes_of(&lattices->levels[k]);
        lattices->top = k;
        if (w == 1 && h == 1)
            break;
    }
    uint8_t *next = lattices->memory = malloc(bytes);
    lattices->unmarked = bytes;
    if (!next || !lattices->row)
        return false;
    for (int k = 0; k <= lattices->top; k++) {
        trc_lattice *lattice = &lattices->levels[k];
        lattice->walls = next + MARGIN * lattice->stride + MARGIN;
        next += bytes_of(lattice);
    }
    return true;
}

void trc_lattices_free(trc_lattices *lattices) {
    free(lattices->memory);
    free(lattices->row);
}

static inline void wall_pixels(const uint8_t *holes, const uint8_t *cracks, ptrdiff_t width,
                               ptrdiff_t y, uint8_t *restrict walls) {
    const uint8_t *above = y ? holes - width : holes, top = y ? 0 : TRC_WALL_UP;
    walls[0] = cracks[0] | top | TRC_WALL_LEFT | above[0] * TRC_WALL_UP | holes[0] * TRC_OUTSIDE;
    for (ptrdiff_t x = 1; x < width; x++)
        walls[x] = cracks[x] | top | holes[x - 1] | (uint8_t)(above[x] + above[x]) |
                   ((uint8_t)-holes[x] & TRC_OUTSIDE);
}

static inline void wall_points(const trc_lattice *fine, ptrdiff_t y, uint8_t *restrict walls) {
    const uint8_t *own = trc_walls_of_row(fine, 2 * y), *above = own - fine->stride;
    const uint8_t *odd = own + fine->to_odds;
    for (ptrdiff_t x = 0, width = fine->evens; x < width; x++)
        walls[x] = own[x] | (odd[x - 1] & TRC_WALL_LEFT) | (above[x] & TRC_WALL_UP);
}

/* Stores a row, and finds its row strays and the column strays above it. A row stray takes no part
 * in its column's lifting, so it is walled above and below too. */
static inline void store_row(const trc_lattice *lattice, ptrdiff_t y, const uint8_t *walls) {
    uint8_t *restrict even = trc_walls_of_row(lattice, y), *restrict odd = even + lattice->to_odds;
    const uint8_t *odd_above = odd - lattice->stride;
    ptrdiff_t odds = lattice->odds;
    for (ptrdiff_t x = 0; x < odds; x++) {
        even[x] = walls[2 * x];
        odd[x] = walls[2 * x + 1];
    }
    even[lattice->evens - 1] = walls[2 * (lattice->evens - 1)];
    for (ptrdiff_t x = 0; x < odds; x++) {
        uint8_t shut = (odd[x] & TRC_POINT_HOLE) | (odd[x] & even[x + 1] & TRC_WALL_LEFT);
        odd[x] |= (shut == TRC_WALL_LEFT ? TRC_ROW_STRAY | TRC_WALL_UP : 0) |
                  (odd_above[x] & TRC_ROW_STRAY ? TRC_WALL_UP : 0) |
                  (odd[x] & TRC_WALL_UP ? TRC_WALL_UP_ALONE : 0);
    }
}

static inline void find_column_strays(const trc_lattice *lattice, ptrdiff_t y) {
    uint8_t *restrict even = trc_walls_of_row(lattice, y);
    const uint8_t *below = even + lattice->stride;
    for (ptrdiff_t x = 0, evens = lattice->evens; x < evens; x++) {
        uint8_t shut = (even[x] & TRC_POINT_HOLE) | (even[x] & below[x] & TRC_WALL_UP);
        even[x] |= shut == TRC_WALL_UP ? TRC_COLUMN_STRAY : 0;
    }
}

static void build(trc_lattices *lattices, const uint8_t *holes, const uint8_t *cracks) {
    uint8_t *walls = (uint8_t *)lattices->row;
    /* Only the first time: a decoder that never uses this tool does not touch its memory. */
    memset(lattices->memory, TRC_OUTSIDE, lattices->unmarked);
    lattices->unmarked = 0;
    for (int k = 0; k <= lattices->top; k++) {
        const trc_lattice *lattice = &lattices->levels[k];
        for (ptrdiff_t y = 0, width = lattice->width; y < lattice->height; y++) {
            if (k)
                wall_points(lattice - 1, y, walls);
            else
                wall_pixels(holes + y * width, cracks + y * width, width, y, walls);
            store_row(lattice, y, walls);
        }
        for (ptrdiff_t y = 1; y < lattice->height; y += 2)
            find_column_strays(lattice, y);
    }
}

TRC_WIDEN(build, (trc_lattices * lattices, const uint8_t *holes, const uint8_t *cracks),
          (lattices, holes, cracks))

void trc_lattices_build(trc_lattices *lattices, const uint8_t *holes, const uint8_t *cracks) {
    TRC_WIDEST(lattices->simd, build)(lattices, holes, cracks);
}
