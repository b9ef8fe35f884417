/* Evaluates the trained perceptrons: one portable layer, and its AVX2 and AVX-512 twins. */
#include "common/network/network.h"

#include <stdbool.h>
#include <string.h>

#include "common/entropy/coder.h"

#ifdef TRC_X86
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

/* Where a layer's results go. */
typedef struct {
    int16_t *output;
    int16_t floor; /* the least value that an output may take */
    int32_t *sums; /* before the shift; or NULL. They may replace the layer's biases. */
} results;

typedef void layer_function(const trc_layer *layer, const int16_t *input, const results *to);

static void run_layer_portable(const trc_layer *layer, const int16_t *input, const results *to) {
    uint32_t sums[TRC_NETWORK_MAX_WIDTH];
    size_t outputs = (size_t)layer->outputs;
    memcpy(sums, layer->biases, outputs * sizeof *sums);
    for (int i = 0; i < layer->inputs; i += 2) {
        int32_t even = input[i], odd = input[i + 1];
        const int16_t *weights = layer->weights + (size_t)i * outputs;
        if (even || odd)
            for (size_t o = 0; o < outputs; o++)
                sums[o] += (uint32_t)(even * weights[2 * o]) + (uint32_t)(odd * weights[2 * o + 1]);
    }
    if (to->sums)
        memcpy(to->sums, sums, outputs * sizeof *sums);
    int32_t floor = to->floor;
    for (size_t o = 0; o < outputs; o++) {
        int32_t value = (int32_t)sums[o] >> layer->shift;
        to->output[o] = (int16_t)(value < floor ? floor : value > INT16_MAX ? INT16_MAX : value);
    }
}

#ifdef TRC_X86
INLINE int32_t pair_at(const int16_t *input, size_t pair) {
    int32_t both;
    memcpy(&both, input + 2 * pair, sizeof both);
    return both;
}

/* A bit for each pair of inputs that are not both zero. */
typedef struct {
    uint64_t words[TRC_NETWORK_MAX_WIDTH / 128];
} pair_set;

/* Of up to 64 pairs. */
TRC_TARGET_AVX2 INLINE uint64_t find_pairs_avx2(const int16_t *input, int pairs) {
    uint64_t found = 0;
    int pair = 0;
    for (; pair + 8 <= pairs; pair += 8, input += 16) {
        __m256i zero =
            _mm256_cmpeq_epi32(_mm256_loadu_si256((const __m256i *)input), _mm256_setzero_si256());
        found |= (uint64_t)(_mm256_movemask_ps(_mm256_castsi256_ps(zero)) ^ 0xFF) << pair;
    }
    for (; pair < pairs; pair++, input += 2)
        found |= (uint64_t)(pair_at(input, 0) != 0) << pair;
    return found;
}

/* Computes 8 * vectors outputs from `first` on. */
TRC_TARGET_AVX2 INLINE void run_block_avx2(const trc_layer *layer, const int16_t *input,
                                           const pair_set *used, size_t first, size_t vectors,
                                           const results *to) {
    __m256i sums[8];
    for (size_t v = 0; v < vectors; v++)
        sums[v] = _mm256_loadu_si256((const __m256i *)(layer->biases + first) + v);
    const int16_t *weights = layer->weights + 2 * first;
    size_t stride = 2 * (size_t)layer->outputs;
    for (size_t word = 0; 128 * word < (size_t)layer->inputs; word++)
        for (uint64_t left = used->words[word]; left; left &= left - 1) {
            size_t pair = 64 * word + _tzcnt_u64(left);
            const __m256i *row = (const __m256i *)(weights + pair * stride);
            __m256i both = _mm256_set1_epi32(pair_at(input, pair));
            for (size_t v = 0; v < vectors; v++)
                sums[v] =
                    _mm256_add_epi32(sums[v], _mm256_madd_epi16(both, _mm256_loadu_si256(row + v)));
        }
    results copy = *to;
    __m128i shift = _mm_cvtsi32_si128(layer->shift);
    for (size_t v = 0; copy.sums && v < vectors; v++)
        _mm256_storeu_si256((__m256i *)(copy.sums + first) + v, sums[v]);
    for (size_t v = 0; v < vectors; v += 2) {
        __m256i packed = _mm256_packs_epi32(_mm256_sra_epi32(sums[v], shift),
                                            _mm256_sra_epi32(sums[v + 1], shift));
        packed =
            _mm256_max_epi16(_mm256_permute4x64_epi64(packed, 0xD8), _mm256_set1_epi16(copy.floor));
        _mm256_storeu_si256((__m256i *)(copy.output + first + 8 * v), packed);
    }
}

TRC_TARGET_AVX2 static void run_layer_avx2(const trc_layer *layer, const int16_t *input,
                                           const results *to) {
    pair_set used = {{0}};
    for (int pair = 0, pairs = layer->inputs / 2; pair < pairs; pair += 64)
        used.words[pair / 64] =
            find_pairs_avx2(input + 2 * (size_t)pair, pairs - pair < 64 ? pairs - pair : 64);
    size_t first = 0, outputs = (size_t)layer->outputs;
    for (; first + 64 <= outputs; first += 64)
        run_block_avx2(layer, input, &used, first, 8, to);
    for (; first + 32 <= outputs; first += 32)
        run_block_avx2(layer, input, &used, first, 4, to);
    if (first < outputs)
        run_block_avx2(layer, input, &used, first, 2, to);
}

