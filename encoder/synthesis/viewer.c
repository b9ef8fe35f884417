/* Renders a frame's viewpoints row by row, and carries their error back to the source pixels. */
#include "encoder/synthesis/viewer.h"

#include <math.h>

#include "common/dsp/minmax.h"
#include "encoder/synthesis/memory.h"
#include "encoder/synthesis/views.h"

/* Renderers blend two points unless they lie too far apart in depth, and differ in how far. These
 * are the least and the greatest limit, as shares of the scene's range of disparity. */
#define MIN_OCCLUSION 0.15F
#define MAX_OCCLUSION 0.55F

/* An error that both views share moves their two images of a point in opposite directions, and
 * cancels in the blend to first order. So a view follows the errors of one that was coded before
 * it, where the two see the same surface and the error is small enough for the images to overlap.
 * Those two limits are in pixels between the views. */
#define SAME_SURFACE 4.0F
#define MAX_FOLLOWED 3.0F
/* The share of an error that a view which is still to be coded is expected to follow. */
#define EXPECTED_FOLLOWING 0.9F

static void *take_subpixels(trc_arena *a, size_t width) {
    int16_t *row = trc_take(a, TRC_SUBPIXELS * width + 2 * (size_t)TRC_ROW_MARGIN, sizeof *row);
    return row ? row + TRC_ROW_MARGIN : NULL;
}

static void lay_out_view(const trc_viewer *v, trc_arena *a, const trc_scene_view *from,
                         bool decoded, trc_source_view *view, trc_source_row *row) {
    size_t width = (size_t)v->width, pixels = width * (size_t)v->height;
    size_t lumas = pixels + 2 * (size_t)TRC_LUMA_MARGIN * (size_t)v->height;
    view->luma = trc_take(a, lumas, 1);
    view->coded_luma = from->frame->coded_color ? trc_take(a, lumas, 1) : view->luma;
    view->disparity = trc_take(a, pixels, sizeof(float));
    view->decoded = decoded ? trc_take(a, pixels, sizeof(float)) : NULL;
    row->fine = take_subpixels(a, width);
    row->orders = trc_take(a, width, 1);
    row->moves = trc_take(a, width, sizeof *row->moves);
}

static void lay_out(trc_viewer *v, const trc_scene *scene, trc_arena *a) {
    size_t width = (size_t)v->width, pixels = width * (size_t)v->height;
    trc_viewer_rows rows = {0};
    v->rows = trc_take(a, 1, sizeof rows);
    lay_out_view(v, a, &scene->views[scene->current], false, &v->own, &rows.own);
    for (int i = 0; i < v->rig.partner_count; i++) {
        int view = v->rig.partners[i].view;
        /* A later view is coded again after this one, whatever it has now. */
        lay_out_view(v, a, &scene->views[view], view < scene->current && scene->views[view].decoded,
                     &v->partners[i], &rows.partners[i]);
        rows.followed[i] = trc_take(a, width, sizeof(float));
    }
    for (int i = 0; i < v->rig.viewpoint_count; i++) {
        v->references[i] = trc_take(a, pixels, sizeof(int16_t));
        v->baselines[i] = trc_take(a, pixels, sizeof(int16_t));
    }
    for (int i = 0; i < 2; i++)
        rows.layers[i] = take_subpixels(a, width);
    rows.empty = take_subpixels(a, width);
    rows.blended = (trc_blended_row){take_subpixels(a, width), take_subpixels(a, width)};
    rows.pixels = trc_take(a, width, sizeof *rows.pixels);
    rows.claims = trc_take(a, width + 1, sizeof(float));
    rows.stakes = trc_take(a, width, sizeof(float));
    for (int i = 0; i < 2; i++)
        rows.claimed[i] = trc_take(a, width, sizeof(int32_t));
    if (!v->rows)
        return;
    *v->rows = rows;
    trc_empty_layer(rows.empty, 0, v->width);
}

/* Adds to a row the errors that another view has at the same points, times `share`. */
static void follow_row(const float *original, trc_shift shift, const float *leader,
                       const float *leader_decoded, float share, int width, float *row) {
    float same = SAME_SURFACE / fabsf(shift.gain), scale = shift.gain / MAX_FOLLOWED;
    for (int x = 0; x < width; x++) {
        float place = (float)x + shift.gain * original[x] + shift.offset + 0.5F;
        if (!(place >= 0 && place < (float)width) || original[x] < 0)
            continue;
        float there = leader[(int)place], error = leader_decoded[(int)place] - there;
        float size = error * scale * error * scale;
        float followed = row[x] + share * error / (1 + size * size);
        row[x] =
            there >= 0 && fabsf(there - original[x]) < same && followed >= 0 ? followed : row[x];
    }
}

