/* The values that a request lets a pixel take. */
#ifndef TRC_ENCODER_EXACT_BOUNDS_H
#define TRC_ENCODER_EXACT_BOUNDS_H

#include "encoder/exact/exact.h"

static inline bool trc_is_lossless(const trc_exact_request *request) {
    return !request->min && !request->max_error;
}

static inline int32_t trc_allowed_min(const trc_plane *frame, const trc_exact_request *request,
                                      size_t i) {
    int64_t min = request->min ? request->min[i] : (int64_t)frame->samples[i] - request->max_error;
    return min > frame->lowest ? (int32_t)min : frame->lowest;
}

static inline int32_t trc_allowed_max(const trc_plane *frame, const trc_exact_request *request,
                                      size_t i) {
    int64_t max = request->min ? request->max[i] : (int64_t)frame->samples[i] + request->max_error;
    return max < frame->highest ? (int32_t)max : frame->highest;
}

#endif
