/* Renders the span of each viewpoint that a change of depth touches. */
#include "encoder/synthesis/costs.h"
#include "encoder/synthesis/silhouettes.h"

/* Subpixels past its own four that a pixel may decide, by closing a crack. */
enum { REACH = TRC_SUBPIXELS };

/* One row of one viewpoint, and the change to it. */
typedef struct {
    trc_pixels old, changed;
    int32_t min_move, max_move;
} row;

/* From `first` up to `end`. */
typedef struct {
    int32_t first, end;
} span;

TRC_ROW_STEP trc_pixels part_of(trc_pixels all, span s) {
    return (trc_pixels){s.first, s.end - s.first, all.fine + (ptrdiff_t)TRC_SUBPIXELS * s.first,
                        all.orders + s.first, all.moves + s.first};
}

/* The columns of the source from which pixels land on a span of the viewpoint. */
TRC_ROW_STEP span sources_of(const row *r, span pixels) {
    const int16_t *moves = r->old.moves;
    int32_t low = TRC_SUBPIXELS * (pixels.first - 1) - REACH,
            high = TRC_SUBPIXELS * pixels.end + REACH;
    int32_t first = r->changed.x, end = first + r->changed.count;
    for (int32_t x = trc_max((low - r->max_move) >> 2, 0), stop = first; x < stop; x++)
        first = trc_min(first, TRC_SUBPIXELS * x + moves[x] > low ? x : INT32_MAX);
    for (int32_t x = end, stop = trc_min(((high - r->min_move) >> 2) + 1, r->old.count); x < stop;
         x++)
        end = trc_max(end, TRC_SUBPIXELS * x + moves[x] < high ? x + 1 : 0);
    return (span){first, end};
}

TRC_ROW_STEP void warp_span(const row *r, span pixels, int way, trc_subpixel *subpixels) {
    trc_warped_span layer = trc_empty_layer(subpixels, pixels.first, pixels.end - pixels.first);
    span sources = sources_of(r, pixels);
    span left = {sources.first, r->changed.x}, right = {left.end + r->changed.count, sources.end};
    trc_splat(&layer, part_of(r->old, way > 0 ? left : right), way);
    trc_splat(&layer, r->changed, way);
    trc_splat(&layer, part_of(r->old, way > 0 ? right : left), way);
}

/* Blends the span in the viewer's work row. It grows until no gap crosses its ends, and is
 * returned.
 */
TRC_ROW_STEP span render_span(const trc_cost_table *t, int index, int y, const row *r, span s) {
    const trc_viewer *v = t->viewer;
    const trc_subpixel *partner = t->viewpoints[index].partner;
    trc_blended_row out = v->rows->blended;
    for (int growth = TRC_CHUNK;; growth *= 2) {
        int count = trc_min((s.end - s.first + TRC_CHUNK - 1) & -TRC_CHUNK, v->width - s.first);
        s.end = s.first + count;
        if (v->rig.viewpoints[index].own.gain < 0)
            warp_span(r, s, 1, v->rows->layers[0]);
        else
            warp_span(r, s, -1, v->rows->layers[0]);
        size_t at = (size_t)y * (size_t)v->width + (size_t)s.first;
        if (!trc_blend_layers(v->rows->layers[0],
                              partner ? partner + TRC_SUBPIXELS * at : v->rows->empty,
                              trc_blend_for(v, index, y), count, out.luma, out.orders))
            return s;
        bool left = s.first > 0 && !out.orders[0];
        bool right = s.end < v->width && !out.orders[TRC_SUBPIXELS * count - 1];
        if (!left && !right) {
            trc_fill_gaps(out, count);
            return s;
        }
        s = (span){trc_max(s.first - left * growth, 0), s.end + right * growth};
    }
}

TRC_ROW_STEP int64_t error_change(const int16_t *luma, const int16_t *old, const int16_t *reference,
                                  int count) {
    int64_t change = 0;
    for (ptrdiff_t x = 0; x < count; x++) {
        int32_t pixel = trc_pixel_at(luma, x);
        change += (int32_t)((pixel - old[x]) * (pixel + old[x] - 2 * reference[x]));
    }
    return change;
}

