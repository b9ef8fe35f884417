/* Makes a frame ready for the surface tools: their view of it, its segments and its weights. */
#include <stdlib.h>

#include "encoder/pipeline/state.h"
#include "encoder/settings.h"
#include "encoder/synthesis_weights.h"

static terrace_status narrow_source(trc_pipeline *pipeline) {
    const trc_plane *plane = pipeline->job->source;
    pipeline->source = trc_surface_view(plane);
    if (trc_suits_surfaces(plane))
        return TERRACE_OK;
    size_t pixels = trc_plane_pixels(plane);
    if (!TRC_ENSURE(pipeline->narrowed, calloc(pixels, sizeof(int32_t))))
        return TERRACE_ERROR_MEMORY;
    int shift = trc_surface_shift(plane);
    for (size_t i = 0; i < pixels; i++)
        pipeline->narrowed[i] =
            plane->holes[i] ? 0 : (int32_t)(((int64_t)plane->samples[i] - plane->lowest) >> shift);
    pipeline->source.samples = pipeline->narrowed;
    return TERRACE_OK;
}

/* The paper's regions are used as they are. The default profile is only offered them, and where
 * it has time and no colour, the creases between planes. */
static terrace_status segment(trc_pipeline *pipeline, int32_t *idle, terrace_error *error) {
    const terrace_image *image = pipeline->job->image;
    bool paper = pipeline->settings->profile == TERRACE_PROFILE_PAPER;
    terrace_segment_settings settings = pipeline->settings->segmentation;
    if (settings.method == TERRACE_METHOD_AUTO && !paper && !image->color)
        settings.method = TERRACE_METHOD_PLANES;
    size_t pixels = trc_plane_pixels(&pipeline->source);
    if (!TRC_ENSURE(pipeline->segmenter,
                    trc_segmenter_create(pipeline->info, pipeline->settings->threads)) ||
        !TRC_ENSURE(pipeline->labels, calloc(pixels, sizeof(uint16_t))) ||
        !TRC_ENSURE(pipeline->segment_cracks, calloc(pixels, 1)))
        return TERRACE_ERROR_MEMORY;

    int regions;
    TRC_TRY(trc_segment(pipeline->segmenter, &settings, image,
                        (int32_t *[]){idle, pipeline->spare_samples}, pipeline->labels, &regions,
                        error));
    uint8_t *cracks = pipeline->segment_cracks;
    if (paper) {
        trc_labels_to_cracks(pipeline->labels, &pipeline->source, cracks);
        pipeline->request.fixed_cracks = cracks;
    } else {
        trc_segment_offer(pipeline->segmenter, pipeline->labels, &pipeline->source, cracks);
        pipeline->request.offered_cracks = cracks;
    }
    trc_clear_seams(cracks, &pipeline->source, pipeline->slices);
    return TERRACE_OK;
}

static terrace_status weigh(trc_pipeline *pipeline) {
    /* A float plane's samples do not count from zero, so their ratios say nothing. */
    bool distance = pipeline->info->camera.meaning == TERRACE_MEANING_LINEAR &&
                    pipeline->info->format.type != TERRACE_F32;
    const terrace_image *image = pipeline->job->image;
    if (!TRC_ENSURE(pipeline->weights, calloc(trc_plane_pixels(&pipeline->source), sizeof(float))))
        return TERRACE_ERROR_MEMORY;
    trc_synthesis_weights(&pipeline->source, image->color, image->color_stride,
                          pipeline->settings->shift * pipeline->job->unit, distance,
                          pipeline->weights);
    pipeline->request.weights = pipeline->weights;
    return TERRACE_OK;
}

terrace_status trc_pipeline_start(trc_pipeline *pipeline, const trc_values_job *job, int32_t *idle,
                                  terrace_error *error) {
    const terrace_settings *settings = pipeline->settings;
    pipeline->job = job;
    pipeline->request = (trc_surface_job){.source = &pipeline->source,
                                          .effort = settings->effort,
                                          .predicted_cracks = trc_picture_cracks(job->prediction),
                                          .step_hint = job->step_hint,
                                          .loose = job->loose};
    if (job->prediction && trc_suits_surfaces(job->source))
        pipeline->request.prediction = &job->prediction->plane;
    TRC_TRY(narrow_source(pipeline));
    if (!trc_is_lossy(settings) && !trc_forces_jpeg2000(settings))
        return TERRACE_OK;
    if (trc_wants_segments(settings, job->image->color))
        TRC_TRY(segment(pipeline, idle, error));
    return settings->tune == TERRACE_TUNE_SYNTHESIS ? weigh(pipeline) : TERRACE_OK;
}
