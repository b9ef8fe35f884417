/* Which ranks were used lately, with one palette for every 16 columns. Registered and rescaled
 * depth keeps to a few levels in any one place, though the whole frame uses them all. */
#ifndef TRC_EXACT_PALETTE_H
#define TRC_EXACT_PALETTE_H

#include "common/exact/lanes.h"

enum {
    TRC_PALETTE_COLUMN_BITS = 4,
    TRC_PALETTE_RANKS = 512, /* ranks this far apart share an entry */
    TRC_PALETTE_RADIUS = 8,  /* how far from a rank the entries of its neighbours may be read */
    TRC_PALETTE_SIZE = TRC_PALETTE_RANKS + 2 * TRC_PALETTE_RADIUS
};

/* The size of a plane's palettes, with spares for the columns that marks reach outside it. */
static inline size_t trc_palettes_size(int width) {
    return (((size_t)width >> TRC_PALETTE_COLUMN_BITS) + 3) * TRC_PALETTE_SIZE;
}

/* Where column x finds a rank's entry, which rises towards 255 with each use. */
TRC_INLINE int32_t trc_palette_index(int32_t x, int32_t rank) {
    return (1 + (x >> TRC_PALETTE_COLUMN_BITS)) * TRC_PALETTE_SIZE + TRC_PALETTE_RADIUS +
           (rank & (TRC_PALETTE_RANKS - 1));
}

/* Marks a rank as used in the column's own palette, and in the next one on the nearer side. */
TRC_INLINE void trc_palette_mark(uint8_t *palettes, int x, int32_t rank) {
    uint8_t *entry = palettes + trc_palette_index(x - (1 << TRC_PALETTE_COLUMN_BITS) / 2, rank);
    for (int n = 0; n < 2; n++, entry += TRC_PALETTE_SIZE)
        *entry = (uint8_t)(*entry + ((255 - *entry) >> 2));
}

#endif
