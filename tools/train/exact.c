/* Records the examples of the exact coder's perceptrons, from frames that are coded losslessly,
 * within a bound, or after region merging. */
#include <math.h>

#include "common/exact/neural.h"
#include "encoder/exact/ranking.h"
#include "encoder/merge/region_merging.h"
#include "encoder/presets.h"
#include "tools/train/table.h"

/* Each frame gives the examples of about this many bytes, because streams are judged by their
 * ratios, whether they are large or small. */
static const double FRAME_BYTES = 3000;

static void observe(void *examples, const int16_t *inputs, trc_outcome outcome) {
    examples_offer(examples, &outcome, inputs);
}

/* The examples do not depend on the weights, so a single layer of zeros saves time. */
static bool record_ranks(recorder *r, const trc_plane *ranks) {
    static const int16_t ZEROS[TRC_LEARNER_INPUTS * TRC_BINS];
    const trc_perceptron *trained = r->weights;
    trc_neural_settings settings = {
        .perceptron = &(trc_perceptron){1, {trained->widths[0], TRC_BINS}, ZEROS, false},
        .training = TRC_FULL_TRAINING,
        .limit = SIZE_MAX,
        .sink = observe,
        .context = r->examples};
    while (trc_neural_perceptron(r->model, settings.size) != trained)
        settings.size++;
    trc_neural *neural = trc_neural_create(ranks->width);
    trc_step *steps = malloc(trc_wavefront_steps(ranks->width) * sizeof *steps);
    bool done = neural && steps;
    if (done) {
        trc_wavefront front = trc_wavefront_over(steps, *ranks, true);
        trc_coder coder = trc_coder_writer(&r->message);
        done = trc_neural_kernels_for(trc_simd_best())->code(neural, &settings, &front, &coder);
    }
    free(steps);
    trc_neural_destroy(neural);
    return done;
}

static bool record_plane(recorder *r, const trc_plane *plane, uint32_t max_error) {
    trc_exact *exact = trc_exact_create(r->model, plane->width, plane->height);
    trc_ranker *ranker = trc_ranker_create();
    trc_plane ranks = *plane;
    ranks.samples = trc_pool_take(&r->pool, TRC_WORD_PLANE);
    bool done = exact && ranker && ranks.samples &&
                trc_rank(ranker, plane, &(trc_exact_request){.max_error = max_error},
                         trc_exact_levels(exact), ranks.samples);
    /* A plane of one level never reaches a perceptron. */
    if (done && trc_exact_levels(exact)->max_rank) {
        trc_buffer_clear(&r->message);
        trc_exact_write(exact, (trc_exact_mode){.method = TRC_EXACT_FAST}, &ranks, NULL, SIZE_MAX,
                        &r->message);
        double probability = FRAME_BYTES / (double)r->message.size;
        done = record_ranks(r, &ranks) && examples_keep(r->examples, probability, r->random);
    }
    trc_ranker_destroy(ranker);
    trc_exact_destroy(exact);
    return done;
}

static bool record_merged(recorder *r) {
    trc_plane merged = *r->frame;
    merged.samples = trc_pool_take(&r->pool, TRC_WORD_PLANE);
    trc_region_merger *merger = trc_region_merger_create(merged.width, merged.height);
    trc_exact_encoder *exact = trc_exact_encoder_create(r->model, merged.width, merged.height);
    double mean_squared_error = exp(3 * erand48(r->random) - 2);
    trc_merge_request request = {.preset = &trc_preset_for(1)->exact,
                                 .squared_error =
                                     mean_squared_error * (double)trc_plane_pixels(&merged)};
    trc_coding coding;
    bool done = merged.samples && merger && exact;
    if (done &&
        trc_encode_merged(merger, exact, r->frame, &request, &r->message, &coding, merged.samples))
        done = record_plane(r, &merged, 0);
    trc_exact_encoder_destroy(exact);
    trc_region_merger_destroy(merger);
    return done;
}

/* Half of the frames are lossless. Of the rest, half are merged if that suits them. */
static bool record(recorder *r) {
    double mean = frame_mean(r->frame);
    size_t kind = random_below(r->random, 4);
    if (kind == 3 && mean <= UINT8_MAX && trc_merging_suits(r->frame))
        return record_merged(r);
    double bound = fmax(mean / 1000, 0.7) * (1 + 5 * erand48(r->random));
    return record_plane(r, r->frame, kind < 2 ? 0 : (uint32_t)lround(bound));
}

const training_task EXACT_TASK = {
    {0.5, 0, 1, false, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}}, record, sizeof(trc_outcome), NULL};
