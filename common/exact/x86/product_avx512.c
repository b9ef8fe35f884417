/* The matrix product in AVX-512 with VNNI. */
#include <immintrin.h>

#include "common/exact/product.h"

enum { ROWS = TRC_PRODUCT_ROWS };

/* A block of `height` rows by `width` vectors, which stays in registers. */
TRC_INLINE void multiply_block(const trc_pairs *left, int row, const int16_t *right,
                               ptrdiff_t columns, int32_t *sums, const int height,
                               const int width) {
    __m512i block[16];
    TRC_UNROLLED
    for (int n = 0; n < height * width; n++)
        block[n] = _mm512_setzero_si512();
    for (ptrdiff_t p = 0; p < left->pairs; p++) {
        const __m512i *line = (const void *)(right + p * columns * 2);
        TRC_UNROLLED
        for (int n = 0; n < height * width; n++)
            block[n] =
                _mm512_dpwssd_epi32(block[n], _mm512_loadu_si512(line + n % width),
                                    _mm512_set1_epi32(trc_pair_at(left, row + n / width, p)));
    }
    TRC_UNROLLED
    for (ptrdiff_t n = 0; n < (ptrdiff_t)height * width; n++)
        _mm512_storeu_si512(sums + (row + n / width) * columns + n % width * 16, block[n]);
}

/* Narrow blocks are taller, to have enough independent sums to hide the latency. */
TRC_INLINE void multiply_blocks(const trc_pairs *left, const int16_t *right, int columns,
                                int32_t *sums, const int width) {
    for (ptrdiff_t column = 0; column < columns; column += (ptrdiff_t)16 * width) {
        int row = 0;
        for (; width <= 2 && row + 2 * ROWS <= left->rows; row += 2 * ROWS)
            multiply_block(left, row, right + 2 * column, columns, sums + column, 2 * ROWS, width);
        for (; row < left->rows; row += ROWS)
            multiply_block(left, row, right + 2 * column, columns, sums + column, ROWS, width);
    }
}

void trc_product_avx512(const trc_pairs *left, const int16_t *right, int columns, int32_t *sums) {
    if (columns % 64 == 0)
        multiply_blocks(left, right, columns, sums, 4);
    else if (columns % 32 == 0)
        multiply_blocks(left, right, columns, sums, 2);
    else
        multiply_blocks(left, right, columns, sums, 1);
}
