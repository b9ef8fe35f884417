/* The pipeline's memory, and what its steps in pipeline/ share. */
#include <stdlib.h>

#include "encoder/pipeline/state.h"

trc_pipeline *trc_pipeline_create(const terrace_stream_info *info, const terrace_settings *settings,
                                  int slices) {
    trc_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline)
        return NULL;
    *pipeline = (trc_pipeline){.info = info, .settings = settings, .slices = slices};
    pipeline->surfaces = trc_sliced_surface_create(slices, settings->threads);
    pipeline->spare_samples =
        calloc((size_t)info->format.width * (size_t)info->format.height, sizeof(int32_t));
    if (pipeline->surfaces && pipeline->spare_samples)
        return pipeline;
    trc_pipeline_destroy(pipeline);
    return NULL;
}

void trc_pipeline_destroy(trc_pipeline *pipeline) {
    if (!pipeline)
        return;
    trc_sliced_surface_destroy(pipeline->surfaces);
    trc_segmenter_destroy(pipeline->segmenter);
    free(pipeline->labels);
    free(pipeline->segment_cracks);
    free(pipeline->weights);
    free(pipeline->narrowed);
    free(pipeline->spare_samples);
    trc_buffer_free(&pipeline->scratch);
    free(pipeline);
}

int32_t *trc_pipeline_spare_samples(const trc_pipeline *pipeline) {
    return pipeline->spare_samples;
}

trc_surface_job trc_pipeline_request(const trc_pipeline *pipeline, int spacing) {
    const trc_values_job *job = pipeline->job;
    trc_surface_job request = pipeline->request;
    request.spacing = spacing;
    request.scratch = pipeline->spare_samples;
    request.goal = job->byte_target ? TRC_GOAL_BYTES : TRC_GOAL_SQUARED_ERROR;
    request.target = job->byte_target ? (double)job->byte_target : job->squared_error;
    return request;
}

terrace_status trc_take_surface(const trc_surface *surface, trc_candidate *candidate) {
    size_t pixels = trc_plane_pixels(&surface->decoded);
    candidate->coding = TRC_CODING_SURFACE;
    candidate->step = surface->step;
    trc_buffer_clear(&candidate->regions);
    trc_buffer_clear(&candidate->samples);
    trc_buffer_append(&candidate->regions, surface->regions.data, surface->regions.size);
    trc_buffer_append(&candidate->samples, surface->samples.data, surface->samples.size);
    if (surface->regions.size)
        memcpy(candidate->cracks, surface->cracks, pixels);
    if (surface->decoded.samples != candidate->decoded)
        memcpy(candidate->decoded, surface->decoded.samples, pixels * sizeof(int32_t));
    return candidate->regions.failed || candidate->samples.failed ? TERRACE_ERROR_MEMORY
                                                                  : TERRACE_OK;
}

void trc_pipeline_widen(const trc_pipeline *pipeline, trc_candidate *candidate) {
    trc_plane decoded = *pipeline->job->source;
    decoded.samples = candidate->decoded;
    trc_widen_surface(&decoded);
}

double trc_pipeline_cost(const trc_pipeline *pipeline, const int32_t *decoded) {
    const trc_plane *source = pipeline->job->source;
    const float *weights = pipeline->request.weights;
    return weights ? trc_weighted_error(source, decoded, weights)
                   : trc_measure_plane(source, decoded).squared;
}
