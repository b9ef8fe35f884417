/* Fills the cost table from a rendering of the original depth. */
#include "encoder/synthesis/costs.h"

#include "encoder/synthesis/memory.h"

static void tabulate_row(const trc_cost_table *t, int y) {
    const trc_viewer *v = t->viewer;
    const trc_viewer_rows *rows = v->rows;
    size_t width = (size_t)v->width, at = (size_t)y * width;
    trc_load_rows(v, y, v->own.disparity);
    memcpy(t->fine + TRC_SUBPIXELS * at, rows->own.fine, TRC_SUBPIXELS * width * sizeof *t->fine);
    memcpy(t->orders + at, rows->own.orders, width);
    trc_disparity_range range = {v->max_disparity, v->min_disparity};
    for (size_t x = 0; x < width; x++) {
        float disparity = t->disparity[at + x] = v->own.disparity[at + x];
        range.min = disparity >= 0 && disparity < range.min ? disparity : range.min;
        range.max = disparity > range.max ? disparity : range.max;
    }
    t->ranges[y] = range;
    for (int i = 0; i < v->rig.viewpoint_count; i++) {
        const trc_viewpoint_costs *costs = &t->viewpoints[i];
        trc_render_row(v, i, y, costs->pixels + at);
        memcpy(costs->moves + at, rows->own.moves, width * sizeof *costs->moves);
        if (costs->partner)
            memcpy(costs->partner + TRC_SUBPIXELS * at, rows->layers[1],
                   TRC_SUBPIXELS * width * sizeof *costs->partner);
    }
}

static void lay_out(trc_cost_table *t, trc_arena *arena) {
    const trc_viewer *v = t->viewer;
    size_t width = (size_t)v->width, pixels = width * (size_t)v->height + TRC_CHUNK;
    for (int i = 0; i < v->rig.viewpoint_count; i++) {
        trc_viewpoint_costs *costs = &t->viewpoints[i];
        bool blends = v->rig.viewpoints[i].partner != TRC_NO_PARTNER;
        costs->partner =
            blends ? trc_take(arena, pixels, TRC_SUBPIXELS * sizeof *costs->partner) : NULL;
        costs->moves = trc_take(arena, pixels, sizeof *costs->moves);
        costs->pixels = trc_take(arena, pixels, sizeof *costs->pixels);
    }
    t->fine = trc_take(arena, pixels, TRC_SUBPIXELS * sizeof *t->fine);
    t->disparity = trc_take(arena, pixels, sizeof *t->disparity);
    t->orders = trc_take(arena, pixels, 1);
    t->ranges = trc_take(arena, (size_t)v->height, sizeof *t->ranges);
    t->new_moves = trc_take(arena, width, sizeof *t->new_moves);
    t->new_orders = trc_take(arena, width, 1);
}

bool trc_tabulate_costs(trc_cost_table *t, const trc_synthesis *synthesis) {
    t->viewer = &synthesis->viewer;
    trc_arena arena = {0};
    lay_out(t, &arena);
    if (!trc_place_arena(&arena, &t->memory))
        return false;
    lay_out(t, &arena);
    t->holes = synthesis->picture->plane.holes;
    t->unseen = synthesis->unseen;
    t->silhouettes = synthesis->silhouettes;
    for (int y = 0; y < t->viewer->height; y++)
        tabulate_row(t, y);
    return true;
}
