/* What either sample encoder is prepared with. */
#ifndef TRC_ENCODER_SAMPLES_JOB_H
#define TRC_ENCODER_SAMPLES_JOB_H

#include "common/samples_header.h"

/* The arrays are borrowed from a prepare until its last pass. */
typedef struct {
    const trc_plane *source;
    trc_side_info side;
    int32_t *decoded; /* a plane, which each pass fills with what the decoder will get */
    int32_t *scratch; /* another; the pyramid needs it only with weights */

    /* For the pyramid alone. */
    const float *weights; /* of each pixel's squared error, or NULL */
    const float *targets; /* with weights: what errors count from, if not the source */
    bool bridged;
} trc_samples_job;

#endif
