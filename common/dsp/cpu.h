/* SIMD levels, and the one way to dispatch on them: tables of kernels.
 *
 * A tool declares a struct of function pointers and calls TRC_DECLARE_KERNELS on it. A source whose
 * name ends in `kernels.c` fills the table with portable C, and the Makefile compiles that source
 * again for each level of the target, so that the compiler vectorises it. Where its vectors fall
 * short, the table takes an entry under `#ifdef TRC_AVX2` or `TRC_AVX512` from the tool's folder
 * for that architecture, such as x86/NAME_avx2.c, which is compiled for the level in its name.
 * Every 64-bit Arm processor has NEON, so there it is no level: under `#ifdef TRC_NEON` the one
 * table takes entries from headers in the tool's arm/ folder, unless TRC_PORTABLE is defined.
 * Every level gives the same results as the portable C. */
#ifndef TRC_CPU_H
#define TRC_CPU_H

typedef enum { TRC_SIMD_NONE, TRC_SIMD_AVX2, TRC_SIMD_AVX512 } trc_simd;

#if defined(__aarch64__) && !defined(TRC_PORTABLE)
#define TRC_NEON 1
#endif

/* The name of this level's copy of a table or function: NAME_c, NAME_avx2 and so on. */
#ifndef TRC_LEVEL
#define TRC_LEVEL c
#endif
#define TRC_PASTE(name, level) name##_##level
#define TRC_AT_LEVEL(name, level) TRC_PASTE(name, level)
#define TRC_KERNEL(name) TRC_AT_LEVEL(name, TRC_LEVEL)

/* Declares every level's table of this struct type, and TYPE_for(simd), which picks one. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
#if defined(__x86_64__) && !defined(TRC_PORTABLE)
#define TRC_DECLARE_KERNELS(type)                                                                  \
    extern const type type##_c, type##_avx2, type##_avx512;                                        \
    static inline const type *type##_for(trc_simd simd) {                                          \
        return simd == TRC_SIMD_AVX512 ? &type##_avx512                                            \
               : simd == TRC_SIMD_AVX2 ? &type##_avx2                                              \
                                       : &type##_c;                                                \
    }
#else
#define TRC_DECLARE_KERNELS(type)                                                                  \
    extern const type type##_c;                                                                    \
    static inline const type *type##_for(trc_simd simd) {                                          \
        (void)simd;                                                                                \
        return &type##_c;                                                                          \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#if defined(__x86_64__) && !defined(TRC_PORTABLE)
static inline trc_simd trc_simd_best(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return TRC_SIMD_NONE;
    return __builtin_cpu_supports("avx512vnni") ? TRC_SIMD_AVX512 : TRC_SIMD_AVX2;
}
#else
static inline trc_simd trc_simd_best(void) {
    return TRC_SIMD_NONE;
}
#endif

#endif
