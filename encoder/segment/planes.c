/* The plane segmenter's steps, in their order. */
#include "encoder/segment/planes.h"

#include "encoder/segment/segment.h"

#include <stdlib.h>
#include <string.h>

enum { PIXELS_PER_FACE = 64, SPARE_FACES = 16 }; /* bound the faces, and so the memory */
enum { DEFAULT_WINDOW = 7, SMALL_WINDOW = 5, MIN_WINDOW = 3, REFINING_ROUNDS = 2 };
enum { FINAL_ROUNDS = 6 }; /* let a border come back from well beyond a shallow crease */

/* These are relative to the image's noise, so one value serves every sensor. */
static const double DEFAULT_SEED_QUALITY = 0.3; /* a seed may scatter 1.5 times as expected */
static const double DEFAULT_ZETA = 0.5, DEFAULT_KAPPA = 1; /* nats */

/* Creases that may pay for their cracks: sharp ones, between faces of some share of the frame. */
static const double MIN_CREASE_ANGLE = 30, MIN_CREASED_SHARE = 0.002;
static const double CREASE_WIDTH = 2; /* pixels either side of where the planes meet */

trc_faces *trc_planes_create(trc_cloud *cloud) {
    trc_faces *map = calloc(1, sizeof *map);
    if (!map)
        return NULL;
    size_t pixels = trc_cloud_pixels(cloud), capacity = pixels / PIXELS_PER_FACE + SPARE_FACES;
    map->capacity = capacity < UINT16_MAX ? (int)capacity : UINT16_MAX;
    map->snapshot = calloc(pixels + TRC_LABEL_LANES, sizeof *map->snapshot);
    map->faces = calloc(map->capacity + 1, sizeof *map->faces);
    map->states = calloc(map->capacity + 1, sizeof *map->states);
    if (trc_range_image_init(&map->range, cloud) && map->snapshot && map->faces && map->states)
        return map;
    trc_planes_destroy(map);
    return NULL;
}

void trc_planes_destroy(trc_faces *map) {
    if (!map)
        return;
    trc_range_image_free(&map->range);
    free(map->snapshot);
    free(map->faces);
    free(map->states);
    free(map);
}

static terrace_segment_settings with_defaults(terrace_segment_settings settings) {
    if (settings.window == 0)
        settings.window = DEFAULT_WINDOW;
    if (settings.seed_quality == 0)
        settings.seed_quality = DEFAULT_SEED_QUALITY;
    settings.zeta = settings.zeta == 0 ? DEFAULT_ZETA : fmax(settings.zeta, 0);
    settings.kappa = settings.kappa == 0 ? DEFAULT_KAPPA : fmax(settings.kappa, 0);
    return settings;
}

static void grow(trc_faces *map) {
    trc_grow_faces(map, map->settings.window, false);
    if (map->settings.window > SMALL_WINDOW)
        trc_grow_faces(map, SMALL_WINDOW, false);
    trc_merge_coplanar(map);
}

/* Thin faces lie in what is left once the grown ones have taken their rims. */
static void recover_thin_faces(trc_faces *map) {
    trc_relabel(map, TRC_RELABEL_UNLABELLED, 1);
    trc_grow_faces(map, SMALL_WINDOW, true);
    trc_grow_faces(map, MIN_WINDOW, true);
}

static void move_borders(trc_faces *map, trc_relabelling scope, int rounds) {
    trc_relabel(map, scope, rounds);
    trc_absorb_components(map->range.cloud, map->labels, map->states, map->count,
                          map->settings.min_region, INFINITY);
}

/* Borders and planes improve each other in turn. */
static void refine(trc_faces *map) {
    for (int round = 0; round < REFINING_ROUNDS; round++) {
        move_borders(map, TRC_RELABEL_BORDERS, 1);
        trc_faces_refit(map);
        trc_borrow_planes(map);
        trc_merge_coplanar(map);
        trc_drop_weak_faces(map);
    }
    trc_add_rough_faces(map);
    trc_relabel(map, TRC_RELABEL_BORDERS, FINAL_ROUNDS);
    move_borders(map, TRC_RELABEL_OUTLIERS, 1);
}

static void drop_empty_faces(trc_faces *map) {
    trc_faces_measure(map);
    for (int label = 1; label <= map->count; label++)
        if (map->faces[label].area == 0)
            map->faces[label].parent = 0;
    trc_faces_apply_merges(map);
}

int trc_planes_segment(trc_faces *map, const terrace_segment_settings *settings, uint16_t *labels) {
    size_t pixels = trc_cloud_pixels(map->range.cloud);
    map->settings = with_defaults(*settings);
    map->random = settings->seed;
    map->labels = labels;
    map->count = 0;
    memset(labels, 0, pixels * sizeof *labels);

    trc_range_image_load(&map->range);
    grow(map);
    if (settings->no_bayesian_stage) {
        trc_drop_weak_faces(map);
    } else {
        recover_thin_faces(map);
        refine(map);
    }
    drop_empty_faces(map);
    map->labels = NULL;
    map->range.inverse_depth = NULL;
    return map->count;
}

static bool meet_at_crease(const trc_faces *map, uint16_t label, uint16_t other, int x, int y) {
    if (label == other || !label || !other)
        return false;
    const trc_face *first = &map->faces[label], *second = &map->faces[other];
    double min_area = MIN_CREASED_SHARE * (double)trc_cloud_pixels(map->range.cloud);
    trc_fit gap = trc_fit_difference(&first->plane, &second->plane);
    return first->area >= min_area && second->area >= min_area &&
           trc_fit_crosses_zero(&gap, x, y, CREASE_WIDTH) &&
           trc_planes_cosine(map->range.cloud, &first->plane, &second->plane) <
               trc_cosine(MIN_CREASE_ANGLE);
}

void trc_planes_creases(const trc_faces *map, const uint16_t *labels, uint8_t *cracks) {
    int width = map->range.width;
    for (int y = 0; y < map->range.height; y++)
        for (int x = 0; x < width; x++, labels++) {
            bool left = x > 0 && meet_at_crease(map, *labels, labels[-1], x, y);
            bool up = y > 0 && meet_at_crease(map, *labels, labels[-width], x, y);
            *cracks++ = TRC_CRACK_LEFT * left | TRC_CRACK_UP * up | TRC_OFFER_CREASE * (left || up);
        }
}
