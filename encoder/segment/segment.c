/* The entry points of both segmenters: settings, the reusable object, and the public call. */
#include "encoder/segment/segment.h"

#include "common/error.h"
#include "common/format.h"
#include "encoder/segment/kmeans.h"
#include "encoder/segment/planes.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_REGIONS = UINT16_MAX, MAX_WINDOW = 31 };

struct trc_segmenter {
    trc_cloud cloud;
    trc_kmeans *kmeans;
    int max_clusters; /* that kmeans has room for */
    trc_faces *planes;
    bool has_faces; /* the last labels are those of planes */
};

void terrace_segment_defaults(terrace_segment_settings *settings) {
    *settings = (terrace_segment_settings){.clusters = 15, .lambda = 5, .min_region = 64};
}

terrace_status trc_segment_check(const terrace_segment_settings *settings, terrace_error *error) {
    const double unbounded = 1e9;
    const struct {
        const char *name;
        double value, min, max;
    } ranges[] = {
        {"segmentation method", settings->method, TERRACE_METHOD_AUTO, TERRACE_METHOD_Z},
        {"number of clusters", settings->clusters, 1, MAX_REGIONS},
        {"lambda", settings->lambda, 0, unbounded},
        {"smallest region", settings->min_region, 0, INT32_MAX},
        {"largest angle", settings->max_angle, 0, 90},
        {"largest distance", settings->max_distance, 0, unbounded},
        {"window", settings->window, 0, MAX_WINDOW},
        {"seed quality", settings->seed_quality, 0, 1},
        {"zeta", settings->zeta, -unbounded, unbounded},
        {"kappa", settings->kappa, -unbounded, unbounded},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (!(ranges[i].value >= ranges[i].min && ranges[i].value <= ranges[i].max))
            return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                            "the %s is %.10g; it must be from %.10g to %.10g", ranges[i].name,
                            ranges[i].value, ranges[i].min, ranges[i].max);
    if (settings->window && (settings->window < 3 || settings->window % 2 == 0))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "the window is %d; it must be odd, and at least 3", settings->window);
    return TRC_CHECK_RESERVED(settings, error);
}

trc_segmenter *trc_segmenter_create(const terrace_stream_info *info, int threads) {
    trc_segmenter *segmenter = calloc(1, sizeof *segmenter);
    if (segmenter && trc_cloud_init(&segmenter->cloud, info, threads))
        return segmenter;
    trc_segmenter_destroy(segmenter);
    return NULL;
}

void trc_segmenter_destroy(trc_segmenter *segmenter) {
    if (!segmenter)
        return;
    trc_cloud_free(&segmenter->cloud);
    trc_kmeans_destroy(segmenter->kmeans);
    trc_planes_destroy(segmenter->planes);
    free(segmenter);
}

static terrace_status no_memory(const terrace_format *format, terrace_error *error) {
    return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory to segment a %dx%d frame",
                    format->width, format->height);
}

static bool prepare_kmeans(trc_segmenter *segmenter, int clusters) {
    if (!segmenter->kmeans || clusters > segmenter->max_clusters) {
        trc_kmeans_destroy(segmenter->kmeans);
        segmenter->kmeans = trc_kmeans_create(clusters, trc_simd_best());
        segmenter->max_clusters = clusters;
    }
    return segmenter->kmeans;
}

static bool prepare_planes(trc_segmenter *segmenter) {
    if (!segmenter->planes)
        segmenter->planes = trc_planes_create(&segmenter->cloud);
    return segmenter->planes;
}

