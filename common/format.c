/* What a stream may describe. */
#include "common/format.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/markers.h"
#include "common/steps.h"

terrace_status trc_check_reserved(const uint64_t *reserved, size_t size, const char *name,
                                  terrace_error *error) {
    for (size_t i = 0; i < size / sizeof *reserved; i++)
        if (reserved[i])
            return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                            "%s->reserved is not zero; clear the struct first, or upgrade terrace",
                            name);
    return TERRACE_OK;
}

static bool all_finite(const double *values, int count) {
    for (int i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

static bool pose_is_finite(const terrace_pose *pose) {
    return all_finite(pose->rotation, 9) && all_finite(pose->position, 3);
}

static terrace_status check_format(const terrace_format *format, terrace_error *error) {
    if (format->width < 1 || format->height < 1)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a frame of %dx%d has no pixels",
                        format->width, format->height);
    if ((unsigned)format->type > TERRACE_U32)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "unknown sample type %d", format->type);
    if ((unsigned)format->holes > TERRACE_HOLES_NONE)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "unknown hole rule %d", format->holes);
    uint32_t max = format->type == TERRACE_U8 ? UINT8_MAX : UINT16_MAX;
    if (trc_is_mapped(format->type) && format->max_value)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "float, signed and 32-bit depth take no maximum value");
    if (format->max_value > max)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "the maximum value %" PRIu32 " is above the sample type's %" PRIu32,
                        format->max_value, max);
    return TERRACE_OK;
}

static terrace_status check_camera(const terrace_camera *camera, terrace_error *error) {
    const double numbers[] = {camera->fx,    camera->fy,       camera->cx,
                              camera->cy,    camera->skew,     camera->unit,
                              camera->znear, camera->baseline, camera->disparity_offset};
    if (!all_finite(numbers, sizeof numbers / sizeof *numbers) || isnan(camera->zfar) ||
        (camera->has_pose && !pose_is_finite(&camera->pose)))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the camera has a value that is not finite");
    if (camera->has_intrinsics && (camera->fx == 0 || camera->fy == 0))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the camera's focal length is zero");
    if ((unsigned)camera->meaning > TERRACE_MEANING_DISPARITY)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "unknown depth meaning %d", camera->meaning);
    if (camera->meaning == TERRACE_MEANING_INVERSE &&
        (camera->znear == 0 || camera->zfar == 0 || camera->znear == camera->zfar))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "znear %g and zfar %g must differ, and neither can be zero", camera->znear,
                        camera->zfar);
    return TERRACE_OK;
}

terrace_status trc_check_projection(const terrace_stream_info *info, terrace_error *error) {
    const double *longitude = info->longitude_range, *latitude = info->latitude_range;
    if ((unsigned)info->projection > TERRACE_PROJECTION_EQUIRECTANGULAR)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "unknown projection %d", info->projection);
    if (info->projection == TERRACE_PROJECTION_PERSPECTIVE ||
        (longitude[0] >= -360 && longitude[0] < longitude[1] &&
         longitude[1] <= fmin(360, longitude[0] + 360) && latitude[0] >= -90 &&
         latitude[0] < latitude[1] && latitude[1] <= 90))
        return TERRACE_OK;
    return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                    "longitudes %g to %g and latitudes %g to %g are no part of a sphere",
                    longitude[0], longitude[1], latitude[0], latitude[1]);
}

terrace_status trc_check_stream_info(const terrace_stream_info *info, terrace_error *error) {
    TRC_TRY(TRC_CHECK_RESERVED(info, error));
    if ((info->fps_numerator == 0) != (info->fps_denominator == 0))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "%" PRIu32 "/%" PRIu32 " is no frame rate",
                        info->fps_numerator, info->fps_denominator);
    TRC_TRY(check_format(&info->format, error));
    TRC_TRY(trc_check_nodata(info, error));
    TRC_TRY(trc_check_projection(info, error));
    return check_camera(&info->camera, error);
}

terrace_status trc_check_tags(const terrace_frame_tags *tags, terrace_error *error) {
    if (tags->has_pose && !pose_is_finite(&tags->pose))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the pose has a value that is not finite");
    if (!memchr(tags->name, 0, sizeof tags->name))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the frame's name is over %d bytes",
                        TERRACE_MAX_NAME);
    return TRC_CHECK_RESERVED(tags, error);
}

terrace_status trc_check_limits(const terrace_limits *limits, terrace_error *error) {
    if (limits->max_side < 0 || limits->max_pixels < 0)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a size limit is negative");
    return TRC_CHECK_RESERVED(limits, error);
}

terrace_status trc_check_depth_rows(const terrace_format *format, const void *depth, size_t stride,
                                    terrace_error *error) {
    if (!depth)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the depth pointer is NULL");
    if (stride < trc_row_bytes(format))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "the depth stride is %zu bytes, and a row takes %zu", stride,
                        trc_row_bytes(format));
    return TERRACE_OK;
}

terrace_status trc_check_size(const terrace_format *format, const terrace_limits *limits,
                              terrace_error *error) {
    int side = limits->max_side ? limits->max_side : TERRACE_DEFAULT_MAX_SIDE;
    int64_t pixels = limits->max_pixels ? limits->max_pixels : TERRACE_DEFAULT_MAX_PIXELS;
    side = side < TRC_MAX_SIDE ? side : TRC_MAX_SIDE;
    pixels = pixels < TRC_MAX_PIXELS ? pixels : TRC_MAX_PIXELS;
    if (format->width > side || format->height > side)
        return trc_fail(error, TERRACE_ERROR_LIMIT,
                        "a frame of %dx%d is beyond the limit of %d pixels a side", format->width,
                        format->height, side);
    if ((int64_t)format->width * format->height > pixels)
        return trc_fail(error, TERRACE_ERROR_LIMIT,
                        "a frame of %dx%d is beyond the limit of %" PRId64 " pixels", format->width,
                        format->height, pixels);
    return TERRACE_OK;
}
