/* The mode that simplifies a frame into labels, under tuning for synthesis. Lambda rises from round
 * to round until the labels fit their bytes; the last rounds stop once they have saved enough. */
#include <math.h>

#include "encoder/modes/modes.h"
#include "encoder/synthesis/simplify.h"

enum { MAX_ROUNDS = 24, MAX_CLOSING_ROUNDS = 6 };

/* In squared luma for a bit. Starting lower keeps more choices open, and takes longer. */
#define FIRST_LAMBDA 1.0
/* Over so many times the target, lambda grows fast. */
#define FAR_FROM_TARGET 3.5
#define FAST_GROWTH 3
#define BYTE_POWER 0.5   /* bytes go about as lambda to minus this */
#define CAUTION 0.7      /* the share of the way to the target that a round tries to go */
#define NEAR_TARGET 1.12 /* from this share of the target, a round is given its saving to make */
#define AIM 0.992        /* the share of the target that it aims at */
/* Real bits over those that the search counts. */
#define BIT_RATIO 1.3

typedef struct {
    trc_pass *pass;
    trc_region_map *map;
    const trc_plane *prediction;
    trc_plane decoded;
    double lambda, bytes;
} labels_job;

/* Codes the labels as they are into the spare buffer. */
static bool measure(labels_job *job) {
    const trc_region_map *map = job->map;
    trc_buffer *out = &job->pass->tools->spare;
    trc_buffer_clear(out);
    trc_coder coder = trc_coder_writer(out);
    bool coded = trc_code_labels(&coder, &(trc_label_picture){map->levels, map->labels, map->pitch},
                                 job->prediction, &job->decoded, &job->pass->tools->label_memory);
    trc_coder_finish(&coder);
    job->bytes = (double)out->size;
    return coded && !out->failed;
}

/* Runs rounds until the labels are near their target. */
static bool approach(labels_job *job) {
    double target = (double)job->pass->byte_target, growth = job->pass->tools->preset->label_growth;
    trc_round round = {.lambda = FIRST_LAMBDA};
    for (int i = 0; i < MAX_ROUNDS; i++) {
        job->lambda = round.lambda;
        if (!trc_simplify_regions(job->map, round) || !measure(job))
            return false;
        double excess = job->bytes / target;
        if (excess <= NEAR_TARGET)
            break;
        bool far = excess > FAR_FROM_TARGET;
        round.lambda *= fmin(pow(excess, CAUTION / BYTE_POWER), far ? FAST_GROWTH : growth);
        round.relabels = !far && !round.relabels;
    }
    return true;
}

terrace_status trc_mode_labels(trc_pass *pass, trc_candidate *candidate) {
    trc_tools *tools = pass->tools;
    if (!trc_regions_suit(pass->source->synthesis, pass->byte_target))
        return TERRACE_OK;
    labels_job job = {
        pass, &tools->regions, trc_picture_plane(pass->prediction), pass->source->picture.plane, 0,
        0};
    job.decoded.samples = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    candidate->decoded = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    if (!job.decoded.samples || !candidate->decoded ||
        !trc_start_regions(job.map, pass->source->synthesis, job.prediction) || !approach(&job))
        return TERRACE_ERROR_MEMORY;
    pass->lambda = job.lambda;
    trc_buffer *section = &tools->sections[TRC_SECTION_EXACT];
    double target = (double)pass->byte_target;
    for (int round = 0;; round++) {
        if (job.bytes <= target && (!candidate->coded || job.bytes > (double)section->size)) {
            int32_t *kept = job.decoded.samples;
            job.decoded.samples = candidate->decoded;
            candidate->decoded = kept;
            candidate->coded = true;
            trc_buffer_swap(section, &tools->spare);
            pass->lambda = fmax(pass->lambda, job.lambda);
        }
        if ((candidate->coded && (double)section->size >= TRC_FULL_ENOUGH * target) ||
            round >= (candidate->coded ? MAX_CLOSING_ROUNDS : MAX_ROUNDS))
            break;
        double excess = job.bytes - AIM * target;
        job.lambda *= excess > 0 ? 1.25 : 0.6;
        if (!trc_simplify_regions(job.map, (trc_round){job.lambda, true, 8 * excess / BIT_RATIO}) ||
            !measure(&job))
            return TERRACE_ERROR_MEMORY;
    }
    trc_pool_give(&tools->pool, job.decoded.samples);
    if (candidate->coded)
        pass->labels_cost = trc_synthesis_error(pass->source->synthesis, candidate->decoded) +
                            8 * pass->lambda * (double)section->size;
    candidate->packet.coding = TRC_CODING_LABELS;
    candidate->packet.sections[TRC_SECTION_EXACT] = trc_bytes_of(section);
    return TERRACE_OK;
}