terrace_status trc_segment_frame(trc_segmenter *segmenter, const terrace_segment_settings *settings,
                                 const terrace_stream_info *info, const terrace_image *image,
                                 int32_t *const scratch[2], uint16_t *labels, int *region_count,
                                 terrace_error *error) {
    trc_cloud *cloud = &segmenter->cloud;
    *region_count = 0;
    if (settings->method == TERRACE_METHOD_COLOR && !image->color)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "segmenting by colour needs a colour image");
    bool planes = settings->method == TERRACE_METHOD_PLANES;
    if (!(planes ? prepare_planes(segmenter) : prepare_kmeans(segmenter, settings->clusters)))
        return no_memory(&cloud->info.format, error);
    cloud->z = (float *)scratch[0];
    cloud->queue = scratch[1];
    trc_cloud_load(cloud, info, image);
    segmenter->has_faces = planes;
    if (cloud->valid == 0)
        memset(labels, 0, trc_cloud_pixels(cloud) * sizeof *labels);
    else if (planes)
        *region_count = trc_planes_segment(segmenter->planes, settings, labels);
    else
        *region_count = trc_kmeans_segment(segmenter->kmeans, settings, cloud, image, labels);
    cloud->z = NULL;
    cloud->queue = NULL;
    return TERRACE_OK;
}

static terrace_status check_image(const terrace_stream_info *info, const terrace_image *image,
                                  terrace_error *error) {
    const terrace_format *format = &info->format;
    const terrace_camera *camera = &info->camera;
    if (format->width < 1 || format->height < 1 || format->type > TERRACE_U32)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "%dx%d with sample type %d is no format",
                        format->width, format->height, (int)format->type);
    if ((int64_t)format->width * format->height > INT32_MAX / 2)
        return trc_fail(error, TERRACE_ERROR_LIMIT, "%dx%d is over the segmenter's %d pixels",
                        format->width, format->height, INT32_MAX / 2);
    if (image->depth_stride < trc_row_bytes(format) ||
        (image->color && image->color_stride < (size_t)format->width * 3))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "a stride is shorter than a row of %d pixels", format->width);
    if (camera->has_intrinsics && !(isnormal(camera->fx) && isnormal(camera->fy)))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "%g and %g are not focal lengths",
                        camera->fx, camera->fy);
    if (info->nodata_count < 0 || info->nodata_count > TERRACE_MAX_NODATA)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "there are %d no-data markers; there may be from 0 to %d",
                        info->nodata_count, TERRACE_MAX_NODATA);
    return TRC_CHECK_RESERVED(info, error);
}

terrace_status terrace_segment(const terrace_segment_settings *settings,
                               const terrace_stream_info *info, const terrace_image *image,
                               uint16_t *labels, int *region_count, terrace_error *error) {
    if (!settings || !info || !image || !image->depth || !labels || !region_count)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "an argument of terrace_segment is NULL");
    terrace_status status = trc_segment_check(settings, error);
    if (status == TERRACE_OK)
        status = check_image(info, image, error);
    if (status != TERRACE_OK)
        return status;
    trc_segmenter *segmenter = trc_segmenter_create(info, 1);
    size_t pixels = (size_t)info->format.width * (size_t)info->format.height;
    int32_t *scratch = calloc(2 * pixels, sizeof *scratch);
    status = segmenter && scratch ? trc_segment_frame(segmenter, settings, info, image,
                                                      (int32_t *[]){scratch, scratch + pixels},
                                                      labels, region_count, error)
                                  : no_memory(&info->format, error);
    free(scratch);
    trc_segmenter_destroy(segmenter);
    return status;
}

void trc_labels_to_cracks(const uint16_t *labels, const trc_plane *frame, uint8_t *cracks) {
    const uint8_t *holes = frame->holes;
    size_t width = frame->width, pixels = trc_plane_pixels(frame);
    for (size_t i = 1; i < pixels; i++)
        cracks[i] = TRC_CRACK_LEFT * ((labels[i] != labels[i - 1]) & !(holes[i] | holes[i - 1]));
    for (size_t i = 0; i < pixels; i += width)
        cracks[i] = 0;
    for (size_t i = width; i < pixels; i++)
        cracks[i] |=
            TRC_CRACK_UP * ((labels[i] != labels[i - width]) & !(holes[i] | holes[i - width]));
}

void trc_segment_offer(const trc_segmenter *segmenter, const uint16_t *labels,
                       const trc_plane *frame, uint8_t *cracks) {
    if (segmenter->has_faces)
        trc_planes_creases(segmenter->planes, labels, cracks);
    else
        trc_labels_to_cracks(labels, frame, cracks);
}
