/* Spatial prediction of a step, which every method shares: an initial estimate, a regression that
 * refines it, and the likely size of the error. It is inline because the fast method spends only a
 * few hundred cycles on a step, and each caller's constant number of taps unrolls the loops. */
#ifndef TRC_EXACT_PREDICT_H
#define TRC_EXACT_PREDICT_H

#include "common/exact/regression.h"
#include "common/exact/wavefront.h"

enum {
    TRC_MAX_TAPS = 44,
    TRC_REFERENCE_TAPS = 8,   /* these give the last terms of the longest regression */
    TRC_TERM_BITS = 3,        /* a term is a difference of ranks in eighths of a bucket */
    TRC_BUCKET_ORIGIN = 92,   /* buckets first widen 16 above this log_spread: an error of 1.7 */
    TRC_MIN_SCORE = 500,      /* above this, the regression is used even with buckets of one rank */
    TRC_MEAN_ERROR_SHIFT = 2, /* each pixel moves these two running means by 2^-shift */
    TRC_SCORE_SHIFT = 6
};

/* The causal neighbours, nearest first. */
static const struct {
    int8_t dx, dy;
} TRC_TAPS[TRC_MAX_TAPS] = {
    {-1, 0},  {0, -1},  {1, -1},  {-1, -1}, {-2, 0}, {0, -2},  {2, -1},  {-2, -1}, {1, -2},
    {-1, -2}, {2, -2},  {-2, -2}, {-3, 0},  {0, -3}, {3, -1},  {-3, -1}, {1, -3},  {-1, -3},
    {3, -2},  {-3, -2}, {2, -3},  {-2, -3}, {-4, 0}, {0, -4},  {4, -2},  {-4, -1}, {1, -4},
    {-1, -4}, {3, -3},  {-3, -3}, {-4, -2}, {2, -4}, {-2, -4}, {-5, 0},  {5, -2},  {-5, -1},
    {4, -3},  {-4, -3}, {3, -4},  {-3, -4}, {-6, 0}, {6, -2},  {-6, -1}, {-8, 0}};
enum { TRC_W, TRC_N, TRC_NE, TRC_NW };

#define TRC_TAP(step, field, i, tap) TRC_NEAR(step, field, i, TRC_TAPS[tap].dx, TRC_TAPS[tap].dy)

typedef struct {
    int32_t slope_x[TRC_LANES], slope_y[TRC_LANES];
    int32_t initial[TRC_LANES];    /* the estimate that the regression starts from */
    int32_t spread[TRC_LANES];     /* the expected magnitude of the error, in 64ths */
    int32_t log_spread[TRC_LANES]; /* its logarithm, in 16ths of an octave */
    int32_t shift[TRC_LANES];      /* errors are coded in buckets of 2^shift ranks */
    int16_t threshold[TRC_LANES];  /* a larger term is taken to lie across an edge */
    int16_t scale[TRC_LANES];      /* a term's units in one rank, or 0 if that is under 1 */
    int32_t score[TRC_LANES];      /* the neighbours' mean */
    int32_t fitted[TRC_LANES];     /* the regression's estimate, rounded */
    int32_t centre[TRC_LANES];     /* the final estimate, from which the error is coded */
    int32_t correction[TRC_LANES]; /* the centre less the initial estimate, as a term */
    int32_t fraction[TRC_LANES];   /* the regression less the centre, in 256ths of a bucket */
    /* Each tap less the initial estimate, and then the reference's terms. */
    int16_t terms[TRC_MAX_TAPS + TRC_REFERENCE_TAPS][TRC_LANES];
} trc_step_estimate;

TRC_INLINE int32_t trc_mean_error(const trc_step *step, int i) {
    return (TRC_TAP(step, mean_error, i, TRC_W) + TRC_TAP(step, mean_error, i, TRC_NE)) >> 1;
}

/* The smallest of three slopes, or 0 if their signs differ, so that edges and noise give none. */
TRC_INLINE int32_t trc_minmod(int32_t a, int32_t b, int32_t c) {
    return trc_max(trc_min(trc_min(a, b), c), trc_min(trc_max(trc_max(a, b), c), 0));
}

