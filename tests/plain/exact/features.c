// A lane's second predictor and perceptron inputs.
#include "tests/plain/exact/neural.h"

#include <assert.h>

void find_second_predictor(const neural *m, lane_pass *a) {
    const lane *l = a->lane;
    a->second = 0;
    for (integer k = 0; k < m->shape->second_taps && a->second == 0; k++) {
        integer d = extrapolated_tap(l, k, l->centre);
        if (absolute(d) > 2 + 5 * (l->spread >> 6))
            a->second = d;
    }
}

integer flip(const lane_pass *a, integer v) {
    return a->flipped ? -v : v;
}

static integer flipped_term(const lane_pass *a, integer d) {
    return flip(a, to_term(a->lane, d));
}

integer centred_term(const lane_pass *a, integer k) {
    return flip(a, a->lane->term[k] - a->lane->correction);
}

bool pair_equal(const lane *l, integer n) {
    static const int pairs[8][2] = {{0, 3}, {4, 7}, {1, 3}, {1, 5},
                                    {5, 9}, {0, 4}, {1, 2}, {12, 15}};
    return u16(l->at[pairs[n][0]].rank) == u16(l->at[pairs[n][1]].rank);
}

static integer compand(integer v) {
    return 6 * lim(v, 8) + 5 * lim(v, 32) + shr(lim(v, 256), 1);
}

// Returns how many there are.
static integer list_inputs(const neural *m, const lane_pass *a, integer *in) {
    const neural_shape *shape = m->shape;
    const lane *l = a->lane;
    integer n = 0;
    for (integer k = 0; k < shape->ranks; k++)
        in[n++] = compand(centred_term(a, k));
    for (integer k = 0; k < shape->errors; k++)
        in[n++] = compand(flipped_term(a, l->at[k].error));
    for (integer k = 0; k < shape->ages; k++)
        in[n++] = compand(l->at[k].age > 0 ? l->at[k].age + 5 : 0);
    integer second = compand(flipped_term(a, a->second));
    in[n++] = a->is_second ? 0 : second;
    in[n++] = a->is_second ? second : 0;
    in[n++] = compand(flipped_term(a, l->at[W].rank - l->centre));
    in[n++] = compand(4 * (min(absolute(l->slope_x), 8) + min(absolute(l->slope_y), 8)));
    for (integer k = 0; k < 2 * shape->palette_radius; k++)
        in[n++] = nearby_entry(m, a, k);
    for (integer k = 0; k < shape->equal_pairs; k++)
        in[n++] = pair_equal(l, k) ? 0 : 192;
    in[n++] = a->exception ? -256 : 256;
    in[n++] = 4 * (l->log_spread - 16 * l->shift) - 320;
    in[n++] = 96 * min(l->shift, 2) + 16 * min(l->shift, 8);
    in[n++] = 2 * lim(flip(a, l->fraction), 255);
    if (m->size == LARGE) {
        integer v = flip(a, shr(regression_sum(m->local_fit, l), 7) - 32 * l->correction);
        in[n++] = lim(v, 128) + shr(lim(v, 1024), 1);
        in[n++] = shr(lim(flip(a, l->fraction), 1024), 1);
        in[n++] = lim(shr(l->near_score, 2), 512);
        in[n++] = palette_entry(m, a, 0);
    }
    return n;
}

void find_lane_features(const neural *m, lane_pass *a) {
    a->flipped = (a->second != 0 ? a->second : a->lane->fraction) < 0;
    find_bias_contexts(m, a);

    integer inputs[MAX_INPUTS], count = list_inputs(m, a, inputs);
    assert(count == m->perceptron.layers[0].inputs);
    for (integer i = 0; i < count; i++)
        a->example.inputs[i] = m->perceptron.int8 ? inputs[i] & -4 : inputs[i];

    activations values;
    const integer *logit = run_perceptron(&m->perceptron, a->example.inputs, &values);
    for (int q = 0; q < BINS; q++)
        a->logit[q] = logit[q];
}