TRC_ROW_STEP int64_t change_viewpoint(const trc_cost_table *t, int index, const trc_change *c,
                                      bool commits) {
    const trc_viewer *v = t->viewer;
    const trc_viewpoint_costs *costs = &t->viewpoints[index];
    size_t at = (size_t)c->y * (size_t)v->width;
    trc_shift shift = trc_dithered(v->rig.viewpoints[index].own, c->y);
    int16_t *restrict moves = t->new_moves, *old = costs->moves + at + c->x;
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (int i = 0; i < c->count; i++) {
        moves[i] = trc_subpixels_moved(shift, c->disparities[i]);
        low = trc_min(low, TRC_SUBPIXELS * i + trc_min(moves[i], old[i]));
        high = trc_max(high, TRC_SUBPIXELS * i + trc_max(moves[i], old[i]));
    }
    /* One subpixel at each end of the span stays as it is. */
    span s = {trc_max(c->x + ((low - REACH - 1) >> 2), 0),
              trc_min(c->x + ((high + REACH) >> 2) + 2, v->width)};
    int64_t change = 0;
    if (s.first < s.end) {
        int32_t ends[2] = {trc_subpixels_moved(shift, t->ranges[c->y].min),
                           trc_subpixels_moved(shift, t->ranges[c->y].max)};
        const trc_subpixel *fine = t->fine + TRC_SUBPIXELS * at;
        row r = {{0, v->width, fine, t->orders + at, costs->moves + at},
                 {c->x, c->count, fine + (ptrdiff_t)TRC_SUBPIXELS * c->x, t->new_orders, moves},
                 trc_min(ends[0], ends[1]),
                 trc_max(ends[0], ends[1])};
        s = render_span(t, index, c->y, &r, s);
        int16_t *pixels = costs->pixels + at + s.first;
        if (!commits)
            change = error_change(v->rows->blended.luma, pixels,
                                  v->references[index] + at + s.first, s.end - s.first);
        for (int x = 0; commits && x < s.end - s.first; x++)
            pixels[x] = trc_pixel_at(v->rows->blended.luma, x);
    }
    if (commits)
        memcpy(old, moves, (size_t)c->count * sizeof *moves);
    return change;
}

TRC_ROW_STEP float unseen_rise(const trc_cost_table *t, size_t at, float disparity) {
    float original = t->viewer->own.disparity[at];
    float next = disparity - original, old = t->disparity[at] - original;
    return t->unseen[at] * (next - old) * (next + old) +
           t->silhouettes[at] * (trc_silhouette_error(next) - trc_silhouette_error(old));
}

/* Adds in a fixed order of lanes, so that every level of SIMD gives the same sum. */
TRC_ROW_STEP float unseen_change(const trc_cost_table *t, size_t at, const trc_change *c) {
    enum { LANES = 8 };
    float lanes[LANES] = {0}, sum = 0;
    size_t i = 0, count = (size_t)c->count;
    for (; i + LANES <= count; i += LANES)
        for (size_t k = 0; k < LANES; k++)
            lanes[k] += unseen_rise(t, at + i + k, c->disparities[i + k]);
    for (int k = 0; i > 0 && k < LANES; k++)
        sum += lanes[k];
    for (; i < count; i++)
        sum += unseen_rise(t, at + i, c->disparities[i]);
    return sum;
}

TRC_ROW_STEP void order_run(const trc_cost_table *t, size_t at, const trc_change *c) {
    uint8_t *restrict orders = t->new_orders;
    const uint8_t *holes = t->holes + at;
    const float *disparities = c->disparities;
    trc_shift scale = t->viewer->order_scale;
    for (int i = 0, count = c->count; i < count; i++)
        orders[i] = trc_order_of(scale, disparities[i]) & (holes[i] - 1);
}

static float try_change(const trc_cost_table *t, const trc_change *c) {
    const trc_rig *rig = &t->viewer->rig;
    size_t at = (size_t)c->y * (size_t)t->viewer->width + (size_t)c->x;
    float change = unseen_change(t, at, c);
    order_run(t, at, c);
    for (int i = 0; i < rig->viewpoint_count; i++)
        change += rig->viewpoints[i].weight / (TRC_PIXEL_SCALE * TRC_PIXEL_SCALE) *
                  (float)change_viewpoint(t, i, c, false);
    return change;
}

static void make_change(const trc_cost_table *t, const trc_change *c) {
    size_t at = (size_t)c->y * (size_t)t->viewer->width + (size_t)c->x;
    trc_disparity_range range = t->ranges[c->y];
    order_run(t, at, c);
    for (int i = 0; i < t->viewer->rig.viewpoint_count; i++)
        change_viewpoint(t, i, c, true);
    for (int i = 0; i < c->count; i++) {
        float disparity = t->disparity[at + (size_t)i] = c->disparities[i];
        range.min = trc_minf(range.min, disparity);
        range.max = disparity > range.max ? disparity : range.max;
    }
    t->ranges[c->y] = range;
    memcpy(t->orders + at, t->new_orders, (size_t)c->count);
}

const trc_cost_kernels TRC_KERNEL(trc_cost_kernels) = {try_change, make_change};
