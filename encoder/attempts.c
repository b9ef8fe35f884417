/* Attempts at one lossy frame. */
#include "encoder/attempts.h"
#include "encoder/presets.h"

#include <math.h>
#include <string.h>

#include "encoder/quality.h"

bool trc_attempts_init(trc_attempts *attempts, int width, int height) {
    size_t pixels = (size_t)width * (size_t)height;
    trc_attempts *a = attempts;
    *a = (trc_attempts){
        .boundaries = trc_boundaries_create(width, height),
        .quantiser = trc_pyramid_encoder_create(trc_latest_model(), trc_simd_best(), width, height),
        .quick = trc_wavelet_encoder_create(trc_simd_best(), width, height),
        .region_coder = trc_region_coder_create(trc_latest_model(), width, height),
        .decoded = malloc(4 * pixels),
        .targets = malloc(4 * pixels),
        .map.cracks = malloc(pixels),
        .spare.cracks = malloc(pixels),
        .best.map.cracks = malloc(pixels)};
    return a->quantiser && a->quick && a->boundaries && a->region_coder && a->map.cracks &&
           a->spare.cracks && a->best.map.cracks;
}

static void free_map(trc_region_map *map) {
    free(map->cracks);
    trc_buffer_free(&map->message);
}

void trc_attempts_free(trc_attempts *attempts) {
    trc_pyramid_encoder_destroy(attempts->quantiser);
    trc_wavelet_encoder_destroy(attempts->quick);
    trc_boundaries_destroy(attempts->boundaries);
    trc_region_coder_destroy(attempts->region_coder);
    free_map(&attempts->map);
    free(attempts->decoded);
    free(attempts->targets);
    free_map(&attempts->spare);
    free_map(&attempts->best.map);
    trc_buffer_free(&attempts->samples);
    trc_buffer_free(&attempts->best.samples);
}

void trc_attempts_start(trc_attempts *attempts, const trc_surface_job *job) {
    attempts->job = job;
    attempts->analysed = attempts->failed = false;
    attempts->best.outcome = (trc_attempt_outcome){0};
}

void trc_attempt_spare(trc_attempts *attempts) {
    trc_attempts *a = attempts;
    trc_region_map kept = a->map;
    a->map = a->spare;
    a->spare = kept;
    a->fitted = TRC_NEITHER_FITTED;
}

static void fit(trc_attempts *a, bool quick) {
    const trc_surface_job *job = a->job;
    trc_samples_job samples = {
        job->source,  {a->map.cracks, job->prediction, job->predicted_cracks, job->scratch},
        a->decoded,   a->targets,
        job->weights, a->map.recipe.bridged};

    if (a->fitted == (quick ? TRC_WAVELET_FITTED : TRC_PYRAMID_FITTED))
        return;
    a->fitted = quick ? TRC_WAVELET_FITTED : TRC_PYRAMID_FITTED;

    a->failed = a->failed || a->map.message.failed ||
                !(quick ? trc_wavelet_encoder_prepare(a->quick, &samples)
                        : trc_pyramid_encoder_prepare(a->quantiser, &samples));
}

/* Returns whether there may be any cracks. */
static bool make_cracks(trc_attempts *a, double step, int effort) {
    const trc_surface_job *job = a->job;
    size_t pixels = trc_plane_pixels(job->source);
    if (job->fixed_cracks) {
        memcpy(a->map.cracks, job->fixed_cracks, pixels);
        return true;
    }
    if (a->map.recipe.threshold == 0) {
        memset(a->map.cracks, 0, pixels);
        return false;
    }
    if (!a->analysed) {
        trc_boundaries_analyse(a->boundaries, job->source);
        trc_boundaries_weigh(a->boundaries, job->weights);
    }
    a->analysed = true;
    trc_boundary_trial trial = {.step = step,
                                .threshold = a->map.recipe.threshold,
                                .offered = a->map.recipe.offered ? job->offered_cracks : NULL,
                                .predicted = job->predicted_cracks,
                                .beam = trc_preset_for(effort)->beam};
    return trc_boundaries_choose(a->boundaries, &trial, a->map.cracks) > 0;
}

