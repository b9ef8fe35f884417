/* Encodes a surface as slices. A bit should buy as much in each, so quick passes at one step find
 * each slice's share of the goal, and then each searches for its own. */
#include "encoder/sliced_surface.h"

#include <stdlib.h>

#include "common/slices.h"
#include "common/steps.h"
#include "encoder/values.h"

enum {
    SURVEY_EFFORT = 2,
    MOST_SURVEYS = 5,
    SIZE_BYTES = 3 /* for each slice, about what the two sections spend on stating its sizes */
};

#define NEAR_GOAL 1.5   /* a survey within this factor of the goal shows the shares well enough */
#define EVEN_SHARE 0.02 /* of the goal is spread evenly, so that no slice has nothing */

struct trc_sliced_surface {
    int slices, threads;
    trc_surface_encoder *encoders[TRC_MAX_SLICES];
    trc_surface parts[TRC_MAX_SLICES];
    trc_surface_job job; /* for the whole frame, but for its target */
    double targets[TRC_MAX_SLICES];
    trc_buffer regions, samples;
    uint8_t *cracks;
};

trc_sliced_surface *trc_sliced_surface_create(int slices, int threads) {
    trc_sliced_surface *encoder = calloc(1, sizeof *encoder);
    if (encoder) {
        encoder->slices = slices;
        encoder->threads = threads;
    }
    return encoder;
}

void trc_sliced_surface_destroy(trc_sliced_surface *encoder) {
    if (!encoder)
        return;
    for (int slice = 0; slice < encoder->slices; slice++)
        trc_surface_encoder_destroy(encoder->encoders[slice]);
    trc_buffer_free(&encoder->regions);
    trc_buffer_free(&encoder->samples);
    free(encoder->cracks);
    free(encoder);
}

void trc_clear_seams(uint8_t *cracks, const trc_plane *plane, int slices) {
    for (int slice = 1; slice < slices; slice++)
        for (int x = 0; x < plane->width; x++)
            cracks[trc_slice_offset(plane, slices, slice) + (size_t)x] &= TRC_CRACK_LEFT;
}

static terrace_status encode_slice(void *argument, int slice, int worker) {
    (void)worker;
    trc_sliced_surface *encoder = argument;
    trc_surface_job job = encoder->job;
    size_t offset = trc_slice_offset(job.source, encoder->slices, slice);
    trc_plane source = trc_slice_of(job.source, encoder->slices, slice);
    trc_plane prediction =
        job.prediction ? trc_slice_of(job.prediction, encoder->slices, slice) : source;
    job.source = &source;
    job.target = encoder->targets[slice];
    job.prediction = job.prediction ? &prediction : NULL;
    job.fixed_cracks = job.fixed_cracks ? job.fixed_cracks + offset : NULL;
    job.offered_cracks = job.offered_cracks ? job.offered_cracks + offset : NULL;
    job.predicted_cracks = job.predicted_cracks ? job.predicted_cracks + offset : NULL;
    job.decoded = job.decoded ? job.decoded + offset : NULL;
    job.scratch += offset;
    job.weights = job.weights ? job.weights + offset : NULL;
    if (!TRC_ENSURE(encoder->encoders[slice],
                    trc_surface_encoder_create(source.width, source.height)))
        return TERRACE_ERROR_MEMORY;
    return trc_encode_surface(encoder->encoders[slice], &job, &encoder->parts[slice]);
}

static terrace_status encode_all(trc_sliced_surface *encoder, trc_goal goal, double target) {
    encoder->job.goal = goal;
    for (int slice = 0; slice < encoder->slices; slice++)
        encoder->targets[slice] = target;
    return trc_run_slices(encoder->slices, encoder->threads, encode_slice, encoder);
}

static double usage_of(const trc_surface *part, trc_goal goal) {
    return goal == TRC_GOAL_BYTES ? (double)(part->regions.size + part->samples.size)
                                  : part->squared_error;
}

static double total_usage(const trc_sliced_surface *encoder, trc_goal goal) {
    double total = 0;
    for (int slice = 0; slice < encoder->slices; slice++)
        total += usage_of(&encoder->parts[slice], goal);
    return total;
}

static double mean_step(const trc_sliced_surface *encoder) {
    double sum = 0, bytes = 0;
    for (int slice = 0; slice < encoder->slices; slice++) {
        double weight = 1 + usage_of(&encoder->parts[slice], TRC_GOAL_BYTES);
        sum += weight * log(encoder->parts[slice].step);
        bytes += weight;
    }
    return exp(sum / bytes);
}

