/* The joint method's prediction and contexts. All arithmetic wraps to 16 bits. */
#ifndef TRC_EXACT_JOINT_MODEL_H
#define TRC_EXACT_JOINT_MODEL_H

#include "common/exact/joint.h"

enum { TRC_FIELD_MARGIN = TRC_CACHE_LINE / sizeof(int16_t) };

/* One value for each lane. Lanes -1 and -2 are the last two rows of the stripe above. */
typedef struct {
    _Alignas(TRC_CACHE_LINE) int16_t values[TRC_FIELD_MARGIN + TRC_JOINT_LANES];
} trc_joint_field;
#define TRC_LANE(field, i) ((field).values[TRC_FIELD_MARGIN + (i)])

/* What later pixels know of a step. */
typedef struct {
    trc_joint_field rank;       /* a hole takes a neighbour's */
    trc_joint_field hole;       /* a flag */
    trc_joint_field error;      /* its magnitude, clamped */
    trc_joint_field mean_error; /* a running mean of that, in 64ths */
} trc_joint_step;

/* A field of the pixel at (dx, dy) from lane i, where past[n] is the step n before this one. */
#define TRC_JOINT_NEAR(past, field, i, dx, dy)                                                     \
    TRC_LANE((past)[-(dx)-TRC_JOINT_SKEW * (dy)]->field, (i) + (dy))

typedef struct {
    _Alignas(TRC_CACHE_LINE) int16_t centre[TRC_JOINT_LANES];
    int16_t fill[TRC_JOINT_LANES];       /* the rank that a hole would take */
    int16_t mean_error[TRC_JOINT_LANES]; /* of the neighbours */
    int16_t spread[TRC_JOINT_LANES];     /* the expected magnitude of the error, in about 80ths */
    int16_t flip[TRC_JOINT_LANES];       /* a flag: the neighbours lie below the centre */
    int16_t context[TRC_JOINT_LANES];
} trc_joint_estimate;

TRC_INLINE int16_t trc_sub16(int a, int b) {
    return (int16_t)(a - b);
}

TRC_INLINE int16_t trc_min16(int16_t a, int16_t b) {
    return a < b ? a : b;
}

TRC_INLINE int16_t trc_max16(int16_t a, int16_t b) {
    return a > b ? a : b;
}

TRC_INLINE int16_t trc_median16(int16_t a, int16_t b, int16_t c) {
    return trc_max16(trc_min16(a, b), trc_min16(trc_max16(a, b), c));
}

/* As trc_minmod. */
TRC_INLINE int16_t trc_minmod16(int16_t a, int16_t b, int16_t c) {
    return trc_max16(trc_min16(trc_min16(a, b), c), trc_min16(trc_max16(trc_max16(a, b), c), 0));
}

TRC_INLINE int16_t trc_side_of(int value, int16_t centre) {
    return trc_clamp_abs16(trc_sub16(value, centre), 1);
}

TRC_INLINE int16_t trc_select16(int16_t flag, int16_t set, int16_t clear) {
    return (int16_t)((set & flag) | (clear & ~flag));
}

TRC_INLINE int16_t trc_flag16(bool set) {
    return (int16_t)-set;
}

/* The context of a pixel with no hole beside it. `equal` counts the neighbours that equal the
 * centre, and `vote` says how far they agree on a side of it. */
TRC_INLINE int16_t trc_surface_context(int16_t spread, int16_t equal, int16_t vote) {
    enum { FIRST_QUIET = 16, FIRST_NOISY = 80, NOISY_SPREAD = 64, NOISY_CLASSES = 5 };
    int16_t activity =
        trc_sub16(0, trc_flag16(spread > 2) + trc_flag16(spread > 15) + trc_flag16(spread > 35));
    int16_t side = (int16_t)(trc_min16(vote, 2) - trc_flag16(vote > 3));
    int16_t quiet = (int16_t)(FIRST_QUIET + equal + 4 * side + 16 * activity);
    int16_t noisy = (int16_t)(FIRST_NOISY + NOISY_CLASSES * trc_min16(equal, 1));
    TRC_UNROLLED
    for (int n = 0; n < NOISY_CLASSES - 1; n++)
        noisy = trc_sub16(noisy, trc_flag16(spread >= (int16_t)(2 * NOISY_SPREAD << 2 * n)));
    return trc_select16(trc_flag16(spread < NOISY_SPREAD), quiet, noisy);
}

