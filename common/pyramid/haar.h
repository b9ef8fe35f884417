/* How one node divides into quadrants: a Haar transform that is orthogonal for any masses. */
#ifndef TRC_PYRAMID_HAAR_H
#define TRC_PYRAMID_HAAR_H

#include "common/pyramid/field.h"

/* The details are differences: lower less upper, right less left, and the change in right less left
 * from the upper to the lower half. With the mean they determine the quadrants. */
enum { TRC_VERTICAL, TRC_HORIZONTAL, TRC_DIAGONAL, TRC_DETAILS, TRC_MEAN = TRC_DETAILS };

enum { TRC_SHARE_BITS = 15, TRC_WEIGHT_BITS = 8 };

/* Two masses a and b: the share b / (a + b), and the weight a b / (a + b) that an error in the
 * difference of their means has in the frame's squared error. */
typedef struct {
    int32_t share;
    int64_t weight;
} trc_pair;

typedef struct {
    int32_t masses[4];
    int32_t upper_share, lower_share, vertical_share, diagonal_share;
    int32_t steps[TRC_DETAILS + 1]; /* 0 for a detail that the node does not have */
} trc_haar;

/* Masses and weight have TRC_WEIGHT_BITS fractional bits. */
trc_pair trc_pair_of(int64_t first, int64_t second);

/* The step at which a value of this weight has the squared error that `step` gives one pixel. */
int32_t trc_step_for(int64_t step, int64_t weight);

void trc_haar_of_masses(trc_haar *haar, const int32_t masses[4], int64_t step);
void trc_haar_of_children(trc_haar *haar, const trc_level *level, const trc_parent *parent,
                          int64_t step);

/* What the details add to each quadrant. They leave the mean as it is. */
void trc_haar_inverse(const trc_haar *haar, const int64_t details[TRC_DETAILS],
                      int64_t quadrants[4]);

/* The details by which the children's targets differ from their values. */
void trc_haar_errors(const trc_haar *haar, const trc_level *level, const trc_parent *parent,
                     const trc_field *targets, const int32_t *values, int64_t details[TRC_DETAILS]);

static inline int64_t trc_share(int64_t value, int32_t share) {
    return (value * share + (1 << (TRC_SHARE_BITS - 1))) >> TRC_SHARE_BITS;
}

#endif