/* A difference of ranks as a term. One of 2^28 or more wraps, harmlessly. */
TRC_INLINE int32_t trc_to_term(int32_t difference, int32_t shift) {
    return trc_clamp_abs(trc_mul(difference, 1 << TRC_TERM_BITS) >> shift, 2 * TRC_TERM_LIMIT);
}

/* How much the slope adds from the pixel to its neighbour at (dx, dy). */
TRC_INLINE int32_t trc_rise(const trc_step_estimate *p, int i, int dx, int dy) {
    return trc_add(trc_mul(p->slope_x[i], dx), trc_mul(p->slope_y[i], dy));
}

/* A tap's rank, extrapolated to the pixel along the slope, less `origin`. */
TRC_INLINE int32_t trc_extrapolate(const trc_step *step, const trc_step_estimate *p, int i, int tap,
                                   int32_t origin) {
    int32_t rise = trc_rise(p, i, TRC_TAPS[tap].dx, TRC_TAPS[tap].dy);
    return trc_sub(TRC_TAP(step, rank, i, tap), trc_add(origin, rise));
}

/* Finds the spread, and the initial estimate: the median predictor of JPEG-LS, extended to follow
 * slopes and to avoid holes. */
TRC_INLINE void trc_predict_initial(const trc_step *step, trc_step_estimate *p) {
    TRC_EACH_LANE(i) {
        int32_t w = TRC_TAP(step, rank, i, TRC_W), n = TRC_TAP(step, rank, i, TRC_N);
        int32_t nw = TRC_TAP(step, rank, i, TRC_NW), ne = TRC_TAP(step, rank, i, TRC_NE);
        int32_t slope_x =
            trc_minmod(trc_sub(w, TRC_NEAR(step, rank, i, -2, 0)), trc_sub(n, nw), trc_sub(ne, n));
        int32_t slope_y = trc_minmod(trc_sub(n, TRC_NEAR(step, rank, i, 0, -2)), trc_sub(w, nw),
                                     trc_sub(ne, TRC_NEAR(step, rank, i, 1, -2)));
        int32_t by_row = trc_add(w, slope_x), by_column = trc_add(n, slope_y);
        int32_t initial = trc_clamp32(trc_sub(trc_add(w, n), nw), trc_min(by_row, by_column),
                                      trc_max(by_row, by_column));
        int32_t w_age = TRC_TAP(step, age, i, TRC_W), n_age = TRC_TAP(step, age, i, TRC_N);
        initial = w_age < n_age ? by_row : initial;
        initial = n_age < w_age ? by_column : initial;
        p->initial[i] = TRC_TAP(step, age, i, TRC_NE) < trc_min(w_age, n_age) ? ne : initial;
        p->slope_x[i] = slope_x;
        p->slope_y[i] = slope_y;
    }
    TRC_EACH_LANE(i) {
        int32_t errors = 0;
        TRC_UNROLLED
        for (int tap = 0; tap < 6; tap++)
            errors += __builtin_abs(TRC_TAP(step, error, i, tap)) << (tap < 2);
        p->spread[i] = 4 * errors + (trc_mean_error(step, i) >> 1);
        p->log_spread[i] = trc_log_sixteenths(p->spread[i] + 1);
    }
}

/* Finds the buckets' width, which is about the spread, and all else that a regression needs. */
TRC_INLINE void trc_find_buckets(const trc_step *step, trc_step_estimate *p) {
    TRC_EACH_LANE(i) {
        int32_t shift = trc_max(p->log_spread[i] - TRC_BUCKET_ORIGIN, 0) >> 4;
        int32_t slope =
            trc_min(trc_abs(p->slope_x[i]), 1 << 24) + trc_min(trc_abs(p->slope_y[i]), 1 << 24);
        int32_t threshold = trc_to_term((p->spread[i] >> 4) + 4 * slope + 1, shift);
        p->score[i] = (TRC_TAP(step, score, i, TRC_W) + TRC_TAP(step, score, i, TRC_NE) + 1) >> 1;
        p->shift[i] = shift;
        p->threshold[i] = (int16_t)trc_min(threshold, TRC_TERM_LIMIT);
    }
    /* In a single loop, compilers narrow this to a 16-bit shift that AVX2 lacks. */
    int32_t scales[TRC_LANES];
    TRC_EACH_LANE(i)
        scales[i] = (1 << TRC_TERM_BITS) >> p->shift[i];
    TRC_EACH_LANE(i)
        p->scale[i] = (int16_t)scales[i];
}

