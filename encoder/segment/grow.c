/* The first stage: faces grow from seeds, drawn at random and tested for quality, over the pixels
 * whose depth and tangent plane agree with theirs. */
#include "encoder/segment/faces.h"
#include "encoder/segment/random.h"

/* By default a tangent plane agrees with a face if noise explains the difference, up to this many
 * deviations a pixel, or if they are within this many degrees. More lets faces run over creases. */
static const double TANGENT_NOISE = 0.5;
static const double DEFAULT_ANGLE = 15;
/* Two pixels are across a step if a slant of this tangent and these deviations fall short of it. */
static const double STEP_SLANT = 12;
static const float STEP_NOISE = 4;
/* This share of a seed's window must be free, and of those pixels must agree with its plane. */
static const double SEED_SHARE = 0.8;
static const int MIN_FACE_PIXELS = 30; /* pixels, before the Bayesian stage adds its rim */

/* The regression plane of the filtered pixels around (x, y), but for those across a step. Fails
 * where too few are left. */
static bool tangent_plane(const trc_range_image *range, int x, int y, trc_fit *tangent) {
    if (x == 0 || y == 0 || x == range->width - 1 || y == range->height - 1)
        return false;
    size_t pixel = (size_t)y * range->width + x;
    const float *middle = range->filtered + pixel;
    const float *above = middle - range->width, *below = middle + range->width;
    const float around[9] = {above[-1], above[0],  above[1], middle[-1], middle[0],
                             middle[1], below[-1], below[0], below[1]};
    float step = (float)(STEP_SLANT / fabs(range->cloud->info.camera.fx)) * *middle +
                 STEP_NOISE * range->noise[pixel];
    int close = 0;
    for (int i = 0; i < 9; i++)
        close += fabsf(around[i] - *middle) <= step;
    if (close == 9) {
        tangent->a = (above[1] - above[-1] + middle[1] - middle[-1] + below[1] - below[-1]) / 6;
        tangent->b = (below[-1] - above[-1] + below[0] - above[0] + below[1] - above[1]) / 6;
    } else if (close > 3) {
        trc_moments moments = {0};
        for (int i = 0; i < 9; i++)
            if (fabsf(around[i] - *middle) <= step)
                trc_moments_add(&moments, i % 3, (int)(i / 3), around[i], 1);
        *tangent = trc_fit_plane(&moments);
    } else {
        return false;
    }
    tangent->c = *middle - tangent->a * x - tangent->b * y;
    return true;
}

typedef struct {
    trc_faces *map;
    bool thin;
    double min_cosine, slope_slack;
    trc_face face;
    trc_moments gathered; /* ahead of the face's own, which are those of its last fit */
    int32_t queued;
} grower;

static bool belongs(const grower *work, int x, int y) {
    const trc_range_image *range = &work->map->range;
    const trc_face *face = &work->face;
    if (work->thin)
        return trc_face_distance(face, range, x, y) <= face->tolerance;
    size_t pixel = (size_t)y * range->width + x;
    float noise = range->noise[pixel];
    trc_fit tangent;
    if (!(fabs(range->filtered[pixel] - trc_fit_at(&face->plane, x, y)) <=
          face->tolerance * noise) ||
        !tangent_plane(range, x, y, &tangent))
        return false;
    double a = tangent.a - face->plane.a, b = tangent.b - face->plane.b;
    double slack = work->slope_slack * face->sigma * noise;
    return a * a + b * b <= slack * slack ||
           trc_planes_cosine(range->cloud, &tangent, &face->plane) >= work->min_cosine;
}

static void try_pixel(grower *work, int x, int y) {
    trc_faces *map = work->map;
    int32_t pixel = y * map->range.width + x;
    if (map->labels[pixel] || !belongs(work, x, y))
        return;
    map->labels[pixel] = (uint16_t)(map->count + 1);
    map->range.cloud->queue[work->queued++] = pixel;
    if (trc_face_distance(&work->face, &map->range, x, y) <= work->face.tolerance)
        trc_face_add(&work->gathered, &map->range, x, y);
}

/* Fits the work's face to the free pixels of a window. Its quality is 1 if they lie on the plane,
 * and 1/2 if they scatter as the noise predicts. */
