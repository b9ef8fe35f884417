/* Quantises a frame's difference from its prediction, and judges whether that is worth coding. */
#include "encoder/exact/residual.h"

#include <stdlib.h>

#include "common/exact/lanes.h"
#include "common/exact/residual.h"
#include "encoder/exact/bounds.h"

enum { SAMPLING = 151 /* pixels to each one sampled */ };

/* Roughly the bits that a prediction error of this many steps costs. */
static int bits_for(int64_t steps) {
    return steps ? 3 + 2 * (63 - __builtin_clzll((uint64_t)llabs(steps))) : 0;
}

/* The error of the median predictor, given a pixel and its W, N and NW neighbours. */
static int64_t median_error(const int64_t near[4]) {
    int64_t w = near[1], n = near[2], plane = w + n - near[3];
    int64_t low = w < n ? w : n, high = w < n ? n : w;
    return near[0] - trc_clamp(plane, low, high);
}

static int64_t nearest_multiple(int64_t value, int64_t step) {
    return step == 1 ? value : (value + (value < 0 ? -step : step) / 2) / step;
}

bool trc_residual_pays(const trc_plane *frame, const trc_exact_request *request) {
    const trc_plane *prediction = request->prediction;
    size_t width = (size_t)frame->width;
    int64_t saving = 0;
    for (size_t i = width + 1; i < trc_plane_pixels(frame); i += SAMPLING) {
        if (frame->holes[i] | frame->holes[i - 1] | frame->holes[i - width] |
            frame->holes[i - width - 1])
            continue;
        const size_t places[4] = {i, i - 1, i - width, i - width - 1};
        int64_t step =
            1 + (int64_t)trc_allowed_max(frame, request, i) - trc_allowed_min(frame, request, i);
        int64_t samples[4], residual[4];
        for (int n = 0; n < 4; n++) {
            int64_t sample = frame->samples[places[n]];
            samples[n] = nearest_multiple(sample, step);
            residual[n] = nearest_multiple(sample - prediction->samples[places[n]], step);
        }
        /* On a smooth surface the plane through the neighbours does better than their median. */
        int by_median = bits_for(median_error(samples));
        int by_plane = bits_for(samples[0] - samples[1] - samples[2] + samples[3]);
        saving += trc_min(by_median, by_plane) - bits_for(median_error(residual));
    }
    return saving > 0;
}

/* The widest step of which every pixel's interval holds a multiple. An interval that reaches an end
 * of the range counts as unbounded, because sums are clamped. */
static int64_t widest_step(const trc_plane *frame, const trc_exact_request *request) {
    int64_t step = 1 + (int64_t)frame->highest - frame->lowest;
    if (!request->min)
        return 2 * (int64_t)request->max_error < step ? 2 * (int64_t)request->max_error + 1 : step;
    for (size_t i = 0; i < trc_plane_pixels(frame); i++) {
        int64_t min = request->min[i], max = request->max[i];
        if (!frame->holes[i] && min > frame->lowest && max < frame->highest && max - min < step)
            step = max - min + 1;
    }
    return step;
}

uint32_t trc_quantise_residual(const trc_plane *frame, const trc_exact_request *request,
                               int32_t *residual) {
    bool wraps = trc_with_residual_range(frame).lowest == INT32_MIN;
    if (wraps && !trc_is_lossless(request))
        return 0;
    int32_t step = (int32_t)widest_step(frame, request), value = frame->lowest;
    for (size_t i = 0, pixels = trc_plane_pixels(frame); i < pixels; i++) {
        value = request->prediction->holes[i] ? value : request->prediction->samples[i];
        if (!wraps && (value < frame->lowest || value > frame->highest))
            return 0;
        int32_t rise = trc_sub(trc_allowed_min(frame, request, i), value);
        int32_t fall = trc_sub(value, trc_allowed_max(frame, request, i));
        residual[i] = frame->holes[i] ? 0
                      : wraps         ? rise
                      : rise > 0      ? (rise + step - 1) / step * step
                      : fall > 0      ? -((fall + step - 1) / step * step)
                                      : 0;
    }
    return (uint32_t)step;
}
