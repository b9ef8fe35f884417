/* Chooses the camera motion of a packet. */
#ifndef TRC_MOTION_CAMERA_H
#define TRC_MOTION_CAMERA_H

#include "encoder/motion/align.h"
#include "encoder/motion/predict.h"

/* Differences smaller than this cost a frame of the job's quality next to nothing. */
static inline double trc_motion_noise(double tolerance) {
    return 1 + 2 * tolerance;
}

/* Finds the motion, as a change from `last` that trc_code_camera_motion can code. Returns false if
 * a still camera predicts about as well. */
bool trc_find_camera_motion(trc_mipmaps *maps, const terrace_stream_info *info,
                            const trc_predict_job *job, const trc_camera_motion *last,
                            trc_camera_motion *motion);

#endif
