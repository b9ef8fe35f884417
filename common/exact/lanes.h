/* Integer helpers for loops over a step's lanes, written so that compilers vectorise them. */
#ifndef TRC_EXACT_LANES_H
#define TRC_EXACT_LANES_H

#include <stdint.h>
#include <string.h>

#include "common/dsp/cpu.h"

#ifdef TRC_X86
#include <emmintrin.h>
#endif

enum { TRC_LANES = 16, TRC_CACHE_LINE = 64 };

static const uint16_t TRC_LANE_BITS[TRC_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                  256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/* Goes through the lanes of a mask, lowest first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared */
#define TRC_EACH_OF(i, mask)                                                                       \
    for (size_t left_ = (mask), i; left_ && (i = (size_t)__builtin_ctzll(left_), 1);               \
         left_ &= left_ - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

#if defined(__SANITIZE_ADDRESS__)
#define TRC_INSTRUMENTED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define TRC_INSTRUMENTED 1
#endif
#endif

#if defined(TRC_INSTRUMENTED) || defined(__SANITIZE_THREAD__)
/* Instrumented loops do not vectorise, and unrolled they take minutes to compile. */
#define TRC_INLINE static inline
#define TRC_UNROLLED
#define TRC_LANE_HINTS
#else
#define TRC_INLINE static inline __attribute__((always_inline))
/* Unrolling a loop over lanes would hide it from the vectoriser. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
/* Given a count, clang unrolls before inlining tells it the real one. */
#define TRC_UNROLLED _Pragma("clang loop unroll(full)")
#define TRC_LANE_HINTS _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#else
#define TRC_UNROLLED _Pragma("GCC unroll 64")
#define TRC_LANE_HINTS _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared */
#define TRC_EACH_LANE(i) TRC_LANE_HINTS for (int i = 0; i < TRC_LANES; i++)

/* Defines NAME(simd, argument), which runs the inline function BODY compiled for that level. */
#ifdef TRC_X86
#define TRC_VECTORISED(name, body, type)                                                           \
    TRC_TARGET_AVX512 static void name##_avx512(type argument) {                                   \
        body(argument);                                                                            \
    }                                                                                              \
    TRC_TARGET_AVX2 static void name##_avx2(type argument) {                                       \
        body(argument);                                                                            \
    }                                                                                              \
    static void name##_portable(type argument) {                                                   \
        body(argument);                                                                            \
    }                                                                                              \
    static void name(trc_simd simd, type argument) {                                               \
        (simd == TRC_SIMD_AVX512 ? name##_avx512                                                   \
         : simd == TRC_SIMD_AVX2 ? name##_avx2                                                     \
                                 : name##_portable)(argument);                                     \
    }
#else
#define TRC_VECTORISED(name, body, type)                                                           \
    static void name(trc_simd simd, type argument) {                                               \
        (void)simd;                                                                                \
        body(argument);                                                                            \
    }
#endif

/* Ranks use all 32 bits, so their sums and differences wrap. */
TRC_INLINE int32_t trc_plus(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

TRC_INLINE int32_t trc_minus(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

TRC_INLINE int32_t trc_times(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a * (uint32_t)b);
}

TRC_INLINE int32_t trc_least(int32_t a, int32_t b) {
    return a < b ? a : b;
}

TRC_INLINE int32_t trc_most(int32_t a, int32_t b) {
    return a > b ? a : b;
}

TRC_INLINE int32_t trc_within(int32_t value, int32_t limit) {
    return trc_least(trc_most(value, -limit), limit);
}

TRC_INLINE int32_t trc_median(int32_t a, int32_t b, int32_t c) {
    return trc_most(trc_least(a, b), trc_least(trc_most(a, b), c));
}

TRC_INLINE int32_t trc_magnitude(int32_t value) {
    value = trc_most(value, -INT32_MAX);
    return value < 0 ? -value : value;
}

/* The value, negated when `flip` is -1 and kept when it is 0. */
TRC_INLINE int32_t trc_flipped(int32_t value, int32_t flip) {
    return trc_minus(value ^ flip, flip);
}

/* The base-2 logarithm of a positive value, in 16ths: linear between powers of two, rounded down.
 * It is read off a float, because every vector unit can convert and few can count leading zeros. */
TRC_INLINE int32_t trc_log_sixteenths(int32_t value) {
    float exact = (float)(value & ~(value >> 24 ? 0xff : 0));
    int32_t bits;
    memcpy(&bits, &exact, sizeof bits);
    return (bits >> 19) - 16 * 127;
}

/* Sixteen lanes of 16 bits fill one AVX2 register, so whatever fits is kept that narrow. */
TRC_INLINE int16_t trc_short_within(int16_t value, int16_t limit) {
    int16_t least = (int16_t)-limit, raised = value > least ? value : least;
    return raised < limit ? raised : limit;
}

TRC_INLINE int16_t trc_short_flipped(int16_t value, int16_t flip) {
    return (int16_t)((value ^ flip) - flip);
}

/* Bit i is set where flags[i], which is 0 or -1, is. */
TRC_INLINE unsigned trc_mask_of(const int16_t *flags) {
#ifdef TRC_X86
    const __m128i *halves = (const __m128i *)flags;
    return (unsigned)_mm_movemask_epi8(
        _mm_packs_epi16(_mm_loadu_si128(halves), _mm_loadu_si128(halves + 1)));
#else
    uint16_t mask = 0;
    TRC_EACH_LANE(i)
        mask |= (uint16_t)(flags[i] & TRC_LANE_BITS[i]);
    return mask;
#endif
}

/* The reverse: -1 if a lane is in the mask, else 0. */
TRC_INLINE int16_t trc_flag_of(unsigned mask, int i) {
    return (uint16_t)((uint16_t)mask & TRC_LANE_BITS[i]) == TRC_LANE_BITS[i] ? -1 : 0;
}

#endif