static double seed_quality(grower *work, int centre_x, int centre_y, int window) {
    const trc_range_image *range = &work->map->range;
    int radius = window / 2, missing = 0, allowed = (int)((1 - SEED_SHARE) * window * window);
    trc_moments moments = {0};
    for (int y = centre_y - radius; y <= centre_y + radius; y++)
        for (int x = centre_x - radius; x <= centre_x + radius; x++) {
            size_t pixel = (size_t)y * range->width + x;
            if (!work->map->labels[pixel] && !isnan(range->inverse_depth[pixel]))
                trc_face_add(&moments, range, x, y);
            else if (++missing > allowed)
                return 0;
        }
    work->face.moments = moments;
    trc_face_update(work->map, &work->face);
    double error = trc_fit_error(&moments, &work->face.plane) * moments.count / (moments.count - 3);
    return 1 / (1 + error / (work->face.expected_sigma * work->face.expected_sigma));
}

static void refit(grower *work) {
    work->face.moments = work->gathered;
    trc_face_update(work->map, &work->face);
}

/* Takes the neighbours of the queued pixels, breadth first, and refits after each quarter more. */
static void flood(grower *work) {
    const trc_cloud *cloud = work->map->range.cloud;
    for (int32_t next = 0; next < work->queued; next++) {
        int x = cloud->queue[next] % cloud->width, y = cloud->queue[next] / cloud->width;
        if (x > 0)
            try_pixel(work, x - 1, y);
        if (x + 1 < cloud->width)
            try_pixel(work, x + 1, y);
        if (y > 0)
            try_pixel(work, x, y - 1);
        if (y + 1 < cloud->height)
            try_pixel(work, x, y + 1);
        if (work->gathered.count > work->face.moments.count + work->face.moments.count / 4)
            refit(work);
    }
}

/* A face that stays too small is given up; its pixels are marked, and seed no other. */
static void grow_face(grower *work, int seed_x, int seed_y, int window) {
    trc_faces *map = work->map;
    trc_cloud *cloud = map->range.cloud;
    work->gathered = (trc_moments){0};
    work->queued = 0;
    for (int y = seed_y - window / 2; y <= seed_y + window / 2; y++)
        for (int x = seed_x - window / 2; x <= seed_x + window / 2; x++)
            try_pixel(work, x, y);
    bool seed_agrees = work->queued >= SEED_SHARE * work->face.moments.count;
    if (seed_agrees)
        flood(work);
    if (seed_agrees && work->gathered.count >= MIN_FACE_PIXELS) {
        refit(work);
        map->faces[++map->count] = work->face;
        return;
    }
    for (int32_t i = 0; i < work->queued; i++) {
        map->labels[cloud->queue[i]] = 0;
        cloud->marks[cloud->queue[i]] |= seed_agrees;
    }
}

static uint32_t gcd(uint32_t a, uint32_t b) {
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Tries every place of a lattice once, in a scattered order: from a random start, by a random
 * stride that shares no factor with their number. */
static void try_seeds(grower *work, int window, double min_quality) {
    trc_faces *map = work->map;
    const trc_cloud *cloud = map->range.cloud;
    int radius = window / 2, spacing = radius;
    if (cloud->width < window || cloud->height < window)
        return;
    uint32_t columns = (cloud->width - window) / spacing + 1;
    uint32_t places = columns * ((cloud->height - window) / spacing + 1);
    uint32_t place = (uint32_t)(trc_random_unit(&map->random) * places);
    uint32_t stride = (uint32_t)((1 + trc_random_unit(&map->random)) / 3 * places);
    while (gcd(places, stride) != 1)
        stride++;
    for (uint32_t i = 0; i < places && map->count < map->capacity; i++) {
        place = (place + stride) % places;
        int x = radius + (int)(place % columns) * spacing;
        int y = radius + (int)(place / columns) * spacing;
        size_t pixel = (size_t)y * cloud->width + x;
        if (!map->labels[pixel] && !cloud->marks[pixel] &&
            seed_quality(work, x, y, window) >= min_quality)
            grow_face(work, x, y, window);
    }
}

void trc_grow_faces(trc_faces *map, int window, bool thin) {
    double angle = map->settings.max_angle, quality = map->settings.seed_quality;
    grower work = {.map = map,
                   .thin = thin,
                   .min_cosine = trc_cosine(angle > 0 ? angle : DEFAULT_ANGLE),
                   .slope_slack = angle > 0 ? 0 : TANGENT_NOISE};
    const trc_cloud *cloud = map->range.cloud;
    size_t pixels = trc_cloud_pixels(cloud);
    for (size_t i = 0; i < pixels; i++)
        cloud->marks[i] = isnan(map->range.inverse_depth[i]);
    try_seeds(&work, window, sqrt(quality)); /* the best seeds first */
    try_seeds(&work, window, quality);
}
