/* The values that a request lets a pixel take. */
#ifndef TRC_ENCODER_ALLOWED_H
#define TRC_ENCODER_ALLOWED_H

#include "encoder/exact/exact.h"

static inline bool trc_is_lossless(const trc_exact_request *request) {
    return !request->least && !request->max_error;
}

static inline int32_t trc_allowed_least(const trc_plane *frame, const trc_exact_request *request,
                                        size_t i) {
    int64_t least =
        request->least ? request->least[i] : (int64_t)frame->samples[i] - request->max_error;
    return least > frame->lowest ? (int32_t)least : frame->lowest;
}

static inline int32_t trc_allowed_most(const trc_plane *frame, const trc_exact_request *request,
                                       size_t i) {
    int64_t most =
        request->least ? request->most[i] : (int64_t)frame->samples[i] + request->max_error;
    return most < frame->highest ? (int32_t)most : frame->highest;
}

#endif
