/* Measures the damage to shapes in a row. The loops have no branches, so are vectorised: a
 * hole is NaN, which spreads to every result that depends on it and fails every comparison. */
#include "tools/terrace/compare_geometry.h"

#include "tools/camera/geometry.h"
#include "tools/cli/frame_info.h"

#include <float.h>
#include <math.h>

/* ---- Flying pixels ---- */

static int mark_flying(const row_pair *pair, double step, uint8_t *restrict marks) {
    const double *above = pair->original.above, *here = pair->original.here;
    const double *below = pair->original.below, *decoded = pair->decoded.here;
    int count = 0, width = pair->width;
    for (int x = 0; x < width; x++) {
        int near = 0;
        for (int i = -1; i <= 1; i++)
            near |= (fabs(above[x + i] - decoded[x]) <= step) |
                    (fabs(here[x + i] - decoded[x]) <= step) |
                    (fabs(below[x + i] - decoded[x]) <= step);
        int flies = is_number(decoded[x]) & !near;
        marks[x] = (uint8_t)flies;
        count += flies;
    }
    return count;
}

/* ---- Normals ---- */

/* What turns a row's stored values and their slopes into normals. */
typedef struct {
    float fx, fy, skew, cx, y_from_centre;
    float a, b, c, d; /* 1/z = (a v + b) / (c v + d) */
} row_camera;

typedef struct {
    float x, y, z;
} normal;

static row_camera camera_for_row(const row_pair *pair) {
    terrace_stream_info info = *pair->info;
    assume_unknown_camera(&info);
    const terrace_camera *camera = &info.camera;
    depth_law law = camera_depth_law(&info);
    return (row_camera){(float)camera->fx,
                        (float)camera->fy,
                        (float)camera->skew,
                        (float)camera->cx,
                        (float)(pair->y - camera->cy),
                        (float)law.a,
                        (float)law.b,
                        (float)law.c,
                        (float)law.d};
}

/* The normal is K^T (zu, zv, -z - u zu - v zv) for the intrinsics K and the slopes zu and zv of z.
 * Here it is divided by z, and the slopes are Sobel's. */
static inline normal normal_at(row_window rows, row_camera camera, int x) {
    const double *above = rows.above + x, *here = rows.here + x, *below = rows.below + x;
    float across =
        (float)((above[1] - above[-1]) + 2 * (here[1] - here[-1]) + (below[1] - below[-1]));
    float down =
        (float)((below[-1] - above[-1]) + 2 * (below[0] - above[0]) + (below[1] - above[1]));
    float value = (float)*here;
    /* The derivative of ln z by the stored value, over the 8 of Sobel's weights. */
    float scale = (camera.b * camera.c - camera.a * camera.d) /
                  (8 * (camera.a * value + camera.b) * (camera.c * value + camera.d));
    across *= scale;
    down *= scale;
    return (normal){camera.fx * across, camera.skew * across + camera.fy * down,
                    -1 - ((float)x - camera.cx) * across - camera.y_from_centre * down};
}

/* atan2 for a sine that is not negative, to 2e-5 radians: Abramowitz and Stegun's 4.4.47. */
static inline float angle_from(float sine, float cosine) {
    float size = fabsf(cosine);
    float t = (sine < size ? sine : size) / (sine < size ? size : sine), s = t * t;
    float angle = t * (0.9998660f +
                       s * (-0.3302995f + s * (0.1801410f + s * (-0.0851330f + s * 0.0208351f))));
    angle = sine < size ? angle : (float)M_PI_2 - angle;
    return cosine < 0 ? (float)M_PI - angle : angle;
}

static void find_angles(const row_pair *pair, float *restrict angles) {
    row_camera camera = camera_for_row(pair);
    row_window original = pair->original, decoded = pair->decoded;
    int width = pair->width;
    for (int x = 0; x < width; x++) {
        normal p = normal_at(original, camera, x), q = normal_at(decoded, camera, x);
        normal cross = {p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x};
        angles[x] = angle_from(sqrtf(cross.x * cross.x + cross.y * cross.y + cross.z * cross.z),
                               p.x * q.x + p.y * q.y + p.z * q.z);
    }
}

/* For a row whose angles are all 0. */
static int count_normals(row_window rows, int width) {
    int count = 0;
    for (int x = 0; x < width; x++) {
        double sum = 0;
        for (int i = -1; i <= 1; i++)
            sum += rows.above[x + i] + rows.here[x + i] + rows.below[x + i];
        count += is_number(sum);
    }
    return count;
}

/* ---- Sums ---- */

/* Adds the finite values and counts them. Separate partial sums let the loop be vectorised. */
static void add_finite(float *restrict values, int width, bool square, double *sum,
                       int64_t *count) {
    enum { PARTIAL_SUMS = 8 };
    int finite = 0, x;
    for (x = 0; x < width; x++) {
        int is_finite = fabsf(values[x]) <= FLT_MAX;
        finite += is_finite;
        values[x] = is_finite ? values[x] : 0;
    }
    double partial[PARTIAL_SUMS] = {0};
    for (x = 0; x + PARTIAL_SUMS <= width; x += PARTIAL_SUMS)
        for (int i = 0; i < PARTIAL_SUMS; i++)
            partial[i] += square ? (double)values[x + i] * values[x + i] : values[x + i];
    for (; x < width; x++)
        *sum += square ? (double)values[x] * values[x] : values[x];
    for (int i = 0; i < PARTIAL_SUMS; i++)
        *sum += partial[i];
    *count += finite;
}

static void add_flicker(geometry_tally *tally, const row_pair *pair) {
    int width = pair->width;
    float *restrict last = (float *)tally->last_errors.data + (size_t)pair->y * (size_t)width;
    float *restrict changes = tally->scratch.data;
    const double *original = pair->original.here, *decoded = pair->decoded.here;
    if (tally->has_last_errors) {
        for (int x = 0; x < width; x++)
            changes[x] = (float)(decoded[x] - original[x]) - last[x];
        add_finite(changes, width, true, &tally->squared_changes, &tally->changes);
    }
    for (int x = 0; x < width; x++)
        last[x] = (float)(decoded[x] - original[x]);
}

static void add_row(geometry_tally *tally, const row_pair *pair, double step) {
    const row_window *original = &pair->original, *decoded = &pair->decoded;
    int width = pair->width;
    bool same_row = same_bits(original->here, decoded->here, width);
    if (!same_row)
        tally->flying_pixels += mark_flying(pair, step, tally->marks.data);
    if (same_row && same_bits(original->above, decoded->above, width) &&
        same_bits(original->below, decoded->below, width)) {
        tally->normals += count_normals(*original, width);
    } else {
        find_angles(pair, tally->scratch.data);
        add_finite(tally->scratch.data, width, false, &tally->angles, &tally->normals);
    }
    if (tally->last_errors.data)
        add_flicker(tally, pair);
}

const geometry_kernels TRC_KERNEL(geometry_kernels) = {mark_flying, add_row};
