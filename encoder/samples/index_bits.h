/* What the pyramid's indices and flags cost, for the writer's decisions. */
#ifndef TRC_ENCODER_SAMPLES_INDEX_BITS_H
#define TRC_ENCODER_SAMPLES_INDEX_BITS_H

#include <math.h>

#include "common/pyramid/pyramid.h"

/* The bits of a 0 at these log-odds of a 1: about log2(1 + e^x), limited as probabilities are. */
static inline float trc_bits_of_zero(int32_t log_odds) {
    float x = (float)log_odds * (1.442695F / TRC_NETWORK_ONE), size = fabsf(x);
    float near = 1 / (1 + size * (0.494F + size * (0.185F + size * size * 0.022F)));
    return (x < 0 ? 0 : x < TRC_PROBABILITY_BITS ? x : TRC_PROBABILITY_BITS) + near;
}

static inline int trc_count_bin(void *bits, int parameter, int digits, int32_t log_odds, int bin) {
    (void)parameter;
    (void)digits;
    *(float *)bits += trc_bits_of_zero(bin ? -log_odds : log_odds);
    return bin;
}

static inline uint32_t trc_count_bypass(void *bits, uint32_t value, int count) {
    *(float *)bits += (float)count;
    return value & ((1U << count) - 1);
}

static inline float trc_index_bits(const trc_index_model *model, int32_t index) {
    float bits = 0;
    trc_binarise_index(model, index, trc_count_bin, trc_count_bypass, &bits);
    return bits;
}

/* The bits that flagging one of `count` nodes adds, with its indices and the error they leave. */
static inline float trc_flagged_bits(int count, uint32_t probability) {
    static const float INDEX_BITS = 3.5F;
    int flag_bits =
        trc_log2((uint64_t)count * (TRC_PROBABILITY_ONE - probability)) - trc_log2(probability);
    return INDEX_BITS + (float)flag_bits / 256;
}

/* Lambda's factor at a level. A bit at a coarse level also improves every prediction below it. */
static inline float trc_level_discount(int k) {
    return k < 2 ? 0.96F : k < 4 ? 0.8F : 0.56F;
}

#endif
