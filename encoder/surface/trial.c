/* One trial of a surface. */
#include "encoder/surface/trial.h"

bool trc_trial_coder_init(trc_trial_coder *coder, int width, int height) {
    const trc_model *model = trc_latest_model();
    *coder = (trc_trial_coder){
        .pyramid = trc_pyramid_encoder_create(model, trc_simd_best(), width, height),
        .wavelet = trc_wavelet_encoder_create(trc_simd_best(), width, height),
        .boundaries = trc_boundaries_create(width, height),
        .region_coder = trc_region_coder_create(model, width, height)};
    return coder->pyramid && coder->wavelet && coder->boundaries && coder->region_coder;
}

void trc_trial_coder_free(trc_trial_coder *coder) {
    trc_pyramid_encoder_destroy(coder->pyramid);
    trc_wavelet_encoder_destroy(coder->wavelet);
    trc_boundaries_destroy(coder->boundaries);
    trc_region_coder_destroy(coder->region_coder);
    trc_buffer_free(&coder->map.section);
    trc_buffer_free(&coder->previous_map.section);
    trc_buffer_free(&coder->samples);
}

void trc_start_trials(trc_trial_coder *coder, const trc_surface_job *job,
                      const trc_surface_scratch *scratch) {
    coder->job = job;
    coder->scratch = *scratch;
    coder->map.cracks = scratch->cracks[0];
    coder->previous_map.cracks = scratch->cracks[1];
    coder->analysed = coder->failed = false;
}

void trc_swap_maps(trc_trial_coder *coder) {
    trc_coded_map map = coder->map;
    coder->map = coder->previous_map;
    coder->previous_map = map;
    coder->prepared = TRC_NEITHER_PREPARED;
}

/* Returns whether there may be any cracks. */
static bool choose_cracks(trc_trial_coder *coder, double step, int beam) {
    const trc_surface_job *job = coder->job;
    const trc_coded_map *map = &coder->map;
    size_t pixels = trc_plane_pixels(job->distortion.source);
    if (job->fixed_cracks) {
        memcpy(map->cracks, job->fixed_cracks, pixels);
        return true;
    }
    if (map->options.threshold == 0) {
        memset(map->cracks, 0, pixels);
        return false;
    }
    if (!coder->analysed) {
        trc_boundaries_analyse(coder->boundaries, job->distortion.source);
        trc_boundaries_weigh(coder->boundaries, job->distortion.edge_weights);
    }
    coder->analysed = true;
    trc_boundary_trial trial = {.step = step,
                                .threshold = map->options.threshold,
                                .offered = map->options.offered ? job->offered_cracks : NULL,
                                .predicted = job->predicted_cracks,
                                .beam = beam};
    return trc_boundaries_choose(coder->boundaries, &trial, map->cracks) > 0;
}

void trc_make_map(trc_trial_coder *coder, trc_map_options options, double step,
                  const trc_search_preset *preset) {
    trc_swap_maps(coder);
    coder->map.options = options;
    coder->map.options.step = step;
    trc_buffer_clear(&coder->map.section);
    if (!choose_cracks(coder, step, preset->beam))
        return;
    trc_coder writer = trc_coder_writer(&coder->map.section);
    trc_code_region_map(coder->region_coder, &writer, coder->map.cracks,
                        coder->job->distortion.source->holes, coder->job->predicted_cracks,
                        preset->depth == TRC_SEARCH_FAST, coder->scratch.decoded);
    trc_coder_finish(&writer);
    coder->failed |= coder->map.section.failed;
}

static bool prepare(trc_trial_coder *coder, bool wavelet) {
    const trc_surface_job *job = coder->job;
    if (coder->prepared == (wavelet ? TRC_WAVELET_PREPARED : TRC_PYRAMID_PREPARED))
        return true;
    coder->prepared = wavelet ? TRC_WAVELET_PREPARED : TRC_PYRAMID_PREPARED;
    trc_samples_job samples = {.source = job->distortion.source,
                               .side = {coder->map.cracks, job->prediction, job->predicted_cracks,
                                        coder->scratch.reference},
                               .decoded = coder->scratch.decoded,
                               .scratch = coder->scratch.spare,
                               .weights = job->distortion.weights,
                               .targets = job->distortion.targets,
                               .bridged = coder->map.options.bridged};
    return wavelet ? trc_wavelet_encoder_prepare(coder->wavelet, &samples)
                   : trc_pyramid_encoder_prepare(coder->pyramid, &samples);
}

trc_trial trc_code_trial(trc_trial_coder *coder, double step, int skip_grade) {
    const trc_distortion *distortion = &coder->job->distortion;
    bool fresh = coder->prepared != TRC_PYRAMID_PREPARED;
    coder->failed = coder->failed || !prepare(coder, skip_grade == TRC_WAVELET);
    if (coder->failed)
        return (trc_trial){.step = step};
    if (skip_grade == TRC_WAVELET)
        trc_wavelet_encoder_pass(coder->wavelet, step, &coder->samples);
    /* Weighted decisions rest on the predictions of the pass before, which a new map lacks. */
    int passes = skip_grade == TRC_WAVELET ? 0 : fresh && distortion->synthesis ? 2 : 1;
    for (int i = 0; i < passes; i++)
        trc_pyramid_encoder_pass(coder->pyramid, step, __builtin_ctz((unsigned)coder->job->spacing),
                                 skip_grade, &coder->samples);
    coder->failed = coder->samples.failed;
    double region_bytes = (double)coder->map.section.size;
    trc_distortion measured = *distortion;
    measured.learns = passes > 1;
    trc_errors errors = trc_measure(&measured, coder->scratch.decoded);
    errors.weighted /= distortion->synthesis ? distortion->synthesis->scale : 1;
    return (trc_trial){step, region_bytes, {region_bytes + (double)coder->samples.size, errors}};
}
