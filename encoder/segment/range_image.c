/* Inverts depth, and applies Mazouzi and Batouche's pre-filter: a median, then a Gaussian. */
#include "encoder/segment/range_image.h"

#include <stdlib.h>
#include <string.h>

static const float MIN_DEPTH =
    1.0F / 1024;                     /* of the far end; nearer points are pushed back to it */
static const float SAME_SURFACE = 3; /* deviations: a pair further off is across an edge */

/* Together a deviation of 1.3 pixels. More steadies the tangent planes, and rounds the creases. */
static const float BLUR_SHARE = 0.6F; /* of the two neighbours */
enum { BLUR_PASSES = 3 };

bool trc_range_image_init(trc_range_image *range, trc_cloud *cloud) {
    *range = (trc_range_image){cloud, .width = cloud->width, .height = cloud->height};
    range->filtered = calloc(trc_cloud_pixels(cloud), sizeof *range->filtered);
    range->noise = calloc(trc_cloud_pixels(cloud), sizeof *range->noise);
    range->levels = malloc(TRC_NOISE_LEVELS);
    return range->filtered && range->noise && range->levels;
}

void trc_range_image_free(trc_range_image *range) {
    free(range->filtered);
    free(range->noise);
    free(range->levels);
}

/* The middle of three evenly spaced points of a plane is the mean of the others if the values are
 * disparities, and their harmonic mean if they are distances. Returns 1 or -1 for a clear case. */
static int vote_for_disparity(float first, float middle, float last) {
    if (!(first > 0 && last > 0))
        return 0;
    float mean = (first + last) / 2, harmonic = first * last / mean, margin = (mean - harmonic) / 3;
    return (fabsf(middle - mean) < margin) - (fabsf(middle - harmonic) < margin);
}

/* For values of unknown meaning: whether the scene is flatter if they are disparities. */
static bool looks_like_disparity(const trc_cloud *cloud) {
    enum { SPACING = 4, REACHES_ACROSS = 8 };
    int reach_x = cloud->width / REACHES_ACROSS, reach_y = cloud->height / REACHES_ACROSS;
    ptrdiff_t down = (ptrdiff_t)reach_y * cloud->width;
    int64_t votes = 0;
    for (int y = reach_y; y < cloud->height - reach_y; y += SPACING)
        for (int x = reach_x; x < cloud->width - reach_x; x += SPACING) {
            const float *z = cloud->z + (size_t)y * cloud->width + x;
            votes += vote_for_disparity(z[-reach_x], *z, z[reach_x]) +
                     vote_for_disparity(z[-down], *z, z[down]);
        }
    return votes > 0;
}

static void invert_depth(trc_range_image *range) {
    const trc_cloud *cloud = range->cloud;
    const terrace_camera *camera = &cloud->info.camera;
    float *values = range->inverse_depth;
    size_t pixels = trc_cloud_pixels(cloud);
    bool unknown = camera->meaning == TERRACE_MEANING_UNKNOWN && camera->unit == 0;
    if (unknown && looks_like_disparity(cloud)) {
        const float min = 1.0F / 16; /* an offset keeps planes planar and inverse depth positive */
        float lowest = min;
        for (size_t i = 0; i < pixels; i++)
            lowest = values[i] < lowest ? values[i] : lowest;
        for (size_t i = 0; i < pixels; i++)
            values[i] += min - lowest;
        range->stored_is_inverse = true;
        return;
    }
    for (size_t i = 0; i < pixels; i++)
        values[i] = 1 / (fabsf(values[i]) < MIN_DEPTH ? MIN_DEPTH : fabsf(values[i]));
    range->stored_is_inverse = cloud->inverse;
}

static float min_float(float a, float b) {
    return a < b ? a : b;
}

static float max_float(float a, float b) {
    return a > b ? a : b;
}

static float median_of_three(float a, float b, float c) {
    return max_float(min_float(a, b), min_float(max_float(a, b), c));
}

/* The median of the centre and its two neighbours along a line, which leaves any plane as it is. */
static float line_median(const float *centre, ptrdiff_t step) {
    float before = centre[-step], after = centre[step], own = *centre;
    float median = median_of_three(before, own, after);
    return isnan(before + own + after) ? own : median;
}

/* The Gaussian's taps along a line, unless they straddle an edge or a hole. */
static float line_blur(const float *centre, ptrdiff_t step, float noise) {
    float pull = (centre[-step] + centre[step]) / 2 - *centre;
    return *centre + (fabsf(pull) < SAME_SURFACE * noise ? pull : 0) * BLUR_SHARE;
}

/* Both filters are separable. This runs one along rows or columns; the frame's rim is copied. */
static void filter_lines(const trc_range_image *range, bool median, ptrdiff_t step,
                         const float *restrict from, float *restrict to) {
    size_t pixels = trc_cloud_pixels(range->cloud), width = range->width;
    memcpy(to, from, pixels * sizeof *to);
    for (size_t row = width; row + width < pixels; row += width) {
        if (median) {
            for (size_t i = row + 1; i < row + width - 1; i++)
                to[i] = line_median(from + i, step);
        } else {
            for (size_t i = row + 1; i < row + width - 1; i++)
                to[i] = line_blur(from + i, step, range->noise[i]);
        }
    }
}

void trc_range_image_load(trc_range_image *range) {
    range->inverse_depth = range->cloud->z;
    invert_depth(range);
    trc_estimate_noise(range);
    float *spare = (float *)range->cloud->queue;
    filter_lines(range, true, 1, range->inverse_depth, spare);
    filter_lines(range, true, range->width, spare, range->filtered);
    for (int pass = 0; pass < BLUR_PASSES; pass++) {
        filter_lines(range, false, 1, range->filtered, spare);
        filter_lines(range, false, range->width, spare, range->filtered);
    }
}
