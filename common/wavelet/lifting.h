/* A wavelet transform that crosses no wall, done in place by lifting: rows first, then columns. */
#ifndef TRC_WAVELET_LIFTING_H
#define TRC_WAVELET_LIFTING_H

#include "common/wavelet/lattice.h"

/* Samples are shifted up until the highest fills this many bits. Values and details are held within
 * twice that range, which leaves the sums of one lattice's lifting room in 32 bits. */
enum { TRC_LIFTING_BITS = 23, TRC_LIFTING_LIMIT = 2 << TRC_LIFTING_BITS };

static inline int32_t trc_liftable(int64_t value) {
    return (int32_t)trc_clamp(value, -TRC_LIFTING_LIMIT, TRC_LIFTING_LIMIT);
}

/* Turns a plane of pixels into details, strays' values and the top point's value. */
void trc_lift_forward(const trc_lattices *lattices, int32_t *plane);

/* The two halves of one lattice's way back. The second leaves a row's points in their order. */
void trc_unlift_columns(const trc_lattices *lattices, int k, int32_t *plane);
void trc_unlift_row(const trc_lattices *lattices, int k, int y, int32_t *plane);

#endif
