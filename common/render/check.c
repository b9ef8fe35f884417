/* Checks the arguments of the renderer's public calls. */
#include "common/render/check.h"

#include "common/error.h"
#include "common/format.h"
#include "common/render/layer.h"
#include "common/steps.h"

#include <math.h>

static terrace_status check_lens(const terrace_stream_info *info, const char *whose,
                                 terrace_error *error) {
    if (info->camera.has_intrinsics || camera_is_equirectangular(info))
        return TERRACE_OK;
    return trc_fail(error, TERRACE_ERROR_ARGUMENT, "%s camera has no intrinsics", whose);
}

terrace_status trc_check_view_depth(const terrace_view *view, bool needs_camera,
                                    terrace_error *error) {
    const terrace_stream_info *info = &view->info;
    TRC_TRY(TRC_CHECK_RESERVED(view, error));
    TRC_TRY(trc_check_stream_info(info, error));
    TRC_TRY(trc_check_depth_rows(&info->format, view->depth, view->depth_stride, error));
    if (!needs_camera)
        return TERRACE_OK;
    TRC_TRY(check_lens(info, "a view's", error));
    if (info->camera.meaning == TERRACE_MEANING_UNKNOWN)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "what a view's depth means is unknown");
    if (info->camera.meaning == TERRACE_MEANING_DISPARITY && camera_is_equirectangular(info))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "disparity has no meaning for an equirectangular camera");
    return TERRACE_OK;
}

static terrace_status check_picture(const terrace_picture *picture, const terrace_limits *limits,
                                    terrace_error *error) {
    int bits = trc_picture_bits(picture), width = picture->width;
    TRC_TRY(TRC_CHECK_RESERVED(picture, error));
    if (width < 1 || picture->height < 1)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a picture of %dx%d has no pixels", width,
                        picture->height);
    TRC_TRY(trc_check_size(&(terrace_format){.width = width, .height = picture->height}, limits,
                           error));
    if ((unsigned)picture->layout > TERRACE_LAYOUT_YUV444 || bits < 8 || bits > 16)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "no picture has layout %d and %d bits",
                        picture->layout, bits);
    for (int plane = 0; plane < trc_plane_count(picture->layout); plane++) {
        int shift = plane ? trc_chroma_shift_x(picture->layout) : 0;
        int samples = picture->layout == TERRACE_LAYOUT_RGB ? 3 * width : (width + shift) >> shift;
        size_t bytes = (size_t)samples * (bits > 8 ? 2 : 1);
        if (!picture->planes[plane])
            return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a picture's plane %d is NULL", plane);
        if (picture->strides[plane] < bytes)
            return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                            "the stride of a picture's plane %d is %zu bytes, and a row takes %zu",
                            plane, picture->strides[plane], bytes);
    }
    return TERRACE_OK;
}

/* Only the fields that the renderer reads need be valid. */
static terrace_status check_target(const terrace_stream_info *target, terrace_error *error) {
    const terrace_format *format = &target->format;
    terrace_stream_info read = *target;
    read.format = (terrace_format){.width = format->width ? format->width : 1,
                                   .height = format->height ? format->height : 1};
    read.camera.meaning = TERRACE_MEANING_UNKNOWN;
    read.nodata_count = 0;
    read.fps_numerator = read.fps_denominator = 0;
    TRC_TRY(trc_check_stream_info(&read, error));
    return check_lens(target, "the target", error);
}

static terrace_status check_shifted(const terrace_view *view, const terrace_picture *picture,
                                    terrace_error *error) {
    if (!isfinite(view->shift) || !isfinite(view->offset))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a view's shift or offset is not finite");
    if (view->info.camera.meaning == TERRACE_MEANING_LINEAR)
        return trc_fail(
            error, TERRACE_ERROR_ARGUMENT,
            "a view holds distance, and a shift is for disparity; give a target camera");
    if (view->color.width != picture->width || view->color.height != picture->height)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "a view is %dx%d and the picture %dx%d; without a target camera they must "
                        "have one size",
                        view->color.width, view->color.height, picture->width, picture->height);
    return TERRACE_OK;
}

terrace_status trc_check_render(const terrace_limits *limits, const terrace_view *views, int count,
                                const terrace_stream_info *target, const terrace_picture *picture,
                                terrace_error *error) {
    if (count < 1)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "there is no view to render from");
    TRC_TRY(check_picture(picture, limits, error));
    if (target)
        TRC_TRY(check_target(target, error));
    for (const terrace_view *view = views; view < views + count; view++) {
        TRC_TRY(trc_check_view_depth(view, target != NULL, error));
        TRC_TRY(trc_check_size(&view->info.format, limits, error));
        TRC_TRY(check_picture(&view->color, limits, error));
        if (view->color.layout != picture->layout ||
            trc_picture_bits(&view->color) != trc_picture_bits(picture))
            return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                            "the colour of view %d differs from the picture in layout or bits",
                            (int)(view - views));
        if (!target)
            TRC_TRY(check_shifted(view, picture, error));
    }
    return TERRACE_OK;
}
