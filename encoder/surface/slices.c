/* A trial's slices. */
#include "encoder/surface/slices.h"

#include <stdlib.h>

typedef struct {
    trc_trial_coder coder;
    trc_surface_job job;
    trc_plane source, prediction;
    trc_trial trial;
} slice;

struct trc_sliced_trials {
    int count, threads;
    /* The trial in hand. */
    const trc_map_options *map;
    double step;
    const trc_search_preset *preset;
    trc_buffer regions, samples;
    slice slices[];
};

trc_sliced_trials *trc_sliced_trials_create(const trc_plane *frame, int slices, int threads) {
    trc_sliced_trials *trials = calloc(1, sizeof *trials + (size_t)slices * sizeof(slice));
    if (!trials)
        return NULL;
    trials->count = slices;
    trials->threads = threads;
    for (int i = 0; i < slices; i++)
        if (!trc_trial_coder_init(&trials->slices[i].coder, frame->width,
                                  trc_slice_of(frame, slices, i).height)) {
            trc_sliced_trials_destroy(trials);
            return NULL;
        }
    return trials;
}

void trc_sliced_trials_destroy(trc_sliced_trials *trials) {
    if (!trials)
        return;
    for (int i = 0; i < trials->count; i++)
        trc_trial_coder_free(&trials->slices[i].coder);
    trc_buffer_free(&trials->regions);
    trc_buffer_free(&trials->samples);
    free(trials);
}

#define ADVANCE(pointer) ((pointer) = (pointer) ? (pointer) + offset : NULL)

static void start_slice(slice *s, int slices, int index, trc_surface_job job,
                        trc_surface_scratch scratch) {
    size_t offset = trc_slice_offset(job.distortion.source, slices, index);
    s->source = trc_slice_of(job.distortion.source, slices, index);
    job.distortion.source = &s->source;
    if (job.prediction) {
        s->prediction = trc_slice_of(job.prediction, slices, index);
        job.prediction = &s->prediction;
    }
    job.distortion.synthesis = slices > 1 ? NULL : job.distortion.synthesis;
    ADVANCE(job.distortion.weights);
    ADVANCE(job.distortion.targets);
    ADVANCE(job.distortion.edge_weights);
    ADVANCE(job.fixed_cracks);
    ADVANCE(job.offered_cracks);
    ADVANCE(job.predicted_cracks);
    ADVANCE(job.decoded);
    ADVANCE(job.cracks);
    ADVANCE(scratch.decoded);
    ADVANCE(scratch.reference);
    ADVANCE(scratch.spare);
    ADVANCE(scratch.cracks[0]);
    ADVANCE(scratch.cracks[1]);
    s->job = job;
    trc_start_trials(&s->coder, &s->job, &scratch);
}

void trc_start_sliced_trials(trc_sliced_trials *trials, const trc_surface_job *job,
                             const trc_surface_scratch *scratch) {
    for (int i = 0; i < trials->count; i++)
        start_slice(&trials->slices[i], trials->count, i, *job, *scratch);
}

static terrace_status try_slice(void *argument, int index, int worker) {
    (void)worker;
    trc_sliced_trials *trials = argument;
    slice *s = &trials->slices[index];
    if (trials->map)
        trc_make_map(&s->coder, *trials->map, trials->step, trials->preset);
    s->trial = trc_code_trial(&s->coder, trials->step, trials->preset->skip_grade);
    return s->coder.failed ? TERRACE_ERROR_MEMORY : TERRACE_OK;
}

trc_trial trc_run_trial(trc_sliced_trials *trials, const trc_map_options *map, double step,
                        const trc_search_preset *preset) {
    trials->map = map;
    trials->step = step;
    trials->preset = preset;
    if (trc_run_slices(trials->count, trials->threads, try_slice, trials))
        return (trc_trial){0};
    trc_buffer regions[TRC_MAX_SLICES], samples[TRC_MAX_SLICES];
    trc_errors errors = {0};
    for (int i = 0; i < trials->count; i++) {
        const slice *s = &trials->slices[i];
        regions[i] = s->coder.map.section;
        samples[i] = s->coder.samples;
        errors.squared += s->trial.score.errors.squared;
        errors.weighted += s->trial.score.errors.weighted;
        errors.worst = fmax(errors.worst, s->trial.score.errors.worst);
    }
    trc_buffer_clear(&trials->regions);
    trc_buffer_clear(&trials->samples);
    trc_join_slices(regions, trials->count, &trials->regions);
    trc_join_slices(samples, trials->count, &trials->samples);
    if (trials->regions.failed || trials->samples.failed)
        return (trc_trial){0};
    double region_bytes = (double)trials->regions.size;
    return (trc_trial){step, region_bytes, {region_bytes + (double)trials->samples.size, errors}};
}

trc_map_options trc_present_map(const trc_sliced_trials *trials) {
    return trials->slices[0].coder.map.options;
}

void trc_return_to_previous_map(trc_sliced_trials *trials) {
    for (int i = 0; i < trials->count; i++)
        trc_swap_maps(&trials->slices[i].coder);
}

static terrace_status copy_slice(void *argument, int index, int worker) {
    (void)worker;
    const slice *s = &((trc_sliced_trials *)argument)->slices[index];
    size_t pixels = trc_plane_pixels(&s->source);
    memcpy(s->job.decoded, s->coder.scratch.decoded, pixels * sizeof(int32_t));
    memcpy(s->job.cracks, s->coder.map.cracks, pixels);
    return TERRACE_OK;
}

void trc_keep_trial(trc_sliced_trials *trials, trc_surface *surface) {
    trc_buffer_swap(&surface->regions, &trials->regions);
    trc_buffer_swap(&surface->samples, &trials->samples);
    if (trials->slices[0].job.decoded)
        trc_run_slices(trials->count, trials->threads, copy_slice, trials);
}
