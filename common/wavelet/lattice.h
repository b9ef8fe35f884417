/* The wavelet's lattices, and which of their points are neighbours on one surface.
 *
 * Lattice k holds the pixels whose two coordinates are multiples of 2^k. The side between two
 * adjacent points is closed if the straight path between them meets a boundary or a hole. A row is
 * stored as its even points, then its odd ones. */
#ifndef TRC_WAVELET_LATTICE_H
#define TRC_WAVELET_LATTICE_H

#include "common/bitstream/bits.h"
#include "common/dsp/minmax.h"
#include "common/plane.h"

/* A point's flags. It is isolated if its sides are closed towards both points that should predict
 * it. Lifting leaves an isolated sample alone. */
enum {
    TRC_CLOSED_LEFT = TRC_CRACK_LEFT,
    TRC_CLOSED_UP = TRC_CRACK_UP,
    TRC_POINT_HOLE = 4,
    TRC_ROW_ISOLATED = 8,     /* in an odd column */
    TRC_COLUMN_ISOLATED = 16, /* in an even column and an odd row */
    TRC_UNLINKED_UP = 32, /* in odd columns: TRC_CLOSED_UP, before isolated samples add theirs */
    TRC_NO_DETAIL = TRC_POINT_HOLE | TRC_ROW_ISOLATED | TRC_COLUMN_ISOLATED,
    TRC_OUTSIDE = TRC_CLOSED_LEFT | TRC_CLOSED_UP | TRC_POINT_HOLE
};

enum { TRC_LATTICE_MARGIN = 8 /* of outside points, round both halves of the flags */ };

typedef struct {
    int k;
    int width, height;
    int evens, odds;           /* points in a row */
    ptrdiff_t pitch;           /* between rows of values: all lattices share one plane */
    uint8_t *flags;            /* of the first even point */
    ptrdiff_t stride, to_odds; /* between rows of flags, and between the halves of one */
} trc_lattice;

/* A cell is an even point of an even row with its three details, one of each subband: to its right,
 * below it, and diagonally. */
enum { TRC_HL, TRC_LH, TRC_HH, TRC_SUBBANDS };
enum { TRC_TILE = 4 /* cells a side */ };

/* A row of tiles. Offsets lead from a cell's point to its details. */
typedef struct {
    const trc_lattice *lattice;
    int y, height; /* in cells */
    int32_t steps[TRC_SUBBANDS];
    ptrdiff_t offsets[TRC_SUBBANDS], flag_offsets[TRC_SUBBANDS];
} trc_tile_row;

/* Samples are shifted up until the highest fills this many bits. Values and details are held within
 * twice that range, so that the sums of one lattice's lifting fit 32 bits. */
enum { TRC_LIFTING_BITS = 23, TRC_LIFTING_LIMIT = 2 << TRC_LIFTING_BITS };

static inline int32_t trc_lifting_clamp(int64_t value) {
    return (int32_t)trc_clamp(value, -TRC_LIFTING_LIMIT, TRC_LIFTING_LIMIT);
}

/* From samples to values. */
static inline int trc_wavelet_shift(const trc_plane *plane) {
    return TRC_LIFTING_BITS - trc_bit_length((uint32_t)plane->highest | 1);
}

static inline uint8_t *trc_flags_of_row(const trc_lattice *lattice, ptrdiff_t y) {
    return lattice->flags + y * lattice->stride;
}

#endif
