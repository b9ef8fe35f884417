/* Residual mode, in which the decoded levels are added to a prediction. */
#ifndef TRC_EXACT_RESIDUAL_H
#define TRC_EXACT_RESIDUAL_H

#include "common/plane.h"

/* An activity class is a roughness from 0 to 7, plus a flag where the prediction is curved. */
enum { TRC_ROUGHNESS_MASK = 7, TRC_CONVEX = 8, TRC_CONCAVE = 16 };

/* The frame with the range that its residual can span. At the widest, residuals wrap at 32 bits. */
trc_plane trc_with_residual_range(const trc_plane *frame);

/* Gives each pixel an activity class, because residuals gather where the prediction is rough.
 * Roughness is relative to `spacing`, the distance between the residual's levels. */
void trc_classify_activity(const trc_plane *prediction, uint32_t spacing, uint8_t *classes);

/* Adds the prediction to the residual in frame->samples, and clamps to the frame's range. A hole in
 * the prediction takes the last valid sample in raster order. */
void trc_add_prediction(const trc_plane *prediction, trc_plane *frame);

#endif
