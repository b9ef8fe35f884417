/* trc_decode_tokens of common/exact/joint_rans.h, in which no lane branches to read its word. */
#ifndef TRC_EXACT_X86_JOINT_RANS_H
#define TRC_EXACT_X86_JOINT_RANS_H

#include <immintrin.h>

#include "common/exact/joint.h"

/* For each mask of eight lanes: in nibble i, how many of the lanes before lane i are set. */
#define TRC_SET_BEFORE(m)                                                                          \
    (((m)&1U) * 0x11111110 + ((m) >> 1 & 1U) * 0x11111100 + ((m) >> 2 & 1U) * 0x11111000 +         \
     ((m) >> 3 & 1U) * 0x11110000 + ((m) >> 4 & 1U) * 0x11100000 + ((m) >> 5 & 1U) * 0x11000000 +  \
     ((m) >> 6 & 1U) * 0x10000000)
#define TRC_TIMES_4(f, m) f(4 * (m)), f(4 * (m) + 1), f(4 * (m) + 2), f(4 * (m) + 3)
#define TRC_SET_BEFORE_4(m) TRC_TIMES_4(TRC_SET_BEFORE, m)
#define TRC_SET_BEFORE_16(m)                                                                       \
    TRC_SET_BEFORE_4(4 * (m)), TRC_SET_BEFORE_4(4 * (m) + 1), TRC_SET_BEFORE_4(4 * (m) + 2),       \
        TRC_SET_BEFORE_4(4 * (m) + 3)
#define TRC_SET_BEFORE_64(m)                                                                       \
    TRC_SET_BEFORE_16(4 * (m)), TRC_SET_BEFORE_16(4 * (m) + 1), TRC_SET_BEFORE_16(4 * (m) + 2),    \
        TRC_SET_BEFORE_16(4 * (m) + 3)
static const uint32_t TRC_WORD_ORDER[256] = {TRC_SET_BEFORE_64(0), TRC_SET_BEFORE_64(1),
                                             TRC_SET_BEFORE_64(2), TRC_SET_BEFORE_64(3)};

TRC_INLINE __m256i trc_widen_eight(const void *values) {
    return _mm256_cvtepu16_epi32(_mm_loadu_si128(values));
}

/* On AMD processors this is quicker than the gather instruction, and on many of Intel's too. */
TRC_INLINE __m256i trc_gather_eight(const uint32_t *table, const uint32_t *indices) {
#define LOAD(i) _mm256_set1_epi32((int)table[indices[i]])
#define PAIR(i) _mm256_blend_epi32(LOAD(i), LOAD((i) + 1), 0xAA)
    return _mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(2), 0xCC),
                              _mm256_blend_epi32(PAIR(4), PAIR(6), 0xCC), 0xF0);
#undef PAIR
#undef LOAD
}

/* Returns the tokens of eight lanes. */
TRC_INLINE __m256i trc_decode_eight(__m256i entry, uint32_t *states, const uint8_t **next) {
    const __m256i slot_mask = _mm256_set1_epi32(TRC_JOINT_SLOTS - 1);
    __m256i state = _mm256_loadu_si256((const __m256i *)states);
    state = _mm256_add_epi32(_mm256_mullo_epi32(_mm256_srli_epi32(entry, TRC_ENTRY_FREQUENCY),
                                                _mm256_srli_epi32(state, TRC_JOINT_SLOT_BITS)),
                             _mm256_srli_epi32(entry, TRC_ENTRY_OFFSET) & slot_mask);
    __m256i reads = _mm256_cmpgt_epi32(_mm256_set1_epi32(TRC_JOINT_FLOOR), state);
    unsigned mask = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(reads));
    __m256i order = _mm256_srlv_epi32(_mm256_set1_epi32((int)TRC_WORD_ORDER[mask]),
                                      _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    __m256i words = _mm256_permutevar8x32_epi32(trc_widen_eight(*next), order);
    *next += 2 * (size_t)__builtin_popcount(mask);
    _mm256_storeu_si256((__m256i *)states,
                        _mm256_blendv_epi8(state, _mm256_slli_epi32(state, 16) | words, reads));
    return entry & _mm256_set1_epi32(UINT8_MAX);
}

TRC_INLINE const uint8_t *trc_decode_tokens(const uint32_t *entries, uint32_t *states,
                                            const int16_t *contexts, const uint8_t *next,
                                            int16_t *tokens) {
    uint32_t slots[TRC_JOINT_LANES];
    TRC_UNROLLED
    for (ptrdiff_t i = 0; i < TRC_JOINT_LANES; i += 8) {
        __m256i slot = _mm256_loadu_si256((const __m256i *)(states + i)) &
                       _mm256_set1_epi32(TRC_JOINT_SLOTS - 1);
        _mm256_storeu_si256((__m256i *)(slots + i),
                            _mm256_slli_epi32(trc_widen_eight(contexts + i), TRC_JOINT_SLOT_BITS) |
                                slot);
    }
    TRC_THROUGH_MEMORY(slots);
    __m256i packed[TRC_JOINT_LANES / 16];
    TRC_UNROLLED
    for (ptrdiff_t i = 0; i < TRC_JOINT_LANES; i += 16) {
        __m256i low = trc_decode_eight(trc_gather_eight(entries, slots + i), states + i, &next);
        __m256i high =
            trc_decode_eight(trc_gather_eight(entries, slots + i + 8), states + i + 8, &next);
        packed[i / 16] = _mm256_permute4x64_epi64(_mm256_packus_epi32(low, high), 0xD8);
    }
    /* A load is quick only if one store holds all of it. */
    TRC_UNROLLED
    for (ptrdiff_t n = 0; n < TRC_JOINT_LANES / 16; n += 2) {
#ifdef TRC_AVX512
        _mm512_storeu_si512(tokens + 16 * n, _mm512_inserti64x4(_mm512_castsi256_si512(packed[n]),
                                                                packed[n + 1], 1));
#else
        _mm256_storeu_si256((__m256i *)tokens + n, packed[n]);
        _mm256_storeu_si256((__m256i *)tokens + n + 1, packed[n + 1]);
#endif
    }
    return next;
}

#endif
