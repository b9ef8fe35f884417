/* The stages of trc_reproject, and the fixed-point camera that they share. Inter-view prediction
 * uses them too, with a projection of its own. */
#ifndef TRC_MOTION_REPROJECT_H
#define TRC_MOTION_REPROJECT_H

#include "common/motion/motion.h"
#include "common/motion/view.h"

enum {
    TRC_UNIT_BITS = 28,     /* fractional bits of rays and of the rotation matrix */
    TRC_RAY_STEP_BITS = 12, /* further bits of a ray's change from pixel to pixel */
    TRC_TRANSLATION_SHIFT = TRC_INVERSE_DEPTH_BITS - TRC_UNIT_BITS,
    TRC_SUBPIXEL_BITS = 6, /* fractional bits of positions and samples in the new view */
    TRC_HALF_PIXEL = 1 << (TRC_SUBPIXEL_BITS - 1),
    TRC_MAX_ZOOM = 4,    /* a point whose depth changes by a larger factor is dropped */
    TRC_RUN_POINTS = 256 /* pixels that go through each stage together */
};
#define TRC_UNIT (INT64_C(1) << TRC_UNIT_BITS)

typedef struct {
    trc_camera_motion motion;
    int width, height;
    int64_t focal;                         /* in pixels, with TRC_SUBPIXEL_BITS */
    int64_t corner[3], across[3], down[3]; /* the top left pixel's rotated ray, and its steps */
} trc_projector;

static inline int64_t trc_ray_at(const trc_projector *p, int axis, int x, int y) {
    return p->corner[axis] + p->down[axis] * y + p->across[axis] * x;
}

/* Part of a row of the reference. Projection replaces each sample with the point's in the new view,
 * with TRC_SUBPIXEL_BITS, and fills the targets and shifts. Splatting uses the last two arrays. */
typedef struct {
    int x, y, count;
    int32_t targets[TRC_RUN_POINTS]; /* the index of the nearest pixel in the view, or -1 */
    int32_t shifts_x[TRC_RUN_POINTS], shifts_y[TRC_RUN_POINTS]; /* from the point to its centre */
    int32_t samples[TRC_RUN_POINTS];
    int32_t centred[TRC_RUN_POINTS]; /* whole samples, at the target's centre */
    int32_t cracks[TRC_RUN_POINTS];  /* a crack moves with the pixel on its nearer side */
} trc_point_run;

void trc_project_points(const trc_projector *p, trc_point_run *run, int first, int end);
void trc_project_avx2(const trc_projector *p, trc_point_run *r);

/* Empties the prediction, and returns it as a view to draw in. */
trc_view trc_start_view(const trc_picture *reference, trc_picture *prediction, bool inverse,
                        int32_t offset);

/* Has each run of the reference projected, and splats it. */
void trc_draw_view(const trc_view *view, const trc_picture *reference,
                   void (*project)(const void *state, trc_point_run *run), const void *state,
                   trc_simd simd);

typedef struct {
    void (*project)(const trc_projector *projector, trc_point_run *run);
    /* Runs must come in raster order. */
    void (*splat)(const trc_picture *reference, trc_point_run *run, const trc_view *view);
} trc_reproject_kernels;
TRC_DECLARE_KERNELS(trc_reproject_kernels)

#endif
