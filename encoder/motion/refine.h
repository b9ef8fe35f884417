/* Corrects the map between two views by their depth. */
#ifndef TRC_MOTION_REFINE_H
#define TRC_MOTION_REFINE_H

#include "common/motion/views.h"
#include "encoder/motion/predict.h"

/* Changes the map's shift and parallax where the job's source then fits clearly better.
 * Returns false when memory runs out. */
bool trc_refine_warp(trc_view_warp *warp, const trc_predict_job *job);

#endif
