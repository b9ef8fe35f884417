/* Stops a surface at a coarse grid, and hands the rest to JPEG2000. */
#include "encoder/pipeline/state.h"
#include "encoder/residual.h"
#include "encoder/settings.h"

enum {
    PAPER_SPACING = 8,
    REFILLS = 2,
    RIVAL_EFFORT = 4, /* of a grid that only competes with a refined one, and seldom wins */
    SURVEY_EFFORT = 3 /* of a run that only finds the quantiser step */
};

/* The grid's quantiser step under a residual, over the step at which refining would stop. */
#define HAND_OVER_STEP 0.9
/* And over the width of an error bound, where the residual is not truncated. */
#define BOUNDED_STEP 2.0
/* Under a byte target, the most that regions and samples take before a residual that must follow.
 */
#define SURFACE_SHARE 0.9
/* A grid within this factor of the squared error is steered to it: JPEG2000's first bytes buy
 * little. */
#define SURFACE_REACH 1.1
#define BYTE_SLACK 0.02 /* of a byte target, that may go unused */

/* The error that every sample may have, as the surface tools see it. */
static double uniform_bound(const trc_values_job *job) {
    const trc_plane *source = job->source;
    const trc_bounds *bounds = &job->bounds;
    int64_t reach = bounds->max_error;
    for (size_t i = 0, pixels = bounds->least ? trc_plane_pixels(source) : 0; i < pixels; i++) {
        if (source->holes[i])
            continue;
        if (bounds->least[i] > source->lowest)
            reach = trc_clamp((int64_t)source->samples[i] - bounds->least[i], 0, reach);
        if (bounds->most[i] < source->highest)
            reach = trc_clamp((int64_t)bounds->most[i] - source->samples[i], 0, reach);
    }
    /* Widening drops up to a unit of the narrow plane. */
    int shift = trc_surface_shift(source);
    return (double)trc_clamp((reach >> shift) - (shift > 0), 0, 1 << TRC_SURFACE_BITS);
}

terrace_status trc_pipeline_add_residual(trc_pipeline *pipeline, const trc_surface *surface,
                                         int spacing, trc_candidate *candidate) {
    const trc_values_job *job = pipeline->job;
    memcpy(pipeline->spare_samples, surface->decoded.samples,
           trc_plane_pixels(job->source) * sizeof(int32_t));
    trc_residual_job residual = {.source = &pipeline->source,
                                 .surface = pipeline->spare_samples,
                                 .goal = TRC_RESIDUAL_SQUARED_ERROR,
                                 .target = job->squared_error,
                                 .effort = pipeline->settings->effort,
                                 .spacing = spacing,
                                 .scratch = &pipeline->scratch,
                                 .slack = BYTE_SLACK * (double)job->byte_target};
    if (job->byte_target) {
        residual.goal = TRC_RESIDUAL_BYTES;
        residual.target = (double)job->byte_target - (double)trc_surface_bytes(surface);
    } else if (trc_has_only_bounds(job)) {
        residual.goal = TRC_RESIDUAL_MAX_ERROR;
        residual.target = uniform_bound(job);
    }
    return trc_encode_residual(&residual, &candidate->residual, candidate->decoded);
}

/* A grid's samples are worth quantising as finely as they would be if it were refined to the end.
 */
static terrace_status find_step(trc_pipeline *pipeline, double *step) {
    if (trc_has_only_bounds(pipeline->job)) {
        *step = BOUNDED_STEP * (2 * uniform_bound(pipeline->job) + 1);
        return TERRACE_OK;
    }
    trc_surface_job request = trc_pipeline_request(pipeline, 1);
    request.estimate = true;
    request.effort = request.effort < SURVEY_EFFORT ? request.effort : SURVEY_EFFORT;
    trc_surface surface;
    TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
    *step = surface.step;
    return TERRACE_OK;
}

terrace_status trc_pipeline_hand_over(trc_pipeline *pipeline, double step,
                                      trc_candidate *candidate) {
    const terrace_settings *settings = pipeline->settings;
    int spacing = settings->profile == TERRACE_PROFILE_PAPER ? PAPER_SPACING : TRC_JPEG2000_SPACING;
    pipeline->request.decoded = candidate->decoded;
    bool rival = step > 0;
    if (!rival)
        TRC_TRY(find_step(pipeline, &step));
    trc_surface_job request =
        trc_pipeline_request(pipeline, settings->grid ? settings->grid : spacing);
    request.effort = rival ? RIVAL_EFFORT : request.effort;
    request.goal = TRC_GOAL_STEP;
    request.target = HAND_OVER_STEP * step;
    trc_surface surface;
    TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
    double room = floor(SURFACE_SHARE * (double)pipeline->job->byte_target);
    if (pipeline->job->byte_target && (double)trc_surface_bytes(&surface) > room) {
        request.goal = TRC_GOAL_BYTES;
        request.target = room;
        TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
    }
    if (isfinite(pipeline->job->squared_error) &&
        surface.squared_error < SURFACE_REACH * pipeline->job->squared_error) {
        request.goal = TRC_GOAL_SQUARED_ERROR;
        request.target = pipeline->job->squared_error;
        request.step_hint = surface.step;
        TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
    }
    TRC_TRY(trc_take_surface(&surface, candidate));
    TRC_TRY(trc_pipeline_add_residual(pipeline, &surface, request.spacing, candidate));
    /* What JPEG2000 cannot fill goes back to the samples. */
    double target = (double)pipeline->job->byte_target;
    for (int i = 0;
         i < REFILLS && (double)trc_candidate_bytes(candidate) < (1 - BYTE_SLACK) * target; i++) {
        request.goal = TRC_GOAL_BYTES;
        request.target = target - (double)candidate->residual.size;
        TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
        TRC_TRY(trc_take_surface(&surface, candidate));
        TRC_TRY(trc_pipeline_add_residual(pipeline, &surface, request.spacing, candidate));
    }
    candidate->step = step;
    trc_pipeline_widen(pipeline, candidate);
    return TERRACE_OK;
}
