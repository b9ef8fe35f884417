/* The matrix product behind the learner's every pass: 16-bit factors in pairs, 32-bit sums. */
#ifndef TRC_EXACT_PRODUCT_H
#define TRC_EXACT_PRODUCT_H

#include <stdint.h>

#include "common/dsp/cpu.h"

enum { TRC_PRODUCT_ROWS = 4, TRC_PRODUCT_COLUMNS = 16 }; /* counts are multiples of these */

/* The left factor, in any layout: pair p of row r is at values[starts[r] + p * pair_stride]. */
typedef struct {
    const int16_t *values;
    const int32_t *starts;
    int rows, pairs, pair_stride;
} trc_pairs;

/* sums[r][c] = the sum over p and j of left(r, p)[j] * right[p][c][j], modulo 2^32. */
void trc_product(trc_simd simd, const trc_pairs *left, const int16_t *right, int columns,
                 int32_t *sums);

#endif
