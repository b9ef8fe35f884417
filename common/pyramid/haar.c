/* The mass-weighted Haar transform of one node. */
#include "common/pyramid/haar.h"

#include <math.h>

trc_pair trc_pair_of(int64_t first, int64_t second) {
    if (!first || !second)
        return (trc_pair){second ? 1 << TRC_SHARE_BITS : 0, 0};
    int32_t share = (int32_t)((second << TRC_SHARE_BITS) / (first + second));
    return (trc_pair){share, first < second ? trc_share(first, share)
                                            : trc_share(second, (1 << TRC_SHARE_BITS) - share)};
}

int32_t trc_step_for(int64_t step, int64_t weight) {
    enum { MIN_STEP = 4 }; /* keeps rounding small beside a step */
    if (!weight)
        return 0;
    /* IEEE 754 makes this the exact integer square root below 2^52. */
    int64_t root = (int64_t)sqrt((double)(weight << TRC_WEIGHT_BITS));
    return (int32_t)trc_clamp((step << TRC_WEIGHT_BITS) / root, MIN_STEP, TRC_VALUE_LIMIT);
}

void trc_haar_of_masses(trc_haar *haar, const int32_t masses[4], int64_t step) {
    int64_t m[4];
    for (int q = 0; q < 4; q++) {
        haar->masses[q] = masses[q];
        m[q] = (int64_t)masses[q] << TRC_WEIGHT_BITS;
    }
    trc_pair upper = trc_pair_of(m[0], m[1]), lower = trc_pair_of(m[2], m[3]);
    trc_pair vertical = trc_pair_of(m[0] + m[1], m[2] + m[3]);
    trc_pair diagonal = trc_pair_of(upper.weight, lower.weight);
    haar->upper_share = upper.share;
    haar->lower_share = lower.share;
    haar->vertical_share = vertical.share;
    haar->diagonal_share = diagonal.share;
    haar->steps[TRC_VERTICAL] = trc_step_for(step, vertical.weight);
    haar->steps[TRC_HORIZONTAL] = trc_step_for(step, upper.weight + lower.weight);
    haar->steps[TRC_DIAGONAL] = trc_step_for(step, diagonal.weight);
    haar->steps[TRC_MEAN] = trc_step_for(step, m[0] + m[1] + m[2] + m[3]);
}

void trc_haar_of_children(trc_haar *haar, const trc_level *level, const trc_parent *parent,
                          int64_t step) {
    int32_t masses[4] = {0};
    TRC_EACH_ROUND(round, parent, level)
    for (int q = 0; q < 4; q++)
        masses[q] += round->masses[q];
    trc_haar_of_masses(haar, masses, step);
}

void trc_haar_inverse(const trc_haar *haar, const int64_t details[TRC_DETAILS],
                      int64_t quadrants[4]) {
    int64_t upper = -trc_share(details[TRC_VERTICAL], haar->vertical_share);
    int64_t upper_rise =
        details[TRC_HORIZONTAL] - trc_share(details[TRC_DIAGONAL], haar->diagonal_share);
    int64_t lower_rise = upper_rise + details[TRC_DIAGONAL];
    quadrants[0] = upper - trc_share(upper_rise, haar->upper_share);
    quadrants[1] = quadrants[0] + upper_rise;
    quadrants[2] = upper + details[TRC_VERTICAL] - trc_share(lower_rise, haar->lower_share);
    quadrants[3] = quadrants[2] + lower_rise;
}

void trc_haar_errors(const trc_haar *haar, const trc_level *level, const trc_parent *parent,
                     const trc_field *targets, const int32_t *values,
                     int64_t details[TRC_DETAILS]) {
    const int32_t *wanted = targets->levels[level->k - 1];
    int shift = trc_field_shift(targets, level->k - 1);
    int64_t errors[4] = {0};
    TRC_EACH_ROUND(round, parent, level)
    for (int q = 0; q < 4; q++) {
        int32_t child = round->children[q];
        errors[q] += ((int64_t)trc_child_value(wanted, child) * (1 << shift) -
                      trc_child_value(values, child)) *
                     (parent->has_twins ? round->masses[q] : round->masses[q] > 0);
    }
    for (int q = 0; q < 4 && parent->has_twins; q++)
        errors[q] /= trc_max(haar->masses[q], 1);
    int64_t upper_rise = errors[1] - errors[0], lower_rise = errors[3] - errors[2];
    int64_t upper = errors[0] + trc_share(upper_rise, haar->upper_share);
    int64_t lower = errors[2] + trc_share(lower_rise, haar->lower_share);
    details[TRC_VERTICAL] = lower - upper;
    details[TRC_DIAGONAL] = lower_rise - upper_rise;
    details[TRC_HORIZONTAL] = upper_rise + trc_share(lower_rise - upper_rise, haar->diagonal_share);
}
