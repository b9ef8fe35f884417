/* The flags of a step's flat pixels, whose neighbours are all equal. */
#ifndef TRC_EXACT_FLAT_H
#define TRC_EXACT_FLAT_H

#include "common/entropy/coder.h"
#include "common/exact/lanes.h"

enum {
    TRC_FLAT_CONTEXTS = 32,
    TRC_MIN_SKIP_LANES = 6 /* this many skippable lanes are worth a flag that they share */
};

/* A context model finer than trc_bit_model, which can learn one exception in a million pixels. */
typedef struct {
    uint32_t probability; /* out of 2^32 */
    uint32_t count;
} trc_rare_model;

typedef struct {
    trc_rare_model single[TRC_FLAT_CONTEXTS];
    trc_rare_model group[2]
                        [2]; /* by whether it is large, and whether one lately had an exception */
    trc_rare_model member[2][2]; /* by whether an exception was found yet, and by roughness */
    int recent;                  /* steps for which the last exception in a group still counts */
} trc_flat_models;

typedef struct {
    unsigned valid, flat;
    unsigned skippable; /* flat, with no errors nearby and a smooth prediction */
    unsigned changed;   /* when writing: the rank differs from the one to its left */
} trc_lane_masks;

static inline void trc_start_flat_models(trc_flat_models *models) {
    for (int n = 0; n < TRC_FLAT_CONTEXTS; n++)
        models->single[n] = (trc_rare_model){1 << 23, 128};
    for (int n = 0; n < 4; n++) {
        models->group[n / 2][n % 2] = (trc_rare_model){1 << 25, 32};
        models->member[n / 2][n % 2] = (trc_rare_model){n < 2 ? 1 << 29 : 1 << 26, 16};
    }
    models->recent = 0;
}

TRC_INLINE int trc_code_rare(trc_coder *coder, int bit, trc_rare_model *model) {
    enum { MEMORY = 1 << 13 };
    bit = trc_code_bit(coder, bit, model->probability >> 16 | 1);
    int shift = 31 - __builtin_clz(model->count);
    model->count += model->count < MEMORY;
    model->probability += (bit ? UINT32_MAX >> shift : 0) - (model->probability >> shift);
    return bit;
}

/* Codes which flat lanes are exceptions, which differ from their neighbours, and returns them. */
TRC_INLINE unsigned trc_code_exceptions(trc_flat_models *models, trc_coder *coder,
                                        trc_lane_masks masks, const int16_t *contexts) {
    unsigned exceptions = 0, single = masks.flat;
    int count = __builtin_popcount(masks.skippable);
    if (count >= TRC_MIN_SKIP_LANES) {
        single &= ~masks.skippable;
        int any = trc_code_rare(coder, (masks.skippable & masks.changed) != 0,
                                &models->group[count > 12][models->recent > 0]);
        models->recent = any ? 32 : models->recent - (models->recent > 0);
        TRC_EACH_OF(i, any ? masks.skippable : 0) {
            trc_rare_model *member = &models->member[exceptions != 0][contexts[i] >> 2];
            bool inferred = !exceptions && masks.skippable >> i == 1;
            exceptions |=
                (unsigned)(inferred || trc_code_rare(coder, masks.changed >> i & 1, member)) << i;
        }
    }
    TRC_EACH_OF(i, single)
        exceptions |=
            (unsigned)trc_code_rare(coder, masks.changed >> i & 1, &models->single[contexts[i]])
            << i;
    return exceptions;
}

#endif
