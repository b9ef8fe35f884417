/* Carries a view's depth forward into the target, and fetches its colours backward from there. */
#include "common/render/layer.h"

#include <float.h>
#include <math.h>

/* Neighbours that land up to this many pixels farther apart than the lenses alone would put them
 * are one stretched surface; beyond it a gap opens. */
#define MAX_STRETCH 1.5F

/* Bounds the side of a pixel's footprint, as a multiple of the zoom, and so the time. */
#define MAX_MAGNIFICATION 8
#define MAX_FOOTPRINT 256

/* Rows overlap by this much, or a turning camera would leave cracks between them. */
#define ROW_OVERLAP 0.05F

/* ---- Projecting ---- */

/* Where the pixels of one row land. */
typedef struct {
    float *x, *y, *inverse_depth;
} landing;

static landing landing_in(const trc_render_scratch *scratch, int first_row) {
    float *const *rows = scratch->rows + first_row;
    return (landing){rows[0], rows[1], rows[2]};
}

/* atan2 to within 1e-6 radians, in a form that is vectorised. The polynomial is formula 4.4.49 of
 * Abramowitz and Stegun. */
static inline float angle_of(float y, float x) {
    float t = trc_minf(fabsf(x), fabsf(y)) / trc_maxf(trc_maxf(fabsf(x), fabsf(y)), FLT_MIN);
    float s = t * t;
    float high = 0.0752896400F + s * (-0.0429096138F + s * (0.0161657367F - s * 0.0028662257F));
    float angle =
        t * (1 + s * (-0.3333314528F +
                      s * (0.1999355085F + s * (-0.1420889944F + s * (0.1065626393F - s * high)))));
    angle = fabsf(y) > fabsf(x) ? (float)M_PI_2 - angle : angle;
    return copysignf(x < 0 ? (float)M_PI - angle : angle, y);
}

/* One component of the moved vectors of pixels (x + column, y). */
static void transform(const float factors[4], const trc_lens *from, const float *inverse_depth,
                      int column, int y, float *restrict out) {
    float across = factors[0], forward = factors[2], move = factors[3];
    int width = from->width;
    if (!from->equirectangular) {
        float start = factors[1] * (float)y + forward;
        for (int x = 0; x < width; x++)
            out[x] = across * (float)(x + column) + start + move * inverse_depth[x];
        return;
    }
    float latitude = ((float)y - from->cy) / from->fy, start = factors[1] * sinf(latitude);
    const float *sines = from->sines + column, *cosines = from->cosines + column;
    across *= cosf(latitude);
    forward *= cosf(latitude);
    for (int x = 0; x < width; x++)
        out[x] = across * sines[x] + forward * cosines[x] + start + move * inverse_depth[x];
}

static void project(const trc_projection *through, const trc_lens *from, const trc_lens *to,
                    const float *inverse_depth, int column, int y, landing out) {
    float *restrict xs = out.x, *restrict ys = out.y, *restrict zs = out.inverse_depth;
    int width = from->width;
    transform(through->x, from, inverse_depth, column, y, xs);
    transform(through->y, from, inverse_depth, column, y, ys);
    transform(through->z, from, inverse_depth, column, y, zs);
    if (!to->equirectangular) {
        for (int x = 0; x < width; x++) {
            float scale = 1 / zs[x];
            xs[x] *= scale;
            ys[x] *= scale;
            zs[x] = inverse_depth[x] * scale;
        }
        return;
    }
    float fx = to->fx, fy = to->fy, cx = to->cx, cy = to->cy;
    for (int x = 0; x < width; x++) {
        float right = xs[x], down = ys[x], ahead = zs[x], level = right * right + ahead * ahead;
        xs[x] = cx + fx * angle_of(right, ahead);
        ys[x] = cy + fy * angle_of(down, sqrtf(level));
        zs[x] = inverse_depth[x] / sqrtf(level + down * down);
    }
}

/* ---- Forward ---- */

/* The first whole number from `position` on, between 0 and `limit`. NaN gives 0. */
static inline int first_pixel(float position, int limit) {
    return limit - (int)((float)limit - trc_minf(trc_maxf(position, 0), (float)limit));
}

/* Half the way to a neighbour on the same surface, and a little more against rounding. */
static inline float reach(float distance, float footprint, float min) {
    return 0.502F *
           (fabsf(distance) < footprint + MAX_STRETCH ? trc_maxf(distance, min) : footprint);
}

