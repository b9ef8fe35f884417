/* Bounds on each sample's error. */
#include "encoder/bounds.h"

#include <stdlib.h>

#include "encoder/kernels.h"

bool trc_bounds_hold(const trc_bounds *bounds, const trc_plane *source, const int32_t *decoded) {
    size_t pixels = trc_plane_pixels(source);
    if (trc_bounds_are_exact(bounds))
        return memcmp(source->samples, decoded, pixels * sizeof *decoded) == 0;
    for (size_t i = 0; i < pixels && trc_bounds_are_set(bounds); i++) {
        bool outside = bounds->min
                           ? decoded[i] < bounds->min[i] || decoded[i] > bounds->max[i]
                           : llabs((int64_t)decoded[i] - source->samples[i]) > bounds->max_error;
        if (outside && !source->holes[i])
            return false;
    }
    return true;
}

double trc_mean_bound(const trc_bounds *bounds, const trc_plane *source) {
    if (!bounds->min)
        return bounds->max_error;
    return (double)trc_frame_kernels_best()->sum_widths(bounds, source) / 2 /
           fmax((double)trc_frame_kernels_best()->count_valid(source), 1);
}

bool trc_needs_intervals(const trc_plane *source, const trc_quality *quality,
                         const trc_markers *markers) {
    bool inner_marker = false;
    for (int i = 0; i < markers->count; i++)
        inner_marker |= markers->values[i] > source->lowest && markers->values[i] < source->highest;
    return isfinite(quality->relative) || (isfinite(quality->absolute) && inner_marker);
}

void trc_integer_intervals(const trc_plane *source, double origin, const trc_quality *quality,
                           const trc_markers *markers, int32_t *min, int32_t *max) {
    trc_frame_kernels_best()->find_intervals(*source, origin, *quality, min, max);
    for (int m = 0; m < markers->count; m++) {
        int32_t marker = markers->values[m];
        for (size_t i = 0, pixels = trc_plane_pixels(source); i < pixels; i++) {
            min[i] = source->samples[i] > marker && min[i] <= marker ? marker + 1 : min[i];
            max[i] = source->samples[i] < marker && max[i] >= marker ? marker - 1 : max[i];
        }
    }
}
