/* The matrix product in portable C. */
#include "common/exact/product.h"

void trc_product_c(const trc_pairs *left, const int16_t *right, int columns,
                   int32_t *restrict sums) {
    for (int row = 0; row < left->rows; row++, sums += columns) {
        memset(sums, 0, (size_t)columns * sizeof *sums);
        for (ptrdiff_t p = 0; p < left->pairs; p++) {
            const int16_t *pair = left->values + left->starts[row] + p * left->pair_stride;
            const int16_t *line = right + p * columns * 2;
            int16_t even = pair[0], odd = pair[1];
            for (ptrdiff_t c = 0; (even | odd) && c < columns; c++)
                sums[c] = trc_add(sums[c], trc_add(even * line[2 * c], odd * line[2 * c + 1]));
        }
    }
}
