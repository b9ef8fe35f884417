/* Renderers disagree most about silhouettes: which pixel covers which, and what fills a gap. An
 * error there that the viewer does not show may ruin another renderer's view, so it has a price of
 * its own, which stops growing at half a pixel. */
#ifndef TRC_SYNTHESIS_SILHOUETTES_H
#define TRC_SYNTHESIS_SILHOUETTES_H

#include "common/dsp/minmax.h"
#include "encoder/synthesis/viewer.h"

/* Fills a plane with each pixel's weight, from the colour contrast with what it would cover. */
void trc_weigh_silhouettes(const trc_viewer *viewer, const terrace_image *image, float *weights);

/* What a weight multiplies, for an error of so many pixels of disparity. */
static inline float trc_silhouette_error(float error) {
    return trc_minf(error * error, 0.25F);
}

#endif
