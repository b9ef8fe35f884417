/* Encodes a surface as slices. A bit should buy as much in each, so fast passes at one step find
 * each slice's share of the goal, and then each searches for its own. */
#include "encoder/surface/slices.h"

#include "common/steps.h"

enum {
    MAX_FIRST_PASSES = 5,
    SIZE_BYTES = 3 /* for each slice, about what the two sections spend on stating its sizes */
};

#define NEAR_GOAL 1.5   /* a pass this near the goal, as a factor, shows the shares well enough */
#define EVEN_SHARE 0.02 /* of the goal is spread evenly, so that no slice has nothing */

typedef struct {
    trc_surface_encoder *encoder;
    trc_surface_job job; /* for the whole frame, but for its goal's target */
    trc_surface_scratch scratch;
    double targets[TRC_MAX_SLICES];
    trc_surface parts[TRC_MAX_SLICES];
} sliced_job;

void trc_surface_encoder_free(trc_surface_encoder *encoder) {
    for (int slice = 0; slice < encoder->slices; slice++)
        trc_search_destroy(encoder->searches[slice]);
    trc_buffer_free(&encoder->regions);
    trc_buffer_free(&encoder->samples);
}

void trc_clear_slice_borders(uint8_t *cracks, const trc_plane *plane, int slices) {
    for (int slice = 1; slice < slices; slice++)
        for (int x = 0; x < plane->width; x++)
            cracks[trc_slice_offset(plane, slices, slice) + (size_t)x] &= TRC_CRACK_LEFT;
}

#define ADVANCE(pointer) ((pointer) = (pointer) ? (pointer) + offset : NULL)

static terrace_status encode_slice(void *argument, int slice, int worker) {
    (void)worker;
    sliced_job *whole = argument;
    trc_surface_job job = whole->job;
    trc_surface_scratch scratch = whole->scratch;
    int slices = whole->encoder->slices;
    size_t offset = trc_slice_offset(job.distortion.source, slices, slice);
    trc_plane source = trc_slice_of(job.distortion.source, slices, slice);
    trc_plane prediction = job.prediction ? trc_slice_of(job.prediction, slices, slice) : source;
    job.distortion.source = &source;
    job.prediction = job.prediction ? &prediction : NULL;
    job.goal.target = whole->targets[slice];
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
    if (job.spacing > 1 || job.distortion.weights)
        job.preset = trc_preset_variant(job.preset, TRC_FOR_PYRAMID);
    trc_search **search = &whole->encoder->searches[slice];
    if (!TRC_ENSURE(*search, trc_search_create(source.width, source.height)))
        return TERRACE_ERROR_MEMORY;
    return trc_search_surface(*search, &job, &scratch, &whole->parts[slice]);
}

static terrace_status encode_each(sliced_job *whole, trc_goal goal) {
    whole->job.goal = goal;
    for (int slice = 0; slice < whole->encoder->slices; slice++)
        whole->targets[slice] = goal.target;
    return trc_run_slices(whole->encoder->slices, whole->encoder->threads, encode_slice, whole);
}

static double amount_used(const trc_surface *part, trc_goal goal) {
    return goal.kind == TRC_GOAL_BYTES ? part->score.bytes : part->score.errors.squared;
}

static double total_used(const sliced_job *whole, trc_goal goal) {
    double total = 0;
    for (int slice = 0; slice < whole->encoder->slices; slice++)
        total += amount_used(&whole->parts[slice], goal);
    return total;
}

/* Leaves the slices coded quickly at a step that about meets the goal, and refines that step. */
static terrace_status first_pass(sliced_job *whole, trc_goal goal, double *step) {
    trc_surface_job *job = &whole->job;
    job->preset = trc_preset_variant(job->preset, TRC_FOR_SLICE_SHARES);
    job->offered_cracks = NULL;
    job->decoded = NULL;
    job->goal = goal;
    *step = trc_first_step(job, whole->scratch.spare);
    for (int i = 0; i < MAX_FIRST_PASSES; i++) {
        TRC_TRY(encode_each(whole, (trc_goal){TRC_GOAL_STEP, *step}));
        double excess = fmin(fmax(total_used(whole, goal) / goal.target, 0.125), 8);
        *step *= goal.kind == TRC_GOAL_BYTES ? excess : pow(excess, -1 / TRC_ERROR_POWER);
        if (excess < NEAR_GOAL && excess > 1 / NEAR_GOAL)
            break;
    }
    return TERRACE_OK;
}

