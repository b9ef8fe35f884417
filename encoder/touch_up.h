/* Shares a frame's bytes between its surface and its touch-ups. */
#ifndef TRC_TOUCH_UP_H
#define TRC_TOUCH_UP_H

#include "encoder/sliced_surface.h"

/* As trc_encode_surface, for a job with weights and a goal in bytes, which the touch-ups in `out`
 * then share. `weights` are the job's own, and are evened out as far as its errors will be large.
 * `shift` is as for trc_synthesis_weights. If `out` comes back with any bytes, the surface's
 * decoded samples are in `touched`. */
terrace_status trc_encode_touched_surface(trc_sliced_surface *encoder, const trc_surface_job *job,
                                          float *weights, double shift, trc_surface *surface,
                                          int32_t *touched, trc_buffer *out);

#endif
