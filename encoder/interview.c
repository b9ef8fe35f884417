/* Predicts a view from another. The cameras give the map, and the depth then corrects it. */
#include "encoder/interview.h"

#include "encoder/motion/refine.h"

bool trc_predict_view(trc_predict_job job, const trc_view_camera *from, const trc_view_camera *to,
                      trc_buffer *section) {
    trc_view_warp warp = trc_warp_of_rig(from, to, job.reference, TRC_WARP_STEP);
    if (!trc_refine_warp(&warp, &job))
        return false;
    trc_buffer_clear(section);
    trc_coder coder = trc_coder_writer(section);
    trc_code_view_warp(&coder, &warp);
    trc_coder_finish(&coder);
    if (section->failed)
        return false;
    trc_decode_view_warp(section->data, section->size, job.reference, job.canvas);
    return true;
}

bool trc_views_agree(const trc_picture *prediction, const trc_plane *source) {
    enum { POINTS = 3000 };
    if (!trc_is_warped(trc_picture_cracks(prediction)))
        return false;
    size_t pixels = trc_plane_pixels(source), valid = 0, equal = 0;
    for (size_t i = 0; i < pixels; i += pixels / POINTS | 1) {
        valid += !source->holes[i];
        equal += !source->holes[i] && prediction->plane.samples[i] == source->samples[i];
    }
    return 2 * equal > valid;
}
