/* Finds the motion between two frames, and makes the prediction that the decoder will. */
#ifndef TRC_MOTION_PREDICT_H
#define TRC_MOTION_PREDICT_H

#include "common/motion/motion.h"

typedef struct {
    const trc_picture *reference; /* the last frame as decoded; its plane and cracks are read */
    const trc_plane *source;      /* of the reference's range, within TRC_SURFACE_BITS */
    double tolerance;             /* about the RMS error that the frame will have; 0 if lossless */
    bool fast;                    /* a shorter search for the camera's motion */
    bool lossless;                /* the bytes go to surfaces, and not to edges */
    bool moves_blocks;            /* search for the motion of blocks too */
    /* Optional: what the caller knows of the camera. */
    const terrace_stream_info *info; /* in place of the predictor's, as for another view */
    const terrace_pose *reference_pose, *source_pose;
    const trc_float_map *map;
    trc_picture *canvas; /* receives the prediction; its arrays are allocated if it has none */
} trc_predict_job;

typedef struct trc_predictor trc_predictor;

/* Copies info. Only the format must be set. */
trc_predictor *trc_predictor_create(const terrace_stream_info *info);
void trc_predictor_destroy(trc_predictor *predictor);

/* Replaces `section` with the motion, and returns the prediction: the reference itself, or the
 * canvas until its next use. *last is the camera's motion as last coded, all
 * zeros after a key frame, and is updated. Returns NULL when memory runs out. */
const trc_picture *trc_predict(trc_predictor *predictor, const trc_predict_job *job,
                               trc_camera_motion *last, trc_buffer *section);

/* A quick estimate of the source's bits given the prediction, over its bits alone. */
double trc_prediction_cost(const trc_plane *prediction, const trc_plane *source, double tolerance);

#endif