/* Leaves the slices coded quickly at a step that about meets the goal. */
static terrace_status survey(trc_sliced_surface *encoder, trc_goal goal, double target) {
    trc_surface_job *job = &encoder->job;
    job->effort = job->effort < SURVEY_EFFORT ? job->effort : SURVEY_EFFORT;
    job->offered_cracks = NULL;
    job->estimate = true;
    job->target = target;
    double step = trc_first_step(job);
    for (int i = 0; i < MOST_SURVEYS; i++) {
        TRC_TRY(encode_all(encoder, TRC_GOAL_STEP, step));
        double excess = fmin(fmax(total_usage(encoder, goal) / target, 0.125), 8);
        step *= goal == TRC_GOAL_BYTES ? excess : pow(excess, -0.7);
        if (excess < NEAR_GOAL && excess > 1 / NEAR_GOAL)
            break;
    }
    job->step_hint = step;
    return TERRACE_OK;
}

static terrace_status share_goal(trc_sliced_surface *encoder, const trc_surface_job *job) {
    trc_goal goal = job->goal;
    double target =
        fmax(job->target - (goal == TRC_GOAL_BYTES ? SIZE_BYTES * encoder->slices : 0), 1);
    TRC_TRY(survey(encoder, goal, target));
    double step = encoder->job.step_hint, surveyed = fmax(total_usage(encoder, goal), 1);
    encoder->job = *job;
    encoder->job.step_hint = step;
    int busiest = 0;
    for (int slice = 0; slice < encoder->slices; slice++) {
        double share = usage_of(&encoder->parts[slice], goal) / surveyed;
        encoder->targets[slice] =
            target * ((1 - EVEN_SHARE) * share + EVEN_SHARE / encoder->slices);
        busiest = encoder->targets[slice] > encoder->targets[busiest] ? slice : busiest;
    }
    TRC_TRY(trc_run_slices(encoder->slices, encoder->threads, encode_slice, encoder));
    /* The busiest slice makes up for the others' misses. */
    double total = total_usage(encoder, goal);
    if (total <= target && (goal != TRC_GOAL_BYTES || total >= (1 + TRC_FULL_ENOUGH) / 2 * target))
        return TERRACE_OK;
    encoder->targets[busiest] = fmax(usage_of(&encoder->parts[busiest], goal) + target - total, 1);
    return encode_slice(encoder, busiest, 0);
}

static terrace_status join(trc_sliced_surface *encoder, const trc_surface_job *job,
                           trc_surface *surface) {
    size_t pixels = trc_plane_pixels(job->source);
    if (!TRC_ENSURE(encoder->cracks, calloc(pixels, 1)))
        return TERRACE_ERROR_MEMORY;
    trc_buffer regions[TRC_MAX_SLICES], samples[TRC_MAX_SLICES];
    for (int slice = 0; slice < encoder->slices; slice++) {
        const trc_surface *part = &encoder->parts[slice];
        size_t offset = trc_slice_offset(job->source, encoder->slices, slice);
        size_t count = trc_plane_pixels(&part->decoded);
        memcpy(encoder->cracks + offset, part->cracks, count);
        regions[slice] = part->regions;
        samples[slice] = part->samples;
    }
    trc_buffer_clear(&encoder->regions);
    trc_buffer_clear(&encoder->samples);
    trc_join_slices(regions, encoder->slices, &encoder->regions);
    trc_join_slices(samples, encoder->slices, &encoder->samples);
    *surface = (trc_surface){.regions = encoder->regions,
                             .samples = encoder->samples,
                             .cracks = encoder->cracks,
                             .decoded = *job->source,
                             .squared_error = total_usage(encoder, TRC_GOAL_SQUARED_ERROR),
                             .step = mean_step(encoder)};
    surface->decoded.samples = job->decoded;
    surface->met = job->goal == TRC_GOAL_STEP || usage_of(surface, job->goal) <= job->target;
    return encoder->regions.failed || encoder->samples.failed ? TERRACE_ERROR_MEMORY : TERRACE_OK;
}

terrace_status trc_encode_sliced_surface(trc_sliced_surface *encoder, const trc_surface_job *job,
                                         trc_surface *surface) {
    encoder->job = *job;
    if (encoder->slices > 1 && job->goal != TRC_GOAL_STEP)
        TRC_TRY(share_goal(encoder, job));
    else
        TRC_TRY(encode_all(encoder, job->goal, job->target));
    if (encoder->slices > 1)
        return join(encoder, job, surface);
    *surface = encoder->parts[0];
    return TERRACE_OK;
}
