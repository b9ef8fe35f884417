/* Codes the valid samples of a frame: tries the tools that may suit it, and keeps the best. */
#include "encoder/values.h"
#include "encoder/presets.h"

#include <stdlib.h>

#include "common/steps.h"
#include "encoder/merge/region_merging.h"
#include "encoder/pipeline.h"
#include "encoder/settings.h"

/* From this effort a residual competes unasked: it seldom wins, and takes several passes. */
enum { JPEG2000_EFFORT = 9 };

struct trc_values {
    const terrace_stream_info *info;
    const terrace_settings *settings;
    trc_values_job job;
    trc_candidate best, trial;
    trc_sliced_encoder *sliced;
    trc_region_merger *flattener;
    trc_pipeline *pipeline;
};

trc_values *trc_values_create(const terrace_stream_info *info, const terrace_settings *settings,
                              trc_sliced_encoder *sliced) {
    trc_values *values = calloc(1, sizeof *values);
    if (values)
        *values = (trc_values){.info = info, .settings = settings, .sliced = sliced};
    return values;
}

static void free_candidate(trc_candidate *candidate) {
    trc_buffer_free(&candidate->regions);
    trc_buffer_free(&candidate->samples);
    trc_buffer_free(&candidate->residual);
    trc_buffer_free(&candidate->exact);
    free(candidate->decoded);
    free(candidate->cracks);
}

void trc_values_destroy(trc_values *values) {
    if (!values)
        return;
    free_candidate(&values->best);
    free_candidate(&values->trial);
    trc_region_merger_destroy(values->flattener);
    trc_pipeline_destroy(values->pipeline);
    free(values);
}

static void swap_candidates(trc_values *values) {
    trc_candidate kept = values->best;
    values->best = values->trial;
    values->trial = kept;
}

static terrace_status start_trial(trc_values *values, bool lossless) {
    /* Until there is a rival, one candidate's arrays are enough. */
    if (!values->best.ready && !values->trial.decoded)
        swap_candidates(values);
    trc_candidate *trial = &values->trial;
    trc_buffer_clear(&trial->regions);
    trc_buffer_clear(&trial->samples);
    trc_buffer_clear(&trial->residual);
    trc_buffer_clear(&trial->exact);
    trial->coding = TRC_CODING_EXACT;
    trial->ready = trial->corrected = trial->touched = trial->sliced = false;
    trial->lossless = lossless;
    trial->step = values->best.ready ? values->best.step : 0;
    size_t pixels = trc_plane_pixels(values->job.source);
    if (lossless || (TRC_ENSURE(trial->decoded, calloc(pixels, sizeof(int32_t))) &&
                     TRC_ENSURE(trial->cracks, calloc(pixels, 1))))
        return TERRACE_OK;
    return TERRACE_ERROR_MEMORY;
}

static bool fills(const trc_candidate *candidate, size_t target) {
    return candidate->cost == 0 ||
           (double)trc_candidate_bytes(candidate) >= TRC_FULL_ENOUGH * (double)target;
}

static bool is_better(const trc_candidate *trial, const trc_candidate *best, size_t target) {
    size_t bytes = trc_candidate_bytes(trial), rival = trc_candidate_bytes(best);
    if (!target || bytes > target || rival > target || trial->cost == best->cost)
        return bytes < rival;
    /* A ceiling is promised to be nearly filled. */
    if (fills(best, target) && !fills(trial, target))
        return false;
    return trial->cost < best->cost;
}

static void finish_trial(trc_values *values) {
    const trc_values_job *job = &values->job;
    trc_candidate *trial = &values->trial;
    bool judged_by_error = job->byte_target && !trial->lossless;
    trial->cost = judged_by_error ? trc_pipeline_cost(values->pipeline, trial->decoded) : 0;
    trial->ready = trc_candidate_bytes(trial) <= job->byte_limit;
    bool met_by_search = trial->coding == TRC_CODING_SURFACE && !trc_bounds_are_set(&job->bounds);
    if (trial->ready && !trial->lossless && !met_by_search && isfinite(job->squared_error))
        trial->ready = trc_measure_plane(job->source, trial->decoded).squared <= job->squared_error;
    if (trial->ready && (!values->best.ready || is_better(trial, &values->best, job->byte_target)))
        swap_candidates(values);
}

/* The size past which a trial cannot win. It is never 0, which the tools take for no limit. */
static size_t size_to_beat(const trc_values *values) {
    const trc_values_job *job = &values->job;
    size_t size = job->byte_target     ? job->byte_target
                  : values->best.ready ? trc_candidate_bytes(&values->best)
                                       : job->byte_limit;
    return size ? size : 1;
}

static terrace_status try_exact(trc_values *values, const trc_bounds *bounds) {
    const trc_values_job *job = &values->job;
    trc_candidate *trial = &values->trial;
    TRC_TRY(start_trial(values, trc_bounds_are_exact(bounds)));
    trc_exact_request request = {.preset = &trc_preset_for(values->settings->effort)->exact,
                                 .max_error = bounds->max_error,
                                 .least = bounds->least,
                                 .most = bounds->most,
                                 .prediction = trc_picture_plane(job->prediction),
                                 .byte_limit = size_to_beat(values)};
    trial->sliced = values->sliced->slices > 1;
    /* The exact coder works in the reconstruction, and else in memory of its own. */
    int32_t *reconstruction = !trial->lossless   ? trial->decoded
                              : values->pipeline ? trc_pipeline_spare_samples(values->pipeline)
                                                 : NULL;
    terrace_status status =
        trc_encode_sliced_exact(values->sliced, values->sliced->slices, job->source, &request,
                                &trial->exact, reconstruction);
    if (status)
        return status == TERRACE_ERROR_LIMIT ? TERRACE_OK : status;
    finish_trial(values);
    return TERRACE_OK;
}

