/* Binarisations of whole numbers for the arithmetic coder. */
#ifndef TRC_ENTROPY_INTEGERS_H
#define TRC_ENTROPY_INTEGERS_H

#include "common/entropy/coder.h"

/* Context models for a number's length in bits and for the two bits after its leading one. All
 * zeros is the initial state. */
typedef struct {
    trc_bit_model longer[32];
    trc_bit_model leading[33][3];
} trc_integer_model;

/* Adaptive exp-Golomb, for any value. */
uint32_t trc_code_integer(trc_coder *coder, uint32_t value, trc_integer_model *model);

/* A value from 0 to `max`, all equally likely, in one step of the coder. */
static inline uint32_t trc_code_uniform(trc_coder *coder, uint32_t value, uint32_t max) {
    if (!max)
        return 0;
    /* The range exceeds 2^40, so even 2^32 shares lose under a hundredth of a bit. */
    coder->range /= (uint64_t)max + 1;
    if (trc_coder_writes(coder)) {
        coder->value += value * coder->range;
    } else {
        uint64_t share = coder->value / coder->range;
        value = share < max ? (uint32_t)share : max;
        coder->value = share <= max ? coder->value - value * coder->range : 0;
    }
    trc_coder_shift(coder);
    return value;
}

/* Orders signed values as 0, 1, -1, 2, -2... */
static inline uint32_t trc_fold(int32_t value) {
    uint32_t negated = 0 - (uint32_t)value;
    return negated << 1 ^ (0 - (negated >> 31));
}

static inline int32_t trc_unfold(uint32_t folded) {
    return (int32_t)(0 - (folded >> 1 ^ (0 - (folded & 1))));
}

#endif
