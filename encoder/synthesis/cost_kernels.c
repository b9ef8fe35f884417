/* Lands a changed run of pixels in each viewpoint, from its last pixel to its first, and goes on
 * through the pixels before it until they show as they did. */
#include <math.h>
#include <stdlib.h>

#include "common/dsp/minmax.h"
#include "encoder/synthesis/costs.h"

#define INLINE static inline __attribute__((always_inline))

enum { MIN_VECTOR_RUN = 8, AHEAD = 2, LUMA_MASK = (1 << TRC_SPOT_LUMA_BITS) - 1 };

/* One row of one viewpoint. */
typedef struct {
    const uint32_t *spots;
    const int16_t *luma;
    trc_landing *landings;
    int32_t pitch, share, occlusion;
} row;

INLINE int32_t share_against(const row *r, int32_t order, uint32_t spot) {
    int32_t lead = order - (int32_t)(spot >> TRC_SPOT_ORDER_SHIFT);
    return lead > r->occlusion ? TRC_SHARE_ONE : lead < -r->occlusion ? 0 : r->share;
}

/* The squared sum of the errors of `count` subpixels, given their totals. */
INLINE uint32_t piece_cost(uint32_t totals, int32_t count, int32_t luma, int32_t share) {
    int32_t reference = (int32_t)(totals & LUMA_MASK);
    int32_t other = (int32_t)(totals >> TRC_SPOT_LUMA_BITS & LUMA_MASK);
    int32_t unseen = (int32_t)(totals >> TRC_SPOT_UNSEEN_SHIFT & 7);
    int32_t error = (share * (luma * (count - unseen) - 4 * other) + TRC_SHARE_ONE * luma * unseen +
                     2 * TRC_SHARE_ONE) >>
                    8;
    error += other - reference;
    return (uint32_t)(error * error);
}

INLINE uint32_t spot_at(const row *r, int32_t subpixel) {
    return r->spots[subpixel];
}

/* A gap shows the partner, and else the pixel at its far end. A mere crack is that pixel's. */
static uint32_t gap_cost(const row *r, int32_t from, int32_t to, int32_t luma) {
    int32_t share = to - from <= TRC_MAX_CRACK ? r->share : 0;
    uint64_t cost = 0;
    for (int32_t end; from < to; from = end) {
        end = trc_min(from + TRC_SUBPIXELS, to);
        cost += piece_cost(spot_at(r, end) - spot_at(r, from), end - from, luma, share);
    }
    return cost < UINT32_MAX / 2 ? (uint32_t)cost : UINT32_MAX / 2;
}

/* Sets a pixel's cost, given the rest of it. */
INLINE void land(const row *r, trc_landing *pixel, int32_t luma) {
    pixel->cost = 0;
    if (pixel->place >= pixel->frontier)
        return;
    int32_t from = trc_max(pixel->place, 0);
    int32_t to = trc_clamp32(pixel->place + TRC_SUBPIXELS, 0, trc_max(pixel->frontier, 0));
    if (from < to)
        pixel->cost = piece_cost(spot_at(r, to) - spot_at(r, from), to - from, luma,
                                 share_against(r, pixel->order, spot_at(r, from)));
    if (to < pixel->frontier)
        pixel->cost += gap_cost(r, to, pixel->frontier,
                                pixel->frontier_luma < 0 ? luma : pixel->frontier_luma);
}

/* The change for pixels that all show whole and side by side, up to the last, which lands at
 * `place`. */
INLINE int64_t land_whole(const row *r, int first, int count, int32_t place, int16_t order,
                          bool commits) {
    place -= TRC_SUBPIXELS * (count - 1);
    const uint32_t *spots = r->spots + place;
    const int16_t *luma = r->luma + first;
    trc_landing *landings = r->landings + first;
    int64_t change = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        uint32_t cost = piece_cost(spots[4 * i + 4] - spots[4 * i], TRC_SUBPIXELS, luma[i],
                                   share_against(r, order, spots[4 * i]));
        int32_t at = place + TRC_SUBPIXELS * (int32_t)i;
        if (commits)
            landings[i] = (trc_landing){cost, at, at + TRC_SUBPIXELS, luma[i + 1], order};
        else
            change += cost;
    }
    for (int i = 0; !commits && i < count; i++)
        change -= landings[i].cost;
    return change;
}

INLINE int16_t order_of(const trc_cost_table *t, float disparity) {
    return (int16_t)trc_minf(disparity * t->order_scale + t->order_offset, 4 * TRC_SPOT_ORDERS);
}

