/* The scan order. A stripe of 16 rows is coded together, one row in each SIMD lane and each four
 * pixels behind the row above. The 16 pixels of a step then do not depend on each other, and any
 * one neighbour of all of them is a single vector load. */
#ifndef TRC_EXACT_WAVEFRONT_H
#define TRC_EXACT_WAVEFRONT_H

#include "common/exact/lanes.h"
#include "common/plane.h"

enum {
    TRC_SKEW = 4,  /* pixels by which a row lags the one above */
    TRC_ABOVE = 4, /* rows kept from the stripe above */
    TRC_STEP_ROWS = TRC_ABOVE + TRC_LANES,
    TRC_STRIPE_LAG = TRC_SKEW * TRC_LANES, /* steps between a column in lane 0 and in lane 16 */
    TRC_FIRST_STEP = -4,                   /* four holes are filled on each side of a row */
    TRC_LOOKAHEAD = 3, /* steps loaded early, so that their stores have landed when they are read */
    TRC_MAX_AGE = 63
};

/* What later pixels know of step t. Entry TRC_ABOVE + i is lane i, which is the pixel
 * (t - TRC_SKEW * i, top + i). Pixels outside the plane are holes. */
typedef struct {
    int32_t rank[TRC_STEP_ROWS];       /* a hole takes a neighbour's */
    int32_t age[TRC_STEP_ROWS];        /* 0 at a sample; at a hole, the distance to that rank */
    int32_t error[TRC_STEP_ROWS];      /* the rank less the centre, clamped */
    int32_t mean_error[TRC_STEP_ROWS]; /* a running mean of the error's magnitude, in 64ths */
    int32_t score[TRC_STEP_ROWS];      /* of the regression against the initial estimate */
    int16_t rank16[TRC_STEP_ROWS];     /* the rank's low half */
} trc_step;

/* A field of the pixel at (dx, dy) from lane i of a step. */
#define TRC_NEAR(step, field, i, dx, dy)                                                           \
    ((step)[(dx) + TRC_SKEW * (dy)].field[TRC_ABOVE + (i) + (dy)])
#define TRC_HERE(step, field, i) TRC_NEAR(step, field, i, 0, 0)

/* One scan of a plane. It owns no memory. */
typedef struct {
    trc_step *steps; /* indexed by t, with margins that the neighbours of any step lie in */
    int end;         /* t runs from TRC_FIRST_STEP to just under this */
    int top;         /* the row of lane 0 */
    int inside_end;  /* from TRC_STRIPE_LAG up to this step, every lane lies inside the plane */
    trc_plane ranks; /* only read when writing, and filled when reading */
    bool writing;
} trc_wavefront;

/* How many steps `memory` must hold. */
size_t trc_wavefront_steps(int width);
trc_wavefront trc_wavefront_over(trc_step *memory, trc_plane ranks, bool writing);

/* Moves to the stripe at row `top`, which is 0 or follows the last one. Then call
 * trc_wavefront_advance before coding each step. */
void trc_start_stripe(trc_wavefront *front, int top);

/* trc_load_lanes and trc_store_lanes for a step that may reach outside the plane. */
void trc_load_edge_step(const trc_wavefront *front, int t);
void trc_store_edge_step(const trc_wavefront *front, int t);

/* Where lane i of step t lies in the plane. */
TRC_INLINE ptrdiff_t trc_lane_index(const trc_wavefront *front, int t, int i) {
    return (ptrdiff_t)(front->top + i) * front->ranks.width + t - (ptrdiff_t)TRC_SKEW * i;
}

/* Copies the last rows of the previous stripe to the entries above a step's lanes. */
TRC_INLINE void trc_copy_rows_above(trc_step *step) {
    enum { SIZE = TRC_ABOVE * sizeof(int32_t) };
    memcpy(step->rank, step[TRC_STRIPE_LAG].rank + TRC_LANES, SIZE);
    memcpy(step->rank16, step[TRC_STRIPE_LAG].rank16 + TRC_LANES, SIZE / 2);
    memcpy(step->age, step[TRC_STRIPE_LAG].age + TRC_LANES, SIZE);
    memcpy(step->error, step[TRC_STRIPE_LAG].error + TRC_LANES, SIZE);
    memcpy(step->mean_error, step[TRC_STRIPE_LAG].mean_error + TRC_LANES, SIZE);
    memcpy(step->score, step[TRC_STRIPE_LAG].score + TRC_LANES, SIZE);
}

/* Sets each lane's age to 0 or 1 from the holes and, when writing, its rank. */
TRC_INLINE void trc_load_lanes(const trc_wavefront *front, int t, int from, int to) {
    const trc_wavefront copy = *front; /* the compiler knows that no store below changes this */
#pragma GCC unroll 16
    for (int i = from; i < to; i++)
        TRC_HERE(copy.steps + t, age, i) = copy.ranks.holes[trc_lane_index(&copy, t, i)];
    if (!copy.writing)
        return;
#pragma GCC unroll 16
    for (int i = from; i < to; i++)
        TRC_HERE(copy.steps + t, rank, i) = copy.ranks.samples[trc_lane_index(&copy, t, i)];
}

TRC_INLINE void trc_store_lanes(const trc_wavefront *front, int t, int from, int to) {
    const trc_wavefront copy = *front;
#pragma GCC unroll 16
    for (int i = from; i < to; i++)
        copy.ranks.samples[trc_lane_index(&copy, t, i)] = TRC_HERE(copy.steps + t, rank, i);
}

/* Loads a step ahead of step t and, when reading, stores the one before it. Done here, this scalar
 * work overlaps the latency of the vector work. */
TRC_INLINE void trc_wavefront_advance(const trc_wavefront *front, int t) {
    trc_copy_rows_above(front->steps + t);
    bool inside = t > TRC_STRIPE_LAG && t + TRC_LOOKAHEAD < front->inside_end;
    if (inside)
        trc_load_lanes(front, t + TRC_LOOKAHEAD, 0, TRC_LANES);
    else
        trc_load_edge_step(front, t + TRC_LOOKAHEAD);
    if (inside && !front->writing)
        trc_store_lanes(front, t - 1, 0, TRC_LANES);
    else if (!front->writing)
        trc_store_edge_step(front, t - 1);
}

#endif