void trc_follow_partners(const trc_viewer *v, float *disparity) {
    size_t width = (size_t)v->width, pixels = width * (size_t)v->height;
    memcpy(disparity, v->own.disparity, pixels * sizeof *disparity);
    int leaders = 0;
    for (int i = 0; i < v->rig.partner_count; i++)
        leaders += v->partners[i].decoded != NULL;
    for (int i = 0; i < v->rig.partner_count; i++) {
        const trc_source_view *partner = &v->partners[i];
        trc_shift back = v->rig.partners[i].to_own;
        for (size_t at = 0; partner->decoded && at < pixels; at += width)
            follow_row(v->own.disparity + at, (trc_shift){-back.gain, -back.offset},
                       partner->disparity + at, partner->decoded + at, 1 / (float)leaders, v->width,
                       disparity + at);
    }
}

static void load_row(const trc_viewer *v, const uint8_t *luma, int y, const float *disparity,
                     trc_source_row *row) {
    v->kernels->upsample(luma + (size_t)y * (v->width + 2 * TRC_LUMA_MARGIN) + TRC_LUMA_MARGIN,
                         v->width, row->fine);
    v->kernels->order(disparity, v->width, v->order_scale, row->orders);
    row->disparity = disparity;
}

void trc_load_rows(const trc_viewer *v, int y, const float *disparity) {
    trc_viewer_rows *rows = v->rows;
    size_t at = (size_t)y * (size_t)v->width;
    load_row(v, disparity ? v->own.coded_luma : v->own.luma, y,
             (disparity ? disparity : v->own.disparity) + at, &rows->own);
    for (int i = 0; i < v->rig.partner_count; i++) {
        const trc_source_view *partner = &v->partners[i];
        const float *depth =
            (disparity && partner->decoded ? partner->decoded : partner->disparity) + at;
        if (disparity && !partner->decoded) {
            memcpy(rows->followed[i], depth, (size_t)v->width * sizeof *depth);
            follow_row(depth, v->rig.partners[i].to_own, v->own.disparity + at, disparity + at,
                       EXPECTED_FOLLOWING, v->width, rows->followed[i]);
            depth = rows->followed[i];
        }
        load_row(v, disparity ? partner->coded_luma : partner->luma, y, depth, &rows->partners[i]);
    }
}

static void warp_row(const trc_viewer *v, const trc_source_row *row, trc_shift shift,
                     trc_subpixel *layer) {
    v->kernels->warp(row->fine, row->disparity, row->orders, v->width, shift, row->moves, layer);
}

void trc_render_row(const trc_viewer *v, int index, int y, int16_t *pixels) {
    const trc_viewpoint *viewpoint = &v->rig.viewpoints[index];
    const trc_viewer_rows *rows = v->rows;
    bool blends = viewpoint->partner != TRC_NO_PARTNER;
    warp_row(v, &rows->own, trc_dithered(viewpoint->own, y), rows->layers[0]);
    if (blends)
        warp_row(v, &rows->partners[viewpoint->partner], trc_dithered(viewpoint->other, y),
                 rows->layers[1]);
    v->kernels->compose(rows->layers[0], blends ? rows->layers[1] : rows->empty,
                        trc_blend_for(v, index, y), v->width, rows->blended, pixels);
}

static void render(const trc_viewer *v, const float *disparity, int16_t *const *pictures) {
    for (int y = 0; y < v->height; y++) {
        trc_load_rows(v, y, disparity);
        for (int i = 0; i < v->rig.viewpoint_count; i++)
            trc_render_row(v, i, y, pictures[i] + (size_t)y * (size_t)v->width);
    }
}

static void set_depth_order(trc_viewer *v) {
    float min = INFINITY, max = 0;
    for (int view = -1; view < v->rig.partner_count; view++) {
        const float *disparity = view < 0 ? v->own.disparity : v->partners[view].disparity;
        for (size_t i = 0, pixels = (size_t)v->width * (size_t)v->height; i < pixels; i++) {
            min = disparity[i] >= 0 && disparity[i] < min ? disparity[i] : min;
            max = disparity[i] > max ? disparity[i] : max;
        }
    }
    v->min_disparity = trc_minf(min, max);
    v->max_disparity = max;
    float range = fmaxf(max - min, 1), gain = (TRC_MAX_ORDER - 1) / range;
    v->order_scale = (trc_shift){gain, 1 - gain * v->min_disparity};
    for (int i = 0; i < TRC_OCCLUSIONS; i++) {
        float share =
            MIN_OCCLUSION + (MAX_OCCLUSION - MIN_OCCLUSION) * (float)i / (TRC_OCCLUSIONS - 1);
        v->occlusions[i] = (int16_t)(fmaxf(share * range, 1) * gain);
    }
}

