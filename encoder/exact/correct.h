/* Corrections that bring a prediction within the request's bound. */
#ifndef TRC_ENCODER_CORRECT_H
#define TRC_ENCODER_CORRECT_H

#include "encoder/exact/exact.h"

/* Whether a sample of rows suggests that corrections are cheaper than the frame itself. */
bool trc_corrections_pay(const trc_plane *frame, const trc_exact_request *request);

/* Writes each pixel's correction, and returns the step of which they are all multiples. Returns 0
 * if the range is too wide for them. */
uint32_t trc_find_corrections(const trc_plane *frame, const trc_exact_request *request,
                              int32_t *corrections);

#endif
