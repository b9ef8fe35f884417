/* Codes a frame under a rate ceiling, with a floor on its quality. A frame that misses the floor
 * borrows from later ones; where it cannot, a bitrate drops it and bits per pixel refuse it. */
#ifndef TRC_CEILING_H
#define TRC_CEILING_H

#include "encoder/mode_decision.h"

/* As trc_decide_mode, but fails with TERRACE_ERROR_RATE in place of finding nothing. A dropped
 * frame is marked in job->header. *needed carries over between frames, from 0: about the bytes that
 * the floor takes, while that is more than a frame's target. */
terrace_status trc_decide_under_ceiling(trc_frame_coder *coder, trc_frame_job *job, double peak,
                                        double *needed, terrace_error *error);

#endif
