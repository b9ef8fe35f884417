/* Hands what the surfaces leave to JPEG2000, for trc_add_residual. */
#ifndef TRC_RESIDUAL_H
#define TRC_RESIDUAL_H

#include "common/buffer.h"
#include "common/plane.h"
#include "common/terrace.h"

typedef enum {
    TRC_RESIDUAL_MAX_ERROR,     /* no sample is further off than the target */
    TRC_RESIDUAL_SQUARED_ERROR, /* few bytes, with a summed squared error of at most the target */
    TRC_RESIDUAL_BYTES          /* little error, in at most the target's bytes */
} trc_residual_goal;

typedef struct {
    const trc_plane *source; /* fit for the surface tools */
    const int32_t *surface;  /* what the decoder has before the residual */
    trc_residual_goal goal;
    double target;
    int passes;  /* to meet a squared error */
    int spacing; /* of the surface's grid */
    trc_buffer *scratch;
    double slack; /* bytes that may go unused */
} trc_residual_job;

/* Replaces `out` with the part, and writes the decoder's samples after it. The part is empty only
 * if none fits the bytes. Fails only for lack of memory. */
terrace_status trc_encode_residual(const trc_residual_job *job, trc_buffer *out, int32_t *decoded);

#endif
