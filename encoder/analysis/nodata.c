/* Finds no-data markers. Only the greatest or the most negative value of a frame can be one, and
 * only if hardly any other sample comes near it. */
#include "encoder/analysis/nodata.h"

#include "common/format.h"
#include "encoder/analysis/peak.h"
#include "encoder/kernels.h"

/* Samples are near a marker from this fraction of it on: a customary marker that is common, one
 * that is not, and any other. */
#define NEAR_COMMON 0.9
#define NEAR_CUSTOMARY 0.8
#define NEAR_OTHER 0.125
#define SKY 32768 /* a float from here on may mean "very far" */

enum {
    NEAR_SHARE = 20,    /* a marker is at least so many times as frequent as the samples near it */
    COMMON_SHARE = 100, /* a common one has one in so many pixels */
    FREQUENT_SHARE = 1000 /* one that is not customary has one in so many pixels */
};

static const trc_extent ANY_SAMPLE = {INT32_MIN, INT32_MAX};

static bool is_customary(const terrace_format *format, double value) {
    if (!trc_is_mapped(format->type))
        return value == UINT16_MAX ||
               (value == format->max_value && format->holes == TERRACE_HOLES_ZERO);
    return value == UINT16_MAX || value == 65504 /* the largest half-precision float */ ||
           fabs(value) == 9999 || fabs(value) == 99999 || value == -999 ||
           fabs(value) == INT16_MAX || value == INT16_MIN || fabs(value) >= 1e9;
}

static double value_of(const terrace_format *format, int32_t sample) {
    return trc_value_of_rank(format->type, sample);
}

static bool is_marker(const trc_plane *plane, const terrace_format *format, trc_extent all,
                      int32_t sample) {
    const trc_frame_kernels *kernels = trc_frame_kernels_best();
    bool floats = format->type == TERRACE_F32;
    double value = value_of(format, sample);
    bool customary = is_customary(format, value);
    if (all.min == all.max)
        return customary || (floats && (fabs(value) >= SKY || value == 10000));
    size_t pixels = trc_plane_pixels(plane);
    size_t count = kernels->count_in(plane, (trc_extent){sample, sample});
    if (!customary && count < 4 + pixels / FREQUENT_SHARE)
        return false;
    double near = !customary || fabs(value) >= 1e9 ? NEAR_OTHER
                  : count > pixels / COMMON_SHARE  ? NEAR_COMMON
                                                   : NEAR_CUSTOMARY;
    int32_t from = trc_rank_of_value(format->type, near * value) + (!floats && value > 0);
    if (NEAR_SHARE * kernels->count_in(plane, value > 0 ? (trc_extent){from, sample - 1}
                                                        : (trc_extent){sample + 1, from}) >
        count)
        return false;
    if (customary || (floats && fabs(value) >= 1000))
        return true;
    if (value < 0)
        return value == -1 || -value > fabs(value_of(format, all.max));
    /* Two flat surfaces are a scene, however far apart. */
    trc_extent rest = kernels->extent_in(plane, (trc_extent){all.min, sample - 1});
    return rest.min < rest.max && NEAR_OTHER * value > -value_of(format, rest.min);
}

bool trc_find_markers(trc_plane *plane, terrace_stream_info *info) {
    const terrace_format *format = &info->format;
    /* Every code of 8-bit or inverse depth is a depth, and neither takes its peak from outliers. */
    if (format->type == TERRACE_U8 || info->camera.meaning == TERRACE_MEANING_INVERSE)
        return false;
    int known = info->nodata_count;
    while (info->nodata_count < TERRACE_MAX_NODATA) {
        trc_extent all = trc_frame_kernels_best()->extent_in(plane, ANY_SAMPLE);
        trc_markers found = {.count = 1};
        if (all.min > all.max)
            break;
        if (value_of(format, all.max) > 0 && is_marker(plane, format, all, all.max))
            found.values[0] = all.max;
        else if (value_of(format, all.min) < 0 && is_marker(plane, format, all, all.min))
            found.values[0] = all.min;
        else
            break;
        info->nodata[info->nodata_count++] = value_of(format, found.values[0]);
        trc_mask_markers(&found, plane);
    }
    return info->nodata_count > known;
}

double trc_stream_peak(const trc_plane *plane, terrace_sample_type type, int threads) {
    double peak = trc_find_peak(plane, type, threads);
    if (type != TERRACE_F32 || peak != 1000)
        return peak;
    /* A frame of nothing but 1000 may be a wall in millimetres or a sky in metres: a later one
     * tells. */
    trc_extent all = trc_frame_kernels_best()->extent_in(plane, ANY_SAMPLE);
    return all.min == all.max ? 0 : peak;
}

/* Imports the caller's frame. Adds its markers to `info` if asked, and sets *peak unless NULL. */
static terrace_status examine(terrace_stream_info *info, terrace_image image, bool finds_markers,
                              double *peak) {
    if (trc_check_stream_info(info, NULL) ||
        trc_check_depth_rows(&info->format, image.depth, image.depth_stride, NULL))
        return TERRACE_ERROR_ARGUMENT;
    trc_picture picture = {0};
    if (!trc_picture_prepare(&picture, &info->format))
        return TERRACE_ERROR_MEMORY;
    trc_markers named = trc_markers_of(info);
    terrace_status status = trc_picture_import(&picture, &info->format, &named, &image, 1, NULL);
    if (finds_markers)
        trc_find_markers(&picture.plane, info);
    if (peak)
        *peak = trc_stream_peak(&picture.plane, info->format.type, 1);
    trc_picture_free(&picture);
    return status;
}

terrace_status terrace_find_nodata(terrace_stream_info *info, const void *depth,
                                   size_t depth_stride) {
    if (!info)
        return TERRACE_ERROR_ARGUMENT;
    return examine(info, (terrace_image){.depth = depth, .depth_stride = depth_stride}, true, NULL);
}

terrace_status terrace_default_peak(const terrace_format *format, const void *depth,
                                    size_t depth_stride, double *peak) {
    if (!format || !peak)
        return TERRACE_ERROR_ARGUMENT;
    return examine(&(terrace_stream_info){.format = *format},
                   (terrace_image){.depth = depth, .depth_stride = depth_stride}, true, peak);
}

terrace_status terrace_stream_peak(const terrace_stream_info *info, const void *depth,
                                   size_t depth_stride, double *peak) {
    if (!info || !peak)
        return TERRACE_ERROR_ARGUMENT;
    terrace_stream_info copy = *info;
    return examine(&copy, (terrace_image){.depth = depth, .depth_stride = depth_stride}, false,
                   peak);
}
