/* Sets up the labels of a frame, and runs the rounds that simplify them. */
#include "encoder/synthesis/simplify.h"

#include <math.h>

#include "common/dsp/minmax.h"
#include "common/dsp/scan.h"
#include "encoder/synthesis/ramps.h"
#include "encoder/synthesis/views.h"

/* Levels need be no closer than this many pixels of disparity. */
#define MIN_LEVEL_SPACING 0.1F

static void choose_levels(trc_region_map *map) {
    const trc_synthesis *model = map->model;
    const trc_plane *plane = &model->picture->plane;
    int32_t min = plane->highest, max = 0;
    float slope = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++) {
        if (plane->holes[i])
            continue;
        min = trc_min(min, plane->samples[i]);
        max = trc_max(max, plane->samples[i]);
        slope = fabsf(model->slopes[i]) > slope ? fabsf(model->slopes[i]) : slope;
    }
    int32_t range = trc_max(max - min, 0);
    int32_t step = trc_max((int32_t)fminf(MIN_LEVEL_SPACING / slope, (float)range),
                           range / TRC_MAX_LEVELS_IN_USE + 1);
    map->levels = (trc_levels_in_use){(uint32_t)min, (uint32_t)step, range / step + 1};
    int32_t samples[TRC_MAX_LEVELS_IN_USE];
    uint8_t holes[TRC_MAX_LEVELS_IN_USE] = {0};
    for (int i = 0; i < map->levels.count; i++) {
        samples[i] = min + i * step;
        map->ramps[i] = trc_flat_ramp(i);
    }
    trc_picture levels = {{map->levels.count, 1, samples, holes, 0, 0}, .map = model->picture->map};
    trc_to_disparity(&levels, model->type, model->viewer.rig.law, samples, map->disparities);
}

static void label_row(trc_region_map *map, int y) {
    const trc_synthesis *model = map->model;
    const trc_plane *plane = &model->picture->plane;
    int16_t *row = map->labels + y * map->pitch;
    size_t at = (size_t)y * (size_t)map->width;
    for (int x = 0; x < map->width; x++, at++) {
        int level = (int)((uint32_t)(plane->samples[at] + map->levels.step / 2 - map->levels.base) /
                          map->levels.step);
        row[x] = (int16_t)(plane->holes[at] ? trc_max(row[x - 1], 0)
                                            : trc_min(level, map->levels.count - 1));
    }
    float *disparities = map->row;
    for (int x = 0; x < map->width; x++)
        disparities[x] = map->disparities[row[x]];
    map->kernels->make_change(&map->table, &(trc_change){0, y, map->width, disparities});
}

bool trc_start_regions(trc_region_map *map, trc_synthesis *model, const trc_plane *prediction) {
    map->model = model;
    map->kernels = trc_cost_kernels_for(trc_simd_best());
    map->width = model->viewer.width;
    map->height = model->viewer.height;
    map->pitch = map->width + 2;
    size_t floats = (size_t)map->width * ((size_t)map->height + 1);
    size_t label_bytes = (size_t)map->pitch * ((size_t)map->height + 2) * sizeof *map->labels;
    if (!trc_buffer_reserve(&map->memory, floats * sizeof(float) + 2 * label_bytes) ||
        !trc_tabulate_costs(&map->table, model))
        return false;
    map->row = (float *)map->memory.data;
    map->predicted = prediction ? map->row + map->width : NULL;
    map->labels = (int16_t *)memset(map->memory.data + floats * sizeof(float), -1, label_bytes) +
                  map->pitch + 1;
    map->kept_labels = map->labels + label_bytes / sizeof *map->labels;
    choose_levels(map);
    if (prediction)
        trc_to_disparity(model->picture, model->type, model->viewer.rig.law, prediction->samples,
                         map->predicted);
    for (int y = 0; y < map->height; y++)
        label_row(map, y);
    trc_keep_regions(map);
    return true;
}

bool trc_simplify_regions(trc_region_map *map, trc_round round) {
    /* A pass of merging is repeated while it joins more than this share of the regions. */
    static const double BUSY = 0.1;
    map->lambda = (float)round.lambda;
    map->quota = (float)round.quota;
    map->saved = 0;
    /* A ragged border looks dear, so merging would remove many that are worth straightening. */
    trc_move_borders(map);
    if (map->predicted && isinf(round.quota) && !trc_expand_copies(map))
        return false;
    double joined = trc_met_quota(map) ? 0 : trc_merge_regions(map, round.relabels);
    while (!trc_met_quota(map) && joined > BUSY)
        joined = trc_merge_regions(map, false);
    return joined >= 0;
}

void trc_keep_regions(trc_region_map *map) {
    memcpy(map->kept_labels, map->labels, (size_t)(map->pitch * map->height) * sizeof *map->labels);
    memcpy(map->kept_ramps, map->ramps, sizeof map->ramps);
}

void trc_restore_regions(trc_region_map *map) {
    memcpy(map->ramps, map->kept_ramps, sizeof map->ramps);
    for (int y = 0; y < map->height; y++) {
        const int16_t *row = map->kept_labels + y * map->pitch;
        for (int x = 0, end; x < map->width; x = end) {
            end = (int)trc_run_end(row, x + 1, map->width, row[x]);
            trc_set_label(map, x, y, end - x, row[x]);
        }
    }
}

bool trc_regions_suit(const trc_synthesis *model, size_t bytes) {
    /* A landing takes 34 bytes. At higher rates than this, surfaces follow the depth better. */
    enum { MAX_LANDINGS = 1 << 24, MIN_PIXELS_PER_BYTE = 24 };
    size_t pixels = trc_plane_pixels(&model->picture->plane);
    return pixels * (size_t)model->viewer.rig.viewpoint_count <= MAX_LANDINGS &&
           bytes <= pixels / MIN_PIXELS_PER_BYTE;
}

void trc_free_regions(trc_region_map *map) {
    trc_buffer_free(&map->table.memory);
    trc_buffer_free(&map->memory);
    trc_buffer_free(&map->runs);
    trc_buffer_free(&map->regions);
    trc_buffer_free(&map->borders);
}
