/* Predicts a view from another, by the motion between their cameras. */
#include "encoder/interview.h"

bool trc_predict_view(trc_predictor *predictor, trc_predict_job job, const trc_view_camera *from, const trc_view_camera *to, trc_buffer *section) {
    job.reference_pose = &from->pose;
    job.source_pose = &to->pose;
    const trc_picture *prediction = trc_predict(predictor, &job, &(trc_camera_motion){0}, section);
    if (prediction == job.reference)
        trc_copy_prediction(job.reference, job.canvas);
    return prediction;
}
