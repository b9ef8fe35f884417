/* Flat pixels, whose neighbours are all equal. Counters say whether they go on that way; where all
 * is calm, one answer covers the whole step. */
#ifndef TRC_EXACT_FLATS_H
#define TRC_EXACT_FLATS_H

#include "common/entropy/coder.h"
#include "common/exact/base.h"
#include "common/exact/predict.h"

enum {
    TRC_FLAT_CONTEXTS = 32,
    TRC_CALM_LANES = 6 /* this many calm lanes are worth a question of their own */
};

/* Odds finer than the coder's, so that one exception in a million pixels can be learned. */
typedef struct {
    uint32_t odds; /* of an exception, out of 2^32 */
    uint32_t seen;
} trc_rarity;

typedef struct {
    trc_rarity lanes[TRC_FLAT_CONTEXTS];
    trc_rarity groups[2][2];  /* by whether it is large, and whether the last had an exception */
    trc_rarity members[2][2]; /* by whether one was found yet, and roughness */
    int lately;               /* steps for which the last group exception still counts */
} trc_flats;

static inline void trc_flats_start(trc_flats *flats) {
    for (int n = 0; n < TRC_FLAT_CONTEXTS; n++)
        flats->lanes[n] = (trc_rarity){1 << 23, 128};
    for (int n = 0; n < 4; n++)
        flats->groups[n / 2][n % 2] = (trc_rarity){1 << 25, 32};
    for (int n = 0; n < 4; n++)
        flats->members[n / 2][n % 2] = (trc_rarity){n < 2 ? 1 << 29 : 1 << 26, 16};
    flats->lately = 0;
}

TRC_INLINE int trc_code_rarity(trc_coder *coder, int exception, trc_rarity *model) {
    enum { MEMORY = 1 << 13 };
    exception = trc_code_bit(coder, exception, model->odds >> 16 | 1);
    int slowness = 31 - __builtin_clz(model->seen);
    model->seen += model->seen < MEMORY;
    model->odds += (exception ? UINT32_MAX >> slowness : 0) - (model->odds >> slowness);
    return exception;
}

/* Each field is a mask of lanes. */
typedef struct {
    unsigned valid, flat;
    unsigned calm;    /* flat, with nothing happening nearby either */
    unsigned changed; /* when writing: the rank differs from the one before */
} trc_lane_masks;

/* Sorts the lanes, given that a flat one has its first `taps` neighbours equal. */
TRC_INLINE trc_lane_masks trc_find_flats(const trc_step *step, const int16_t *hints,
                                         int16_t *contexts, const int taps) {
    int16_t valid[TRC_LANES], flat[TRC_LANES], calm[TRC_LANES], changed[TRC_LANES];
    int16_t drifts[TRC_LANES];
    TRC_EACH_LANE(i) {
        int32_t beside_hole = TRC_NEAR(step, age, i, -1, 0) | TRC_NEAR(step, age, i, 0, -1);
        valid[i] = TRC_HERE(step, age, i) ? 0 : -1;
        flat[i] = TRC_HERE(step, age, i) | beside_hole ? 0 : -1;
        changed[i] = TRC_HERE(step, rank, i) == TRC_NEAR(step, rank, i, -1, 0) ? 0 : -1;
        drifts[i] = (int16_t)trc_least(trc_drift(step, i), 7);
    }
    TRC_EACH_LANE(i) {
        int16_t west = TRC_NEAR(step, low, i, -1, 0), differs = 0;
        TRC_UNROLLED
        for (int tap = 1; tap < taps; tap++)
            differs |= (int16_t)(west ^ TRC_AT_TAP(step, low, i, tap));
        int16_t stir = (int16_t)((drifts[i] > 0) + (drifts[i] > 2) + (drifts[i] > 6));
        int16_t roughness = hints[i] & (TRC_HINT_CONVEX - 1);
        contexts[i] = (int16_t)(stir + 4 * roughness);
        flat[i] &= differs ? 0 : -1;
        calm[i] = (int16_t)(stir | (roughness & ~1)) ? 0 : flat[i];
    }
    return (trc_lane_masks){trc_mask_of(valid), trc_mask_of(flat), trc_mask_of(calm),
                            trc_mask_of(changed)};
}

/* Returns the flat lanes that are exceptions. */
TRC_INLINE unsigned trc_code_flats(trc_flats *flats, trc_coder *coder, trc_lane_masks masks,
                                   const int16_t *contexts) {
    unsigned exceptions = 0, single = masks.flat;
    int calm = __builtin_popcount(masks.calm);
    if (calm >= TRC_CALM_LANES) {
        single &= ~masks.calm;
        trc_rarity *group = &flats->groups[calm > 12][flats->lately > 0];
        int any = trc_code_rarity(coder, (masks.calm & masks.changed) != 0, group);
        flats->lately = any ? 32 : flats->lately - (flats->lately > 0);
        for (unsigned left = any ? masks.calm : 0; left; left &= left - 1) {
            int i = __builtin_ctz(left);
            trc_rarity *member = &flats->members[exceptions != 0][contexts[i] >> 2];
            bool must = !exceptions && !(left & (left - 1));
            exceptions |= (unsigned)(must || trc_code_rarity(coder, masks.changed >> i & 1, member))
                          << i;
        }
    }
    for (; single; single &= single - 1) {
        int i = __builtin_ctz(single);
        exceptions |=
            (unsigned)trc_code_rarity(coder, masks.changed >> i & 1, &flats->lanes[contexts[i]])
            << i;
    }
    return exceptions;
}

/* Does the work of trc_finish_step for a step whose every lane went on flat. */
TRC_INLINE void trc_finish_flat_step(trc_step *step) {
    TRC_EACH_LANE(i) {
        int32_t drift = trc_drift(step, i);
        TRC_HERE(step, rank, i) = TRC_NEAR(step, rank, i, -1, 0);
        TRC_HERE(step, low, i) = TRC_NEAR(step, low, i, -1, 0);
        TRC_HERE(step, error, i) = 0;
        TRC_HERE(step, drift, i) = drift + (-drift >> TRC_DRIFT_SLOWNESS);
        TRC_HERE(step, trust, i) = TRC_NEAR(step, trust, i, 1, -1);
    }
}

#endif
