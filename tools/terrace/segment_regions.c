/* A segmented frame in space: each pixel's distance, and each region's size, box and plane. */
#include "tools/camera/geometry.h"
#include "tools/cli/frame_info.h"
#include "tools/io/holes.h"
#include "tools/runtime/message.h"
#include "tools/terrace/segment_report.h"

#include <math.h>
#include <stdlib.h>

enum { FITS = 3 };                 /* each leaves out the outliers of the one before */
static const double OUTLIER = 2.5; /* standard deviations from the plane */

bool segmented_frame_measure(segmented_frame *segmented, const terrace_stream_info *info) {
    const io_image *depth = &segmented->frame->depth;
    if (!image_allocate(&segmented->distance, depth->width, depth->height, 1, TERRACE_F32))
        return false;
    segmented->info = *info;
    assume_unknown_camera(&segmented->info);
    const terrace_camera *camera = &segmented->info.camera;
    depth_law law = camera_depth_law(&segmented->info);
    bool world_z = camera->has_pose && camera_measures_world_z(camera);
    matrix3 rays = camera_rays(camera);
    float *distance = segmented->distance.data;
    size_t pixel = 0;
    for (int y = 0; y < depth->height; y++)
        for (int x = 0; x < depth->width; x++, pixel++) {
            double value = image_sample(depth, pixel), z = depth_distance(law, value);
            if (world_z)
                z = (z - camera->pose.position[2]) / (rays.m[6] * x + rays.m[7] * y + rays.m[8]);
            bool hole = is_hole(info, value);
            distance[pixel] = hole ? NAN : fabs(z) > 0 ? (float)fabs(z) : INFINITY;
        }
    return true;
}

/* The plane is n . point = 1, so that 1/z = n . ray: linear least squares. */
typedef struct {
    int64_t pixels;
    int left, right, top, bottom;
    bool has_plane;
    double n[3], tolerance;
    matrix3 rays_squared;
    double rays_over_z[3], squared_error;
    int64_t fitted;
} region;

static double length(const double v[3]) {
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

static void add_point(region *at, const double ray[3], double z) {
    if (at->has_plane) {
        double off = z * (at->n[0] * ray[0] + at->n[1] * ray[1] + at->n[2]) - 1;
        if (fabs(off) > at->tolerance)
            return;
        at->squared_error += off * off;
    }
    at->fitted++;
    for (int i = 0; i < 3; i++) {
        at->rays_over_z[i] += ray[i] / z;
        for (int j = 0; j < 3; j++)
            at->rays_squared.m[3 * i + j] += ray[i] * ray[j];
    }
}

static void add_pixels(const segmented_frame *segmented, region *regions) {
    const terrace_camera *camera = &segmented->info.camera;
    const uint16_t *label = segmented->labels.data;
    const float *z = segmented->distance.data;
    for (int y = 0; y < segmented->labels.height; y++)
        for (int x = 0; x < segmented->labels.width; x++, label++, z++) {
            region *at = &regions[*label];
            if (at->pixels++ == 0) {
                at->left = x;
                at->top = y;
            }
            at->left = x < at->left ? x : at->left;
            at->right = x > at->right ? x : at->right;
            at->bottom = y;
            double down = (y - camera->cy) / camera->fy;
            double ray[3] = {(x - camera->cx - camera->skew * down) / camera->fx, down, 1};
            if (*label && isfinite(*z))
                add_point(at, ray, *z);
        }
}

/* Whether the points' pixels are not all on one line. */
static bool spans_a_plane(const region *at, const terrace_camera *camera) {
    const double *m = at->rays_squared.m, count = m[8];
    double xx = m[0] - m[2] * m[2] / count, yy = m[4] - m[5] * m[5] / count;
    double xy = m[1] - m[2] * m[5] / count, pixel_area = 1 / (camera->fx * camera->fy);
    return at->fitted >= 3 && xx * yy - xy * xy > 1e-6 * xx * yy + 0.1 * pixel_area * pixel_area;
}

/* The next fit's starting point: this one's plane, and how far off it a point may lie. */
static region refitted(const region *at, const terrace_camera *camera) {
    region next = {.has_plane = spans_a_plane(at, camera), .tolerance = INFINITY};
    if (next.has_plane)
        matrix_apply(matrix_inverse(at->rays_squared), at->rays_over_z, next.n);
    if (next.has_plane && at->has_plane)
        next.tolerance = OUTLIER * sqrt(at->squared_error / (double)at->fitted) + 1e-6;
    return next;
}

static void print_region(FILE *file, int label, const region *at) {
    fprintf(file, "{\"label\": %d, \"pixels\": %lld, ", label, (long long)at->pixels);
    fprintf(file,
            "\"box\": {\"x\": %d, \"y\": %d, \"width\": %d, \"height\": %d}, \"plane\": ", at->left,
            at->top, at->right - at->left + 1, at->bottom - at->top + 1);
    double distance = 1 / length(at->n);
    double rms = sqrt(at->squared_error / (double)at->fitted) * distance;
    if (!at->has_plane || !isfinite(rms)) {
        fputs("null}", file);
        return;
    }
    fprintf(file, "{\"normal\": [%.6f, %.6f, %.6f], \"distance\": %.7g, \"rms\": %.3g}}",
            -at->n[0] * distance, -at->n[1] * distance, -at->n[2] * distance, distance, rms);
}

bool print_regions_json(FILE *file, const segmented_frame *segmented) {
    int count = segmented->region_count;
    region *regions = calloc(count + 1, sizeof *regions);
    if (!regions)
        return cli_out_of_memory();
    add_pixels(segmented, regions);
    for (int fit = 0; fit <= FITS; fit++) {
        for (int label = 1; label <= count; label++)
            regions[label] = refitted(&regions[label], &segmented->info.camera);
        add_pixels(segmented, regions);
    }
    fputc('[', file);
    for (int label = 1; label <= count; label++) {
        fputs(label > 1 ? ",\n      " : "\n      ", file);
        print_region(file, label, &regions[label]);
    }
    fputc(']', file);
    free(regions);
    return true;
}