INLINE int64_t change_viewpoint(const trc_cost_table *t, int index, const trc_change *c, bool solid,
                                bool commits) {
    const trc_viewpoint_costs *v = &t->viewpoints[index];
    int width = t->viewer->width, way = v->mirrored ? -1 : 1;
    size_t start = (size_t)c->y * (size_t)width;
    row r = {v->spots + (size_t)c->y * TRC_SUBPIXELS * ((size_t)width + 1),
             v->luma + start,
             v->landings + start,
             width + 1,
             v->share,
             t->occlusion};
    trc_shift shift = trc_dithered(t->viewer->rig.viewpoints[index].own, c->y);
    int first = v->mirrored ? width - c->x - c->count : c->x, x = first + c->count - 1;
    int32_t moved = way * trc_subpixels_moved(shift, c->disparity);
    int16_t order = order_of(t, c->disparity);
    /* Most callers go on to the rows below. */
    if (c->y + AHEAD < t->viewer->height) {
        int32_t column = trc_clamp32(x + (moved >> 2), 0, width);
        __builtin_prefetch(r.landings + (ptrdiff_t)AHEAD * width + x);
        __builtin_prefetch(r.luma + (ptrdiff_t)AHEAD * width + x);
        __builtin_prefetch(r.spots + (ptrdiff_t)TRC_SUBPIXELS * (AHEAD * r.pitch + column));
    }
    trc_landing pixel = r.landings[x];
    int64_t change = 0;
    for (; x >= 0; x--) {
        trc_landing *old = &r.landings[x];
        if (x >= first) {
            int column = v->mirrored ? width - 1 - x : x;
            if (c->disparities) {
                moved = way * trc_subpixels_moved(shift, c->disparities[column - c->x]);
                order = order_of(t, c->disparities[column - c->x]);
            }
            pixel.place =
                !solid && t->holes[start + (size_t)column] ? INT32_MAX : TRC_SUBPIXELS * x + moved;
            pixel.order = order;
        } else if (pixel.frontier == old->frontier && pixel.frontier_luma == old->frontier_luma) {
            break;
        } else {
            pixel.place = old->place;
            pixel.order = old->order;
        }
        int whole = trc_min(x - first, pixel.place >> 2) + 1;
        if (whole >= MIN_VECTOR_RUN && solid && !c->disparities && x + 1 < first + c->count &&
            pixel.frontier - TRC_SUBPIXELS == pixel.place && pixel.frontier_luma == r.luma[x + 1]) {
            change += land_whole(&r, x - whole + 1, whole, pixel.place, order, commits);
            x -= whole - 1;
            pixel.place -= TRC_SUBPIXELS * (whole - 1);
        } else {
            land(&r, &pixel, r.luma[x]);
            change += (int64_t)pixel.cost - old->cost;
            if (commits)
                *old = pixel;
        }
        if (pixel.place < pixel.frontier) {
            pixel.frontier = pixel.place;
            pixel.frontier_luma = r.luma[x];
        }
    }
    return change;
}

/* Adds in a fixed order of lanes, so that every level of SIMD gives the same sum. */
INLINE float unseen_change(const trc_cost_table *t, size_t at, const trc_change *c) {
    enum { LANES = 8 };
    const float *weights = t->unseen + at, *original = t->viewer->own.disparity + at,
                *now = t->disparity + at;
    float lanes[LANES] = {0}, sum = 0;
    int i = 0;
    for (; !c->disparities && i + LANES <= c->count; i += LANES)
        for (int k = 0; k < LANES; k++)
            lanes[k] += weights[i + k] * (c->disparity - now[i + k]) *
                        (c->disparity + now[i + k] - 2 * original[i + k]);
    for (int k = 0; i > 0 && k < LANES; k++)
        sum += lanes[k];
    for (; i < c->count; i++) {
        float disparity = c->disparities ? c->disparities[i] : c->disparity;
        sum += weights[i] * (disparity - now[i]) * (disparity + now[i] - 2 * original[i]);
    }
    return sum;
}

INLINE float apply(const trc_cost_table *t, const trc_change *c, bool commits) {
    static const float UNIT = 4 * TRC_SUBPIXELS;
    const trc_rig *rig = &t->viewer->rig;
    size_t at = (size_t)c->y * (size_t)t->viewer->width + (size_t)c->x;
    bool solid = !t->holes || !memchr(t->holes + at, 1, (size_t)c->count);
    float change = commits ? 0 : unseen_change(t, at, c);
    for (int i = 0; i < rig->viewpoint_count; i++)
        change += rig->viewpoints[i].weight / (UNIT * UNIT) *
                  (float)change_viewpoint(t, i, c, solid, commits);
    for (int i = 0; commits && i < c->count; i++)
        t->disparity[at + (size_t)i] = c->disparities ? c->disparities[i] : c->disparity;
    return change;
}

static float try_change(const trc_cost_table *table, const trc_change *change) {
    return apply(table, change, false);
}

static void make_change(const trc_cost_table *table, const trc_change *change) {
    apply(table, change, true);
}

const trc_cost_kernels TRC_KERNEL(trc_cost_kernels) = {try_change, make_change};
