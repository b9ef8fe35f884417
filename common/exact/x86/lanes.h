/* The one helper of common/exact/lanes.h for which compilers do not find the SSE2 instruction. */
#ifndef TRC_EXACT_X86_LANES_H
#define TRC_EXACT_X86_LANES_H

#include <emmintrin.h>
#include <stdint.h>

static inline unsigned trc_mask_of(const int16_t *flags) {
    const __m128i *halves = (const __m128i *)flags;
    return (unsigned)_mm_movemask_epi8(
        _mm_packs_epi16(_mm_loadu_si128(halves), _mm_loadu_si128(halves + 1)));
}

#endif