/* Turns the first `taps` neighbours into terms. Where buckets are narrow, which on most frames is
 * everywhere, the low halves of the ranks are enough. */
TRC_INLINE void trc_find_terms(const trc_step *step, trc_step_estimate *p, const int taps) {
    int16_t wide[TRC_LANES];
    TRC_EACH_LANE(i) {
        int16_t initial = (int16_t)p->initial[i], scale = p->scale[i];
        int16_t slope_x = (int16_t)p->slope_x[i], slope_y = (int16_t)p->slope_y[i];
        wide[i] = scale ? 0 : -1;
        TRC_UNROLLED
        for (int tap = 0; tap < taps; tap++) {
            int16_t expected =
                (int16_t)(initial + slope_x * TRC_TAPS[tap].dx + slope_y * TRC_TAPS[tap].dy);
            int16_t difference = (int16_t)(TRC_TAP(step, rank16, i, tap) - expected);
            p->terms[tap][i] = (int16_t)(trc_clamp_abs16(difference, TRC_TERM_LIMIT) * scale);
        }
    }
    if (!trc_mask_of(wide))
        return;
    TRC_EACH_LANE(i) {
        TRC_UNROLLED
        for (int tap = 0; tap < taps; tap++) {
            int32_t difference = trc_extrapolate(step, p, i, tap, p->initial[i]);
            p->terms[tap][i] |= (int16_t)((int16_t)trc_to_term(difference, p->shift[i]) & wide[i]);
        }
    }
}

/* A regression's nth input: its term, or 0 if that exceeds the threshold. */
TRC_INLINE int16_t trc_regressor(const trc_step_estimate *p, int i, int n, int16_t threshold) {
    enum { SPATIAL = TRC_MAX_TERMS - TRC_REFERENCE_TAPS };
    int16_t term = p->terms[n < SPATIAL ? n : n - SPATIAL + TRC_MAX_TAPS][i];
    return trc_clamp_abs16(term, threshold) == term ? term : 0;
}

/* A regression's correction to the initial estimate, as a term with TRC_WEIGHT_BITS more bits. */
TRC_INLINE int32_t trc_regress(const trc_step_estimate *p, int i, const trc_regression *regression,
                               const int terms) {
    int32_t sum = 0; /* cannot overflow: 40 terms of 2^11 and weights of 2^14 */
    TRC_UNROLLED
    for (int n = 0; n < terms; n++)
        sum += trc_regressor(p, i, n, p->threshold[i]) * regression->lane_weights[n][i];
    return trc_clamp_abs(sum, TRC_TERM_LIMIT << TRC_WEIGHT_BITS);
}

/* The centre is the regression's estimate where that scores well, and else the initial one. */
TRC_INLINE void trc_find_centres(trc_step_estimate *p, const trc_regression *regression,
                                 const int terms) {
    TRC_EACH_LANE(i) {
        int32_t shift = p->shift[i], initial = p->initial[i];
        int32_t sum = trc_regress(p, i, regression, terms);
        int32_t up = trc_max(shift - TRC_TERM_BITS, 0), down = trc_max(TRC_TERM_BITS - shift, 0);
        int32_t whole = (sum + (1 << (TRC_WEIGHT_BITS - 1 + down))) >> (TRC_WEIGHT_BITS + down);
        int32_t fitted = trc_add(initial, trc_mul(whole, 1 << up));
        bool use_fit = p->score[i] > (shift ? 0 : TRC_MIN_SCORE);
        int32_t correction = use_fit ? whole * (1 << down) : 0;
        p->fitted[i] = fitted;
        p->centre[i] = use_fit ? fitted : initial;
        p->correction[i] = correction;
        p->fraction[i] =
            (sum - correction * (1 << TRC_WEIGHT_BITS)) >> (TRC_WEIGHT_BITS + TRC_TERM_BITS - 8);
    }
}

