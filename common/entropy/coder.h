/* The binary arithmetic coder. One object writes or reads, so that each piece of syntax is written
 * once: `value = trc_code_x(coder, value)` stores the value when writing and ignores it when
 * reading. Any bytes read as some message; a reader sees zeros past the end of its data. */
#ifndef TRC_ENTROPY_CODER_H
#define TRC_ENTROPY_CODER_H

#include "common/buffer.h"

/* Probabilities are of a 1, out of TRC_PROBABILITY_ONE, and lie strictly between 0 and it. */
enum { TRC_PROBABILITY_BITS = 16, TRC_PROBABILITY_ONE = 1 << TRC_PROBABILITY_BITS };

/* Between bins, the range is above this and at most 256 times it. */
#define TRC_RANGE_FLOOR (UINT64_C(1) << 40)

typedef struct trc_meter trc_meter;

typedef struct {
    uint64_t range;
    uint64_t value;  /* writing: the interval's low end; reading: the message less that */
    trc_buffer *out; /* NULL when reading */
    size_t start;    /* where this message begins in out */
    const uint8_t *next, *end;
    size_t padded_size; /* of a reader's data, with the zeros that it has read past the end */
    trc_meter *meter;   /* NULL, unless a reader's bits are measured: see meter.h */
} trc_coder;

/* Appends a message to out; trc_coder_finish ends it. */
trc_coder trc_coder_writer(trc_buffer *out);
trc_coder trc_coder_reader(const uint8_t *data, size_t size);

/* Writes the fewest bytes that determine the message: none, if every bin was a 0. */
void trc_coder_finish(trc_coder *coder);

/* Renormalises: moves whole bytes out or in until the range is above its floor again. */
void trc_coder_shift(trc_coder *coder);

static inline bool trc_coder_writes(const trc_coder *coder) {
    return coder->out != NULL;
}

/* Narrows the interval to one bin's part of it, and returns the bin. With `branchless` it selects
 * by masks, which is faster where the bin is hard to predict and the caller does not branch on it.
 */
static inline int trc_coder_narrow(uint64_t *range, uint64_t *value, bool writing, bool bit,
                                   uint32_t probability, bool branchless) {
    uint64_t zeros = (*range >> TRC_PROBABILITY_BITS) * (TRC_PROBABILITY_ONE - probability);
    uint64_t is_zero = writing      ? (uint64_t)bit - 1
                       : branchless ? (uint64_t)((int64_t)(*value - zeros) >> 63)
                                    : -(uint64_t)(*value < zeros);
    if (!branchless && is_zero) {
        *range = zeros;
        return 0;
    }
    *value = writing ? *value + (zeros & ~is_zero) : *value - (zeros & ~is_zero);
    *range = *range - zeros + ((2 * zeros - *range) & is_zero);
    return (int)(is_zero + 1);
}

static inline int trc_code_bit(trc_coder *coder, int bit, uint32_t probability) {
    bit = trc_coder_narrow(&coder->range, &coder->value, coder->out, bit, probability, false);
    if (coder->range <= TRC_RANGE_FLOOR)
        trc_coder_shift(coder);
    return bit;
}

/* The low `count` bits of value, up to 32, as bypass bins: each has probability one half. */
uint32_t trc_code_bits(trc_coder *coder, uint32_t value, int count);

/* Exp-Golomb of the given order in bypass bins. Values are under 2^31, whatever a reader reads. */
uint32_t trc_code_golomb(trc_coder *coder, uint32_t value, int order);

/* The context model of one bin: a probability that adapts fast at first. All zeros is one half. */
typedef struct {
    int16_t offset; /* from one half */
    uint16_t seen;  /* bins so far, up to the memory */
} trc_bit_model;

static inline uint32_t trc_bit_model_probability(const trc_bit_model *model) {
    return (uint32_t)(TRC_PROBABILITY_ONE / 2 + model->offset);
}

/* `memory` is about how many recent bins the estimate comes to average over. */
static inline void trc_bit_model_update(trc_bit_model *model, int bit, int memory) {
    int target = bit ? INT16_MAX : -INT16_MAX;
    model->offset = (int16_t)(model->offset + (target - model->offset) / (model->seen + 2));
    model->seen = (uint16_t)(model->seen + (model->seen < memory));
}

static inline int trc_code_adaptive(trc_coder *coder, int bit, trc_bit_model *model, int memory) {
    bit = trc_code_bit(coder, bit, trc_bit_model_probability(model));
    trc_bit_model_update(model, bit, memory);
    return bit;
}

/* Truncated unary for a value from 0 to `max`, which is also the prefix of every adaptive
 * exp-Golomb code. Bin i uses models[i], and bins past the last of the `count` models share it. */
static inline int trc_code_unary(trc_coder *coder, int value, int max, trc_bit_model *models,
                                 int count, int memory) {
    int i = 0;
    while (i < max &&
           trc_code_adaptive(coder, value > i, &models[i < count ? i : count - 1], memory))
        i++;
    return i;
}

#endif