/* The depth test. A point behind the camera has a negative inverse depth, and loses. */
static inline void cover(float *row, int left, int right, float inverse_depth) {
    if (right == left + 1) {
        row[left] = trc_maxf(inverse_depth, row[left]);
        return;
    }
    for (int x = left; x < right; x++)
        row[x] = trc_maxf(inverse_depth, row[x]);
}

/* The sides of the box around each pixel's image in the target, were its depth constant. They
 * replace the x and y of `beside`. */
static void measure_footprints(const trc_layer *layer, int y, const trc_render_scratch *scratch,
                               landing row, landing beside) {
    landing below = landing_in(scratch, 6);
    const trc_lens *target = layer->target;
    project(&layer->warp.forward, &layer->lens, target, scratch->widened, 1, y, beside);
    project(&layer->warp.forward, &layer->lens, target, scratch->widened, 0, y + 1, below);
    float max = trc_minf(MAX_MAGNIFICATION * trc_maxf(layer->warp.zoom, 1), MAX_FOOTPRINT);
    float turn = target->equirectangular ? 2 * (float)M_PI * target->fx : INFINITY;
    float *restrict widths = beside.x, *restrict heights = beside.y;
    for (int x = 0, width = layer->lens.width; x < width; x++) {
        float first = fabsf(widths[x] - row.x[x]), second = fabsf(below.x[x] - row.x[x]);
        float across = trc_minf(first, turn - first) + trc_minf(second, turn - second);
        float down = fabsf(heights[x] - row.y[x]) + fabsf(below.y[x] - row.y[x]);
        widths[x] = trc_maxf(trc_minf(across, max), 1);
        heights[x] = trc_maxf(trc_minf(down, max), 1);
    }
}

/* Gives each pixel the columns that it covers. `widths` is NULL where all have the zoom's. */
static inline void find_columns(const trc_layer *layer, float *xs, const float *widths,
                                int *restrict left, int *restrict right) {
    int width = layer->lens.width, limit = layer->target->width;
    float zoom = trc_maxf(layer->warp.zoom, 1);
    xs[-1] = xs[width] = NAN;
    for (int x = 0; x < width; x++) {
        float footprint = widths ? widths[x] : zoom, min = widths ? footprint : 1;
        left[x] = first_pixel(xs[x] - reach(xs[x] - xs[x - 1], footprint, min), limit);
        right[x] = first_pixel(xs[x] + reach(xs[x + 1] - xs[x], footprint, min), limit);
    }
}

static inline void find_rows(const trc_layer *layer, const float *ys, const float *above,
                             const float *heights, int *restrict top, int *restrict bottom) {
    int width = layer->lens.width, limit = layer->target->height;
    float zoom = trc_maxf(layer->warp.zoom, 1);
    for (int x = 0; x < width; x++) {
        float footprint = heights ? heights[x] : zoom, min = heights ? footprint : 1;
        float half = ROW_OVERLAP + reach(ys[x] - above[x], footprint, min);
        top[x] = first_pixel(ys[x] - half, limit);
        bottom[x] = first_pixel(ys[x] + half, limit);
    }
}

static void warp_row(const trc_layer *layer, int y, const trc_render_scratch *scratch) {
    int width = layer->lens.width;
    int *left = scratch->integers[0], *right = scratch->integers[1];
    int *top = scratch->integers[2], *bottom = scratch->integers[3];
    const float *source = scratch->widened;
    float *warped = layer->warped;
    landing row = landing_in(scratch, 0), footprints = landing_in(scratch, 3);
    if (layer->warp.kind == TRC_WARP_RECTIFIED) {
        transform(layer->warp.forward.x, &layer->lens, source, 0, y, row.x);
        find_columns(layer, row.x, NULL, left, right);
        for (int x = 0; x < width; x++)
            cover(warped, left[x], right[x], source[x]);
        return;
    }
    project(&layer->warp.forward, &layer->lens, layer->target, source, 0, y, row);
    const float *above = y ? scratch->landed_y : row.y;
    if (layer->warp.kind == TRC_WARP_GENERAL) {
        measure_footprints(layer, y, scratch, row, footprints);
        find_columns(layer, row.x, footprints.x, left, right);
        find_rows(layer, row.y, above, footprints.y, top, bottom);
    } else {
        find_columns(layer, row.x, NULL, left, right);
        find_rows(layer, row.y, above, NULL, top, bottom);
    }
    memcpy(scratch->landed_y, row.y, width * sizeof *row.y);
    float *restrict landed = row.inverse_depth;
    for (int x = 0; x < width; x++)
        landed[x] = trc_with_reliability(landed[x], landed[x] > 0 ? trc_is_reliable(source[x]) : 0);
    ptrdiff_t stride = layer->warped_stride;
    for (int x = 0; x < width; x++) {
        if (bottom[x] == top[x] + 1)
            cover(warped + top[x] * stride, left[x], right[x], landed[x]);
        else
            for (int v = top[x]; v < bottom[x]; v++)
                cover(warped + v * stride, left[x], right[x], landed[x]);
    }
}

