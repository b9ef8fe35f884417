/* Draws projected points into the view. Each takes the value that its surface has at the centre of
 * its target pixel, and the nearest surface wins. */
#include "common/dsp/minmax.h"
#include "common/motion/reproject.h"

enum {
    HALF = TRC_HALF_PIXEL,
    MAX_STEP_RATIO = 3, /* a step this many times the opposite one is an edge, and is limited */
    MAX_STEP = 1 << 17, /* keeps interpolation within 32 bits */
    BATCH = 32,         /* pixels that are interpolated at once */
    GROUP = 8           /* pixels that may be drawn at once */
};

static inline int32_t limit(int32_t value, int32_t max) {
    return trc_clamp32(value, -max, max);
}

/* How much a surface changes `shift` away from a pixel, both with TRC_SUBPIXEL_BITS. It is a
 * parabola through the steps before and after the pixel. A blocked step is replaced by the other.
 */
static inline int32_t change_along(int32_t before, int32_t after, int32_t blocked_before,
                                   int32_t blocked_after, int32_t shift) {
    after = blocked_after ? 0 : limit(after, MAX_STEP);
    before = blocked_before ? after : limit(before, MAX_STEP);
    after = blocked_after ? before : after;
    int32_t a = limit(before, MAX_STEP_RATIO * abs(after) + 1);
    int32_t b = limit(after, MAX_STEP_RATIO * abs(before) + 1);
    return shift * ((a + b) * 2 * HALF + shift * (b - a)) >> (TRC_SUBPIXEL_BITS + 1);
}

/* Interpolates the samples from `begin` up to `end` at their targets' centres, and collects their
 * cracks. `left` and `right` are the distances to the neighbours: 1, or 0 at the frame's border. */
__attribute__((always_inline)) static inline void interpolate(const trc_picture *restrict from,
                                                              int32_t near_sign,
                                                              trc_point_run *restrict r, int begin,
                                                              int end, int left, int right) {
    static const uint8_t no_cracks[TRC_RUN_POINTS + 1];
    ptrdiff_t width = from->plane.width, first = r->y * width + r->x;
    ptrdiff_t up = r->y ? width : 0, down = r->y + 1 < from->plane.height ? width : 0;
    const int32_t *samples = from->plane.samples + first;
    const uint8_t *holes = from->plane.holes + first;
    const uint8_t *cracks = from->has_cracks ? from->cracks + first : no_cracks;
    const uint8_t *below = from->has_cracks ? cracks + down : no_cracks;
    int32_t highest = from->plane.highest, lowest = from->plane.lowest;
    int32_t border = (left == 0) | (up == 0) << 1 | (right == 0) << 2 | (down == 0) << 3;
    for (ptrdiff_t i = begin; i < end; i++) {
        int32_t from_left = samples[i] - samples[i - left],
                to_right = samples[i + right] - samples[i];
        int32_t from_up = samples[i] - samples[i - up], to_down = samples[i + down] - samples[i];
        int32_t blocked = border | holes[i - left] | holes[i - up] << 1 | holes[i + right] << 2 |
                          holes[i + down] << 3;
        int32_t own =
            cracks[i] | (cracks[i + right] & TRC_CRACK_LEFT) << 2 | (below[i] & TRC_CRACK_UP) << 2;
        int32_t nearer = (from_left * near_sign >= 0) | (from_up * near_sign >= 0) << 1 |
                         (to_right * near_sign < 0) << 2 | (to_down * near_sign < 0) << 3;
        r->cracks[i] = own & nearer & ~blocked;
        blocked |= own;
        int32_t sample = (r->samples[i] + HALF +
                          change_along(from_left, to_right, blocked & TRC_CRACK_LEFT,
                                       blocked & TRC_CRACK_RIGHT, r->shifts_x[i]) +
                          change_along(from_up, to_down, blocked & TRC_CRACK_UP,
                                       blocked & TRC_CRACK_DOWN, r->shifts_y[i])) >>
                         TRC_SUBPIXEL_BITS;
        r->centred[i] = trc_clamp32(sample, lowest, highest);
    }
}

