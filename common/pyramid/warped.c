/* Fits a prediction from another view to the regions of the frame being coded. Its edges lie a
 * little off the true ones, and where the other view saw nothing it is only a guess. Both would
 * put one surface's depth into another's region, which costs more than no prediction at all. */
#include "common/pyramid/warped.h"

#include "common/dsp/scan.h"
#include "common/motion/flags.h"
#include "common/pyramid/kernels.h"

/* A patch is a set of known pixels that are connected across no crack and no predicted edge. A
 * sliver is a patch that is small for the length of the predicted edges that cut it off from its
 * region. Wider slivers correct more edges, and lose more thin objects. */
enum { MAX_SLIVER_WIDTH = 8, MAX_SLIVER_PIXELS = 2048 };

/* A patch with fewer closed sides than this allows is a thin object whose edges were not coded. */
enum { MAX_EDGES_PER_SIDE = 8 };

/* More flags above a value's bits: the pixel's patch is being traced, is kept, or is a sliver. */
enum { TRACED = TRC_GUESSED << 1, KEPT = TRC_GUESSED << 2, SLIVER = TRC_GUESSED << 3 };

typedef struct {
    int32_t *values;
    const trc_level *pixels;
    const uint8_t *predicted_cracks;
} patches;

static bool has_predicted_edge(const patches *p, int32_t pixel, int side) {
    int32_t owner = side & 1 ? pixel + p->pixels->strides[side] : pixel;
    return p->predicted_cracks[owner] &
           (side < TRC_UP ? TRC_CRACK_LEFT | TRC_STEP_LEFT : TRC_CRACK_UP | TRC_STEP_UP);
}

/* Judges the patch of a pixel, unless that has been done. Tracing stops as soon as the patch proves
 * too large, so a pixel is traced at most once. */
static void judge_patch(const patches *p, int32_t seed) {
    int32_t members[MAX_SLIVER_PIXELS + 4], count = 0, edges = 0, closed = 0;
    if (p->values[seed] > TRC_VALUE_MASK)
        return;
    members[count++] = seed;
    p->values[seed] |= TRACED;
    bool large = false;
    for (int32_t next = 0; next < count && !large; next++) {
        int32_t pixel = members[next];
        for (int side = 0; side < 4; side++) {
            int32_t other = pixel + p->pixels->strides[side];
            closed += p->pixels->closed[pixel] >> side & 1;
            if (p->pixels->closed[pixel] >> side & 1 || p->values[other] & TRC_GUESSED)
                continue;
            if (has_predicted_edge(p, pixel, side)) {
                edges++;
            } else if (p->values[other] <= TRC_VALUE_MASK) {
                p->values[other] |= TRACED;
                members[count++] = other;
            } else {
                large |= (p->values[other] & KEPT) != 0;
            }
        }
        large |= count > MAX_SLIVER_PIXELS;
    }
    bool sliver =
        !large && count <= MAX_SLIVER_WIDTH * edges && edges <= MAX_EDGES_PER_SIDE * closed;
    for (int32_t i = 0; i < count; i++)
        p->values[members[i]] |= sliver ? SLIVER : KEPT;
}

static void drop_slivers(const patches *p) {
    int32_t count = p->pixels->cells;
    for (ptrdiff_t at = 0; (at = trc_scan(p->predicted_cracks, at, count, TRC_ANY_EDGE)) < count;
         at++)
        for (int side = TRC_LEFT; side <= TRC_UP; side += 2)
            if (!(p->pixels->closed[at] & (1 << side | TRC_HOLE)) &&
                has_predicted_edge(p, (int32_t)at, side)) {
                judge_patch(p, (int32_t)at);
                judge_patch(p, (int32_t)at + p->pixels->strides[side]);
            }
    int32_t *values = p->values;
    for (int32_t i = 0; i < count; i++)
        values[i] =
            (values[i] & (TRC_GUESSED | TRC_VALUE_MASK)) | (values[i] & SLIVER ? TRC_GUESSED : 0);
}

void trc_make_warped_reference(const trc_shape *shape, const trc_field *reference,
                               const trc_plane *frame, const trc_side_info *side) {
    int shift = trc_value_shift(frame);
    int32_t lowest = frame->lowest, highest = frame->highest, count = shape->levels->cells;
    const int32_t *samples = side->prediction->samples;
    const uint8_t *gaps = side->prediction->holes, *holes = frame->holes,
                  *flags = side->predicted_cracks;
    int32_t *values = side->reference;
    /* Without cracks, inpainting would make a ramp of every edge, so the guesses stay. */
    bool has_cracks = trc_scan(side->cracks, 0, count, TRC_BOTH_CRACKS) < count;
    uint8_t unseen = has_cracks ? TRC_UNSEEN : 0;
    for (int32_t i = 0; i < count; i++)
        values[i] = trc_clamp32(samples[i], lowest, highest) << shift |
                    (gaps[i] | holes[i] | (flags[i] & unseen) ? TRC_GUESSED : 0);
    if (has_cracks)
        drop_slivers(&(patches){values, shape->levels, flags});
    trc_inpaint(shape, reference, frame->samples);
    /* The other view's samples were rounded, and this view's will be rounded elsewhere. */
    trc_pyramid_kernels_for(shape->simd)
        ->smooth(shape->levels, values, 1 << shift >> 1, frame->samples);
}