enum { ACCUMULATORS = 8 }; /* enough independent sums to hide the multiplier's latency */

/* The pairs of inputs that are not both zero, padded with zero pairs for the unrolled loop. */
typedef struct {
    int32_t values[TRC_NETWORK_MAX_WIDTH / 2 + 16];
    int32_t rows[TRC_NETWORK_MAX_WIDTH / 2 + 16]; /* offsets into the weights */
    int count;
} pair_list;

TRC_TARGET_AVX512 INLINE void list_pairs_avx512(const trc_layer *layer, const int16_t *input,
                                                pair_list *list) {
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
TRC_TARGET_AVX512 INLINE void run_block_avx512(const trc_layer *layer, const pair_list *list,
                                               size_t first, size_t vectors, const results *to) {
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
                            _mm256_max_epi16(packed, _mm256_set1_epi16(to->floor)));
    }
}

TRC_TARGET_AVX512 static void run_layer_avx512(const trc_layer *layer, const int16_t *input,
                                               const results *to) {
    pair_list list;
    list_pairs_avx512(layer, input, &list);
    size_t first = 0, outputs = (size_t)layer->outputs;
    for (; first + 128 <= outputs; first += 128)
        run_block_avx512(layer, &list, first, 8, to);
    for (; first + 64 <= outputs; first += 64)
        run_block_avx512(layer, &list, first, 4, to);
    if (outputs - first == 48)
        run_block_avx512(layer, &list, first, 3, to);
    else if (outputs - first == 32)
        run_block_avx512(layer, &list, first, 2, to);
    else if (first < outputs)
        run_block_avx512(layer, &list, first, 1, to);
}
#endif

/* `first` stands in for the first layer, whose sums are kept unless `sums` is NULL. */
static void run_layers(const trc_network *network, trc_simd simd, const trc_layer *first,
                       const int16_t *input, int32_t *sums, int16_t *output) {
    static layer_function *const RUN_LAYER[TRC_SIMD_AVX512 + 1] = {
        run_layer_portable,
#ifdef TRC_X86
        run_layer_avx2,
        run_layer_avx512,
#endif
    };
    _Alignas(64) int16_t hidden[2][TRC_NETWORK_MAX_WIDTH];
    for (int l = 0; l < network->layer_count; l++) {
        bool last = l + 1 == network->layer_count;
        results to = {last ? output : hidden[l & 1], last ? INT16_MIN : 0, l ? NULL : sums};
        RUN_LAYER[simd](l ? &network->layers[l] : first, input, &to);
        input = to.output;
    }
}

void trc_network_run(const trc_network *network, trc_simd simd, const int16_t *input,
                     int16_t *output) {
    run_layers(network, simd, network->layers, input, NULL, output);
}

void trc_network_start(const trc_network *network, trc_simd simd, const int16_t *input,
                       trc_network_sums *kept, int16_t *output) {
    run_layers(network, simd, network->layers, input, kept->sums, output);
}

void trc_network_amend(const trc_network *network, trc_simd simd, const int16_t *input, int pair,
                       trc_network_sums *kept, int16_t *output) {
    trc_layer first = network->layers[0];
    first.inputs = 2;
    first.weights += 2 * (size_t)pair * (size_t)first.outputs;
    first.biases = kept->sums;
    run_layers(network, simd, &first, input + 2 * (size_t)pair, kept->sums, output);
}

uint32_t trc_logistic(int32_t log_odds) {
    /* round(65536 / (1 + e^(i/8))), at least 1; straight lines join the entries. */
    enum { STEP = TRC_NETWORK_ONE / 8, LAST = 88 };
    static const uint16_t UNLIKELY[LAST + 2] = {
        32768, 30723, 28693, 26695, 24743, 22849, 21025, 19282, 17625, 16062, 14595, 13226, 11955,
        10782, 9702,  8714,  7812,  6992,  6249,  5577,  4971,  4427,  3938,  3500,  3108,  2758,
        2446,  2168,  1921,  1701,  1506,  1333,  1179,  1042,  922,   815,   720,   636,   562,
        497,   439,   387,   342,   302,   267,   236,   208,   184,   162,   143,   126,   111,
        98,    87,    77,    68,    60,    53,    47,    41,    36,    32,    28,    25,    22,
        19,    17,    15,    13,    12,    10,    9,     8,     7,     6,     6,     5,     4,
        4,     3,     3,     3,     2,     2,     2,     2,     1,     1,     1,     1};
    uint32_t size = log_odds < 0 ? 0U - (uint32_t)log_odds : (uint32_t)log_odds;
    size = size < LAST * STEP ? size : LAST * STEP;
    uint32_t at = size / STEP, past = size % STEP;
    uint32_t unlikely = (UNLIKELY[at] * (STEP - past) + UNLIKELY[at + 1] * past + STEP / 2) / STEP;
    return log_odds < 0 ? unlikely : TRC_PROBABILITY_ONE - unlikely;
}