void trc_attempt_map(trc_attempts *attempts, trc_recipe recipe, double step, int effort) {
    trc_attempts *a = attempts;
    trc_attempt_spare(a);
    a->map.recipe = recipe;
    trc_buffer_clear(&a->map.message);
    if (make_cracks(a, step, effort)) {
        trc_coder coder = trc_coder_writer(&a->map.message);
        trc_code_region_map(a->region_coder, &coder, a->map.cracks, a->job->source->holes,
                            a->job->predicted_cracks, effort < 3, a->job->scratch);
        trc_coder_finish(&coder);
    }
}

double trc_cost(trc_attempt_outcome outcome, double step) {
    /* The measured slope. It is above the quantiser's price, since every index that is coded also
     * makes its neighbours' dearer. */
    static const double BIT_WORTH = 0.16;
    return outcome.weighted_error + BIT_WORTH * step * step * 8 * outcome.bytes;
}

double trc_usage(const trc_surface_job *job, trc_attempt_outcome outcome) {
    static const double TINY = 1e-9; /* keeps usage positive and finite */
    if (job->goal == TRC_GOAL_STEP)
        return 1;
    double used = job->goal == TRC_GOAL_BYTES ? outcome.bytes : outcome.squared_error;
    return fmax(used, TINY) / fmin(fmax(job->target, TINY), 1e30);
}

static bool is_better(const trc_surface_job *job, trc_attempt_outcome o, trc_attempt_outcome than) {
    double usage = trc_usage(job, o), other = trc_usage(job, than);
    if (usage > 1 || other > 1)
        return usage < other;
    if (job->goal == TRC_GOAL_STEP)
        return trc_cost(o, o.step) < trc_cost(than, o.step);
    if (job->goal == TRC_GOAL_SQUARED_ERROR)
        return o.bytes != than.bytes ? o.bytes < than.bytes
                                     : o.weighted_error < than.weighted_error;
    bool full = usage >= TRC_SURFACE_FULL || o.squared_error == 0;
    if (full != (other >= TRC_SURFACE_FULL || than.squared_error == 0))
        return full;
    return o.weighted_error != than.weighted_error ? o.weighted_error < than.weighted_error
                                                   : o.bytes < than.bytes;
}

static void keep(trc_attempts *a, trc_attempt_outcome outcome) {
    size_t pixels = trc_plane_pixels(a->job->source);
    a->best.outcome = outcome;
    a->best.map.recipe = a->map.recipe;
    memcpy(a->best.map.cracks, a->map.cracks, pixels);
    if (!a->job->estimate)
        memcpy(a->job->decoded, a->decoded, pixels * sizeof(int32_t));
    trc_buffer_swap(&a->best.samples, &a->samples);
    trc_buffer_clear(&a->best.map.message);
    trc_buffer_append(&a->best.map.message, a->map.message.data, a->map.message.size);
    a->failed |= a->best.map.message.failed;
}

trc_attempt_outcome trc_attempt_step(trc_attempts *attempts, double step, int skip_grade) {
    trc_attempts *a = attempts;
    fit(a, skip_grade == TRC_WAVELET_TOOL);
    if (a->failed)
        return (trc_attempt_outcome){.step = step};
    trc_plane frame = *a->job->source;
    frame.samples = a->decoded;
    if (skip_grade == TRC_WAVELET_TOOL)
        trc_wavelet_encoder_pass(a->quick, step, &a->samples);
    else
        trc_pyramid_encoder_pass(a->quantiser, step, __builtin_ctz((unsigned)a->job->spacing),
                                 skip_grade, &a->samples);
    a->failed = a->samples.failed;
    const int32_t *decoded = frame.samples;
    double squared = trc_measure_plane(a->job->source, decoded).squared;
    double weighted =
        a->job->weights ? trc_weighted_error(a->job->source, decoded, a->job->weights) : squared;
    trc_attempt_outcome outcome = {step, squared, weighted,
                                   (double)(a->map.message.size + a->samples.size),
                                   (double)a->map.message.size};
    if (a->best.outcome.step == 0 || is_better(a->job, outcome, a->best.outcome))
        keep(a, outcome);
    return outcome;
}
