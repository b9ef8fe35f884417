/* Codes a frame under a rate ceiling, with a floor on its quality. A frame that misses the floor
 * borrows from later ones; where it cannot, a bitrate drops it and bits per pixel refuse it. */
#ifndef TRC_CEILING_H
#define TRC_CEILING_H

#include "encoder/view_shares.h"

/* As trc_code_views, but fails with TERRACE_ERROR_RATE in place of finding nothing, and may change
 * the plan to a dropped frame. *needed carries over between frames, from 0: about the bytes that
 * the floor takes, while that is more than a frame's target. */
terrace_status trc_code_under_ceiling(trc_stream *stream, trc_frame_plan *plan, double *needed,
                                      trc_frame_outcome *outcome, terrace_error *error);

#endif
