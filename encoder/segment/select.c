/* Which faces to have. A face must make its pixels likelier than they would be without it, by more
 * than it costs to describe; energies and costs are in nats. */
#include "encoder/segment/faces.h"

static const float OUTLIER_ENERGY = 5;
static const int64_t SURE_BREADTH =
    12; /* pixels for each crack of its outline keep a face untested */

/* Higher costs lose small faces; lower ones keep patches of correlated noise. The outline of a
 * convex face is as long as its box's, and reflections and speckle make ragged ones. */
static const double PIXEL_COST = 1;
static const double PLANE_COST = 30;
static const double BOX_CRACK_COST = 1.5;
static const double RAGGED_CRACK_COST = 16;
static const double SMOOTH_OUTLINE = 1.15;  /* of the box's */
static const double MAX_RAGGED_COST = 1500; /* large faces are often pitted */
static const double BORROWED_SHARE = 0.1; /* of those costs falls on a face whose plane is known */

/* A doubtful face with one neighbour joins it if it lies within this many of its tolerances. */
static const double ENCLOSED_TOLERANCE = 2;

/* A rough face has so many pixels for each crack of its outline, and at most this share of the
 * outline on holes: stray echoes in a shadow have more. */
static const int64_t ROUGH_BREADTH = 3;
static const double ROUGH_HOLE_SHARE = 0.2;
static const float ROUGH_TOLERANCE = 3; /* sigmas */

static float capped_energy(const trc_faces *map, const trc_face *face, int x, int y) {
    float energy = trc_face_energy(face, trc_face_distance(face, &map->range, x, y));
    return energy < OUTLIER_ENERGY ? energy : OUTLIER_ENERGY;
}

/* How much likelier a pixel is on its own face than on a larger neighbour, or as an outlier. */
static float pixel_gain(const trc_faces *map, const trc_face *face, int x, int y) {
    float alternative = OUTLIER_ENERGY;
    for (int i = 0; i < TRC_FACE_NEIGHBOURS && face->neighbours[i]; i++) {
        const trc_face *other = &map->faces[face->neighbours[i]];
        if (other->area > face->area)
            alternative = fminf(alternative, capped_energy(map, other, x, y));
    }
    return alternative - capped_energy(map, face, x, y);
}

static bool is_doubtful(const trc_face *face) {
    return face->area < SURE_BREADTH * face->perimeter;
}

static double cost(const trc_face *face) {
    double box = 2.0 * (face->right - face->left + face->bottom - face->top);
    double ragged = RAGGED_CRACK_COST * fmax(0, face->perimeter - SMOOTH_OUTLINE * box);
    double shape = PLANE_COST + BOX_CRACK_COST * box + fmin(ragged, MAX_RAGGED_COST);
    return PIXEL_COST * face->area + (face->borrowed ? BORROWED_SHARE : 1) * shape;
}

static bool is_enclosed(const trc_face *face) {
    return face->neighbours[0] && !face->neighbours[1] && !face->borrowed;
}

/* The larger neighbour that a face lies on, or 0. Relabelling alone would take many rounds to
 * absorb a broad face. */
static uint16_t host_of(const trc_faces *map, const trc_face *face) {
    uint16_t host = 0;
    double min = is_enclosed(face) ? ENCLOSED_TOLERANCE : 1;
    for (int i = 0; i < TRC_FACE_NEIGHBOURS && face->neighbours[i] && face->moments.count; i++) {
        const trc_face *other = &map->faces[face->neighbours[i]];
        double off = sqrt(trc_fit_error(&face->moments, &other->plane)) / other->tolerance;
        if (other->area > face->area && off < min) {
            min = off;
            host = face->neighbours[i];
        }
    }
    return host;
}

void trc_drop_weak_faces(trc_faces *map) {
    trc_faces_measure(map);
    int width = map->range.width;
    for (int y = 0; y < map->range.height; y++) {
        const uint16_t *row = map->labels + (size_t)y * width;
        for (int start = 0, end; start < width; start = end) {
            end = trc_run_end(row, start, width);
            trc_face *face = &map->faces[row[start]];
            for (int x = start; row[start] && is_doubtful(face) && x < end; x++)
                face->likelihood_gain += pixel_gain(map, face, x, y);
        }
    }
    for (int label = 1; label <= map->count; label++) {
        trc_face *face = &map->faces[label];
        uint16_t host = host_of(map, face);
        bool weak = face->likelihood_gain < cost(face) || (host && is_enclosed(face));
        if (!face->area || !face->moments.count || face->area < map->settings.min_region ||
            (is_doubtful(face) && weak))
            face->parent = host;
    }
    trc_faces_apply_merges(map);
}

typedef struct {
    int32_t area, perimeter, on_holes;
} patch;

/* Marks and queues the unlabelled pixels that are connected to the first. */
static patch gather_patch(const trc_faces *map, int32_t first) {
    trc_cloud *cloud = map->range.cloud;
    patch found = {.area = 1};
    cloud->queue[0] = first;
    cloud->marks[first] = true;
    for (int32_t next = 0, around[4]; next < found.area; next++)
        for (int n = trc_cloud_neighbours(cloud, cloud->queue[next], around); n--;) {
            bool hole = isnan(map->range.inverse_depth[around[n]]);
            if (hole || map->labels[around[n]]) {
                found.perimeter++;
                found.on_holes += hole;
            } else if (!cloud->marks[around[n]]) {
                cloud->marks[around[n]] = true;
                cloud->queue[found.area++] = around[n];
            }
        }
    return found;
}

static void add_rough_face(trc_faces *map, const int32_t *pixels, int32_t count) {
    trc_face *face = &map->faces[++map->count];
    *face = (trc_face){0};
    for (int32_t i = 0; i < count; i++) {
        map->labels[pixels[i]] = (uint16_t)map->count;
        trc_face_add(&face->moments, &map->range, pixels[i] % map->range.width,
                     pixels[i] / map->range.width);
    }
    trc_face_update(map, face);
    face->sigma = fmaxf(face->sigma, (float)sqrt(trc_fit_error(&face->moments, &face->plane)));
    face->log_sigma = logf(face->sigma);
    face->tolerance = ROUGH_TOLERANCE * face->sigma;
}

void trc_add_rough_faces(trc_faces *map) {
    trc_cloud *cloud = map->range.cloud;
    int32_t pixels = (int32_t)trc_cloud_pixels(cloud);
    memset(cloud->marks, false, pixels);
    for (int32_t pixel = 0; pixel < pixels && map->count < map->capacity; pixel++) {
        if (map->labels[pixel] || cloud->marks[pixel] || isnan(map->range.inverse_depth[pixel]))
            continue;
        patch found = gather_patch(map, pixel);
        bool broad = found.area >= map->settings.min_region &&
                     found.area > ROUGH_BREADTH * found.perimeter &&
                     found.on_holes <= ROUGH_HOLE_SHARE * found.perimeter;
        if (broad || (size_t)found.area == cloud->valid)
            add_rough_face(map, cloud->queue, found.area);
    }
}
