/* The stages of inter-view prediction that visit every pixel, apart from splatting. */
#include "common/motion/views.h"

#define INLINE static inline __attribute__((always_inline))

enum {
    MAX_Q = 16,          /* nearer points move as this one does */
    MAX_VALUE = 1 << 27, /* of a sample with TRC_SUBPIXEL_BITS; it leaves room to interpolate */
    BATCH = 64           /* pixels that are tested for pinholes at once */
};

/* These are arguments so that each case is compiled without the others' divisions. */
typedef struct {
    bool linear, world, perspective;
} warp_case;

/* u or v, with TRC_UNIT_BITS. */
INLINE int64_t centred(int position, int side, int side_bits) {
    return (2 * position + 1 - side) * (INT64_C(1) << (TRC_UNIT_BITS - 1 - side_bits));
}

/* a / b for a >= 0 and b > 0, where that is under 2^50. Unlike a division of integers this is
 * vectorised, and the correction makes it exact. */
INLINE int64_t quotient(int64_t a, int64_t b) {
    int64_t estimate = (int64_t)((double)a / (double)b), rest = a - estimate * b;
    return estimate + (rest >= b) - (rest < 0);
}

INLINE int64_t world_q(const trc_view_warp *w, int64_t u, int64_t v, int64_t q) {
    int64_t ray = TRC_UNIT + ((w->tilt[0] * u + w->tilt[1] * v) >> TRC_WARP_BITS);
    int64_t bend = TRC_UNIT + (w->bend * q >> TRC_WARP_BITS);
    q = quotient(q * trc_clamp(ray, 0, TRC_UNIT * TRC_MAX_ZOOM),
                 trc_clamp(bend, TRC_UNIT / TRC_MAX_ZOOM, INT64_MAX));
    return trc_clamp(q, 0, MAX_Q * TRC_UNIT);
}

INLINE int64_t row_product(const int32_t row[4], int64_t u, int64_t v, int64_t q) {
    return (row[0] * u + row[1] * v + row[2] * TRC_UNIT + row[3] * q) >> TRC_WARP_BITS;
}

INLINE void project_run(const trc_view_warp *warp, const trc_plane *plane,
                        trc_point_run *restrict r, warp_case is) {
    const trc_view_warp w = *warp;
    int width = plane->width, height = plane->height, side_bits = trc_warp_side_bits(plane);
    int to_subpixels = TRC_UNIT_BITS - side_bits - TRC_SUBPIXEL_BITS;
    int64_t v = centred(r->y, height, side_bits), offset = w.offset;
    int64_t bias =
        w.bias * (INT64_C(1) << trc_warp_range_bits(plane)) >> (TRC_WARP_BITS - TRC_SUBPIXEL_BITS);
    int64_t unit_depth = TRC_UNIT << w.depth_bits;
    int64_t nearest = trc_clamp(unit_depth / (MAX_Q * TRC_UNIT), 1, INT64_MAX);
    for (int i = 0, count = r->count; i < count; i++) {
        int64_t u = centred(r->x + i, width, side_bits);
        int64_t depth = trc_clamp(r->samples[i] + offset, is.linear, INT64_MAX);
        int64_t own_q =
            is.linear ? quotient(unit_depth, trc_clamp(depth, nearest, INT64_MAX))
                      : trc_clamp(depth << TRC_UNIT_BITS >> w.depth_bits, 0, MAX_Q * TRC_UNIT);
        int64_t q = is.world ? world_q(&w, u, v, own_q) : own_q;
        int64_t x = u + row_product(w.matrix[0], u, v, q),
                y = v + row_product(w.matrix[1], u, v, q);
        int64_t ratio = TRC_UNIT;
        int64_t visible = 1;
        if (is.perspective) {
            int64_t z = TRC_UNIT + row_product(w.matrix[2], u, v, q);
            int64_t bounded_z = trc_clamp(z, TRC_UNIT / TRC_MAX_ZOOM, TRC_UNIT * TRC_MAX_ZOOM);
            visible = (z == bounded_z) & (llabs(x) <= TRC_UNIT * TRC_MAX_ZOOM) &
                      (llabs(y) <= TRC_UNIT * TRC_MAX_ZOOM);
            int64_t inverse_z = quotient(TRC_UNIT * TRC_UNIT, bounded_z) & -visible;
            x = x * inverse_z >> TRC_UNIT_BITS;
            y = y * inverse_z >> TRC_UNIT_BITS;
            ratio = is.world || !visible ? TRC_UNIT : is.linear ? z : inverse_z;
        }
        x = (x >> to_subpixels) + TRC_HALF_PIXEL * width;
        y = (y >> to_subpixels) + TRC_HALF_PIXEL * height;
        int64_t column = x >> TRC_SUBPIXEL_BITS, row = y >> TRC_SUBPIXEL_BITS;
        visible &= ((uint64_t)column < (uint64_t)width) & ((uint64_t)row < (uint64_t)height);
        r->targets[i] = visible ? (int32_t)(row * width + column) : -1;
        r->shifts_x[i] = TRC_HALF_PIXEL - (int32_t)(x & (2 * TRC_HALF_PIXEL - 1));
        r->shifts_y[i] = TRC_HALF_PIXEL - (int32_t)(y & (2 * TRC_HALF_PIXEL - 1));
        int64_t value = (r->samples[i] << TRC_SUBPIXEL_BITS) +
                        (depth * (ratio - TRC_UNIT) >> (TRC_UNIT_BITS - TRC_SUBPIXEL_BITS));
        value = trc_clamp(value, -MAX_VALUE, MAX_VALUE);
        r->samples[i] = (int32_t)trc_clamp(value + (value * w.gain >> TRC_WARP_BITS) + bias,
                                           -MAX_VALUE, MAX_VALUE);
    }
}

