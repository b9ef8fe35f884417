/* Codes one bin. Its logit is the perceptron's plus a few context biases, each of which learns
 * what the perceptron gets wrong in one hashed context. This is inline because the arithmetic
 * coder's interval stays in registers across the bins of a pass. */
#ifndef TRC_EXACT_BIAS_H
#define TRC_EXACT_BIAS_H

#include "common/entropy/interval.h"
#include "common/entropy/meter.h"
#include "common/exact/bins.h"

enum {
    TRC_BIAS_BITS = 3,   /* fractional bits beyond a logit's */
    TRC_COUNT_SHIFT = 7, /* a count's low bits do not affect the adaptation rate */
    TRC_MAX_COUNT = (TRC_BIAS_RATES - 1) << TRC_COUNT_SHIFT,
    TRC_MIN_GAIN = 2048 /* with no gain, a bias would get no feedback and grow without end */
};

/* What the bins of one pass are coded with. */
typedef struct {
    trc_bin_coder *bins;
    const trc_pass_values *values;
    const int16_t (*logits)[TRC_LANES];
    const uint16_t (*contexts)[TRC_LANES];
    const trc_exact_features
        *features; /* a writer of the tiny size needs neither this nor the pass */
    trc_exact_pass pass;
    trc_interval interval;
    trc_neural_size size; /* a constant, once all is inlined */
    bool metered;         /* likewise, for the tiny size */
} trc_bin_job;

/* The interval must have been stored. */
TRC_INLINE void trc_charge_lane(const trc_bin_job *job, size_t lane) {
    if (job->metered)
        trc_charge(job->interval.coder, job->pass.t - TRC_SKEW * (int)lane, (int)lane, 1, 1);
}

TRC_INLINE int trc_code_lane(trc_bin_job *job, size_t lane, unsigned value, uint32_t probability) {
    int bit = trc_interval_code(&job->interval, value, probability);
    if (__builtin_expect(job->metered, 0)) {
        trc_interval_store(&job->interval);
        trc_charge_lane(job, lane);
    }
    return bit;
}

/* A lane's nth bias for a bin. One context's biases share a cache line, so that a pixel's later
 * bins do not wait for memory. The small size keeps those of bin 0 apart, where they stay cached.
 */
TRC_INLINE trc_bias *trc_bias_at(const trc_bin_job *job, size_t lane, size_t bin, size_t n) {
    const int bits = TRC_SHAPES[job->size].context_bits;
    size_t row = (n << bits) + job->contexts[n][lane];
    size_t rows = (size_t)TRC_SHAPES[job->size].biases << bits;
    return job->bins->biases +
           (job->size == TRC_LARGE || bin ? row * TRC_BINS + bin : rows * TRC_BINS + row);
}

TRC_INLINE int16_t *trc_tiny_bias_at(const trc_bin_job *job, size_t lane, size_t bin, size_t n) {
    return &job->bins->tiny_biases[bin][n][job->contexts[n][lane]];
}

TRC_INLINE uint32_t trc_tiny_probability(const trc_bin_job *job, size_t lane, size_t bin) {
    const trc_learner *learner = &job->bins->learner;
    int32_t bias = *trc_tiny_bias_at(job, lane, bin, 0) + *trc_tiny_bias_at(job, lane, bin, 1);
    return trc_learner_probability(learner, job->logits[bin][lane] + (bias >> TRC_BIAS_BITS));
}

/* The tiny size's biases have no counts, and adapt at a fixed rate. */
TRC_INLINE int trc_code_tiny_bin(trc_bin_job *job, size_t lane, size_t bin, unsigned value,
                                 uint32_t probability) {
    enum { SHIFT = 9 };
    int bit = trc_code_lane(job, lane, value, probability);
    int32_t update =
        ((bit << TRC_PROBABILITY_BITS) - (int32_t)probability + (1 << (SHIFT - 1))) >> SHIFT;
    for (size_t n = 0; n < 2; n++) {
        int16_t *bias = trc_tiny_bias_at(job, lane, bin, n);
        *bias = (int16_t)(*bias + update);
    }
    if (job->interval.writing) /* Only offline training needs the tiny size's outcomes. */
        job->bins->outcomes[lane] |= (1 + (uint32_t)bit * TRC_OUTCOME_ONE) << bin;
    return bit;
}

TRC_INLINE int32_t trc_updated_gain(int32_t gain, int32_t error, int32_t input) {
    enum { SHIFT = 12 };
    return trc_clamp_abs(gain + (((error >> 4) * input + (1 << (SHIFT - 1))) >> SHIFT), 1 << 18);
}

/* Codes a lane's bin, and updates its biases and their gains. */
TRC_INLINE int trc_code_biased(trc_bin_job *job, size_t lane, size_t bin, unsigned value) {
    if (job->size == TRC_TINY)
        return trc_code_tiny_bin(job, lane, bin, value, trc_tiny_probability(job, lane, bin));
    const bool mixes = job->size == TRC_LARGE;
    const int count = TRC_SHAPES[job->size].biases;
    trc_bin_coder *bins = job->bins;
    int32_t *gains = bins->gains[trc_min((int)bin, TRC_GAIN_SETS - 1)];
    int32_t logit = job->logits[bin][lane];
    int32_t sum = mixes ? logit * (gains[TRC_MAX_BIASES] >> 8) >> (8 - TRC_BIAS_BITS) : 0;
    trc_bias *biases[TRC_MAX_BIASES];
    TRC_UNROLLED
    for (int n = 0; n < count; n++) {
        biases[n] = trc_bias_at(job, lane, bin, n);
        int32_t bias = (int32_t)*biases[n] >> 16;
        sum += mixes ? bias * (gains[n] >> 8) >> 8 : bias;
    }
    int32_t biased = logit + (sum >> TRC_BIAS_BITS);
    uint32_t probability = trc_learner_probability(
        &bins->learner, mixes ? trc_clamp_abs(biased, TRC_MAX_LOGIT) : biased);
    int bit = trc_code_lane(job, lane, value, probability);
    int32_t error = (bit << TRC_PROBABILITY_BITS) - (int32_t)probability;
    uint32_t variance = probability * (TRC_PROBABILITY_ONE - probability) >> 24;
    TRC_UNROLLED
    for (int n = 0; n < count; n++) {
        trc_bias bias = *biases[n];
        if (mixes)
            gains[n] =
                trc_max(trc_updated_gain(gains[n], error, (int32_t)bias >> 16), TRC_MIN_GAIN);
        int32_t rate = bins->rates[(bias & 0xffff) >> TRC_COUNT_SHIFT];
        uint32_t counting = (uint32_t)(((int32_t)(bias & 0xffff) - TRC_MAX_COUNT) >> 31);
        *biases[n] =
            bias + (((uint32_t)(error * rate + 32768) & 0xffff0000) | (variance & counting));
    }
    if (mixes)
        gains[TRC_MAX_BIASES] = trc_updated_gain(gains[TRC_MAX_BIASES], error, logit);
    bins->outcomes[lane] |= (1 + (uint32_t)bit * TRC_OUTCOME_ONE) << bin;
    return bit;
}

#endif
