/* Reprojects a depth map by forward warping. Each pixel is projected into the moved camera's view
 * and splatted there (splat_kernels.c), and what stays empty is filled (fill.c). */
#include "common/motion/reproject.h"

#include "common/dsp/minmax.h"

enum { MAX_RAY = 16 }; /* a direction further to the side than this is in no view */

/* Cayley's formula, which needs no trigonometry. */
static void rotation_matrix(const int32_t axis[3], int64_t matrix[3][3]) {
    enum { EXCESS = 2 * TRC_ROTATION_BITS - 32 };
    int64_t one = INT64_C(1) << TRC_ROTATION_BITS, norm = 0;
    for (int i = 0; i < 3; i++)
        norm += (int64_t)axis[i] * axis[i];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            int64_t entry = 2 * (int64_t)axis[i] * axis[j];
            if (i == j)
                entry += one * one - norm;
            else
                entry += (j == (i + 1) % 3 ? -2 : 2) * one * axis[3 - i - j];
            matrix[i][j] = (entry >> EXCESS) * TRC_UNIT / ((one * one + norm) >> EXCESS);
        }
}

static trc_projector make_projector(const trc_camera_motion *motion, const trc_plane *from) {
    int64_t width = from->width, height = from->height, finer = 1 << TRC_RAY_STEP_BITS,
            matrix[3][3];
    trc_projector p = {.motion = *motion, .width = from->width, .height = from->height};
    p.focal = ((width > height ? width : height) << TRC_SUBPIXEL_BITS) *
              (motion->focal + TRC_DEFAULT_FOCAL) / TRC_FOCAL_UNIT;
    rotation_matrix(motion->rotation, matrix);
    for (int i = 0; i < 3; i++) {
        p.across[i] = matrix[i][0] * (finer << TRC_SUBPIXEL_BITS) / p.focal;
        p.down[i] = matrix[i][1] * (finer << TRC_SUBPIXEL_BITS) / p.focal;
        p.corner[i] =
            matrix[i][2] * finer - (p.across[i] * (width - 1) + p.down[i] * (height - 1)) / 2;
    }
    return p;
}

/* The perspective division: a coordinate along a side of the view, with TRC_SUBPIXEL_BITS. */
static int64_t position(const trc_projector *p, int64_t moved, int64_t inverse_z, int64_t side) {
    int64_t slope = moved * inverse_z >> TRC_UNIT_BITS;
    return TRC_HALF_PIXEL * side + ((slope * p->focal + TRC_UNIT / 2) >> TRC_UNIT_BITS);
}

/* The point is the pixel's ray at z = 1, so the translation is scaled by the inverse depth. */
static void project_pixel(const trc_projector *restrict p, trc_point_run *restrict r, int i) {
    const trc_camera_motion *motion = &p->motion;
    int64_t width = p->width, height = p->height;
    int64_t depth = trc_max(r->samples[i] + motion->offset, 1);
    int64_t inverse_depth = motion->inverse ? depth : UINT32_MAX / (uint32_t)depth, moved[3];
    for (int k = 0; k < 3; k++)
        moved[k] = (trc_ray_at(p, k, r->x + i, r->y) >> TRC_RAY_STEP_BITS) +
                   (motion->translation[k] * inverse_depth >> TRC_TRANSLATION_SHIFT);
    if (moved[2] < TRC_UNIT / TRC_MAX_ZOOM || moved[2] > TRC_UNIT * TRC_MAX_ZOOM ||
        llabs(moved[0]) > TRC_UNIT * MAX_RAY || llabs(moved[1]) > TRC_UNIT * MAX_RAY) {
        r->targets[i] = -1;
        r->shifts_x[i] = r->shifts_y[i] = r->samples[i] = 0;
        return;
    }
    int64_t inverse_z = (int64_t)((uint64_t)(TRC_UNIT * TRC_UNIT) / (uint64_t)moved[2]);
    int64_t x = position(p, moved[0], inverse_z, width),
            y = position(p, moved[1], inverse_z, height);
    int64_t column = x >> TRC_SUBPIXEL_BITS, row = y >> TRC_SUBPIXEL_BITS;
    bool inside = column >= 0 && column < width && row >= 0 && row < height;
    r->targets[i] = inside ? (int32_t)(row * width + column) : -1;
    r->shifts_x[i] = TRC_HALF_PIXEL - (int32_t)(x & (2 * TRC_HALF_PIXEL - 1));
    r->shifts_y[i] = TRC_HALF_PIXEL - (int32_t)(y & (2 * TRC_HALF_PIXEL - 1));
    int64_t growth = (motion->inverse ? inverse_z : moved[2]) - TRC_UNIT;
    r->samples[i] = (r->samples[i] << TRC_SUBPIXEL_BITS) +
                    (int32_t)(depth * growth >> (TRC_UNIT_BITS - TRC_SUBPIXEL_BITS));
}

