/* Fits a prediction from another view to the regions of the frame being coded. Its edges lie a
 * little off the true ones, and where the other view saw nothing it is only a guess. Both would
 * put one surface's depth into another's region, which costs more than no prediction at all. */
#include "common/pyramid/warped.h"

#include "common/dsp/scan.h"
#include "common/motion/flags.h"
#include "common/pyramid/kernels.h"

enum { REACH = 4 }; /* pixels: more corrects more edges, but drops more that is right */

/* Drops the pixels from this one to the closed side beyond it, if that is within reach. */
static void drop_sliver(const trc_level *pixels, int32_t *values, ptrdiff_t first, int side) {
    ptrdiff_t stride = pixels->strides[side], count = 0;
    while (count < REACH && !(pixels->closed[first + count * stride] & (1 << side | TRC_HOLE)))
        count++;
    for (ptrdiff_t i = 0; count < REACH && i <= count; i++)
        values[first + i * stride] |= TRC_GUESSED;
}

/* The pixels between a predicted edge and a boundary near it belong to the wrong surface. */
static void drop_slivers(const trc_level *pixels, int32_t *values, const uint8_t *flags) {
    static const uint8_t EDGES[] = {
        [TRC_LEFT] = TRC_CRACK_LEFT | TRC_STEP_LEFT, [TRC_UP] = TRC_CRACK_UP | TRC_STEP_UP};
    ptrdiff_t count = pixels->cells;
    for (ptrdiff_t at = 0; (at = trc_scan(flags, at, count, TRC_ANY_EDGE)) < count; at++)
        for (int side = TRC_LEFT; side <= TRC_UP; side += 2)
            if (flags[at] & EDGES[side] && !(pixels->closed[at] & (1 << side | TRC_HOLE))) {
                drop_sliver(pixels, values, at, side ^ 1);
                drop_sliver(pixels, values, at + pixels->strides[side], side);
            }
}

/* A predicted hole has no sample, so its guess is the pixel before it. */
static void guess_gaps(int32_t *values, const uint8_t *gaps, ptrdiff_t count) {
    for (ptrdiff_t at = 1; (at = trc_scan(gaps, at, count, 1)) < count; at++)
        values[at] = values[at - 1] | TRC_GUESSED;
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
    guess_gaps(values, gaps, count);
    if (has_cracks)
        drop_slivers(shape->levels, values, flags);
    trc_inpaint(shape, reference, frame->samples);
    /* The other view's samples were rounded, and this view's will be rounded elsewhere. */
    trc_pyramid_kernels_for(shape->simd)
        ->smooth(shape->levels, values, 1 << shift >> 1, frame->samples);
}
