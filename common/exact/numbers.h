/* Whole numbers through the arithmetic coder. */
#ifndef TRC_EXACT_NUMBERS_H
#define TRC_EXACT_NUMBERS_H

#include "common/entropy/coder.h"

/* Learns the lengths and leading bits of the numbers it codes. All zeros is a fresh one. */
typedef struct {
    trc_bit_model longer[32];
    trc_bit_model leading[33][3];
} trc_number_model;

uint32_t trc_code_number(trc_coder *coder, uint32_t value, trc_number_model *model);

/* A value from 0 to `top`, all equally likely. */
uint32_t trc_code_uniform(trc_coder *coder, uint32_t value, uint32_t top);

/* A coder whose range and value are held in registers during a run of bits. */
typedef struct {
    trc_coder *coder;
    bool writing;
    uint64_t range, value;
} trc_interval;

static inline void trc_interval_take(trc_interval *interval) {
    interval->range = interval->coder->range;
    interval->value = interval->coder->value;
}

/* Before the coder is used on its own again. */
static inline void trc_interval_return(const trc_interval *interval) {
    interval->coder->range = interval->range;
    interval->coder->value = interval->value;
}

/* As trc_code_bit, but no branch depends on the bit, so surprises do not stall the processor. */
static inline int trc_code_surprise(trc_interval *interval, unsigned bit, uint32_t probability) {
    bool writing = interval->writing;
    uint64_t range = interval->range, value = interval->value;
    uint64_t zeros = (range >> TRC_PROBABILITY_BITS) * (TRC_PROBABILITY_ONE - probability);
    uint64_t zero = writing ? (uint64_t)bit - 1 : (uint64_t)((int64_t)(value - zeros) >> 63);
    interval->value = writing ? value + (zeros & ~zero) : value - (zeros & ~zero);
    interval->range = range - zeros + ((2 * zeros - range) & zero);
    if (__builtin_expect(interval->range <= UINT64_C(1) << 40, 0)) {
        trc_coder *coder = interval->coder;
        if (!writing && interval->range > UINT64_C(1) << 32 && coder->next != coder->end) {
            interval->range <<= 8;
            interval->value = interval->value << 8 | *coder->next++;
        } else {
            trc_interval_return(interval);
            trc_coder_shift(coder);
            trc_interval_take(interval);
        }
    }
    return (int)(zero + 1);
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
