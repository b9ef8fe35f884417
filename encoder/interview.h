/* Predicts a view from another view of the same frame. */
#ifndef TRC_INTERVIEW_H
#define TRC_INTERVIEW_H

#include "encoder/motion/predict.h"
#include "encoder/motion/rig.h"

/* Replaces `section`, and leaves in job.canvas, which must have its arrays, what
 * trc_decode_view_warp makes of it. Returns false when memory runs out. */
bool trc_predict_view(trc_predict_job job, const trc_view_camera *from, const trc_view_camera *to,
                      trc_buffer *section);

/* Whether this is a prediction from another view, and has most of the source's samples exactly. It
 * may be NULL. */
bool trc_views_agree(const trc_picture *prediction, const trc_plane *source);

#endif
