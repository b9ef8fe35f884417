/* The forward pass of an 8-bit perceptron in AVX2. */
#include <immintrin.h>

#include "common/exact/learner.h"

static uint16_t as_bytes(const int16_t *pair) {
    return (uint16_t)((uint8_t)(pair[0] >> TRC_INT8_WEIGHT_SHIFT) |
                      (uint8_t)(pair[1] >> TRC_INT8_WEIGHT_SHIFT) << 8);
}

static void put(uint16_t value, uint16_t *once, uint32_t *twice) {
    *once = value;
    *twice = value * UINT32_C(0x10001);
}

void trc_int8_load_avx2(trc_int8_weights *packed, int inputs, int hidden, const int16_t *weights) {
    packed->inputs = inputs;
    packed->hidden = hidden;
    int32_t totals[TRC_INT8_HIDDEN] = {0};
    for (int pair = 0; pair < inputs / 2; pair++) {
        for (int n = 0; n < hidden; n++, weights += 2) {
            put(as_bytes(weights), &packed->first[pair][n], &packed->first_twice[pair][n]);
            totals[n] += (weights[0] + weights[1]) >> TRC_INT8_WEIGHT_SHIFT;
        }
    }
    for (int n = 0; n < hidden; n++)
        put((uint16_t)(-128 * totals[n]), &packed->biases[n], &packed->biases_twice[n]);
    for (int pair = 0; pair < hidden / 2; pair++)
        for (int n = 0; n < TRC_INT8_OUTPUTS; n++, weights += 2)
            put(as_bytes(weights), &packed->second[pair][n], &packed->second_twice[pair][n]);
}

enum {
    FEW_LANES = 9, /* up to this many lanes of the small perceptron are faster one by one */
    BLOCK = 8      /* outputs summed together */
};

typedef uint16_t shorts __attribute__((vector_size(32)));

/* Two inputs of each lane, as unsigned bytes. */
TRC_INLINE __m256i byte_pairs(const int16_t (*inputs)[TRC_LANES]) {
    __m256i low =
        _mm256_srai_epi16(_mm256_loadu_si256((const void *)inputs[0]), TRC_INT8_INPUT_SHIFT);
    __m256i high =
        _mm256_srai_epi16(_mm256_loadu_si256((const void *)inputs[1]), TRC_INT8_INPUT_SHIFT);
    return _mm256_add_epi16(_mm256_add_epi16(low, _mm256_slli_epi16(high, 8)),
                            _mm256_set1_epi16((int16_t)0x8080));
}

/* Adds to BLOCK sums, whose weights are `stride` apart from one pair of inputs to the next. */
TRC_INLINE void sum_block(const __m256i *inputs, int pairs, const uint32_t *weights,
                          const int stride, shorts *sums) {
#pragma GCC unroll 1
    for (int pair = 0; pair < pairs; pair++, weights += stride) {
        TRC_UNROLLED
        for (int n = 0; n < BLOCK; n++)
            sums[n] +=
                (shorts)_mm256_maddubs_epi16(inputs[pair], _mm256_set1_epi32((int32_t)weights[n]));
    }
}

TRC_INLINE __m256i hidden_bytes(shorts first, shorts second) {
    return _mm256_packus_epi16(_mm256_srai_epi16((__m256i)first, TRC_INT8_FIRST_SHIFT),
                               _mm256_srai_epi16((__m256i)second, TRC_INT8_FIRST_SHIFT));
}

TRC_INLINE __m256i to_logits(shorts sums) {
    __m256i raised = _mm256_max_epi16(_mm256_srai_epi16((__m256i)sums, TRC_INT8_SECOND_SHIFT),
                                      _mm256_set1_epi16(-TRC_MAX_LOGIT));
    return _mm256_min_epi16(raised, _mm256_set1_epi16(TRC_MAX_LOGIT));
}

