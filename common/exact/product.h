/* The matrix product of the perceptron's passes: 16-bit factors in pairs, 32-bit sums. */
#ifndef TRC_EXACT_PRODUCT_H
#define TRC_EXACT_PRODUCT_H

#include <stddef.h>

#include "common/exact/lanes.h"

enum { TRC_PRODUCT_ROWS = 4, TRC_PRODUCT_COLUMNS = 16 }; /* counts are multiples of these */

/* The left factor, in any layout: pair p of row r is at values[starts[r] + p * pair_stride]. */
typedef struct {
    const int16_t *values;
    const int32_t *starts;
    int rows, pairs, pair_stride;
} trc_pairs;

TRC_INLINE int32_t trc_pair_at(const trc_pairs *left, int row, ptrdiff_t p) {
    int32_t pair;
    memcpy(&pair, left->values + left->starts[row] + p * left->pair_stride, sizeof pair);
    return pair;
}

/* sums[r][c] = the sum over p and j of left(r, p)[j] * right[p][c][j], modulo 2^32. */
typedef void trc_product(const trc_pairs *left, const int16_t *right, int columns, int32_t *sums);
trc_product trc_product_c, trc_product_avx2, trc_product_avx512;

#endif
