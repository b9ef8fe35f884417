/* Finds blocks that moved on their own, by a diamond search with a halving step. */
#include "encoder/motion/block_search.h"

#include <stdlib.h>

#include "common/bitstream/bits.h"
#include "common/dsp/minmax.h"

/* Costs are about the bits of each sampled difference. */
enum {
    STRIDE = 2,
    MAX_BITS = 2,  /* low, so that a misplaced edge, which is cheap to correct, counts little */
    MIN_GAIN = 64, /* to pay for a block's motion and for the seams around it */
    GAIN_PERCENT = 65,
    NEW_SHIFT_COST = 8,
    FIRST_STEP = 8,
    PROBES = 3 /* a side, for the depth offset */
};

typedef struct {
    const trc_block_search *search;
    const trc_block_motion *last;
    int left, top, right, bottom;
    int64_t per_noise; /* with 16 fractional bits */
    trc_block_motion best;
    int best_cost;
} block;

static inline size_t shifted(const trc_plane *plane, int x, int y) {
    return (size_t)(trc_clamp(y, 0, plane->height - 1) * plane->width +
                    trc_clamp(x, 0, plane->width - 1));
}

static inline int bits_of(const block *b, int32_t difference) {
    return trc_min(trc_bit_length((uint64_t)(abs(difference) * b->per_noise >> 16)), MAX_BITS);
}

/* Counts how the residual changes from each sampled pixel to the next, since a constant one is
 * cheap to code. Gives up at `limit`. */
static int cost_of(const block *b, const trc_plane *from, trc_block_motion motion, int limit) {
    const trc_plane *source = b->search->source;
    int32_t above[TRC_BLOCK_SIDE / STRIDE] = {0};
    int cost = 0;
    for (int y = b->top; y < b->bottom && cost < limit; y += STRIDE) {
        int32_t left = 0, *up = above;
        for (int x = b->left; x < b->right; x += STRIDE, up++) {
            size_t at = (size_t)y * (size_t)source->width + (size_t)x;
            size_t other = shifted(from, x + motion.x, y + motion.y);
            if (source->holes[at] || from->holes[other]) {
                cost += source->holes[at] ? 0 : MAX_BITS;
                continue;
            }
            int32_t difference = source->samples[at] - from->samples[other] - motion.offset;
            cost += bits_of(b, difference - left) + bits_of(b, difference - *up);
            left = *up = difference;
        }
    }
    return cost;
}

/* The median difference at a few pixels; the last block's offset if that is within the noise. */
static int32_t offset_for(const block *b, const trc_plane *reference, int shift_x, int shift_y) {
    const trc_plane *source = b->search->source;
    int32_t sorted[PROBES * PROBES];
    int count = 0;
    for (int i = 0; i < PROBES * PROBES; i++) {
        int x = b->left + (b->right - b->left) * (2 * (i % PROBES) + 1) / (2 * PROBES);
        int y = b->top + (b->bottom - b->top) * (2 * (i / PROBES) + 1) / (2 * PROBES);
        size_t at = shifted(source, x, y), other = shifted(source, x + shift_x, y + shift_y);
        if (source->holes[at] || reference->holes[other])
            continue;
        int32_t difference = source->samples[at] - reference->samples[other];
        int place = count++;
        for (; place > 0 && sorted[place - 1] > difference; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = difference;
    }
    bool differs = count && abs(sorted[count / 2] - b->last->offset) >= b->search->noise / 2;
    return differs ? sorted[count / 2] : b->last->offset;
}

/* The cost without block motion. It leaves out a constant residual, and holes, which come and go at
 * random. */
static int unmoved_cost(const block *b) {
    const trc_plane *source = b->search->source, *prediction = b->search->prediction;
    int uncovered = 0;
    for (int y = b->top; y < b->bottom; y += STRIDE)
        for (int x = b->left; x < b->right; x += STRIDE) {
            size_t at = (size_t)y * (size_t)source->width + (size_t)x;
            uncovered += !source->holes[at] && prediction->holes[at];
        }
    trc_block_motion still = {.offset = offset_for(b, prediction, 0, 0)};
    return cost_of(b, prediction, still, INT16_MAX) - MAX_BITS * uncovered;
}

static bool try_shift(block *b, int x, int y) {
    if (abs(x) > TRC_MAX_BLOCK_SHIFT || abs(y) > TRC_MAX_BLOCK_SHIFT)
        return false;
    trc_block_motion motion = {b->best.index, x, y, offset_for(b, b->search->reference, x, y)};
    int cost = (x == b->last->x && y == b->last->y ? 0 : NEW_SHIFT_COST) +
               2 * trc_bit_length((uint64_t)abs(motion.offset - b->last->offset));
    cost += cost_of(b, b->search->reference, motion, b->best_cost - cost);
    if (cost >= b->best_cost)
        return false;
    b->best = motion;
    b->best_cost = cost;
    return true;
}

bool trc_search_block(const trc_block_search *search, int index, const trc_block_motion *last,
                      trc_block_motion *found) {
    const trc_plane *source = search->source;
    int across = trc_blocks_across(source->width);
    block b = {.search = search,
               .last = last,
               .left = index % across * TRC_BLOCK_SIDE,
               .top = index / across * TRC_BLOCK_SIDE,
               .per_noise = (int64_t)(65536 / search->noise),
               .best.index = index,
               .best_cost = INT16_MAX};
    b.right = trc_min(b.left + TRC_BLOCK_SIDE, source->width);
    b.bottom = trc_min(b.top + TRC_BLOCK_SIDE, source->height);
    int unmoved = unmoved_cost(&b);
    int max_cost = trc_min(unmoved * (100 - GAIN_PERCENT) / 100, unmoved - MIN_GAIN);
    if (max_cost <= 0)
        return false;
    try_shift(&b, last->x, last->y);
    try_shift(&b, 0, 0);
    for (int step = FIRST_STEP; step > 0;) {
        trc_block_motion centre = b.best;
        bool moved = false;
        for (int i = 0; i < 4; i++)
            moved |= try_shift(&b, centre.x + step * (i == 0) - step * (i == 1),
                               centre.y + step * (i == 2) - step * (i == 3));
        step = moved ? step : step / 2;
    }
    *found = b.best;
    return b.best_cost < max_cost;
}