/* Gives the regression a coded step as examples, with holes and outliers as zeros. */
TRC_INLINE void trc_update_regression(const trc_step *step, const trc_step_estimate *p,
                                      trc_regression *regression, const int terms) {
    enum { OUTLIER = 4 << TRC_TERM_BITS };
    int first = regression->count;
    TRC_EACH_LANE(i) {
        int32_t rank = TRC_HERE(step, rank, i);
        int32_t target = trc_to_term(trc_sub(rank, p->initial[i]), p->shift[i]);
        int32_t error = trc_to_term(trc_sub(rank, p->fitted[i]), p->shift[i]);
        int32_t inlier = -((TRC_HERE(step, age, i) == 0) & (__builtin_abs(error) <= OUTLIER) &
                           (__builtin_abs(target) <= TRC_TERM_LIMIT));
        TRC_UNROLLED
        for (int n = 0; n < terms; n++)
            regression->examples[n][first + i] =
                trc_regressor(p, i, n, (int16_t)(p->threshold[i] & inlier));
        regression->examples[terms][first + i] = (int16_t)(target & inlier);
    }
    regression->count += TRC_LANES;
    if (regression->count == TRC_REGRESSION_BATCH)
        TRC_KERNEL(trc_regression_kernels).fit(regression);
}

/* Records how much better the regression did than the initial estimate. Exact hits count most. */
TRC_INLINE void trc_update_scores(trc_step *step, const trc_step_estimate *p) {
    TRC_EACH_LANE(i) {
        int32_t initial = trc_abs(trc_sub(TRC_HERE(step, rank, i), p->initial[i]));
        int32_t fitted = trc_abs(trc_sub(TRC_HERE(step, rank, i), p->fitted[i]));
        int32_t score = 4096 * ((fitted == 0) - (initial == 0)) +
                        2048 * ((fitted < initial) - (initial < fitted));
        int32_t change = (score - p->score[i]) >> TRC_SCORE_SHIFT;
        TRC_HERE(step, score, i) = p->score[i] + (TRC_HERE(step, age, i) ? 0 : change);
    }
}

/* Records the step's errors for later pixels, and fills each hole from the nearest sample. */
TRC_INLINE void trc_finish_step(trc_step *step, const trc_step_estimate *p) {
    enum { MAX_ERROR = 1 << 22 };
    TRC_EACH_LANE(i) {
        int32_t fill = TRC_TAP(step, rank, i, TRC_W), age = TRC_TAP(step, age, i, TRC_W) + 1;
        int32_t n_age = TRC_TAP(step, age, i, TRC_N) + 2, n = TRC_TAP(step, rank, i, TRC_N);
        int32_t ne_age = TRC_TAP(step, age, i, TRC_NE) + 3, ne = TRC_TAP(step, rank, i, TRC_NE);
        fill = n_age < age ? n : fill;
        age = trc_min(age, n_age);
        fill = ne_age < age ? ne : fill;
        age = trc_min(trc_min(age, ne_age), TRC_MAX_AGE);

        /* Errors are clamped, so that one edge does not widen the buckets after it. */
        int32_t spread = p->spread[i], rank = TRC_HERE(step, rank, i);
        int32_t error =
            trc_clamp_abs(trc_sub(rank, p->centre[i]), trc_min((spread >> 5) + 1, MAX_ERROR));
        int32_t typical = trc_min((spread + 32) >> 6, MAX_ERROR), mean = trc_mean_error(step, i);
        int32_t hole = -(TRC_HERE(step, age, i) != 0);
        TRC_HERE(step, rank, i) = (fill & hole) | (rank & ~hole);
        TRC_HERE(step, rank16, i) = (int16_t)TRC_HERE(step, rank, i);
        TRC_HERE(step, age, i) = age & hole;
        TRC_HERE(step, error, i) = (typical & hole) | (error & ~hole);
        TRC_HERE(step, mean_error, i) =
            mean + ((64 * __builtin_abs(error) - mean) >> TRC_MEAN_ERROR_SHIFT & ~hole);
    }
}

#endif
