/* Codes a surface whose grid is refined to the pixels, to meet the job or to be corrected. */
#include "encoder/pipeline/state.h"
#include "encoder/presets.h"
#include "encoder/touch_up.h"

enum { STEADY_TRIES = 2 };

/* The quantiser step of a grid under corrections, over the width of their error bound. */
#define SKETCH_STEP 1.5
/* The share of its squared error that a steady step aims at after a miss. */
#define RETRY_AIM 0.9

/* The same request, for an estimate by the wavelet. */
static trc_surface_job quickly(trc_surface_job request) {
    request.effort = 1;
    request.estimate = true;
    request.weights = NULL;
    request.offered_cracks = NULL;
    return request;
}

terrace_status trc_pipeline_tighten(trc_pipeline *pipeline, double *squared_error) {
    static const double LEAST_SHARE = 0.25; /* clean depth would otherwise go exact */
    trc_surface_job request = quickly(trc_pipeline_request(pipeline, 1));
    trc_surface surface;
    TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
    double error = fmax(surface.squared_error, 1), bytes = (double)trc_surface_bytes(&surface);
    double step = surface.step, fineness = pipeline->job->fineness;
    request.goal = TRC_GOAL_STEP;
    request.target = step / fineness;
    TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
    /* Bytes that grow faster than the step shrinks are going to noise, which no frame inherits. */
    double part = log(fineness) / log(fmax((double)trc_surface_bytes(&surface) / bytes, fineness));
    *squared_error *= pow(fmin(fmax(surface.squared_error / error, LEAST_SHARE), 1), part * part);
    pipeline->request.step_hint = step / pow(fineness, part * part);
    return TERRACE_OK;
}

/* Sets surface->met if the job's steady step, or one a little finer, meets its squared error. */
static terrace_status try_steady_step(trc_pipeline *pipeline, trc_surface *surface) {
    const trc_values_job *job = pipeline->job;
    trc_surface_job request = trc_pipeline_request(pipeline, 1);
    request.goal = TRC_GOAL_STEP;
    request.target = job->steady_step;
    surface->met = false;
    for (int i = 0; i < STEADY_TRIES && job->steady_step > 0 && !surface->met; i++) {
        TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, surface));
        surface->met = surface->squared_error <= job->squared_error;
        request.target *=
            fmax(RETRY_AIM * job->squared_error / fmax(surface->squared_error, 1), 0.5);
    }
    return TERRACE_OK;
}

static terrace_status refine_and_touch_up(trc_pipeline *pipeline, const trc_surface_job *request,
                                          trc_candidate *candidate) {
    trc_surface surface;
    TRC_TRY(trc_encode_touched_surface(pipeline->surfaces, request, pipeline->weights,
                                       fabs(pipeline->settings->shift * pipeline->job->unit),
                                       &surface, pipeline->spare_samples, &candidate->exact));
    candidate->corrected = candidate->touched = candidate->exact.size > 0;
    return trc_take_surface(&surface, candidate);
}

terrace_status trc_pipeline_refine(trc_pipeline *pipeline, trc_candidate *candidate) {
    pipeline->request.decoded = candidate->decoded;
    trc_surface_job request = trc_pipeline_request(pipeline, 1);
    if (request.weights && request.goal == TRC_GOAL_BYTES &&
        trc_suits_surfaces(pipeline->job->source))
        return refine_and_touch_up(pipeline, &request, candidate);
    trc_surface surface;
    TRC_TRY(try_steady_step(pipeline, &surface));
    if (!surface.met)
        TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
    TRC_TRY(trc_take_surface(&surface, candidate));
    if (request.goal == TRC_GOAL_BYTES || surface.met)
        return TERRACE_OK;
    return trc_pipeline_add_residual(pipeline, &surface, request.spacing, candidate);
}

static trc_surface_job sketch_request(const trc_pipeline *pipeline,
                                      const trc_candidate *candidate) {
    const trc_values_job *job = pipeline->job;
    trc_surface_job request = trc_pipeline_request(pipeline, 1);
    request.goal = TRC_GOAL_STEP;
    request.decoded = candidate->decoded;
    request.target = SKETCH_STEP * (2 * trc_mean_bound(&job->bounds, job->source) + 1);
    return request;
}

terrace_status trc_pipeline_weigh_sketch(trc_pipeline *pipeline, const trc_candidate *candidate,
                                         size_t *bytes) {
    trc_surface_job request = quickly(sketch_request(pipeline, candidate));
    trc_surface surface;
    TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
    *bytes = trc_surface_bytes(&surface);
    return TERRACE_OK;
}

terrace_status trc_pipeline_sketch(trc_pipeline *pipeline, trc_candidate *candidate) {
    trc_surface_job request = sketch_request(pipeline, candidate);
    trc_surface surface;
    TRC_TRY(trc_encode_sliced_surface(pipeline->surfaces, &request, &surface));
    TRC_TRY(trc_take_surface(&surface, candidate));
    trc_pipeline_widen(pipeline, candidate);
    return TERRACE_OK;
}

terrace_status trc_pipeline_correct(trc_pipeline *pipeline, trc_sliced_encoder *sliced,
                                    trc_candidate *candidate) {
    const trc_values_job *job = pipeline->job;
    if (trc_bounds_hold(&job->bounds, job->source, candidate->decoded))
        return TERRACE_OK;
    trc_plane surface = *job->source;
    surface.samples = candidate->decoded;
    candidate->decoded = pipeline->spare_samples;
    pipeline->spare_samples = surface.samples;
    candidate->corrected = true;
    candidate->sliced = sliced->slices > 1;
    trc_exact_request request = {.preset = &trc_preset_for(pipeline->settings->effort)->exact,
                                 .max_error = job->bounds.max_error,
                                 .least = job->bounds.least,
                                 .most = job->bounds.most,
                                 .prediction = &surface,
                                 .must_correct = true};
    return trc_encode_sliced_exact(sliced, sliced->slices, job->source, &request, &candidate->exact,
                                   candidate->decoded);
}
