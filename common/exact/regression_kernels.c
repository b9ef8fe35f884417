/* Least squares in integers: running moments, and successive over-relaxation from the last fit. */
#include "common/exact/regression.h"

enum {
    WEIGHT_LIMIT = 4 << TRC_WEIGHT_BITS,
    MOMENT_SHIFT = 2,
    RELAXATION = 13, /* in eighths: neighbouring terms are so alike that plain steps crawl */
    RIDGE = 256      /* pulls the weights of unused terms to zero */
};

TRC_INLINE void gather_moments(trc_regression *regression) {
    for (int row = 0; row < regression->terms; row++) {
        for (int column = row; column <= regression->terms; column++) {
            int32_t sum = 0;
            for (int n = 0; n < TRC_REGRESSION_BATCH; n++)
                sum += regression->examples[row][n] * regression->examples[column][n];
            int64_t moment = regression->moments[row][column];
            moment += (sum >> MOMENT_SHIFT) - (moment >> regression->memory);
            regression->moments[row][column] = moment;
            if (column < regression->terms)
                regression->moments[column][row] = moment;
        }
    }
}

TRC_INLINE void sweep(trc_regression *regression) {
    int terms = regression->terms, padded = (terms + 7) & ~7;
    for (int row = 0; row < terms; row++) {
        const int64_t *moments = regression->moments[row];
        int32_t *weight = &regression->weights[row];
        int64_t rest = moments[terms] * (1 << TRC_WEIGHT_BITS) - (int64_t)RIDGE * *weight;
        for (int column = 0; column < padded; column++)
            rest -= moments[column] * regression->weights[column];
        int64_t better = *weight + rest / (moments[row] + RIDGE) * RELAXATION / 8;
        better = better > WEIGHT_LIMIT ? WEIGHT_LIMIT : better;
        *weight = (int32_t)(better < -WEIGHT_LIMIT ? -WEIGHT_LIMIT : better);
    }
}

static void fit(trc_regression *regression) {
    gather_moments(regression);
    for (int n = 0; n < regression->sweeps; n++)
        sweep(regression);
    for (int term = 0; term < regression->terms; term++)
        TRC_EACH_LANE(i)
            regression->lane_weights[term][i] = (int16_t)regression->weights[term];
    regression->count = 0;
}

const trc_regression_kernels TRC_KERNEL(trc_regression_kernels) = {fit};
