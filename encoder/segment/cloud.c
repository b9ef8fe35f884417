/* A depth image as points in front of a camera, whatever its stored values mean. */
#include "encoder/segment/cloud.h"

#include "common/float_map.h"
#include "common/slices.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "common/sample_type.h"

/* Points further than this many times the scene's far end are pulled in to it, so that a few
 * outliers, or a sky at infinity, do not flatten everything else. */
static const float MAX_DEPTH = 8;
static const double FAR_END_SHARE = 0.98; /* of the points are nearer than the far end */
static const double TAN_HALF_ASSUMED_VIEW = 0.5773502691896257; /* 60 degrees across */

bool trc_cloud_init(trc_cloud *cloud, const terrace_stream_info *info, int threads) {
    *cloud = (trc_cloud){.info = *info,
                         .threads = threads,
                         .width = info->format.width,
                         .height = info->format.height};
    terrace_camera *camera = &cloud->info.camera;
    if (!camera->has_intrinsics) {
        camera->fx = camera->fy = cloud->width / (2 * TAN_HALF_ASSUMED_VIEW);
        camera->cx = (cloud->width - 1) / 2.0;
        camera->cy = (cloud->height - 1) / 2.0;
        camera->skew = 0;
    }
    cloud->marks = calloc(trc_cloud_pixels(cloud), 1);
    return cloud->marks;
}

void trc_cloud_free(trc_cloud *cloud) {

    free(cloud->marks);
}

/* Stored values, with NaN at holes. */
static void read_row(const terrace_stream_info *info, const uint8_t *row, float *values) {
    const terrace_format *format = &info->format;
    int width = format->width;
    if (format->type == TERRACE_U8) {
        for (int x = 0; x < width; x++)
            values[x] = row[x];
    } else if (format->type == TERRACE_U16) {
        for (int x = 0; x < width; x++) {
            uint16_t sample;
            memcpy(&sample, row + x * sizeof sample, sizeof sample);
            values[x] = sample;
        }
    } else if (format->type == TERRACE_F32) {
        memcpy(values, row, width * sizeof *values);
    } else {
        for (int x = 0; x < width; x++)
            values[x] = (float)trc_load_value(format->type, row, (size_t)x);
    }
    float hole = format->holes == TERRACE_HOLES_ZERO ? 0 : INFINITY;
    for (int x = 0; x < width; x++)
        values[x] = ((values[x] == hole) | (fabsf(values[x]) == INFINITY)) ? NAN : values[x];
    for (int i = 0; i < info->nodata_count; i++) {
        float marker = (float)info->nodata[i];
        for (int x = 0; x < width; x++)
            values[x] = values[x] == marker ? NAN : values[x];
    }
}

/* Whether 1/z, rather than z, is gain * value + offset. */
static bool value_to_depth(const terrace_stream_info *info, double *gain, double *offset) {
    const terrace_camera *camera = &info->camera;
    double unit = camera->unit > 0 ? camera->unit : 1;
    *gain = unit;
    *offset = 0;
    if (camera->meaning == TERRACE_MEANING_DISPARITY) {
        double product = camera->baseline != 0 ? camera->baseline * camera->fx : 1;
        *gain = unit / product;
        *offset = camera->disparity_offset / product;
        return true;
    }
    if (camera->meaning != TERRACE_MEANING_INVERSE)
        return false;
    if (camera->znear != 0 && camera->zfar != 0) {
        double max = trc_full_scale(&info->format);
        *gain = (1 / camera->znear - 1 / camera->zfar) / max;
        *offset = 1 / camera->zfar;
    }
    return true;
}

static bool has_negative_range(const terrace_camera *camera) {
    return camera->meaning == TERRACE_MEANING_INVERSE && camera->znear < 0 && camera->zfar < 0;
}

/* A negative range before a camera at Z = 0 is only a scene that is described mirrored. */
static bool measures_world_z(const terrace_camera *camera) {
    return camera->world_z && camera->has_pose &&
           !(has_negative_range(camera) && camera->pose.position[2] == 0);
}

