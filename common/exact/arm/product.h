/* The matrix product in NEON. */
#ifndef TRC_EXACT_ARM_PRODUCT_H
#define TRC_EXACT_ARM_PRODUCT_H

#include <arm_neon.h>

#include "common/exact/product.h"

/* Adds the pair times each of eight pairs of weights to eight sums. */
TRC_INLINE void trc_add_pair(int32x4_t *sums, int16x8x2_t weights, int16x4_t pair) {
    sums[0] = vmlal_lane_s16(sums[0], vget_low_s16(weights.val[0]), pair, 0);
    sums[1] = vmlal_high_lane_s16(sums[1], weights.val[0], pair, 0);
    sums[0] = vmlal_lane_s16(sums[0], vget_low_s16(weights.val[1]), pair, 1);
    sums[1] = vmlal_high_lane_s16(sums[1], weights.val[1], pair, 1);
}

static void trc_product_neon(const trc_pairs *left, const int16_t *right, int columns,
                             int32_t *sums) {
    enum { ROWS = TRC_PRODUCT_ROWS, VECTORS = TRC_PRODUCT_COLUMNS / 4 };
    for (ptrdiff_t column = 0; column < columns; column += TRC_PRODUCT_COLUMNS) {
        for (int row = 0; row < left->rows; row += ROWS) {
            int32x4_t block[ROWS * VECTORS];
            TRC_UNROLLED
            for (int v = 0; v < ROWS * VECTORS; v++)
                block[v] = vdupq_n_s32(0);
            for (ptrdiff_t p = 0; p < left->pairs; p++) {
                const int16_t *line = right + (p * columns + column) * 2;
                int16x8x2_t low = vld2q_s16(line), high = vld2q_s16(line + 16);
                TRC_UNROLLED
                for (int r = 0; r < ROWS; r++) {
                    int16x4_t pair =
                        vreinterpret_s16_s32(vdup_n_s32(trc_pair_at(left, row + r, p)));
                    trc_add_pair(block + r * VECTORS, low, pair);
                    trc_add_pair(block + r * VECTORS + 2, high, pair);
                }
            }
            TRC_UNROLLED
            for (ptrdiff_t v = 0; v < ROWS * VECTORS; v++)
                vst1q_s32(sums + (row + v / VECTORS) * columns + column + v % VECTORS * 4,
                          block[v]);
        }
    }
}

#endif
