/* One layer in AVX2. Each multiply-add takes a pair of inputs, and zero pairs are skipped. */
#include <immintrin.h>

#include "common/dsp/minmax.h"
#include "common/network/kernels.h"

/* A bit for each of up to 64 pairs of inputs that are not both zero. */
static inline uint64_t find_pairs(const int16_t *input, int pairs) {
    uint64_t found = 0;
    int pair = 0;
    for (; pair + 8 <= pairs; pair += 8, input += 16) {
        __m256i zero =
            _mm256_cmpeq_epi32(_mm256_loadu_si256((const __m256i *)input), _mm256_setzero_si256());
        found |= (uint64_t)(_mm256_movemask_ps(_mm256_castsi256_ps(zero)) ^ 0xFF) << pair;
    }
    for (; pair < pairs; pair++, input += 2)
        found |= (uint64_t)(trc_input_pair(input, 0) != 0) << pair;
    return found;
}

/* Computes 8 * vectors outputs from `first` on. */
static inline __attribute__((always_inline)) void
run_block(const trc_layer *layer, const int16_t *input, const uint64_t *used, size_t first,
          size_t vectors, const trc_layer_output *to) {
    __m256i sums[8];
    for (size_t v = 0; v < vectors; v++)
        sums[v] = _mm256_loadu_si256((const __m256i *)(layer->biases + first) + v);
    const int16_t *weights = layer->weights + 2 * first;
    size_t stride = 2 * (size_t)layer->outputs;
    for (size_t word = 0; 128 * word < (size_t)layer->inputs; word++)
        for (uint64_t left = used[word]; left; left &= left - 1) {
            size_t pair = 64 * word + _tzcnt_u64(left);
            const __m256i *row = (const __m256i *)(weights + pair * stride);
            __m256i both = _mm256_set1_epi32(trc_input_pair(input, pair));
            for (size_t v = 0; v < vectors; v++)
                sums[v] =
                    _mm256_add_epi32(sums[v], _mm256_madd_epi16(both, _mm256_loadu_si256(row + v)));
        }
    trc_layer_output copy = *to;
    __m128i shift = _mm_cvtsi32_si128(layer->shift);
    for (size_t v = 0; copy.sums && v < vectors; v++)
        _mm256_storeu_si256((__m256i *)(copy.sums + first) + v, sums[v]);
    for (size_t v = 0; v < vectors; v += 2) {
        __m256i packed = _mm256_packs_epi32(_mm256_sra_epi32(sums[v], shift),
                                            _mm256_sra_epi32(sums[v + 1], shift));
        packed =
            _mm256_max_epi16(_mm256_permute4x64_epi64(packed, 0xD8), _mm256_set1_epi16(copy.min));
        _mm256_storeu_si256((__m256i *)(copy.output + first + 8 * v), packed);
    }
}

void trc_run_layer_avx2(const trc_layer *layer, const int16_t *input, const trc_layer_output *to) {
    uint64_t used[TRC_NETWORK_MAX_WIDTH / 128] = {0};
    for (int pair = 0, pairs = layer->inputs / 2; pair < pairs; pair += 64)
        used[pair / 64] = find_pairs(input + 2 * (size_t)pair, trc_min(pairs - pair, 64));
    size_t first = 0, outputs = (size_t)layer->outputs;
    for (; first + 64 <= outputs; first += 64)
        run_block(layer, input, used, first, 8, to);
    for (; first + 32 <= outputs; first += 32)
        run_block(layer, input, used, first, 4, to);
    if (first < outputs)
        run_block(layer, input, used, first, 2, to);
}