/* The last batch overlaps the one before, which is faster than a partial batch. */
static void interpolate_middle(const trc_picture *from, int32_t near_sign, trc_point_run *r,
                               int begin, int end) {
    if (end - begin < BATCH) {
        interpolate(from, near_sign, r, begin, end, 1, 1);
        return;
    }
    for (int next = begin; next < end; next += BATCH) {
        int at = next + BATCH < end ? next : end - BATCH;
        interpolate(from, near_sign, r, at, at + BATCH, 1, 1);
    }
}

/* A surface hides a hole, and a nearer surface a farther one. */
static inline void draw_pixel(const trc_view *to, const trc_point_run *r, int i, bool hole) {
    int32_t at = r->targets[i], sample = r->centred[i], cracks = r->cracks[i];
    if (at < 0)
        return;
    if (hole) {
        to->plane.holes[at] = to->plane.holes[at] != 0;
        return;
    }
    if (!to->plane.holes[at]) {
        bool nearer = trc_is_nearer(to, sample, to->plane.samples[at]);
        if (trc_is_same_surface(to, sample, to->plane.samples[at]))
            cracks |= to->cracks[at];
        else if (!nearer)
            return;
        sample = nearer ? sample : to->plane.samples[at];
    }
    to->plane.holes[at] = 0;
    to->plane.samples[at] = sample;
    to->cracks[at] = (uint8_t)cracks;
}

/* The fast path: most pixels have no cracks, and go to adjacent targets that are still empty. */
static inline bool draw_group(const trc_view *to, const trc_point_run *r, int i,
                              const uint8_t *holes) {
    int32_t at = r->targets[i], irregular = 0;
#pragma GCC unroll 1 /* unrolled, it is not vectorised */
    for (int j = 0; j < GROUP; j++)
        irregular |= (r->targets[i + j] - j - at) | r->cracks[i + j];
    uint64_t sources, targets;
    if (irregular || at < 0)
        return false;
    memcpy(&sources, holes + i, GROUP);
    memcpy(&targets, to->plane.holes + at, GROUP);
    if (sources || targets != TRC_EMPTY * UINT64_C(0x0101010101010101))
        return false;
    memset(to->plane.holes + at, 0, GROUP);
    memcpy(to->plane.samples + at, r->centred + i, GROUP * sizeof *r->centred);
    return true;
}

static void splat(const trc_picture *reference, trc_point_run *restrict r, const trc_view *view) {
    /* The row's two ends lack a neighbour. */
    int width = reference->plane.width;
    int begin = r->x == 0, end = r->count - (r->x + r->count == width && width > 1);
    interpolate(reference, view->near_sign, r, 0, begin, 0, width > 1);
    interpolate_middle(reference, view->near_sign, r, begin, end);
    interpolate(reference, view->near_sign, r, end, r->count, 1, 0);

    const trc_view to = *view; /* a copy, which stores to the planes cannot alias */
    const uint8_t *holes = reference->plane.holes + (size_t)r->y * (size_t)width + r->x;
    for (int i = 0; i < r->count; i += GROUP)
        if (i + GROUP > r->count || !draw_group(&to, r, i, holes))
            for (int j = i; j < i + GROUP && j < r->count; j++)
                draw_pixel(&to, r, j, holes[j]);
}

#ifdef TRC_AVX2
const trc_reproject_kernels TRC_KERNEL(trc_reproject_kernels) = {trc_project_avx2, splat};
#else
static void project(const trc_projector *projector, trc_point_run *run) {
    trc_project_points(projector, run, 0, run->count);
}

const trc_reproject_kernels TRC_KERNEL(trc_reproject_kernels) = {project, splat};
#endif
