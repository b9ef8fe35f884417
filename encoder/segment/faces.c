/* Fits faces, measures them, and renumbers them after merges. */
#include "encoder/segment/faces.h"

#include <string.h>

/* An error across the ray gives a larger error in depth on a slanted surface. These are the noise
 * added for each unit of the slant's tangent, and the largest tangent that counts. */
static const double SLANT_NOISE = 0.35;
static const double MAX_SLANT = 8;
/* Bounds on a face's sigma over the expected one. With wider ones, a bad fit raises its own
 * tolerance. */
static const double MIN_SIGMA = 0.8;
static const double MAX_SIGMA = 1.5;
static const double TOLERANCE = 2.8; /* sigmas */
static const int MAX_GAP = 2; /* pixels without a face, across which two are still neighbours */

/* The tangent of the angle between a face's normal and the line of sight. */
static double slant(const trc_cloud *cloud, const trc_face *face) {
    const terrace_camera *camera = &cloud->info.camera;
    double a = face->plane.a * camera->fx, b = face->plane.b * camera->fy;
    return sqrt(a * a + b * b) * face->moments.weight / face->moments.w;
}

void trc_face_update(const trc_faces *map, trc_face *face) {
    const trc_moments *moments = &face->moments;
    face->plane = trc_fit_plane(moments);
    double extra = SLANT_NOISE * fmin(slant(map->range.cloud, face), MAX_SLANT);
    double expected = sqrt(1 + extra * extra),
           measured = sqrt(trc_fit_error(moments, &face->plane));
    face->sigma = (float)fmin(fmax(measured, MIN_SIGMA * expected), MAX_SIGMA * expected);
    face->log_sigma = logf(face->sigma);
    face->borrowed = false;
    face->expected_sigma = (float)expected;
    face->tolerance = (float)(TOLERANCE * face->sigma);
    if (map->settings.max_distance > 0) {
        double unit = trc_range_image_unit(&map->range, moments->w / moments->weight);
        double noise = sqrt(moments->count / moments->weight);
        face->tolerance = (float)(map->settings.max_distance * unit / noise);
    }
}

void trc_faces_refit(trc_faces *map) {
    const trc_range_image *range = &map->range;
    for (int label = 1; label <= map->count; label++)
        map->faces[label].moments = (trc_moments){0};
    for (int y = 0; y < range->height; y++) {
        const uint16_t *labels = map->labels + (size_t)y * range->width;
        for (int x = 0; x < range->width;) {
            uint16_t label = labels[x];
            trc_face *face = &map->faces[label];
            trc_moments moments = face->moments;
            for (; x < range->width && labels[x] == label; x++)
                if (label && trc_face_distance(face, range, x, y) <= face->tolerance)
                    trc_face_add(&moments, range, x, y);
            face->moments = moments;
        }
    }
    for (int label = 1; label <= map->count; label++)
        if (map->faces[label].moments.count)
            trc_face_update(map, &map->faces[label]);
}

void trc_faces_shortlist(const trc_faces *map, uint16_t *list, uint16_t label) {
    const trc_face *faces = map->faces;
    uint16_t *smallest = list;
    for (int i = 0; i < TRC_FACE_NEIGHBOURS; i++) {
        if (list[i] == label)
            return;
        if (faces[list[i]].moments.count < faces[*smallest].moments.count)
            smallest = list + i;
    }
    if (faces[label].moments.count > faces[*smallest].moments.count)
        *smallest = label;
}

/* From the last pixel of a face, looks on for the next face; `room` pixels remain in the frame. */
static void look_across(trc_faces *map, const uint16_t *last, ptrdiff_t step, int room) {
    for (int i = 1; *last && i <= room && i <= MAX_GAP + 1; i++) {
        uint16_t other = last[i * step];
        if (other && other != *last) {
            trc_faces_shortlist(map, map->faces[*last].neighbours, other);
            trc_faces_shortlist(map, map->faces[other].neighbours, *last);
        }
        if (other)
            return;
    }
}

static void measure_row(trc_faces *map, int y) {
    int width = map->range.width, rows_left = map->range.height - 1 - y;
    const uint16_t *row = map->labels + (size_t)y * width;
    for (int x = 0, end; x < width; x = end) {
        end = trc_run_end(row, x, width);
        trc_face *face = &map->faces[row[x]];
        face->area += end - x;
        face->perimeter += 2;
        face->left = trc_min(face->left, x);
        face->right = trc_max(face->right, end);
        face->top = trc_min(face->top, y);
        face->bottom = y + 1;
        look_across(map, row + end - 1, 1, width - end);
    }
    for (int x = 0; rows_left && x < width; x++) {
        if (row[x + width] == row[x])
            continue;
        map->faces[row[x]].perimeter++;
        map->faces[row[x + width]].perimeter++;
        look_across(map, row + x, width, rows_left);
    }
}

void trc_faces_measure(trc_faces *map) {
    for (int label = 0; label <= map->count; label++) {
        trc_face *face = &map->faces[label];
        face->parent = (uint16_t)label;
        face->area = face->perimeter = face->right = face->bottom = 0;
        face->left = face->top = INT32_MAX;
        face->likelihood_gain = 0;
        memset(face->neighbours, 0, sizeof face->neighbours);
    }
    for (int y = 0; y < map->range.height; y++)
        measure_row(map, y);
}

uint16_t trc_face_root(trc_face *faces, uint16_t label) {
    while (faces[label].parent != label)
        label = faces[label].parent = faces[faces[label].parent].parent;
    return label;
}

void trc_faces_apply_merges(trc_faces *map) {
    trc_face *faces = map->faces;
    trc_label_state *states = map->states;
    int kept = 0;
    states[0].new_label = 0;
    for (int label = 1; label <= map->count; label++)
        if (faces[label].parent == label)
            states[label].new_label = (uint16_t)++kept;
    if (kept == map->count)
        return;
    for (int label = 1; label <= map->count; label++)
        states[label].new_label = states[trc_face_root(faces, (uint16_t)label)].new_label;
    for (int label = 1; label <= map->count; label++)
        if (faces[label].parent == label)
            faces[states[label].new_label] = faces[label];
    map->count = kept;
    size_t pixels = trc_cloud_pixels(map->range.cloud);
    for (size_t i = 0; i < pixels; i++)
        map->labels[i] = states[map->labels[i]].new_label;
}

/* A plane n . p = 1 has the inverse depth n . ray at each pixel, so its fit gives n. */
static void normal_of(const terrace_camera *camera, const trc_fit *fit, double normal[3]) {
    normal[0] = fit->a * camera->fx;
    normal[1] = fit->b * camera->fy + fit->a * camera->skew;
    normal[2] = trc_fit_at(fit, camera->cx, camera->cy);
}

static double dot(const double u[3], const double v[3]) {
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}

double trc_planes_cosine(const trc_cloud *cloud, const trc_fit *first, const trc_fit *second) {
    double u[3], v[3];
    normal_of(&cloud->info.camera, first, u);
    normal_of(&cloud->info.camera, second, v);
    return dot(u, v) / sqrt(dot(u, u) * dot(v, v));
}
