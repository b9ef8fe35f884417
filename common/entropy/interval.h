/* The arithmetic coder with its interval in registers, for long runs of unpredictable bins. */
#ifndef TRC_ENTROPY_INTERVAL_H
#define TRC_ENTROPY_INTERVAL_H

#include "common/entropy/coder.h"

typedef struct {
    trc_coder *coder;
    bool writing; /* a constant here removes the other direction's code */
    uint64_t range, value;
} trc_interval;

/* The coder must not be used by itself between a load and the next store. */
static inline void trc_interval_load(trc_interval *interval) {
    interval->range = interval->coder->range;
    interval->value = interval->coder->value;
}

static inline void trc_interval_store(const trc_interval *interval) {
    interval->coder->range = interval->range;
    interval->coder->value = interval->value;
}

/* Codes the same bytes as trc_code_bit, with no branch that depends on the bin. */
static inline int trc_interval_code(trc_interval *interval, bool bit, uint32_t probability) {
    trc_coder *coder = interval->coder;
    int coded = trc_coder_narrow(&interval->range, &interval->value, interval->writing, bit,
                                 probability, true);
    if (__builtin_expect(interval->range > TRC_RANGE_FLOOR, 1))
        return coded;
    if (!interval->writing && interval->range > TRC_RANGE_FLOOR >> 8 && coder->next != coder->end) {
        interval->range <<= 8;
        interval->value = interval->value << 8 | *coder->next++;
    } else {
        trc_interval_store(interval);
        trc_coder_shift(coder);
        trc_interval_load(interval);
    }
    return coded;
}

#endif
