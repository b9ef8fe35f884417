/* Sets up the encoder's tools for each frame that is drawn, and has a task record it. */
#include "encoder/motion/predict.h"
#include "encoder/motion/refine.h"
#include "tools/runtime/message.h"
#include "tools/train/table.h"
#include "tools/train/views.h"

static const trc_picture *predict_view(recorder *r, const trc_predict_job *job) {
    trc_view_warp warp = *r->warp;
    if ((!r->canvas.cracks && !allocate_canvas(&r->canvas, r->frame)) ||
        !trc_refine_warp(&warp, job))
        return NULL;
    trc_warp_view(&warp, job->reference, &r->canvas, trc_simd_best());
    return &r->canvas;
}

const trc_picture *recorder_predict(recorder *r, const trc_picture *reference, double tolerance) {
    trc_predict_job job = {
        .reference = reference, .source = r->frame, .tolerance = tolerance, .canvas = &r->canvas};
    if (r->warp)
        return predict_view(r, &job);
    terrace_stream_info info = {.format = {r->frame->width, r->frame->height, .type = TERRACE_U16}};
    trc_predictor *predictor = trc_predictor_create(&info);
    const trc_picture *prediction =
        predictor ? trc_predict(predictor, &job, &(trc_camera_motion){0}, &r->message) : NULL;
    trc_predictor_destroy(predictor);
    return prediction;
}

static bool record_frame(const training_task *task, const frame_loader *loader, recorder r) {
    int width = loader->frame.width, height = loader->frame.height;
    r.frame = &loader->frame;
    r.previous = loader->paired ? &loader->previous : NULL;
    r.warp = loader->views ? &loader->warp : NULL;
    r.pool = (trc_pool){.width = width, .height = height};
    r.boundaries = trc_boundaries_create(width, height);
    bool done = r.boundaries && task->record(&r) && !r.message.failed;
    trc_pool_free(&r.pool);
    trc_boundaries_destroy(r.boundaries);
    trc_picture_free(&r.canvas);
    trc_buffer_free(&r.message);
    return done || cli_out_of_memory();
}

bool record_examples(const training_task *task, frame_loader *loader, recorder shared,
                     size_t count) {
    for (size_t end = shared.examples->added + count; shared.examples->added < end;)
        if (!frames_draw(loader, &task->mix) || !record_frame(task, loader, shared))
            return false;
    return true;
}
