/* The examples and losses of the contour networks, and of the encoder's estimate of their rate. */
#include <math.h>

#include "common/contours/tracer.h"
#include "tools/train/table.h"

enum {
    MAP_EXAMPLES = 3000,   /* kept of a map at most, so that small frames count as large ones do */
    EMPTY_CELL_WEIGHT = 4, /* one cell without a start stands for this many */
    MAPS_PER_FRAME = 2
};

/* The two sets of outputs are as trc_contour_observer gives them. */
typedef struct {
    unsigned used, ones;
    float weight;
} contour_target;

static void observe(void *self, const trc_network *network, const int16_t *inputs, unsigned used,
                    unsigned ones) {
    recorder *r = self;
    if (network != r->weights)
        return;
    bool empty = !ones && (network == r->model->region_start || network == r->model->outline_start);
    if (!empty || random_below(r->random, EMPTY_CELL_WEIGHT) == 0)
        examples_offer(r->examples, &(contour_target){used, ones, empty ? EMPTY_CELL_WEIGHT : 1},
                       inputs);
}

/* The rate network learns from corners where all three ways were open and one was taken. Its inputs
 * are the first of the walk network's. */
static void observe_turn(void *self, const trc_network *network, const int16_t *inputs,
                         unsigned used, unsigned ones) {
    recorder *r = self;
    if (network == r->model->region_walk && __builtin_popcount(used) == 3 &&
        __builtin_popcount(ones) == 1)
        examples_offer(r->examples, &(contour_target){7, ones <= 2 ? ones : 4, 1}, inputs);
}

static bool keep(recorder *r) {
    return examples_keep(r->examples, MAP_EXAMPLES / ((double)examples_offered(r->examples) + 1),
                         r->random);
}

static bool trace_regions(recorder *r, trc_tracer *tracer, int32_t *scratch) {
    /* Quantiser steps, over the mean sample, that give about 57 and 42 dB. */
    static const double MIN_STEP = 0.03, MAX_STEP = 0.4;
    uint8_t *cracks = trc_pool_take(&r->pool, TRC_BYTE_PLANE);
    trc_picture reference = {.cracks = trc_pool_take(&r->pool, TRC_BYTE_PLANE), .has_cracks = true};
    if (!cracks || !reference.cracks)
        return false;
    trc_boundary_trial trial = {.beam = RECORDER_BEAM};
    trial.step =
        fmax(frame_mean(r->frame), 1) * MIN_STEP * pow(MAX_STEP / MIN_STEP, erand48(r->random));
    trial.threshold = 0.3 + 0.6 * erand48(r->random);
    if (r->previous) {
        reference.plane = *r->previous;
        trc_boundaries_analyse(r->boundaries, r->previous);
        trc_boundaries_choose(r->boundaries, &trial, reference.cracks);
        const trc_picture *prediction =
            recorder_predict(r, &reference, trial.step / STEP_PER_ERROR);
        if (!prediction)
            return false;
        trial.predicted = trc_picture_cracks(prediction);
    }
    trc_boundaries_analyse(r->boundaries, r->frame);
    trc_boundaries_choose(r->boundaries, &trial, cracks);
    trc_coder coder = trc_coder_writer(&r->message);
    trc_trace_regions(tracer, &coder, cracks, r->frame->holes, trial.predicted, false, scratch);
    return keep(r);
}

static bool trace_outline(recorder *r, trc_tracer *tracer, int32_t *scratch) {
    trc_picture reference = {.plane = r->previous ? *r->previous : (trc_plane){0}};
    const trc_picture *prediction = r->previous ? recorder_predict(r, &reference, 0) : NULL;
    if (r->previous && !prediction)
        return false;
    trc_coder coder = trc_coder_writer(&r->message);
    trc_trace_outline(tracer, &coder, r->frame->holes, prediction ? prediction->plane.holes : NULL,
                      scratch);
    return keep(r);
}

static bool record(recorder *r, trc_contour_observer observer, bool outline) {
    trc_tracer tracer;
    int32_t *scratch = trc_pool_take(&r->pool, TRC_WORD_PLANE);
    bool done =
        trc_tracer_allocate(&tracer, r->model, r->frame->width, r->frame->height) && scratch;
    tracer.observer = observer;
    for (int i = 0; done && i < (outline ? 1 : MAPS_PER_FRAME); i++)
        done = (outline ? trace_outline : trace_regions)(r, &tracer, scratch);
    trc_tracer_free(&tracer);
    return done;
}

static bool record_regions(recorder *r) {
    return record(r, (trc_contour_observer){observe, r}, false);
}

static bool record_outline(recorder *r) {
    return record(r, (trc_contour_observer){observe, r}, true);
}

static bool record_turns(recorder *r) {
    return record(r, (trc_contour_observer){observe_turn, r}, false);
}

/* Binary cross-entropy, in bits. Each used output is the natural log-odds of its own bin. */
static float walk_loss(const float *output, const void *target, float *gradient) {
    const contour_target *t = target;
    float likelihood = 1;
    for (unsigned rest = t->used; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest), bin = t->ones >> i & 1;
        float one = 1 / (1 + expf(-output[i]));
        gradient[i] = one - (float)bin;
        likelihood *= bin ? one : 1 - one;
    }
    return -log2f(likelihood + 1e-9F);
}

/* Softmax cross-entropy, in bits. The used outputs are the base-2 logarithms of the odds of each
 * choice, and `none` is the odds of choosing none of them. */
static float softmax_loss(const float *output, const contour_target *t, float *gradient,
                          float none) {
    float total = none, chosen = none;
    for (unsigned rest = t->used; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        gradient[i] = exp2f(fminf(fmaxf(output[i], -40), 40));
        total += gradient[i];
        chosen = t->ones >> i & 1 ? gradient[i] : chosen;
    }
    for (int i = 0; i < TRC_NETWORK_LANES; i++)
        gradient[i] = t->weight * (gradient[i] / total - (float)(t->ones >> i & 1));
    return t->weight * log2f(total / chosen);
}

static float start_loss(const float *output, const void *target, float *gradient) {
    return softmax_loss(output, target, gradient, 1);
}

static float turn_loss(const float *output, const void *target, float *gradient) {
    return softmax_loss(output, target, gradient, 0);
}

/* Region maps learn most from looks with sharp edges, and outlines only from those with holes. */
// clang-format off
#define REGION_MIX {0.4, 0.4, 3, false, {2, 1, 1, 1, 1, 1, 0, 0, 1, 2, 1}}
#define OUTLINE_MIX {0.67, 0.4, 3, false, {1, 0, 1, 2, 2, 1}}
#define WARPED_MIX {0.35, 1, 2, false, {2, 3, 3, 0, 0, 0, 0, 0, 0, 1, 2}}
const training_task
    REGION_WALK_TASK = {REGION_MIX, record_regions, sizeof(contour_target), walk_loss},
    REGION_START_TASK = {REGION_MIX, record_regions, sizeof(contour_target), start_loss},
    WARPED_WALK_TASK = {WARPED_MIX, record_regions, sizeof(contour_target), walk_loss},
    BOUNDARY_RATE_TASK = {REGION_MIX, record_turns, sizeof(contour_target), turn_loss},
    OUTLINE_WALK_TASK = {OUTLINE_MIX, record_outline, sizeof(contour_target), walk_loss},
    OUTLINE_START_TASK = {OUTLINE_MIX, record_outline, sizeof(contour_target), start_loss};
// clang-format on