static terrace_status try_flattening(trc_values *values) {
    const trc_values_job *job = &values->job;
    const trc_plane *source = job->source;
    trc_candidate *trial = &values->trial;
    if (job->squared_error == 0 || !trc_merging_suits(source))
        return TERRACE_OK;
    TRC_TRY(start_trial(values, false));
    trc_exact_encoder *exact = trc_whole_exact_encoder(values->sliced, source);
    if (!exact ||
        !TRC_ENSURE(values->flattener, trc_region_merger_create(source->width, source->height)))
        return TERRACE_ERROR_MEMORY;
    trc_merge_request request = {.preset = &trc_preset_for(values->settings->effort)->exact,
                                 .squared_error = job->byte_target ? 0 : job->squared_error,
                                 .bytes = job->byte_target,
                                 .prediction = trc_picture_plane(job->prediction),
                                 .byte_limit = job->byte_target ? 0 : size_to_beat(values)};
    if (!trc_encode_merged(values->flattener, exact, source, &request, &trial->exact,
                           trial->decoded))
        return trial->exact.failed ? TERRACE_ERROR_MEMORY : TERRACE_OK;
    if (trc_bounds_hold(&job->bounds, source, trial->decoded))
        finish_trial(values);
    return TERRACE_OK;
}

typedef enum { REFINED, HANDED_OVER, SKETCHED } surface_kind;

static terrace_status try_surface(trc_values *values, surface_kind kind) {
    trc_pipeline *pipeline = values->pipeline;
    trc_candidate *trial = &values->trial;
    TRC_TRY(start_trial(values, false));
    TRC_TRY(kind == REFINED    ? trc_pipeline_refine(pipeline, trial)
            : kind == SKETCHED ? trc_pipeline_sketch(pipeline, trial)
                               : trc_pipeline_hand_over(pipeline, trial->step, trial));
    TRC_TRY(trc_pipeline_correct(pipeline, values->sliced, trial));
    finish_trial(values);
    return TERRACE_OK;
}

static terrace_status make_pipeline(trc_values *values) {
    return TRC_ENSURE(values->pipeline, trc_pipeline_create(values->info, values->settings,
                                                            values->sliced->surface_slices))
               ? TERRACE_OK
               : TERRACE_ERROR_MEMORY;
}

static terrace_status start_pipeline(trc_values *values, terrace_error *error) {
    TRC_TRY(make_pipeline(values));
    TRC_TRY(start_trial(values, false));
    TRC_TRY(trc_pipeline_start(values->pipeline, &values->job, values->trial.decoded, error));
    return values->job.fineness > 1
               ? trc_pipeline_tighten(values->pipeline, &values->job.squared_error)
               : TERRACE_OK;
}

static const trc_bounds no_error = {0};

/* Smooth depth is smaller as a corrected surface, and terraced depth straight from the exact coder.
 */
static terrace_status try_bounded(trc_values *values, terrace_error *error) {
    const trc_values_job *job = &values->job;
    if (trc_bounds_are_exact(&job->bounds) || values->settings->effort < TRC_RIVALS_EFFORT)
        return try_exact(values, &job->bounds);
    TRC_TRY(try_exact(values, &job->bounds));
    if (trc_surface_shift(job->source) == 0) {
        size_t sketch;
        TRC_TRY(start_pipeline(values, error));
        TRC_TRY(trc_pipeline_weigh_sketch(values->pipeline, &values->trial, &sketch));
        /* The pyramid makes far better use of a prediction than the wavelet does. */
        if (sketch / (job->prediction ? 3 : 1) < size_to_beat(values))
            TRC_TRY(try_surface(values, SKETCHED));
    }
    return try_exact(values, &no_error);
}

static terrace_status try_lossy(trc_values *values, terrace_error *error) {
    const terrace_settings *settings = values->settings;
    const trc_values_job *job = &values->job;
    bool rivals = settings->effort >= TRC_RIVALS_EFFORT;
    TRC_TRY(make_pipeline(values));
    /* Low efforts do not expect a frame to fit exactly when the last one did not. */
    if (job->byte_target && (rivals || job->step_hint == 0))
        TRC_TRY(try_exact(values, &no_error));
    if (values->best.ready)
        return TERRACE_OK;
    TRC_TRY(start_pipeline(values, error));
    TRC_TRY(try_surface(values, settings->grid > 1 ? HANDED_OVER : REFINED));
    if (settings->effort >= JPEG2000_EFFORT && !settings->grid)
        TRC_TRY(try_surface(values, HANDED_OVER));
    if (rivals && !settings->grid && values->best.corrected)
        TRC_TRY(try_surface(values, SKETCHED));
    if (trc_bounds_are_set(&job->bounds))
        TRC_TRY(try_exact(values, &job->bounds));
    if (rivals && !settings->grid)
        TRC_TRY(try_flattening(values));
    return !job->byte_target && (rivals || !values->best.ready) ? try_exact(values, &no_error)
                                                                : TERRACE_OK;
}

terrace_status trc_encode_values(trc_values *values, const trc_values_job *job,
                                 trc_candidate **result, terrace_error *error) {
    values->job = *job;
    values->best.ready = values->trial.ready = false;
    *result = &values->best;
    if (!trc_forces_jpeg2000(values->settings))
        return trc_has_only_bounds(job) ? try_bounded(values, error) : try_lossy(values, error);
    TRC_TRY(start_pipeline(values, error));
    return try_surface(values, HANDED_OVER);
}