/* Each register holds one value for all the lanes. */
TRC_INLINE void run_all_lanes(const trc_int8_weights *packed, const __m256i *bytes,
                              int16_t (*outputs)[TRC_LANES]) {
    const __m256i interleave = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
    __m256i hidden[TRC_INT8_HIDDEN / 2];
    shorts sums[BLOCK];
    for (int first = 0; first < packed->hidden; first += BLOCK) {
        TRC_UNROLLED
        for (int n = 0; n < BLOCK; n++)
            sums[n] = (shorts)_mm256_set1_epi32((int32_t)packed->biases_twice[first + n]);
        sum_block(bytes, packed->inputs / 2, (const uint32_t *)packed->first_twice + first,
                  TRC_INT8_HIDDEN, sums);
        TRC_UNROLLED
        for (int n = 0; n < BLOCK; n += 2)
            hidden[(first + n) / 2] =
                _mm256_shuffle_epi8(hidden_bytes(sums[n], sums[n + 1]), interleave);
    }
    for (int first = 0; first < TRC_INT8_OUTPUTS; first += BLOCK) {
        TRC_UNROLLED
        for (int n = 0; n < BLOCK; n++)
            sums[n] = (shorts)_mm256_setzero_si256();
        sum_block(hidden, packed->hidden / 2, (const uint32_t *)packed->second_twice + first,
                  TRC_INT8_OUTPUTS, sums);
        TRC_UNROLLED
        for (int n = 0; n < BLOCK; n++)
            _mm256_storeu_si256((void *)outputs[first + n], to_logits(sums[n]));
    }
}

TRC_INLINE shorts weighted(uint16_t pair, const uint16_t *weights) {
    return (shorts)_mm256_maddubs_epi16(_mm256_set1_epi16((int16_t)pair),
                                        _mm256_load_si256((const void *)weights));
}

/* Each register holds sixteen values of one lane. It needs the small perceptron's shape. */
TRC_INLINE void run_few_lanes(const trc_int8_weights *packed, const __m256i *bytes, unsigned lanes,
                              int16_t (*outputs)[TRC_LANES]) {
    shorts hidden[TRC_LANES];
    TRC_EACH_OF(i, lanes) {
        shorts low = (shorts)_mm256_load_si256((const void *)packed->biases);
        shorts high = (shorts)_mm256_load_si256((const void *)(packed->biases + 16));
#pragma GCC unroll 4
        for (int pair = 0; pair < TRC_INT8_INPUTS / 2; pair++) {
            uint16_t both;
            memcpy(&both, (const uint8_t *)(bytes + pair) + 2 * i, sizeof both);
            low += weighted(both, packed->first[pair]);
            high += weighted(both, packed->first[pair] + 16);
        }
        hidden[i] = (shorts)_mm256_permute4x64_epi64(hidden_bytes(low, high), 0xd8);
    }
    TRC_EACH_OF(i, lanes) {
        shorts sums = {0};
#pragma GCC unroll 4
        for (int pair = 0; pair < TRC_INT8_HIDDEN / 2; pair++)
            sums += weighted(hidden[i][pair], packed->second[pair]);
        sums = (shorts)to_logits(sums);
        TRC_UNROLLED
        for (int n = 0; n < TRC_INT8_OUTPUTS; n++)
            outputs[n][i] = (int16_t)sums[n];
    }
}

void trc_int8_run_avx2(const trc_int8_weights *packed, const int16_t (*inputs)[TRC_LANES],
                       unsigned lanes, int16_t (*outputs)[TRC_LANES]) {
    __m256i bytes[TRC_INT8_INPUTS / 2];
    for (ptrdiff_t pair = 0; pair < packed->inputs / 2; pair++)
        bytes[pair] = byte_pairs(inputs + 2 * pair);
    if (packed->inputs == TRC_INT8_INPUTS && packed->hidden == TRC_INT8_HIDDEN &&
        __builtin_popcount(lanes) <= FEW_LANES)
        run_few_lanes(packed, bytes, lanes, outputs);
    else
        run_all_lanes(packed, bytes, outputs);
}
