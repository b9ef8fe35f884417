/* Searches for the region map and the quantiser step that meet a surface's goal at the least cost.
 */
#ifndef TRC_SEARCH_H
#define TRC_SEARCH_H

#include "common/pool.h"
#include "encoder/surface/job.h"

/* For frames of one size. All zeros but for the first three fields is ready for use. */
typedef struct {
    int slices; /* of a job that is sliced */
    int threads;
    trc_pool *pool;
    struct trc_sliced_trials *trials[2]; /* whole and sliced */
    trc_surface best;
} trc_surface_encoder;

void trc_surface_encoder_free(trc_surface_encoder *encoder);

/* Fails only for lack of memory. The result depends on the job and the count of slices alone. */
terrace_status trc_encode_surface(trc_surface_encoder *encoder, const trc_surface_job *job,
                                  trc_surface *surface);

#endif
