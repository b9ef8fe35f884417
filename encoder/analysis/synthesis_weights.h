/* How much each pixel's depth error damages the views that are rendered from it. */
#ifndef TRC_SYNTHESIS_WEIGHTS_H
#define TRC_SYNTHESIS_WEIGHTS_H

#include "common/plane.h"

/* Writes one weight of squared error for each pixel: above 0 everywhere, and 1 on average over the
 * valid pixels. color is 8-bit R G B of the plane's size. shift is how many pixels one of the
 * plane's units moves a point, to either side, in the farthest view. If the samples are distance
 * and not disparity, that holds at their mean. Allocates nothing. */
void trc_synthesis_weights(const trc_plane *depth, const uint8_t *color, size_t color_stride,
                           double shift, bool distance, float *weights);

#endif