/* The centre is the fast method's initial estimate. `inside` flags the lanes in the plane. */
TRC_INLINE void trc_joint_predict(trc_joint_step *const *past, const int16_t *inside,
                                  trc_joint_estimate *e){
#define NEAR(field, dx, dy) TRC_JOINT_NEAR(past, field, i, dx, dy)
    TRC_EACH_JOINT_LANE(i){int16_t w = NEAR(rank, -1, 0), n = NEAR(rank, 0, -1),
                           nn = NEAR(rank, 0, -2);
int16_t nw = NEAR(rank, -1, -1), ne = NEAR(rank, 1, -1);
int16_t slope_x = trc_minmod16(trc_sub16(w, NEAR(rank, -2, 0)), trc_sub16(n, nw), trc_sub16(ne, n));
int16_t slope_y =
    trc_minmod16(trc_sub16(n, nn), trc_sub16(w, nw), trc_sub16(ne, NEAR(rank, 1, -2)));
int16_t centre = (int16_t)(w + trc_median16(slope_x, trc_sub16(n + slope_y, w), trc_sub16(n, nw)));

int16_t w_hole = NEAR(hole, -1, 0), n_hole = NEAR(hole, 0, -1), ne_hole = NEAR(hole, 1, -1);
int16_t fill = trc_select16(w_hole, trc_select16(n_hole, trc_select16(ne_hole, w, ne), n), w);
int16_t holes = (int16_t)((w_hole & 1) | (n_hole & 2) | (ne_hole & 4) | (NEAR(hole, -1, -1) & 8));
centre = trc_select16((int16_t)(w_hole | n_hole), fill, centre);

int16_t mean = (int16_t)((int16_t)(NEAR(mean_error, -1, 0) + NEAR(mean_error, 1, -1)) >> 1);
int16_t spread = (int16_t)(8 * (NEAR(error, -1, 0) + NEAR(error, 0, -1)) + mean);
int16_t vote =
    (int16_t)(2 * (trc_side_of(w + slope_x, centre) + trc_side_of(n + slope_y, centre) +
                   trc_side_of(ne - slope_x + slope_y, centre)) +
              trc_side_of(nw + slope_x + slope_y, centre) + trc_side_of(nn + 2 * slope_y, centre));
int16_t equal =
    trc_sub16(0, trc_flag16(w == centre) + trc_flag16(n == centre) + trc_flag16(ne == centre));
int16_t context = trc_surface_context(spread, equal, trc_max16(vote, trc_sub16(0, vote)));
context = (int16_t)(holes | (context & trc_flag16(!holes)));
e->context[i] = (int16_t)(context & inside[i]);
e->centre[i] = centre;
e->fill[i] = fill;
e->mean_error[i] = mean;
e->spread[i] = spread;
e->flip[i] = (int16_t)(vote >> 15);
}
#undef NEAR
}

/* Records a lane for later pixels. Errors are clamped, so that an edge does not count as noise. */
TRC_INLINE void trc_joint_record(trc_joint_step *step, const trc_joint_estimate *e, int i,
                                 int16_t rank, int16_t hole) {
    enum { MAX_ERROR = 255 }; /* which keeps the sum of two means within 16 bits */
    int16_t spread = e->spread[i], mean = e->mean_error[i];
    int16_t limit = trc_min16((int16_t)((spread >> 5) + 2), MAX_ERROR);
    int16_t error = trc_clamp_abs16(trc_sub16(rank, e->centre[i]), limit);
    error = trc_max16(error, trc_sub16(0, error));
    TRC_LANE(step->rank, i) = trc_select16(hole, e->fill[i], rank);
    TRC_LANE(step->hole, i) = hole;
    TRC_LANE(step->error, i) = trc_select16(hole, (int16_t)(mean >> 6), error);
    TRC_LANE(step->mean_error, i) = (int16_t)(mean + (trc_sub16(64 * error, mean) >> 2 & ~hole));
}

#endif
