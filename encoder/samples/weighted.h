/* The pyramid's decisions where pixels have weights. A node's target is then not its pixels' mean:
 * a part that matters little may be left wrong, or made wrong, so that the rest comes out right. */
#ifndef TRC_ENCODER_SAMPLES_WEIGHTED_H
#define TRC_ENCODER_SAMPLES_WEIGHTED_H

#include "common/pyramid/pyramid.h"
#include "encoder/samples/job.h"

typedef struct {
    trc_pyramid_chooser chooser; /* first, so that its functions can find the rest */
    const trc_pyramid *pyramid;
    trc_samples_job job;

    /* What a node and all below it will cost is weight * (value - target)^2, but for a constant. */
    trc_field targets;
    float *weights[TRC_MAX_LEVELS];
    /* A node's predicted value less its parent's, as recent passes had it. */
    float *offsets[TRC_MAX_LEVELS];
    int passes; /* over this shape */
    trc_buffer memory;

    float step, lambda;
    const trc_detail_context *detail; /* of the index that is asked for next, if it is a detail */
} trc_weighted_chooser;

/* Follows trc_pyramid_prepare. All zeros is a new chooser. Returns false for lack of memory. */
bool trc_weighted_prepare(trc_weighted_chooser *chooser, const trc_pyramid *pyramid,
                          const trc_samples_job *job);

/* Precedes each pass, and reads the job's weights anew. `lambda` is in squared steps. */
void trc_weighted_plan(trc_weighted_chooser *chooser, int64_t step, float lambda);

void trc_weighted_free(trc_weighted_chooser *chooser);

#endif
