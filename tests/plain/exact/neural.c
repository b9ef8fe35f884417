// The neural method's three sizes, and the course of a step.
#include "tests/plain/exact/neural.h"

#include <stddef.h>

extern const trc_perceptron trc_exact_tiny, trc_exact_small, trc_exact_large;

static const neural_shape shapes[] = {
    // trained, FLAT_TAPS, SECOND_TAPS, RANK_TAPS, ERROR_TAPS, AGE_TAPS, PALETTE_RADIUS, PAIRS,
    // BIASES, CONTEXT_BITS, RATE, regression
    [TINY] = {&trc_exact_tiny, 10, 4, 10, 2, 2, 0, 2, 2, 12, 0, {8, 3, 6}},
    [SMALL] = {&trc_exact_small, 10, 4, 16, 2, 2, 4, 4, 2, 12, 5000, {12, 3, 6}},
    [LARGE] = {&trc_exact_large, 24, 12, 44, 10, 6, 8, 8, 8, 14, 6000, {40, 7, 2}}};

static neural *new_neural(exact_part *part, neural_size size) {
    neural *m = ALLOCATE(neural, 1);
    m->part = part;
    m->size = size;
    m->shape = &shapes[size];
    m->fit = new_regression(m->shape->regression);
    m->local_fit = new_regression((regression_shape){18, 2, 4});
    m->reference =
        size == LARGE && part->prediction && !part->residual ? rank_prediction(part) : NULL;
    m->perceptron = load_perceptron(m->shape->trained);
    start_flat_models(&m->flat);
    start_palette(m);
    start_biases(m);
    return m;
}

static void find_neural_centre(const neural *m, lane *l) {
    find_terms(l);
    if (m->size == LARGE)
        for (int k = 0; k < REFERENCE_TERMS; k++)
            l->regressor[32 + k] = thresholded(l, reference_term(m, l, k));
    find_centre(l, m->fit);
}

static void make_pass(neural *m, lane_pass passes[LANES]) {
    for (lane_pass *a = passes; a < passes + LANES; a++)
        if (a->pending)
            find_lane_features(m, a);
    read_bins(m, passes);
    train_online(m, passes);
}

static lane_pass second_pass(const neural *m, const lane_pass *first) {
    lane *l = first->lane;
    lane_pass a = {
        .lane = l, .pending = first->switched, .exception = first->exception, .is_second = true};
    if (a.pending) {
        integer first_centre = l->centre;
        l->initial = s32(l->centre + first->second);
        find_neural_centre(m, l);
        a.second = s32(first_centre - l->centre);
    }
    return a;
}

static void decode_pending_lanes(neural *m, lane lanes[LANES], lane_pass passes[LANES]) {
    for (int i = 0; i < LANES; i++) {
        find_neural_centre(m, &lanes[i]);
        find_second_predictor(m, &passes[i]);
    }
    make_pass(m, passes);
    for (int i = 0; i < LANES; i++)
        passes[i] = second_pass(m, &passes[i]);
    make_pass(m, passes);

    if (m->size == LARGE || m->coded_steps < 255 || m->coded_steps % 16 == 0)
        update_regression(m->fit, lanes);
    if (m->size == LARGE)
        update_regression(m->local_fit, lanes);
    m->coded_steps++;
}

static void finish_flat_step(wavefront *front) {
    for (const lane *l = front->lanes; l < front->lanes + LANES; l++)
        keep_lane(front, l,
                  (kept){.rank = l->rank,
                         .mean_error = l->near_error + shr(-l->near_error, 2),
                         .score = l->at[NE].score});
}

static void decode_step(neural *m, wavefront *front) {
    lane *lanes = front->lanes;
    for (int i = 0; i < LANES; i++)
        find_initial(&lanes[i]);
    bool flat[LANES], exception[LANES];
    decode_flat_lanes(m, lanes, flat, exception);

    lane_pass passes[LANES];
    bool all_repeat = true, any_pending = false;
    for (int i = 0; i < LANES; i++) {
        lane *l = &lanes[i];
        bool repeats = flat[i] && !exception[i];
        if (repeats)
            l->rank = l->at[W].rank;
        l->centre = l->fitted = l->initial;
        passes[i] =
            (lane_pass){.lane = l, .pending = l->valid && !repeats, .exception = exception[i]};
        all_repeat &= repeats;
        any_pending |= passes[i].pending;
    }
    if (any_pending)
        decode_pending_lanes(m, lanes, passes);
    if (all_repeat)
        finish_flat_step(front);
    else
        finish_step(front);
}

void decode_neural_ranks(exact_part *part, neural_size size) {
    neural *m = new_neural(part, size);
    wavefront *front = new_wavefront(part);
    while (next_step(front)) {
        if (front->t == FIRST_STEP)
            fade_palette(m);
        decode_step(m, front);
    }
}