bool trc_viewer_start(trc_viewer *v, const trc_scene *scene, const terrace_settings *settings) {
    const trc_scene_view *own = &scene->views[scene->current];
    v->width = own->info->format.width;
    v->height = own->info->format.height;
    v->kernels = trc_synthesis_kernels_for(trc_simd_best());
    v->rig = trc_rig_for(scene, settings, trc_mean_value(own));
    trc_arena arena = {0};
    lay_out(v, scene, &arena);
    if (!trc_place_arena(&arena, &v->memory))
        return false;
    lay_out(v, scene, &arena);
    trc_read_view(own, v->rig.law, &v->own);
    for (int i = 0; i < v->rig.partner_count; i++)
        trc_read_view(&scene->views[v->rig.partners[i].view], v->rig.partners[i].law,
                      &v->partners[i]);
    set_depth_order(v);
    render(v, NULL, v->references);
    return true;
}

void trc_viewer_free(trc_viewer *viewer) {
    trc_buffer_free(&viewer->memory);
}

void trc_set_baseline(trc_viewer *viewer, const float *disparity) {
    viewer->baseline = disparity;
    render(viewer, disparity, viewer->baselines);
}

/* The rendered pixel in which a point of this disparity shows at a subpixel; the width if none. */
static inline int32_t shown_at(const trc_viewer *v, int32_t subpixel, float disparity) {
    bool inside = (uint32_t)subpixel < (uint32_t)(TRC_SUBPIXELS * v->width);
    return inside && v->rows->layers[0][subpixel] >> TRC_LUMA_BITS <=
                         trc_order_of(v->order_scale, disparity)
               ? subpixel / TRC_SUBPIXELS
               : v->width;
}

/* A source pixel claims the error where it lands and where it should have, unless it is hidden
 * there. Claims on one rendered pixel divide its error by how far each pixel has moved. */
static void blame_row(const trc_viewer *v, int index, int y, float weight, float *blame) {
    static const float MIN_STAKE = 1e-3F, SAME_ORDER = 2; /* pixels of disparity */
    const trc_viewer_rows *rows = v->rows;
    size_t at = (size_t)y * (size_t)v->width;
    const float *baseline = v->baseline + at, *disparity = rows->own.disparity;
    const int16_t *reference = v->references[index] + at, *base = v->baselines[index] + at;
    trc_shift shift = v->rig.viewpoints[index].own;
    float *claims = memset(rows->claims, 0, ((size_t)v->width + 1) * sizeof *claims);
    for (int x = 0; x < v->width; x++) {
        float stake = fabsf(disparity[x] - baseline[x]) + MIN_STAKE;
        float left = (float)x + shift.gain * baseline[x] + shift.offset + 0.5F;
        int32_t now = shown_at(v, TRC_SUBPIXELS * x + rows->own.moves[x] + TRC_SUBPIXELS / 2,
                               disparity[x] + SAME_ORDER);
        int32_t before =
            left >= 0 && left < (float)v->width && baseline[x] >= 0
                ? shown_at(v, (int32_t)(left * TRC_SUBPIXELS), baseline[x] + SAME_ORDER)
                : v->width;
        rows->stakes[x] = stake;
        claims[rows->claimed[0][x] = now] += stake;
        claims[rows->claimed[1][x] = before] += stake;
    }
    for (int x = 0; x < v->width; x++) {
        float error = (float)(rows->pixels[x] - reference[x]),
              old = (float)(base[x] - reference[x]);
        claims[x] = weight * (error * error - old * old) / (claims[x] + MIN_STAKE);
    }
    claims[v->width] = 0;
    for (int x = 0; x < v->width; x++)
        blame[x] += rows->stakes[x] * (claims[rows->claimed[0][x]] + claims[rows->claimed[1][x]]);
}

double trc_rendered_error(const trc_viewer *v, const float *disparity, float *blame) {
    double total = 0;
    for (int y = 0; y < v->height; y++) {
        size_t at = (size_t)y * (size_t)v->width;
        trc_load_rows(v, y, disparity);
        if (blame)
            memset(blame + at, 0, (size_t)v->width * sizeof *blame);
        for (int i = 0; i < v->rig.viewpoint_count; i++) {
            float weight = v->rig.viewpoints[i].weight / (TRC_PIXEL_SCALE * TRC_PIXEL_SCALE);
            trc_render_row(v, i, y, v->rows->pixels);
            total += weight * (double)v->kernels->squared_error(v->rows->pixels,
                                                                v->references[i] + at, v->width);
            if (blame)
                blame_row(v, i, y, weight, blame + at);
        }
    }
    return total;
}