static terrace_status share_goal(sliced_job *whole, const trc_surface_job *job) {
    int slices = whole->encoder->slices, busiest = 0;
    bool sized = job->goal.kind == TRC_GOAL_BYTES;
    trc_goal goal = {job->goal.kind, fmax(job->goal.target - (sized ? SIZE_BYTES * slices : 0), 1)};
    double step;
    TRC_TRY(first_pass(whole, goal, &step));
    double total = fmax(total_used(whole, goal), 1), *targets = whole->targets;
    whole->job = *job;
    whole->job.step_hint = step;
    for (int slice = 0; slice < slices; slice++) {
        double share = amount_used(&whole->parts[slice], goal) / total;
        targets[slice] = goal.target * ((1 - EVEN_SHARE) * share + EVEN_SHARE / slices);
        busiest = targets[slice] > targets[busiest] ? slice : busiest;
    }
    TRC_TRY(trc_run_slices(slices, whole->encoder->threads, encode_slice, whole));
    /* The busiest slice makes up for the others' misses. */
    total = total_used(whole, goal);
    if (total <= goal.target && (!sized || total >= (1 + TRC_FULL_ENOUGH) / 2 * goal.target))
        return TERRACE_OK;
    targets[busiest] = fmax(amount_used(&whole->parts[busiest], goal) + goal.target - total, 1);
    return encode_slice(whole, busiest, 0);
}

/* The joined surface's step is the slices' geometric mean, weighted by their bytes. */
static terrace_status join(const sliced_job *whole, trc_surface *surface) {
    trc_surface_encoder *encoder = whole->encoder;
    trc_buffer regions[TRC_MAX_SLICES], samples[TRC_MAX_SLICES];
    trc_errors errors = {0};
    double log_steps = 0, weights = 0;
    for (int slice = 0; slice < encoder->slices; slice++) {
        const trc_surface *part = &whole->parts[slice];
        regions[slice] = part->regions;
        samples[slice] = part->samples;
        errors = (trc_errors){errors.squared + part->score.errors.squared,
                              fmax(errors.worst, part->score.errors.worst),
                              errors.weighted + part->score.errors.weighted};
        log_steps += (1 + part->score.bytes) * log(part->step);
        weights += 1 + part->score.bytes;
    }
    trc_buffer_clear(&encoder->regions);
    trc_buffer_clear(&encoder->samples);
    trc_join_slices(regions, encoder->slices, &encoder->regions);
    trc_join_slices(samples, encoder->slices, &encoder->samples);
    *surface = (trc_surface){encoder->regions,
                             encoder->samples,
                             {(double)(encoder->regions.size + encoder->samples.size), errors},
                             exp(log_steps / weights)};
    return encoder->regions.failed || encoder->samples.failed ? TERRACE_ERROR_MEMORY : TERRACE_OK;
}

terrace_status trc_encode_surface(trc_surface_encoder *encoder, const trc_surface_job *job,
                                  trc_surface *surface) {
    trc_pool *pool = encoder->pool;
    sliced_job whole = {.encoder = encoder, .job = *job};
    trc_surface_scratch *scratch = &whole.scratch;
    if (!(scratch->decoded = trc_pool_take(pool, TRC_WORD_PLANE)) ||
        (job->prediction && !(scratch->reference = trc_pool_take(pool, TRC_WORD_PLANE))) ||
        !(scratch->spare = trc_pool_take(pool, TRC_WORD_PLANE)) ||
        !(scratch->cracks[0] = trc_pool_take(pool, TRC_BYTE_PLANE)) ||
        !(scratch->cracks[1] = trc_pool_take(pool, TRC_BYTE_PLANE)))
        return TERRACE_ERROR_MEMORY;
    bool shares = encoder->slices > 1 && job->goal.kind != TRC_GOAL_STEP;
    TRC_TRY(shares ? share_goal(&whole, job) : encode_each(&whole, job->goal));
    trc_pool_give(pool, scratch->decoded);
    trc_pool_give(pool, scratch->reference);
    trc_pool_give(pool, scratch->spare);
    trc_pool_give(pool, scratch->cracks[0]);
    trc_pool_give(pool, scratch->cracks[1]);
    *surface = whole.parts[0];
    return encoder->slices > 1 ? join(&whole, surface) : TERRACE_OK;
}