void trc_project_points(const trc_projector *p, trc_point_run *run, int first, int end) {
    for (int i = first; i < end; i++)
        project_pixel(p, run, i);
}

/* A hole has no depth, so it moves with the valid sample before it. Returns the last sample. */
static int32_t load_run(const trc_plane *from, int32_t last_sample, trc_point_run *r) {
    size_t first = (size_t)r->y * (size_t)from->width + (size_t)r->x;
    const uint8_t *holes = from->holes + first, *end = holes + r->count;
    memcpy(r->samples, from->samples + first, (size_t)r->count * sizeof *r->samples);
    for (const uint8_t *hole = holes; (hole = memchr(hole, 1, (size_t)(end - hole)));) {
        int32_t sample = hole > holes ? r->samples[hole - holes - 1] : last_sample;
        for (; hole < end && *hole; hole++)
            r->samples[hole - holes] = sample;
    }
    return r->samples[r->count - 1];
}

trc_view trc_start_view(const trc_picture *reference, trc_picture *prediction, bool inverse,
                        int32_t offset) {
    trc_plane *plane = &prediction->plane;
    size_t pixels = trc_plane_pixels(plane);
    plane->lowest = reference->plane.lowest;
    plane->highest = reference->plane.highest;
    prediction->has_cracks = reference->has_cracks;
    memset(plane->samples, 0, pixels * sizeof(int32_t));
    memset(plane->holes, TRC_EMPTY, pixels);
    memset(prediction->cracks, 0, pixels);
    return (trc_view){*plane, prediction->cracks, reference->has_cracks, inverse ? 1 : -1, offset};
}

void trc_draw_view(const trc_view *view, const trc_picture *reference,
                   void (*project)(const void *state, trc_point_run *run), const void *state,
                   trc_simd simd) {
    const trc_plane *from = &reference->plane;
    const uint8_t *valid = memchr(from->holes, 0, trc_plane_pixels(from));
    int32_t last_sample = valid ? from->samples[valid - from->holes] : 0;
    trc_point_run run;
    for (run.y = 0; run.y < from->height; run.y++)
        for (run.x = 0; run.x < from->width; run.x += TRC_RUN_POINTS) {
            run.count = trc_min(from->width - run.x, TRC_RUN_POINTS);
            last_sample = load_run(from, last_sample, &run);
            project(state, &run);
            trc_reproject_kernels_for(simd)->splat(reference, &run, view);
        }
}

typedef struct {
    trc_projector projector;
    const trc_reproject_kernels *kernels;
} projection;

static void project_run(const void *state, trc_point_run *run) {
    const projection *p = state;
    p->kernels->project(&p->projector, run);
}

void trc_reproject(const trc_camera_motion *motion, const trc_picture *reference,
                   trc_picture *prediction, trc_simd simd) {
    projection p = {make_projector(motion, &reference->plane), trc_reproject_kernels_for(simd)};
    trc_view view = trc_start_view(reference, prediction, motion->inverse, motion->offset);
    trc_draw_view(&view, reference, project_run, &p, simd);
    trc_fill_view(&view);
}
