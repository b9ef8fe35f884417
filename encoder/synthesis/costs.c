/* Tabulates what a pixel meets at each subpixel of each viewpoint. */
#include "encoder/synthesis/costs.h"

#include "common/dsp/minmax.h"
#include "encoder/synthesis/memory.h"

/* From the viewer's scale to a spot's. */
static inline uint32_t coarse_luma(int32_t luma) {
    return (uint32_t)trc_clamp32((luma + 2) >> 2, 0, 1023);
}

static uint32_t *row_of_spots(const trc_cost_table *t, int index, int y) {
    return t->viewpoints[index].spots + (size_t)y * TRC_SUBPIXELS * ((size_t)t->viewer->width + 1);
}

/* Turns a row of increments and orders into spots. */
static void accumulate(const trc_cost_table *t, int index, int y, const uint32_t *subpixels) {
    enum { SUMS = (1 << TRC_SPOT_ORDER_SHIFT) - 1 };
    int width = t->viewer->width, count = TRC_SUBPIXELS * width;
    ptrdiff_t way = t->viewpoints[index].mirrored ? -1 : 1;
    const uint32_t *from = way < 0 ? subpixels + count - 1 : subpixels;
    uint32_t *spots = row_of_spots(t, index, y), sums = 0;
    for (int i = 0; i < count; i++) {
        /* The order is that in the middle of a pixel that starts here. */
        spots[i] = (sums & SUMS) | (from[way * trc_min(i + 2, count - 1)] & ~(uint32_t)SUMS);
        sums += from[way * i];
    }
    spots[count] = sums & SUMS;
}

static void add_partner(const trc_cost_table *t, const trc_warped_row *other,
                        uint32_t *restrict subpixels) {
    int count = TRC_SUBPIXELS * t->viewer->width;
    float scale = t->order_scale / t->viewer->order_scale;
    for (int i = 0; !other && i < count; i++)
        subpixels[i] += 1 << TRC_SPOT_UNSEEN_SHIFT;
    for (int i = 0; other && i < count; i++) {
        uint32_t order = (uint32_t)trc_clamp32(
            (int32_t)((float)other->order[i] * scale + t->order_offset), 0, TRC_SPOT_ORDERS - 1);
        uint32_t seen =
            coarse_luma(other->luma[i]) << TRC_SPOT_LUMA_BITS | order << TRC_SPOT_ORDER_SHIFT;
        subpixels[i] += other->order[i]
                            ? seen
                            : (1 << TRC_SPOT_UNSEEN_SHIFT) | (uint32_t)(TRC_SPOT_ORDERS / 2)
                                                                 << TRC_SPOT_ORDER_SHIFT;
    }
}

static void start_pixels(const trc_cost_table *t, int index, int y, const int16_t *fine) {
    const trc_viewpoint_costs *v = &t->viewpoints[index];
    size_t width = (size_t)t->viewer->width, start = (size_t)y * width;
    for (size_t x = 0; x < width; x++, fine += TRC_SUBPIXELS) {
        uint32_t sum = coarse_luma(fine[0]) + coarse_luma(fine[1]) + coarse_luma(fine[2]) +
                       coarse_luma(fine[3]);
        v->luma[start + (v->mirrored ? width - 1 - x : x)] = (int16_t)sum;
    }
    v->landings[start + width - 1] =
        (trc_landing){0, INT32_MAX, (int32_t)(TRC_SUBPIXELS * width), -1, 0};
}

static void tabulate_row(const trc_cost_table *t, int y, uint32_t *work) {
    const trc_viewer *v = t->viewer;
    size_t count = TRC_SUBPIXELS * (size_t)v->width;
    trc_load_rows(v, y, NULL);
    for (int i = 0; i < v->rig.viewpoint_count; i++) {
        bool blends = v->rig.viewpoints[i].partner != TRC_NO_PARTNER;
        const int16_t *reference = trc_render_row(v, i, y, NULL)[blends ? 2 : 0].luma;
        for (size_t k = 0; k < count; k++)
            work[i * count + k] = coarse_luma(reference[k]);
    }
    const int16_t *fine = trc_load_rows(v, y, v->own.disparity);
    for (int i = 0; i < v->rig.viewpoint_count; i++) {
        bool blends = v->rig.viewpoints[i].partner != TRC_NO_PARTNER;
        add_partner(t, blends ? &trc_render_row(v, i, y, NULL)[1] : NULL, work + i * count);
        accumulate(t, i, y, work + i * count);
        start_pixels(t, i, y, fine);
    }
}

/* Returns a work array, with a row of subpixels for each viewpoint. */
static uint32_t *lay_out(trc_cost_table *t, trc_arena *arena) {
    const trc_viewer *v = t->viewer;
    size_t pixels = (size_t)v->width * (size_t)v->height;
    for (int i = 0; i < v->rig.viewpoint_count; i++) {
        trc_viewpoint_costs *costs = &t->viewpoints[i];
        costs->mirrored = v->rig.viewpoints[i].own.gain >= 0;
        costs->share = (int32_t)((1 - v->rig.viewpoints[i].share) * TRC_SHARE_ONE + 0.5F);
        costs->spots =
            trc_take(arena, pixels + (size_t)v->height, TRC_SUBPIXELS * sizeof *costs->spots);
        costs->luma = trc_take(arena, pixels, sizeof *costs->luma);
        costs->landings = trc_take(arena, pixels, sizeof *costs->landings);
    }
    t->disparity = trc_take(arena, pixels, sizeof *t->disparity);
    return trc_take(arena, (size_t)v->rig.viewpoint_count * (size_t)v->width,
                    TRC_SUBPIXELS * sizeof(uint32_t));
}

bool trc_tabulate_costs(trc_cost_table *t, const trc_synthesis *synthesis) {
    const trc_viewer *v = t->viewer = &synthesis->viewer;
    const trc_plane *plane = &synthesis->picture->plane;
    trc_arena arena = {0};
    lay_out(t, &arena);
    if (!trc_place_arena(&arena, &t->memory))
        return false;
    uint32_t *work = lay_out(t, &arena);
    t->holes = memchr(plane->holes, 1, trc_plane_pixels(plane)) ? plane->holes : NULL;
    t->unseen = synthesis->unseen;
    /* The frame's range takes all but two orders at each end. */
    t->order_scale = (TRC_SPOT_ORDERS - 4) / fmaxf(v->max_disparity - v->min_disparity, 1);
    t->order_offset = fmaxf(2.5F - v->min_disparity * t->order_scale, -INT16_MAX);
    t->occlusion = (int32_t)((float)v->occlusion / v->order_scale * t->order_scale + 0.5F);
    for (int y = 0; y < v->height; y++)
        tabulate_row(t, y, work);
    return true;
}