static void world_z_to_camera(const trc_cloud *cloud, int y, float *z) {
    const terrace_pose *pose = &cloud->info.camera.pose;
    double sign = has_negative_range(&cloud->info.camera) ? -1 : 1;
    const double *row = pose->rotation + 6;
    for (int x = 0; x < cloud->width; x++) {
        double rise =
            row[0] * trc_cloud_ray_x(cloud, x, y) + row[1] * trc_cloud_ray_y(cloud, y) + row[2];
        if (fabs(rise) > 0)
            z[x] = (float)((sign * z[x] - pose->position[2]) / rise);
    }
}

enum { EXPONENTS = 255 };

typedef struct {
    trc_cloud *cloud;
    const terrace_stream_info *info;
    const terrace_image *image;
    float gain, offset, shrink;
    atomic_size_t exponents[EXPONENTS + 1], valid; /* counts of the depths */
} loading;

static void load_rows(void *argument, int first, int end) {
    loading *job = argument;
    const trc_cloud *cloud = job->cloud;
    float gain = job->gain, offset = job->offset;
    int width = cloud->width;
    /* Neighbours mostly have one exponent, and would wait for each other on one counter. */
    uint32_t counts[4][EXPONENTS + 1] = {0};
    for (int y = first; y < end; y++) {
        float *z = cloud->z + (size_t)y * width;
        read_row(job->info, (const uint8_t *)job->image->depth + y * job->image->depth_stride, z);
        if (cloud->inverse) {
            for (int x = 0; x < width; x++)
                z[x] = 1 / fabsf(gain * z[x] + offset);
        } else {
            for (int x = 0; x < width; x++)
                z[x] *= gain;
        }
        if (measures_world_z(&cloud->info.camera))
            world_z_to_camera(cloud, y, z);
        for (int x = 0; x < width; x++)
            counts[x & 3][trc_float_pattern(z[x]) >> TRC_MANTISSA_BITS & EXPONENTS]++;
    }
    for (int i = 0; i <= EXPONENTS; i++)
        job->exponents[i] += counts[0][i] + counts[1][i] + counts[2][i] + counts[3][i];
}

/* The power of two just under the scene's far end. */
static float far_end(const atomic_size_t *counts) {
    enum { BIAS = 127 };
    size_t total = 0, nearer = 0;
    for (int exponent = 1; exponent < EXPONENTS; exponent++)
        total += counts[exponent];
    for (int exponent = 1; exponent < EXPONENTS && total; exponent++) {
        nearer += counts[exponent];
        if ((double)nearer >= FAR_END_SHARE * (double)total)
            return ldexpf(1, exponent - BIAS);
    }
    return 1;
}

static void shrink_rows(void *argument, int first, int end) {
    loading *job = argument;
    float shrink = job->shrink, *z = job->cloud->z;
    size_t width = (size_t)job->cloud->width;
    uint32_t valid = 0;
    for (size_t i = first * width; i < end * width; i++) {
        float scaled = z[i] * shrink;
        scaled = scaled > MAX_DEPTH ? MAX_DEPTH : scaled;
        z[i] = scaled < -MAX_DEPTH ? -MAX_DEPTH : scaled;
        valid += !isnan(scaled);
    }
    job->valid += valid;
}

void trc_cloud_load(trc_cloud *cloud, const terrace_stream_info *info, const terrace_image *image) {
    double gain, offset;
    cloud->inverse = value_to_depth(&cloud->info, &gain, &offset);
    loading job = {cloud, info, image, .gain = (float)gain, .offset = (float)offset};
    if (!(isfinite(job.gain) && isfinite(job.offset))) {
        job.gain = 1;
        job.offset = 0;
    }
    trc_run_rows(cloud->width, cloud->height, cloud->threads, load_rows, &job);
    job.shrink = 1 / far_end(job.exponents);
    cloud->unit =
        fabs(cloud->inverse ? (double)job.gain / job.shrink : (double)job.gain * job.shrink);
    trc_run_rows(cloud->width, cloud->height, cloud->threads, shrink_rows, &job);
    cloud->valid = job.valid;
}
