/* What an encoder's settings may be, and what follows from them. */
#include "encoder/settings.h"

#include <math.h>

#include "common/error.h"
#include "common/format.h"
#include "common/samples.h"
#include "common/steps.h"
#include "encoder/presets.h"
#include "encoder/segment/segment.h"

enum {
    DEFAULT_EFFORT = 5,
    MAX_TARGETS = 256,
    MAX_FRAME_RATE = 10000 /* under a bitrate, whose buffer remembers two seconds of frames */
};

void terrace_settings_defaults(terrace_settings *settings) {
    *settings = (terrace_settings){.effort = DEFAULT_EFFORT, .threads = 1};
    terrace_segment_defaults(&settings->segmentation);
}

bool trc_wants_segments(const terrace_settings *settings, bool has_color) {
    const trc_preset *preset = trc_preset_for((int)trc_clamp(settings->effort, 1, TRC_MAX_EFFORT));
    return (trc_is_lossy(settings) || trc_forces_jpeg2000(settings)) &&
           (settings->profile == TERRACE_PROFILE_PAPER ||
            settings->segmentation.method != TERRACE_METHOD_AUTO ||
            preset->segments >= (has_color ? TRC_COLOR_SEGMENTS : TRC_ANY_SEGMENTS));
}

bool terrace_settings_use_color(const terrace_settings *settings) {
    terrace_method method = settings->segmentation.method;
    return trc_tunes_for_synthesis(settings) ||
           (trc_wants_segments(settings, true) && method != TERRACE_METHOD_DEPTH &&
            method != TERRACE_METHOD_Z && method != TERRACE_METHOD_PLANES);
}

static terrace_status check_amounts(const terrace_settings *settings, terrace_error *error) {
    const struct {
        const char *name;
        double value;
    } amounts[] = {{"the maximum error", settings->max_error},
                   {"the PSNR", settings->psnr},
                   {"the RMS error", settings->rms_error},
                   {"the peak", settings->peak},
                   {"the bits per pixel", settings->bpp},
                   {"the bitrate", settings->bitrate},
                   {"the frame count", (double)settings->frame_count},
                   {"the first frame", (double)settings->first_frame},
                   {"the number of targets", settings->target_count},
                   {"the thread count", settings->threads}};
    for (size_t i = 0; i < sizeof amounts / sizeof *amounts; i++)
        if (!(amounts[i].value >= 0 && isfinite(amounts[i].value)))
            return trc_fail(error, TERRACE_ERROR_ARGUMENT, "%s cannot be %g", amounts[i].name,
                            amounts[i].value);
    return TERRACE_OK;
}

static terrace_status check_quality(const terrace_settings *settings,
                                    const terrace_stream_info *info, terrace_error *error) {
    if (settings->bpp > 0 && settings->bitrate > 0)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "give bits per pixel or a bitrate, not both");
    if (settings->psnr > 0 && settings->rms_error > 0)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "give a PSNR or an RMS error, not both");
    if (trc_has_ceiling(settings) && (settings->max_error > 0 || trc_limits_mean_error(settings)))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "a rate ceiling cannot be combined with a limit on the error or a PSNR");
    if (settings->bitrate > 0 && !info->fps_numerator)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a bitrate needs a frame rate");
    if (settings->bitrate > 0 && info->fps_numerator / info->fps_denominator > MAX_FRAME_RATE)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a bitrate needs a frame rate of at most %d",
                        MAX_FRAME_RATE);
    return TERRACE_OK;
}

static terrace_status check_tools(const terrace_settings *settings, terrace_error *error) {
    if (settings->effort < 1 || settings->effort > TRC_MAX_EFFORT)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the effort is %d, and must be from 1 to %d",
                        settings->effort, TRC_MAX_EFFORT);
    if (settings->keyint < 0)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the key-frame interval cannot be %d",
                        settings->keyint);
    if ((unsigned)settings->profile > TERRACE_PROFILE_PAPER ||
        (unsigned)settings->residual > TERRACE_RESIDUAL_JPEG2000 ||
        (unsigned)settings->tune > TERRACE_TUNE_SYNTHESIS)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "unknown profile, residual or tuning");
    int grid = settings->grid;
    if (grid < 0 || grid > TRC_COARSEST_SPACING || (grid & (grid - 1)))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "the grid spacing is %d, and must be a power of two up to %d", grid,
                        TRC_COARSEST_SPACING);
    if (grid && grid < TRC_JPEG2000_SPACING && settings->residual == TERRACE_RESIDUAL_JPEG2000)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "a JPEG2000 residual needs a grid spacing of %d or more, not %d",
                        TRC_JPEG2000_SPACING, grid);
    if (!isfinite(settings->shift))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the shift cannot be %g", settings->shift);
    if (settings->target_count > (settings->targets ? MAX_TARGETS : 0))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the targets are NULL, or more than %d",
                        MAX_TARGETS);
    return trc_segment_check(&settings->segmentation, error);
}

terrace_status trc_check_views(const terrace_stream_info *infos, int count, terrace_error *error) {
    if (count < 1 || count > TERRACE_MAX_VIEWS)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "there are %d views, and a stream can have 1 to %d", count,
                        TERRACE_MAX_VIEWS);
    for (int i = 0; i < count; i++) {
        const terrace_stream_info *info = &infos[i];
        const terrace_format *format = &info->format, *first = &infos->format;
        TRC_TRY(trc_check_stream_info(info, error));
        if (format->width != first->width || format->height != first->height)
            return trc_fail(error, TERRACE_ERROR_ARGUMENT, "view %d is %dx%d, and view 0 is %dx%d",
                            i, format->width, format->height, first->width, first->height);
        if (format->type != first->type || format->max_value != first->max_value ||
            format->holes != first->holes || info->fps_numerator != infos->fps_numerator ||
            info->fps_denominator != infos->fps_denominator)
            return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                            "view %d differs from view 0 in its sample type, maximum value, hole "
                            "rule or frame rate",
                            i);
        if (count > 1 && !info->camera.has_intrinsics &&
            info->projection == TERRACE_PROJECTION_PERSPECTIVE)
            return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                            "view %d has no camera, and each of several views needs one", i);
        if (count > 1 && info->camera.meaning == TERRACE_MEANING_UNKNOWN)
            return trc_fail(
                error, TERRACE_ERROR_ARGUMENT,
                "the depth of view %d has no unit or range, and each of several views needs one",
                i);
    }
    return TERRACE_OK;
}

terrace_status trc_check_settings(const terrace_settings *settings, const terrace_stream_info *info,
                                  terrace_error *error) {
    terrace_status status = check_amounts(settings, error);
    if (!status)
        status = check_quality(settings, info, error);
    return status ? status : check_tools(settings, error);
}
