/* The residual's range, contexts and reconstruction. */
#include "common/exact/residual.h"

#include <stdlib.h>

#include "common/exact/lanes.h"

trc_plane trc_with_residual_range(const trc_plane *frame) {
    int64_t span = (int64_t)frame->highest - frame->lowest;
    trc_plane residual = *frame;
    residual.lowest = span < 1 << 29 ? -2 * (int32_t)span : INT32_MIN;
    residual.highest = span < 1 << 29 ? 2 * (int32_t)span : INT32_MAX;
    return residual;
}

static uint8_t activity_at(const trc_plane *plane, size_t i, const size_t around[4], int shift) {
    int64_t laplacian = 0, roughness = 0;
    int beside_hole = plane->holes[i];
    for (int n = 0; n < 4; n += 2) {
        int64_t before = (int64_t)plane->samples[i] - plane->samples[around[n]];
        int64_t after = (int64_t)plane->samples[i] - plane->samples[around[n + 1]];
        laplacian += before + after;
        roughness += llabs(before) + llabs(after) + 2 * llabs(before + after);
        beside_hole |= plane->holes[around[n]] | plane->holes[around[n + 1]];
    }
    if (beside_hole)
        return TRC_ROUGHNESS_MASK;
    int octave = 63 - __builtin_clzll((uint64_t)(8 * roughness) >> shift | 1);
    int curve = 4 * llabs(laplacian) >> shift ? laplacian > 0 ? TRC_CONVEX : TRC_CONCAVE : 0;
    return (uint8_t)(trc_clamp32(octave - 2, 0, TRC_ROUGHNESS_MASK - 1) + curve);
}

void trc_classify_activity(const trc_plane *prediction, uint32_t spacing, uint8_t *classes) {
    size_t width = (size_t)prediction->width, pixels = trc_plane_pixels(prediction);
    int shift = 31 - __builtin_clz(spacing | 1);
    for (size_t row = 0; row < pixels; row += width) {
        size_t up = row ? width : 0, down = row + width < pixels ? width : 0;
        for (size_t i = row; i < row + width; i++) {
            size_t around[4] = {i - (i > row), i + (i + 1 < row + width), i - up, i + down};
            classes[i] = activity_at(prediction, i, around, shift);
        }
    }
}

void trc_add_prediction(const trc_plane *prediction, trc_plane *frame) {
    int32_t lowest = frame->lowest, highest = frame->highest, predicted = lowest;
    for (size_t i = 0, pixels = trc_plane_pixels(frame); i < pixels; i++) {
        predicted = prediction->holes[i] ? predicted : prediction->samples[i];
        int32_t sum = trc_clamp32(trc_add(predicted, frame->samples[i]), lowest, highest);
        frame->samples[i] = frame->holes[i] ? 0 : sum;
    }
}
