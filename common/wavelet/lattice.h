/* The wavelet's lattices, and which of their points are neighbours on one surface.
 *
 * Lattice k holds the pixels whose two coordinates are multiples of 2^k. Two adjacent points are
 * parted by a wall if the straight path between them meets a boundary or a hole. A row is stored as
 * its even points, then its odd ones. */
#ifndef TRC_WAVELET_LATTICE_H
#define TRC_WAVELET_LATTICE_H

#include "common/dsp/cpu.h"
#include "common/plane.h"

enum {
    TRC_WALL_LEFT = TRC_CRACK_LEFT,
    TRC_WALL_UP = TRC_CRACK_UP,
    TRC_POINT_HOLE = 4,
    /* A stray has a wall towards both of the points that should predict it. */
    TRC_ROW_STRAY = 8,      /* in an odd column */
    TRC_COLUMN_STRAY = 16,  /* in an even column and an odd row */
    TRC_WALL_UP_ALONE = 32, /* in odd columns: TRC_WALL_UP, before strays add theirs */
    TRC_NO_DETAIL = TRC_POINT_HOLE | TRC_ROW_STRAY | TRC_COLUMN_STRAY,
    TRC_OUTSIDE = TRC_WALL_LEFT | TRC_WALL_UP | TRC_POINT_HOLE,
    TRC_LATTICE_MARGIN = 8, /* of points outside, round both halves of the walls */
    TRC_MAX_LATTICES = 17
};

typedef struct {
    int index;
    int width, height;
    int evens, odds; /* points in a row */
    ptrdiff_t pitch; /* between rows of values: all lattices share one plane */
    uint8_t *walls;  /* of the first even point */
    ptrdiff_t stride, to_odds;
} trc_lattice;

typedef struct {
    trc_simd simd;
    int top; /* the lattice of one point */
    trc_lattice levels[TRC_MAX_LATTICES];
    uint8_t *memory;
    size_t unmarked; /* bytes of it whose margins are still to be marked as outside */
    int32_t *row;    /* to work in: a row of pixels, with four margins */
} trc_lattices;

/* Returns false for lack of memory; trc_lattices_free is then still due. */
bool trc_lattices_init(trc_lattices *lattices, int width, int height);
void trc_lattices_build(trc_lattices *lattices, const uint8_t *holes, const uint8_t *cracks);
void trc_lattices_free(trc_lattices *lattices);

static inline uint8_t *trc_walls_of_row(const trc_lattice *lattice, ptrdiff_t y) {
    return lattice->walls + y * lattice->stride;
}

#endif