/* ---- Backward ---- */

typedef int32_t words __attribute__((vector_size(32)));
typedef float floats __attribute__((vector_size(32)));
typedef float pixel __attribute__((vector_size(16)));

/* Four texels in a row: channels 0 and 2 by turns, and channel 1 with zeros between. */
typedef struct {
    floats even, odd;
} texel_quad;

static inline void load_quad(const trc_texel *texels, texel_quad *quad) {
    typedef uint32_t unsigned_words __attribute__((vector_size(32)));
    unsigned_words packed;
    memcpy(&packed, texels, sizeof packed);
    quad->even = __builtin_convertvector((words)(packed & UINT16_MAX), floats);
    quad->odd = __builtin_convertvector((words)(packed >> 16), floats);
}

static inline void filter_down(const trc_texel *texels, ptrdiff_t stride, const float taps[4][2],
                               texel_quad *sum) {
    load_quad(texels, sum);
    sum->even *= taps[0][0];
    sum->odd *= taps[0][0];
    for (int i = 1; i < 4; i++) {
        texel_quad row;
        load_quad(texels + i * stride, &row);
        sum->even += row.even * taps[i][0];
        sum->odd += row.odd * taps[i][0];
    }
}

static inline void filter_across(const texel_quad *quad, const float taps[4][2], float weight,
                                 float *sums) {
    floats factors;
    memcpy(&factors, taps, sizeof factors);
    floats even = quad->even * factors, odd = quad->odd * factors;
    floats pairs = __builtin_shufflevector(even, odd, 0, 1, 8, 9, 4, 5, 12, 13) +
                   __builtin_shufflevector(even, odd, 2, 3, 10, 11, 6, 7, 14, 15);
    pixel sum;
    memcpy(&sum, sums, sizeof sum);
    sum += weight * (__builtin_shufflevector(pairs, pairs, 0, 1, 2, 3) +
                     __builtin_shufflevector(pairs, pairs, 4, 5, 6, 7));
    memcpy(sums, &sum, sizeof sum);
}

/* Positions in TRC_PHASES of a pixel, counted from the pixel before the first. */
static void to_phases(const float *positions, int count, int size, bool wraps, int *restrict out) {
    float min = wraps ? -0.5F : 0, max = (float)(size - 1) - min;
    for (int i = 0; i < count; i++)
        out[i] = (int)(TRC_PHASES * trc_minf(trc_maxf(positions[i], min), max) + TRC_PHASES + 0.5F);
}

static void fetch_row(const trc_layer *layer, int y, const trc_render_scratch *scratch) {
    const trc_lens *lens = &layer->lens;
    int width = layer->target->width, *us = scratch->integers[0], *vs = scratch->integers[1];
    const float *warped = layer->warped + y * layer->warped_stride, *weights = layer->weights;
    float *sums = scratch->sums;
    ptrdiff_t stride = layer->texture_stride;
    const trc_texel *corner = layer->texture - TRC_TEXTURE_MARGIN * (stride + 1);
    landing source = landing_in(scratch, 0);
    texel_quad quad;
    if (layer->warp.kind == TRC_WARP_RECTIFIED) {
        transform(layer->warp.backward.x, layer->target, warped, 0, y, source.x);
        to_phases(source.x, width, lens->width, false, us);
        for (int x = 0; x < width; x++) {
            size_t u = (size_t)us[x];
            load_quad(corner + u / TRC_PHASES, &quad);
            filter_across(&quad, scratch->taps[u % TRC_PHASES], weights[x], sums + 4 * x);
        }
        return;
    }
    project(&layer->warp.backward, layer->target, lens, warped, 0, y, source);
    to_phases(source.x, width, lens->width, lens->wraps, us);
    to_phases(source.y, width, lens->height, false, vs);
    for (int x = 0; x < width; x++) {
        if (weights[x] == 0)
            continue;
        size_t u = (size_t)us[x], v = (size_t)vs[x];
        filter_down(corner + v / TRC_PHASES * stride + u / TRC_PHASES, stride,
                    scratch->taps[v % TRC_PHASES], &quad);
        filter_across(&quad, scratch->taps[u % TRC_PHASES], weights[x], sums + 4 * x);
    }
}

const trc_warp_kernels TRC_KERNEL(trc_warp_kernels) = {warp_row, fetch_row};
