/* The scale of a frame's depth, undisturbed by outliers and by a float sky. */
#ifndef TRC_PEAK_H
#define TRC_PEAK_H

#include "common/plane.h"
#include "common/terrace.h"

/* The 99th percentile of the valid magnitudes, in a plane as trc_picture_import leaves it. Where
 * the percentile is zero, the largest magnitude stands in. */
double trc_find_peak(const trc_plane *plane, terrace_sample_type type, int threads);

typedef struct {
    double low, high;
} trc_value_range;

/* Of the valid values that are not many times the peak, which should not stretch a value map. */
trc_value_range trc_ordinary_range(const trc_plane *plane, terrace_sample_type type);

#endif
