/* Integer helpers for loops over 16 SIMD lanes, written so that compilers vectorise them. A mask
 * has bit i set for lane i. A flag is 0 or -1, as a vector comparison gives it. */
#ifndef TRC_EXACT_LANES_H
#define TRC_EXACT_LANES_H

#include <string.h>

#include "common/dsp/cpu.h"
#include "common/dsp/minmax.h"

enum { TRC_LANES = 16, TRC_CACHE_LINE = 64 };

static const uint16_t TRC_LANE_BITS[TRC_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                  256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define TRC_INSTRUMENTED 1
#endif
#endif

#if defined(TRC_INSTRUMENTED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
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

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared */
/* A vector loop over all lanes, which must not depend on each other. */
#define TRC_EACH_LANE_OF(i, count) TRC_LANE_HINTS for (int i = 0; i < (count); i++)
#define TRC_EACH_LANE(i) TRC_EACH_LANE_OF(i, TRC_LANES)
/* A scalar loop over the lanes of a mask, lowest first. */
#define TRC_EACH_OF(i, mask)                                                                       \
    for (size_t left_ = (mask), i; left_ && (i = (size_t)__builtin_ctzll(left_), 1);               \
         left_ &= left_ - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

TRC_INLINE void *trc_next_cache_line(void *memory) {
    return (uint8_t *)memory + (TRC_CACHE_LINE - (uintptr_t)memory % TRC_CACHE_LINE);
}

/* Has the compiler load an array's elements from memory, which is quicker than its own way of
 * extracting them from the vectors that it has just stored there. */
#define TRC_THROUGH_MEMORY(array) __asm__("" : "+m"(array))

/* Ranks use all 32 bits, so arithmetic on them wraps. */
TRC_INLINE int32_t trc_add(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

TRC_INLINE int32_t trc_sub(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

TRC_INLINE int32_t trc_mul(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a * (uint32_t)b);
}

/* INT32_MIN gives INT32_MAX. */
TRC_INLINE int32_t trc_abs(int32_t value) {
    value = trc_max(value, -INT32_MAX);
    return value < 0 ? -value : value;
}

TRC_INLINE int32_t trc_clamp_abs(int32_t value, int32_t limit) {
    return trc_clamp32(value, -limit, limit);
}

TRC_INLINE int32_t trc_negate_if(int32_t value, int32_t flag) {
    return trc_sub(value ^ flag, flag);
}

/* Sixteen lanes of 16 bits fill one AVX2 register, so whatever fits is kept that narrow. */
TRC_INLINE int16_t trc_clamp_abs16(int16_t value, int16_t limit) {
    int16_t min = (int16_t)-limit, raised = value > min ? value : min;
    return raised < limit ? raised : limit;
}

TRC_INLINE int16_t trc_negate_if16(int16_t value, int16_t flag) {
    return (int16_t)((value ^ flag) - flag);
}

/* The base-2 logarithm of a positive value, in 16ths: linear between powers of two, rounded down.
 * It is read off a float, because every vector unit can convert and few can count leading zeros. */
TRC_INLINE int32_t trc_log_sixteenths(int32_t value) {
    float exact = (float)(value & ~(value >> 24 ? 0xff : 0));
    int32_t bits;
    memcpy(&bits, &exact, sizeof bits);
    return (bits >> 19) - 16 * 127;
}

TRC_INLINE int16_t trc_flag_of(unsigned mask, int i) {
    return (uint16_t)((uint16_t)mask & TRC_LANE_BITS[i]) == TRC_LANE_BITS[i] ? -1 : 0;
}

#if defined(__SSE2__) && !defined(TRC_PORTABLE)
#include "common/exact/x86/lanes.h"
#elif defined(TRC_NEON)
#include "common/exact/arm/lanes.h"
#else
TRC_INLINE unsigned trc_mask_of(const int16_t *flags) {
    uint16_t mask = 0;
    TRC_EACH_LANE(i)
        mask |= (uint16_t)(flags[i] & TRC_LANE_BITS[i]);
    return mask;
}
#endif

#endif
