/* The vector loops before and after a start network. */
#include "common/contours/starts.h"
#include "common/dsp/minmax.h"

enum { SIDE = TRC_CELL_SIDE, ONE = TRC_NETWORK_ONE, MAX_LOG_ODDS = 10 };

static int16_t *corner_features(const uint16_t *first, ptrdiff_t stride, int16_t *restrict inputs) {
    enum { LEFT = 6, WIDTH = 16, TOP = 5, HEIGHT = 10 };
    const uint16_t *row = first - TOP * stride - LEFT;
    for (int y = 0; y < HEIGHT; y++, row += stride, inputs += WIDTH)
#pragma GCC unroll 1 /* unrolled, it is not vectorised */
        for (int x = 0; x < WIDTH; x++) {
            uint16_t holes = row[x] & TRC_CORNER_HOLES;
            int16_t rim = ((holes != 0) & (holes != TRC_CORNER_HOLES)) ? -ONE : 0;
            inputs[x] = (int16_t)(row[x] & TRC_CORNER_CRACKS ? ONE - rim / 2 : rim);
        }
    /* A predicted contour would start where its cracks lead only east and south. */
    enum { BEHIND = (1 << TRC_WEST | 1 << TRC_NORTH) << TRC_CORNER_PREDICTED_SHIFT };
    for (int y = 0; y < SIDE; y++, inputs += SIDE)
        for (int x = 0; x < SIDE; x++) {
            uint16_t corner = first[y * stride + x];
            inputs[x] = (int16_t)(corner & BEHIND                 ? -ONE / 2
                                  : corner & TRC_CORNER_PREDICTED ? 2 * ONE
                                                                  : 0);
        }
    return inputs;
}

/* 2 to the power of each output, interpolated linearly within an octave. */
static uint64_t odds_of(const int16_t *outputs, unsigned open, uint32_t *restrict odds) {
    enum { TOP = TRC_ODDS_BITS + MAX_LOG_ODDS };
    uint64_t total = 0;
#pragma GCC unroll 1 /* unrolled, it is not vectorised */
    for (int i = 0; i < TRC_CELL_CORNERS; i++) {
        uint32_t logarithm = (uint32_t)trc_clamp32(outputs[i] + TRC_ODDS_BITS * ONE, 0, TOP * ONE);
        uint32_t mantissa = (ONE + logarithm % ONE) << (TOP - TRC_NETWORK_BITS);
        total += odds[i] = (mantissa >> (TOP - logarithm / ONE)) * (open >> i & 1);
    }
    return total;
}

const trc_start_kernels TRC_KERNEL(trc_start_kernels) = {corner_features, odds_of};
