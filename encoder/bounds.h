/* What a frame is asked to meet, and the bounds on its samples that follow. */
#ifndef TRC_BOUNDS_H
#define TRC_BOUNDS_H

#include "common/picture.h"

/* In stored units. A limit that is not set is INFINITY. */
typedef struct {
    double absolute, relative; /* on each sample's error; the second as a fraction of the sample */
    double squared_error;      /* summed over the frame */
} trc_quality;

#define TRC_LOSSLESS ((trc_quality){0, INFINITY, INFINITY})

static inline bool trc_quality_is_bounded(const trc_quality *quality) {
    return isfinite(quality->absolute) || isfinite(quality->relative);
}

/* How far a sample of this value may move. */
static inline double trc_quality_bound(const trc_quality *quality, double value) {
    double relative = quality->relative * fabs(value); /* NaN for no limit and a value of 0 */
    return relative < quality->absolute ? relative : quality->absolute;
}

/* Replaces the squared error by a bound that should meet it: errors that are spread evenly up to
 * sqrt(3) have an RMS of 1. */
static inline void trc_bound_mean_error(trc_quality *quality, size_t valid_pixels) {
    quality->absolute =
        fmin(quality->absolute, 1.7 * sqrt(quality->squared_error / fmax((double)valid_pixels, 1)));
    quality->squared_error = INFINITY;
}

/* An error bound in a plane's own units: one for all samples, or else an interval for each. */
typedef struct {
    uint32_t max_error; /* UINT32_MAX is no bound */
    const int32_t *min, *max;
} trc_bounds;

static inline bool trc_bounds_are_exact(const trc_bounds *bounds) {
    return !bounds->min && bounds->max_error == 0;
}

static inline bool trc_bounds_are_set(const trc_bounds *bounds) {
    return bounds->min || bounds->max_error != UINT32_MAX;
}

bool trc_bounds_hold(const trc_bounds *bounds, const trc_plane *source, const int32_t *decoded);

/* How far a valid sample may move, on average. */
double trc_mean_bound(const trc_bounds *bounds, const trc_plane *source);

/* Whether the samples of an integer plane need an interval each: the bound is relative, or a sample
 * that avoids a marker could move past it. */
bool trc_needs_intervals(const trc_plane *source, const trc_quality *quality,
                         const trc_markers *markers);

/* Writes those intervals, which stop short of the markers. A sample's value is `origin` more. */
void trc_integer_intervals(const trc_plane *source, double origin, const trc_quality *quality,
                           const trc_markers *markers, int32_t *min, int32_t *max);

#endif
