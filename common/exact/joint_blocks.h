/* Moves the joint method's pixels between the plane's rows and the lanes, a block of steps at a
 * time. A block is a parallelogram of the plane, and is transposed whole. */
#ifndef TRC_EXACT_JOINT_BLOCKS_H
#define TRC_EXACT_JOINT_BLOCKS_H

#include "common/exact/joint.h"

enum {
    TRC_BLOCK_STEPS = 32,
    TRC_BLOCK_AREA = TRC_BLOCK_STEPS * TRC_JOINT_LANES,
    TRC_JOINT_FIRST_X = -1 /* of lane 0 at step 0: a hole is filled on each side of a row */
};

/* By lane and then step, as the plane is, or the transpose. */
typedef struct {
    _Alignas(TRC_CACHE_LINE) int16_t ranks[TRC_BLOCK_AREA];
    int16_t holes[TRC_BLOCK_AREA]; /* flags */
} trc_joint_block;

/* Each interleaving of the halves rotates an index's bits by one. `from` is used up. */
static void trc_transpose_values(int16_t *from, int rows, int16_t *to) {
    _Alignas(TRC_CACHE_LINE) int16_t spare[TRC_BLOCK_AREA];
    int16_t *next = __builtin_ctz((unsigned)rows) % 2 ? to : spare, *other = next == to ? from : to;
    for (; rows > 1; rows /= 2) {
        TRC_EACH_LANE_OF(n, TRC_BLOCK_AREA / 2) {
            next[2 * (ptrdiff_t)n] = from[n];
            next[2 * (ptrdiff_t)n + 1] = from[TRC_BLOCK_AREA / 2 + n];
        }
        from = next;
        next = other;
        other = from;
    }
}

TRC_INLINE void trc_transpose_block(trc_joint_block *from, int rows, trc_joint_block *to) {
    trc_transpose_values(from->ranks, rows, to->ranks);
    trc_transpose_values(from->holes, rows, to->holes);
}

/* The part of a lane's row of a block that lies inside the stripe. */
typedef struct {
    ptrdiff_t in_stripe, in_block;
    int count; /* not positive if there is none */
} trc_joint_run;

TRC_INLINE trc_joint_run trc_run_of(const trc_plane *stripe, int first_step, int lane) {
    int x = TRC_JOINT_FIRST_X + first_step - TRC_JOINT_SKEW * lane, from = trc_max(-x, 0);
    return (trc_joint_run){(ptrdiff_t)lane * stripe->width + x + from,
                           lane * TRC_BLOCK_STEPS + from,
                           trc_min(stripe->width - x, TRC_BLOCK_STEPS) - from};
}

TRC_INLINE void trc_load_run(const trc_plane *stripe, trc_joint_run run, int count,
                             trc_joint_block *rows) {
    const int32_t *ranks = stripe->samples + run.in_stripe;
    const uint8_t *holes = stripe->holes + run.in_stripe;
    TRC_EACH_LANE_OF(n, count) {
        rows->ranks[run.in_block + n] = (int16_t)ranks[n];
        rows->holes[run.in_block + n] = (int16_t)-holes[n];
    }
}

/* Loads the block that starts at this step, and returns whether all of it is holes. */
TRC_INLINE bool trc_load_block(const trc_plane *stripe, int first_step, trc_joint_block *rows) {
    memset(rows->holes, 0xff, sizeof rows->holes);
    for (int lane = 0; lane < stripe->height; lane++) {
        trc_joint_run run = trc_run_of(stripe, first_step, lane);
        if (run.count == TRC_BLOCK_STEPS)
            trc_load_run(stripe, run, TRC_BLOCK_STEPS, rows);
        else if (run.count > 0)
            trc_load_run(stripe, run, run.count, rows);
    }
    int16_t all = -1;
    TRC_EACH_LANE_OF(n, TRC_BLOCK_AREA)
    all = (int16_t)(all & rows->holes[n]);
    return all;
}

TRC_INLINE void trc_store_run(const trc_joint_block *rows, trc_levels levels, trc_joint_run run,
                              int count, const trc_plane *stripe) {
    int32_t *samples = stripe->samples + run.in_stripe;
    uint8_t *holes = stripe->holes + run.in_stripe;
    if (!rows) {
        memset(samples, 0, (size_t)count * sizeof *samples);
        memset(holes, 1, (size_t)count);
        return;
    }
    uint16_t last = (uint16_t)levels.max_rank;
    uint32_t ranks[TRC_BLOCK_STEPS];
    TRC_EACH_LANE_OF(n, count) {
        int16_t hole = rows->holes[run.in_block + n];
        uint16_t rank = (uint16_t)(rows->ranks[run.in_block + n] | hole);
        ranks[n] = (uint32_t)((rank < last ? rank : last) - hole);
        holes[n] = (uint8_t)-hole;
    }
    if (levels.spacing) {
        TRC_EACH_LANE_OF(n, count)
        samples[n] =
            (int32_t)((uint32_t)levels.first + ranks[n] * levels.spacing) & -(ranks[n] <= last);
        return;
    }
    TRC_THROUGH_MEMORY(ranks);
    /* Volatile keeps the compiler from building vectors of these, which takes longer. */
    volatile int32_t *out = samples;
#pragma GCC unroll 32
    for (int n = 0; n < count; n++)
        out[n] = levels.list[ranks[n]];
}

/* Stores a lane's holes and samples. `rows` is NULL for a block of holes. The levels are at most
 * 2^16, and a list of them is followed by a 0, which holes take. */
TRC_INLINE void trc_store_row(const trc_joint_block *rows, const trc_levels *levels, int first_step,
                              int lane, const trc_plane *stripe) {
    trc_joint_run run = trc_run_of(stripe, first_step, lane);
    if (run.count == TRC_BLOCK_STEPS)
        trc_store_run(rows, *levels, run, TRC_BLOCK_STEPS, stripe);
    else if (run.count > 0)
        trc_store_run(rows, *levels, run, run.count, stripe);
}

#endif
