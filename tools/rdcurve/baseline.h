/* Plain JPEG2000, given every advantage: the 9/7 wavelet at its best depth, holes filled smoothly,
 * and the hole mask handed to its decoder for nothing. */
#ifndef RDCURVE_BASELINE_H
#define RDCURVE_BASELINE_H

#include "tools/rdcurve/clip.h"
#include "tools/runtime/clock.h"

/* What coding one frame cost. */
typedef struct {
    double bytes, encode_seconds, decode_seconds;
} coding_cost;

/* The codestream holds (sample - lowest) / step, in `bits` bits. */
typedef struct {
    double lowest, highest, step;
    int bits;
} sample_scale;

/* A frame as JPEG2000 gets it. All zeros is an empty one. */
typedef struct {
    const io_image *depth;
    sample_scale scale;
    io_image filled; /* scaled, with its holes filled; the caller frees it */
} baseline_frame;

bool baseline_prepare(const test_clip *clip, const io_image *depth, baseline_frame *frame);

/* Codes a frame in about `bytes` and decodes it into an image of the frame's shape. */
bool baseline_code(const test_clip *clip, const baseline_frame *frame, double bytes, int levels,
                   io_image *decoded, coding_cost *cost);

/* Replaces each NaN so that the image is smooth there. */
bool fill_smoothly(float *samples, int width, int height);

#endif
