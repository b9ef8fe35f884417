/* One layer in AVX-512 with VNNI, over a compressed list of the nonzero pairs of inputs. */
#include <immintrin.h>

#include "common/network/kernels.h"

enum { ACCUMULATORS = 8 }; /* enough independent sums to hide the multiplier's latency */

/* The pairs of inputs that are not both zero, padded with zero pairs for the unrolled loop. */
typedef struct {
    int32_t values[TRC_NETWORK_MAX_WIDTH / 2 + 16];
    int32_t rows[TRC_NETWORK_MAX_WIDTH / 2 + 16]; /* offsets into the weights */
    int count;
} pair_list;

static inline void list_pairs(const trc_layer *layer, const int16_t *input, pair_list *list) {
    int pairs = layer->inputs / 2, count = 0;
    __m512i rows =
        _mm512_mullo_epi32(_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                           _mm512_set1_epi32(2 * layer->outputs));
    for (int pair = 0; pair < pairs; pair += 16, input += 32) {
        __mmask16 present = (__mmask16)_bzhi_u32(0xFFFF, (unsigned)(pairs - pair));
        __m512i values = _mm512_maskz_loadu_epi32(present, input);
        __mmask16 used = _mm512_test_epi32_mask(values, values);
        _mm512_storeu_si512(list->values + count, _mm512_maskz_compress_epi32(used, values));
        _mm512_storeu_si512(list->rows + count, _mm512_maskz_compress_epi32(used, rows));
        count += __builtin_popcount(used);
        rows = _mm512_add_epi32(rows, _mm512_set1_epi32(32 * layer->outputs));
    }
    _mm512_storeu_si512(list->values + count, _mm512_setzero_si512());
    _mm512_storeu_si512(list->rows + count, _mm512_setzero_si512());
    list->count = count;
}

/* Computes 16 * vectors outputs from `first` on. */
static inline __attribute__((always_inline)) void run_block(const trc_layer *layer,
                                                            const pair_list *list, size_t first,
                                                            size_t vectors,
                                                            const trc_layer_output *to) {
    size_t ways = vectors > 1 ? ACCUMULATORS / vectors : 4;
    __m512i sums[ACCUMULATORS];
    for (size_t v = 0; v < ways * vectors; v++)
        sums[v] = v < vectors ? _mm512_loadu_si512(layer->biases + first + 16 * v)
                              : _mm512_setzero_si512();
    for (size_t i = 0; i < (size_t)list->count; i += ways)
#pragma GCC unroll 4
        for (size_t way = 0; way < ways; way++) {
            const int16_t *row = layer->weights + list->rows[i + way] + 2 * first;
            __m512i both = _mm512_set1_epi32(list->values[i + way]);
#pragma GCC unroll 8
            for (size_t v = 0; v < vectors; v++)
                sums[way * vectors + v] = _mm512_dpwssd_epi32(sums[way * vectors + v], both,
                                                              _mm512_loadu_si512(row + 32 * v));
        }
    __m128i shift = _mm_cvtsi32_si128(layer->shift);
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors; v++) {
        for (size_t way = 1; way < ways; way++)
            sums[v] = _mm512_add_epi32(sums[v], sums[way * vectors + v]);
        if (to->sums)
            _mm512_storeu_si512(to->sums + first + 16 * v, sums[v]);
        __m256i packed = _mm512_cvtsepi32_epi16(_mm512_sra_epi32(sums[v], shift));
        _mm256_storeu_si256((__m256i *)(to->output + first + 16 * v),
                            _mm256_max_epi16(packed, _mm256_set1_epi16(to->min)));
    }
}

void trc_run_layer_avx512(const trc_layer *layer, const int16_t *input,
                          const trc_layer_output *to) {
    pair_list list;
    list_pairs(layer, input, &list);
    size_t first = 0, outputs = (size_t)layer->outputs;
    for (; first + 128 <= outputs; first += 128)
        run_block(layer, &list, first, 8, to);
    for (; first + 64 <= outputs; first += 64)
        run_block(layer, &list, first, 4, to);
    if (outputs - first == 48)
        run_block(layer, &list, first, 3, to);
    else if (outputs - first == 32)
        run_block(layer, &list, first, 2, to);
    else if (first < outputs)
        run_block(layer, &list, first, 1, to);
}
