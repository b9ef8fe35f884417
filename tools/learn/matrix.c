/* The matrix product, in register tiles that the compiler fits to each instruction set. */
#include "tools/learn/matrix.h"

#include "common/dsp/cpu.h"

#define INLINE static inline __attribute__((always_inline))

/* A tile of `rows` by `vectors`, for a vector type that is one register wide. */
#define DEFINE_TILE(name, vector)                                                                  \
    INLINE void name(const learn_product *p, size_t column, size_t rows, size_t vectors) {         \
        typedef vector type;                                                                       \
        for (size_t row = 0; row < p->rows; row += rows) {                                         \
            type sums[16] = {0};                                                                   \
            const float *left = p->left + row * p->row_stride;                                     \
            for (size_t k = 0; k < p->inner; k++, left += p->inner_stride) {                       \
                const type *right = (const type *)(p->right + k * p->columns + column);            \
                _Pragma("GCC unroll 16") for (size_t i = 0; i < rows * vectors; i++) sums[i] +=    \
                    left[i / vectors * p->row_stride] * right[i % vectors];                        \
            }                                                                                      \
            _Pragma("GCC unroll 16") for (size_t i = 0; i < rows * vectors; i++)(                  \
                (type *)(p->product + (row + i / vectors) * p->columns + column))[i % vectors] =   \
                sums[i];                                                                           \
        }                                                                                          \
    }

typedef float half_lanes __attribute__((vector_size(sizeof(lanes) / 2), aligned(4), may_alias));
DEFINE_TILE(narrow_tile, half_lanes)

INLINE void multiply(const learn_product *p) {
    for (size_t column = 0; column < p->columns; column += 16)
        narrow_tile(p, column, 4, 2);
}

#ifdef TRC_X86
DEFINE_TILE(wide_tile, lanes)

__attribute__((target("avx2,fma"))) static void multiply_avx2(const learn_product *p) {
    multiply(p);
}

TRC_TARGET_AVX512 static void multiply_avx512(const learn_product *p) {
    size_t column = 0;
    for (; column + 64 <= p->columns; column += 64)
        wide_tile(p, column, 4, 4);
    for (; column + 32 <= p->columns; column += 32)
        wide_tile(p, column, 8, 2);
    if (column < p->columns)
        wide_tile(p, column, 8, 1);
}
#endif

void learn_multiply(learn_product product) {
#ifdef TRC_X86
    if (trc_simd_best() == TRC_SIMD_AVX512) {
        multiply_avx512(&product);
        return;
    }
    if (trc_simd_best() == TRC_SIMD_AVX2 && __builtin_cpu_supports("fma")) {
        multiply_avx2(&product);
        return;
    }
#endif
    multiply(&product);
}
