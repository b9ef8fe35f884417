/* Predicts a view from another view of the same frame. */
#ifndef TRC_INTERVIEW_H
#define TRC_INTERVIEW_H

#include "common/motion/views.h"
#include "encoder/motion/predict.h"

/* Replaces `section`, and leaves in job.canvas what trc_decode_view_motion makes of it. Returns false
 * when memory runs out. */
bool trc_predict_view(trc_predictor *predictor, trc_predict_job job, const trc_view_camera *from, const trc_view_camera *to, trc_buffer *section);

#endif
