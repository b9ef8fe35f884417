/* A depth image as points in front of a camera, whatever its stored values mean. */
#ifndef TRC_SEGMENT_CLOUD_H
#define TRC_SEGMENT_CLOUD_H

#include "common/dsp/minmax.h"
#include "common/terrace.h"

#include <math.h>

/* Pixel (x, y) is the point z * ((x - cx - skew * ray_y) / fx, ray_y, 1), with ray_y = (y - cy) /
 * fy. */
typedef struct {
    terrace_stream_info info; /* with intrinsics, assumed if need be */
    int width, height, threads;
    float *z;     /* NaN at holes; scaled so that the scene's far end is near 1 */
    bool inverse; /* whether a stored unit is a fixed step in 1/z rather than in z */
    double unit;  /* that step, after scaling */
    size_t valid; /* pixels that are not holes */

    /* Scratch with an entry for each pixel. No step expects another to keep it. */
    int32_t *queue;
    uint8_t *marks;
} trc_cloud;

/* Free the cloud even if this fails. */
bool trc_cloud_init(trc_cloud *cloud, const terrace_stream_info *info, int threads);
void trc_cloud_free(trc_cloud *cloud);

/* Fills z, which the caller has pointed at a plane. The no-data markers in `info` are holes. */
void trc_cloud_load(trc_cloud *cloud, const terrace_stream_info *info, const terrace_image *image);

static inline size_t trc_cloud_pixels(const trc_cloud *cloud) {
    return (size_t)cloud->width * (size_t)cloud->height;
}

static inline double trc_cloud_ray_y(const trc_cloud *cloud, double y) {
    return (y - cloud->info.camera.cy) / cloud->info.camera.fy;
}

static inline double trc_cloud_ray_x(const trc_cloud *cloud, double x, double y) {
    const terrace_camera *camera = &cloud->info.camera;
    return (x - camera->cx - camera->skew * trc_cloud_ray_y(cloud, y)) / camera->fx;
}

/* Lists the pixel's 4-neighbours inside the frame and returns their number. */
static inline int trc_cloud_neighbours(const trc_cloud *cloud, int32_t pixel, int32_t list[4]) {
    int x = pixel % cloud->width, y = pixel / cloud->width, count = 0;
    if (x > 0)
        list[count++] = pixel - 1;
    if (x + 1 < cloud->width)
        list[count++] = pixel + 1;
    if (y > 0)
        list[count++] = pixel - cloud->width;
    if (y + 1 < cloud->height)
        list[count++] = pixel + cloud->width;
    return count;
}

#endif
