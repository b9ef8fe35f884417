/* The mode that simplifies a frame into labels, under tuning for synthesis. Lambda rises from round
 * to round until the labels fit their bytes. Nothing brings a region back, so a round that goes too
 * far is undone, and run again with a limit on what it saves. */
#include <math.h>

#include "encoder/modes/modes.h"
#include "encoder/synthesis/simplify.h"

enum { MAX_ROUNDS = 48, MAX_RETRIES = 5 };

/* In squared luma for a bit. Starting lower keeps more choices open, and takes longer. */
#define FIRST_LAMBDA 2.0
/* Over so many times the target, lambda may grow by FAST_GROWTH in a round. Over twice as many, it
 * may grow by the square of FAST_GROWTH. */
#define FAR_FROM_TARGET 3.5
#define FAST_GROWTH 3
#define BYTE_POWER 0.5   /* bytes go about as lambda to minus this */
#define CAUTION 0.7      /* the share of the way to the target that a round tries to go */
#define NEAR_TARGET 1.12 /* from this share of the target, a round is given its saving to make */
#define MIN_GROWTH 1.25
#define AIM 0.992 /* the share of the target that it aims at */
/* Real bits over those that the search counts. */
#define BIT_RATIO 1.3

typedef struct {
    trc_pass *pass;
    trc_region_map *map;
    const trc_plane *prediction;
    trc_plane decoded;
    trc_round round;
    double bytes;
    double last_lambda, last_bytes; /* before that round */
} labels_job;

/* Codes the labels as they are into the spare buffer. */
static bool measure(labels_job *job) {
    const trc_region_map *map = job->map;
    trc_buffer *out = &job->pass->tools->spare;
    trc_buffer_clear(out);
    trc_coder coder = trc_coder_writer(out);
    bool coded = trc_code_labels(
        &coder, &(trc_label_picture){map->levels, map->labels, map->pitch, map->ramps},
        job->prediction, &job->decoded, &job->pass->tools->label_memory);
    trc_coder_finish(&coder);
    job->bytes = (double)out->size;
    return coded && !out->failed;
}

/* After a round that left too many bytes. */
static void plan_next_round(labels_job *job) {
    double target = (double)job->pass->byte_target, excess = job->bytes / target;
    bool far = excess > FAR_FROM_TARGET, near = excess <= NEAR_TARGET;
    double max_growth = far ? FAST_GROWTH : job->pass->tools->preset->label_growth;
    max_growth *= excess > 2 * FAR_FROM_TARGET ? FAST_GROWTH : 1;
    job->last_lambda = job->round.lambda;
    job->last_bytes = job->bytes;
    job->round = (trc_round){
        job->round.lambda * fmax(fmin(pow(excess, CAUTION / BYTE_POWER), max_growth), MIN_GROWTH),
        !far && !job->round.relabels,
        near ? 8 * (job->bytes - AIM * target) / BIT_RATIO : INFINITY};
    trc_keep_regions(job->map);
}

/* After a round that left too few. */
static void plan_retry(labels_job *job) {
    static const double FIRST_FALL = 0.1;
    double needed = job->last_bytes - AIM * (double)job->pass->byte_target;
    if (job->last_bytes > 0) {
        job->round.quota = job->map->saved * needed / (job->last_bytes - job->bytes);
        job->round.lambda = sqrt(job->round.lambda * job->last_lambda);
        job->round.relabels = false;
    } else {
        job->round.lambda *= FIRST_FALL;
    }
    trc_restore_regions(job->map);
}

static void keep_candidate(labels_job *job, trc_candidate *candidate) {
    trc_tools *tools = job->pass->tools;
    int32_t *kept = job->decoded.samples;
    job->decoded.samples = candidate->decoded;
    candidate->decoded = kept;
    candidate->coded = true;
    trc_buffer_swap(&tools->sections[TRC_SECTION_EXACT], &tools->spare);
    job->pass->lambda = job->round.lambda;
}

terrace_status trc_mode_labels(trc_pass *pass, trc_candidate *candidate) {
    trc_tools *tools = pass->tools;
    if (!trc_regions_suit(pass->source->synthesis, pass->byte_target))
        return TERRACE_OK;
    labels_job job = {pass, &tools->regions, trc_picture_plane(pass->prediction),
                      pass->source->picture.plane, .round = {FIRST_LAMBDA, false, INFINITY}};
    job.decoded.samples = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    candidate->decoded = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    if (!job.decoded.samples || !candidate->decoded ||
        !trc_start_regions(job.map, pass->source->synthesis, job.prediction))
        return TERRACE_ERROR_MEMORY;
    const trc_buffer *section = &tools->sections[TRC_SECTION_EXACT];
    double target = (double)pass->byte_target;
    bool full = false;
    for (int round = 0, retries = 0; round < MAX_ROUNDS && retries <= MAX_RETRIES; round++) {
        if (!trc_simplify_regions(job.map, job.round) || !measure(&job))
            return TERRACE_ERROR_MEMORY;
        if (job.bytes > target) {
            plan_next_round(&job);
            continue;
        }
        if (!candidate->coded || job.bytes > (double)section->size)
            keep_candidate(&job, candidate);
        if ((full = job.bytes >= TRC_FULL_ENOUGH * target))
            break;
        plan_retry(&job);
        retries++;
    }
    trc_pool_give(&tools->pool, job.decoded.samples);
    if (full)
        pass->labels_cost = trc_synthesis_error(pass->source->synthesis, candidate->decoded) +
                            8 * pass->lambda * (double)section->size;
    candidate->packet.coding = TRC_CODING_LABELS;
    candidate->packet.sections[TRC_SECTION_EXACT] = trc_bytes_of(section);
    return TERRACE_OK;
}
