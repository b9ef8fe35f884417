/* What a stream may describe, for the encoder to refuse and the decoder to distrust. */
#ifndef TRC_FORMAT_H
#define TRC_FORMAT_H

#include "common/sample_type.h"

enum { TRC_MAX_SIDE = 65535, TRC_MAX_PIXELS = 1 << 30 };

static inline size_t trc_row_bytes(const terrace_format *format) {
    return (size_t)format->width * trc_sample_bytes(format->type);
}

/* The largest legal sample of an unsigned 8- or 16-bit format. */
static inline int32_t trc_max_value(const terrace_format *format) {
    if (format->max_value)
        return (int32_t)format->max_value;
    return format->type == TERRACE_U8 ? UINT8_MAX : UINT16_MAX;
}

/* A frame's pose, else its camera's, else the origin. */
static inline terrace_pose trc_pose_of(const terrace_stream_info *info,
                                       const terrace_frame_tags *tags) {
    if (tags->has_pose)
        return tags->pose;
    return info->camera.has_pose ? info->camera.pose
                                 : (terrace_pose){.rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1}};
}

/* Refuses a public struct that was never cleared, or that uses a field from a later header. */
#define TRC_CHECK_RESERVED(object, error)                                                          \
    trc_check_reserved((object)->reserved, sizeof(object)->reserved, #object, error)
terrace_status trc_check_reserved(const uint64_t *reserved, size_t size, const char *name,
                                  terrace_error *error);

/* Each returns TERRACE_ERROR_ARGUMENT for what no stream can hold. */
terrace_status trc_check_stream_info(const terrace_stream_info *info, terrace_error *error);
terrace_status trc_check_projection(const terrace_stream_info *info, terrace_error *error);
terrace_status trc_check_tags(const terrace_frame_tags *tags, terrace_error *error);
terrace_status trc_check_limits(const terrace_limits *limits, terrace_error *error);
terrace_status trc_check_depth_rows(const terrace_format *format, const void *depth, size_t stride,
                                    terrace_error *error);

/* Returns TERRACE_ERROR_LIMIT for a frame beyond the limits. */
terrace_status trc_check_size(const terrace_format *format, const terrace_limits *limits,
                              terrace_error *error);

#endif
