/* Makes pairs of views for training. */
#include "tools/train/views.h"

#include <stdlib.h>

#include "tools/scene/noise.h"
#include "tools/train/frames.h"

bool allocate_canvas(trc_picture *canvas, const trc_plane *like) {
    size_t pixels = trc_plane_pixels(like);
    *canvas = (trc_picture){.plane = *like, .cracks = malloc(pixels)};
    canvas->plane.samples = malloc(pixels * sizeof *like->samples);
    canvas->plane.holes = malloc(pixels);
    return canvas->cracks && canvas->plane.samples && canvas->plane.holes;
}

static void copy_plane(trc_plane *to, const trc_plane *from) {
    memcpy(to->samples, from->samples, trc_plane_pixels(from) * sizeof *from->samples);
    memcpy(to->holes, from->holes, trc_plane_pixels(from));
}

/* Fetches each pixel from a place that two scales of noise move. Rigs are mostly level, so their
 * views differ less along columns. */
static void shake(trc_plane *to, const trc_plane *from, unsigned short random[3]) {
    static const float SCALES[2] = {2.5F, 30}, MAX_SIZES[2] = {1, 1.4F}; /* pixels */
    uint32_t seed = (uint32_t)nrand48(random);
    float sizes[2], vertical = (float)erand48(random);
    for (int s = 0; s < 2; s++)
        sizes[s] = MAX_SIZES[s] * (float)erand48(random);
    for (int y = 0; y < to->height; y++)
        for (int x = 0; x < to->width; x++) {
            float move[2] = {0};
            for (uint32_t i = 0; i < 4; i++)
                move[i / 2] += sizes[i % 2] *
                               noise2(seed + i, (float)x / SCALES[i % 2], (float)y / SCALES[i % 2]);
            int64_t at = trc_clamp(y + lrintf(vertical * move[1]), 0, to->height - 1) * to->width +
                         trc_clamp(x + lrintf(move[0]), 0, to->width - 1);
            to->samples[y * to->width + x] = from->samples[at];
            to->holes[y * to->width + x] = from->holes[at];
        }
}

/* Each gap takes the farther end of its row, as is usual before rendering. */
static void fill_holes(trc_plane *plane, bool linear) {
    for (int y = 0; y < plane->height; y++) {
        int32_t *samples = plane->samples + (ptrdiff_t)y * plane->width;
        uint8_t *holes = plane->holes + (ptrdiff_t)y * plane->width;
        for (int first = 0, end; first < plane->width; first = end + 1) {
            for (end = first; end < plane->width && holes[end];)
                end++;
            if (end - first == plane->width)
                break;
            bool before =
                end == plane->width || (first > 0 && (samples[first - 1] > samples[end]) == linear);
            for (int x = first; x < end; x++) {
                samples[x] = samples[before ? first - 1 : end];
                holes[x] = 0;
            }
        }
    }
}

bool imitate_disagreement(trc_plane *other, trc_plane *own, bool linear, unsigned short random[3]) {
    trc_picture copy;
    bool done = allocate_canvas(&copy, other);
    if (done && random_below(random, 3)) {
        copy_plane(&copy.plane, other);
        shake(other, &copy.plane, random);
    }
    if (random_below(random, 3)) {
        fill_holes(other, linear);
        fill_holes(own, linear);
    }
    trc_picture_free(&copy);
    return done;
}

bool imitate_view(trc_plane *other, trc_plane *own, trc_view_warp *back, unsigned short random[3]) {
    static const double MAX_SHIFT = 0.15; /* at the mean depth, over the frame's side */
    /* Recorded frames of 16 bits are a sensor's, and those of 8 are disparities. */
    trc_view_warp away = {.linear = own->highest > UINT8_MAX,
                          .depth_bits = ilogb(frame_mean(own) + 1),
                          .precision = TRC_WARP_BITS - trc_warp_side_bits(own) - 3};
    away.matrix[random_below(random, 6) == 0][3] =
        (int32_t)(TRC_WARP_ONE * MAX_SHIFT * (erand48(random) - 0.5));
    *back = away;
    for (int axis = 0; axis < 2; axis++)
        back->matrix[axis][3] = -away.matrix[axis][3];
    trc_picture moved;
    bool done = allocate_canvas(&moved, other);
    if (done) {
        trc_warp_view(&away, &(trc_picture){.plane = *other}, &moved, trc_simd_best());
        copy_plane(other, &moved.plane);
    }
    trc_picture_free(&moved);
    return done && imitate_disagreement(other, own, away.linear, random);
}
