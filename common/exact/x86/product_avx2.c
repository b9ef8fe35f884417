/* The matrix product in AVX2. */
#include <immintrin.h>

#include "common/exact/product.h"

enum { ROWS = TRC_PRODUCT_ROWS };

void trc_product_avx2(const trc_pairs *left, const int16_t *right, int columns, int32_t *sums) {
    for (ptrdiff_t column = 0; column < columns; column += 16) {
        for (int row = 0; row < left->rows; row += ROWS) {
            __m256i block[ROWS][2] = {0};
            for (ptrdiff_t p = 0; p < left->pairs; p++) {
                const __m256i *line = (const void *)(right + (p * columns + column) * 2);
                TRC_UNROLLED
                for (int r = 0; r < ROWS; r++) {
                    __m256i pair = _mm256_set1_epi32(trc_pair_at(left, row + r, p));
                    for (int v = 0; v < 2; v++)
                        block[r][v] = _mm256_add_epi32(
                            block[r][v], _mm256_madd_epi16(pair, _mm256_loadu_si256(line + v)));
                }
            }
            TRC_UNROLLED
            for (ptrdiff_t r = 0; r < ROWS; r++)
                for (int v = 0; v < 2; v++)
                    _mm256_storeu_si256((__m256i *)(sums + (row + r) * columns + column) + v,
                                        block[r][v]);
        }
    }
}
