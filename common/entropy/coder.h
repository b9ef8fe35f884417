/* The binary arithmetic coder. One object writes or reads, so that each piece of syntax is written
 * once: `value = trc_code_x(coder, value)` stores the value when writing and ignores it when
 * reading. Any bytes read as some message; a reader sees zeros past the end of its data. */
#ifndef TRC_CODER_H
#define TRC_CODER_H

#include "common/buffer.h"

/* Probabilities are of a 1, out of TRC_PROBABILITY_ONE, and lie strictly between 0 and it. */
enum { TRC_PROBABILITY_BITS = 16, TRC_PROBABILITY_ONE = 1 << TRC_PROBABILITY_BITS };

typedef struct {
    uint64_t range;  /* kept within (2^40, 2^48] */
    uint64_t value;  /* writing: the interval's low end; reading: the message less that */
    trc_buffer *out; /* NULL when reading */
    size_t start;    /* where this message begins in out */
    const uint8_t *next, *end;
} trc_coder;

/* Appends a message to out; trc_coder_finish ends it. */
trc_coder trc_coder_writer(trc_buffer *out);
trc_coder trc_coder_reader(const uint8_t *data, size_t size);

/* Writes the fewest bytes that settle the message: none, if every bit was a 0. */
void trc_coder_finish(trc_coder *coder);

/* Moves whole bytes out or in until the range is wide enough again. */
void trc_coder_shift(trc_coder *coder);

static inline bool trc_coder_writes(const trc_coder *coder) {
    return coder->out != NULL;
}

static inline int trc_code_bit(trc_coder *coder, int bit, uint32_t probability) {
    uint64_t zeros = (coder->range >> TRC_PROBABILITY_BITS) * (TRC_PROBABILITY_ONE - probability);
    if (coder->out) {
        coder->value += bit ? zeros : 0;
    } else {
        bit = coder->value >= zeros;
        coder->value -= bit ? zeros : 0;
    }
    coder->range = bit ? coder->range - zeros : zeros;
    if (coder->range <= UINT64_C(1) << 40)
        trc_coder_shift(coder);
    return bit != 0;
}

/* The low `count` bits of value, up to 32, at even odds. */
uint32_t trc_code_bits(trc_coder *coder, uint32_t value, int count);

/* Exp-Golomb of the given order at even odds, for values under 2^31. A reader never returns more.
 */
uint32_t trc_code_golomb(trc_coder *coder, uint32_t value, int order);

/* An adaptive probability that learns fast at first. All zeros is even odds. */
typedef struct {
    int16_t offset; /* from even odds */
    uint16_t seen;
} trc_bit_model;

static inline uint32_t trc_bit_model_probability(const trc_bit_model *model) {
    return (uint32_t)(TRC_PROBABILITY_ONE / 2 + model->offset);
}

/* `memory` is about how many recent bits the estimate comes to average over. */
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

#endif