INLINE void project_as(const trc_view_warp *warp, const trc_plane *plane, trc_point_run *run,
                       bool linear) {
    const int32_t *z = warp->matrix[2];
    if (warp->world)
        project_run(warp, plane, run, (warp_case){linear, true, true});
    else if (z[0] | z[1] | z[2] | z[3])
        project_run(warp, plane, run, (warp_case){linear, false, true});
    else
        project_run(warp, plane, run, (warp_case){linear, false, false});
}

static void project(const trc_view_warp *warp, const trc_plane *plane, trc_point_run *run) {
    if (warp->linear)
        project_as(warp, plane, run, true);
    else
        project_as(warp, plane, run, false);
}

/* Whether a pixel lies behind a surface that is on both sides of it, and has no edge there. */
INLINE int32_t is_pinhole(const trc_view *view, ptrdiff_t at, ptrdiff_t step, int crack) {
    const int32_t *s = view->plane.samples + at;
    const uint8_t *holes = view->plane.holes + at, *cracks = view->cracks + at;
    int32_t blocked = holes[-step] | holes[0] | holes[step] | (cracks[-step] & crack << 2) |
                      (cracks[step] & crack);
    int32_t closes = trc_is_same_surface(view, s[-step], s[step]),
            behind = trc_is_nearer(view, s[-step], s[0]);
    int32_t joins = trc_is_same_surface(view, s[-step], s[0]);
    return (blocked == 0) & closes & behind & (joins ^ 1);
}

/* A pinhole becomes empty, and is filled as a pixel that nothing was drawn on. */
static void close_pinholes(const trc_view *view) {
    const trc_view to = *view; /* a copy, which stores to the planes cannot alias */
    ptrdiff_t width = to.plane.width;
    for (ptrdiff_t y = 1; y + 1 < to.plane.height; y++)
        for (ptrdiff_t x = 1; x + 1 < width; x += BATCH) {
            ptrdiff_t first = y * width + x, end = y * width + trc_clamp(x + BATCH, 0, width - 1);
            int32_t any = 0;
            for (ptrdiff_t at = first; at < end; at++)
                any |= is_pinhole(&to, at, 1, TRC_CRACK_LEFT) |
                       is_pinhole(&to, at, width, TRC_CRACK_UP);
            for (ptrdiff_t at = first; any && at < end; at++)
                if (is_pinhole(&to, at, 1, TRC_CRACK_LEFT) ||
                    is_pinhole(&to, at, width, TRC_CRACK_UP)) {
                    to.plane.holes[at] = TRC_EMPTY;
                    to.plane.samples[at] = 0;
                    to.cracks[at] = 0;
                }
        }
}

/* Whether the pixel `back` before this one is on another surface. An unseen pixel is only a guess,
 * so it makes no step in front of another. */
INLINE int32_t is_step(const trc_view *view, const uint8_t *cracks, ptrdiff_t at, ptrdiff_t back) {
    const int32_t *s = view->plane.samples;
    const uint8_t *holes = view->plane.holes;
    int32_t own = cracks[at], other = cracks[at - back];
    int32_t nearer = trc_is_nearer(view, s[at], s[at - back]) ? own : other;
    int32_t joins = trc_is_same_surface(view, s[at - back], s[at]);
    return !(holes[at] | holes[at - back] | (nearer & TRC_UNSEEN) | joins);
}

static void finish_map(const trc_view *view) {
    const trc_view to = *view;
    ptrdiff_t width = to.plane.width;
    /* A reference without a region map gets one from its steps. */
    uint8_t left = TRC_STEP_LEFT | (to.has_cracks ? 0 : TRC_CRACK_LEFT), flags[TRC_RUN_POINTS];
    for (ptrdiff_t y = 0; y < to.plane.height; y++) {
        ptrdiff_t above = y ? width : 0;
        uint8_t up = y ? TRC_STEP_UP | (to.has_cracks ? 0 : TRC_CRACK_UP) : 0;
        to.cracks[y * width] |= TRC_WARPED | (is_step(&to, to.cracks, y * width, above) ? up : 0);
        for (ptrdiff_t x = 1; x < width; x += TRC_RUN_POINTS) {
            ptrdiff_t first = y * width + x, count = trc_clamp(width - x, 0, TRC_RUN_POINTS);
            for (ptrdiff_t i = 0; i < count; i++)
                flags[i] = (uint8_t)(TRC_WARPED | (left & -is_step(&to, to.cracks, first + i, 1)) |
                                     (up & -is_step(&to, to.cracks, first + i, above)));
            for (ptrdiff_t i = 0; i < count; i++)
                to.cracks[first + i] |= flags[i];
        }
    }
}

const trc_view_warp_kernels TRC_KERNEL(trc_view_warp_kernels) = {project, close_pinholes,
                                                                 finish_map};
