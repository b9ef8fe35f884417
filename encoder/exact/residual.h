/* The residual that brings a prediction within the request's bound. */
#ifndef TRC_ENCODER_EXACT_RESIDUAL_H
#define TRC_ENCODER_EXACT_RESIDUAL_H

#include "encoder/exact/exact.h"

/* Whether a sample of the pixels suggests that the residual is cheaper than the frame itself. */
bool trc_residual_pays(const trc_plane *frame, const trc_exact_request *request);

/* Writes each pixel's residual, and returns the quantiser step of which they are all multiples.
 * Returns 0 if the ranges of the frame and the prediction do not allow a residual. */
uint32_t trc_quantise_residual(const trc_plane *frame, const trc_exact_request *request,
                               int32_t *residual);

#endif
