/* The learner's forward pass, and back-propagation with a step normalised for each weight. */
#include "common/exact/learner.h"

#include <string.h>

#include "common/exact/lanes.h"
#include "common/network/network.h"

enum {
    EXTRA_BITS = 12,
    PRECISE_LIMIT = (INT16_MAX - 1) << EXTRA_BITS,
    GRADIENT_SHIFT = 4,
    AGITATION_MEMORY = 6, /* the logarithm of the batches averaged over */
    CALM = 256,           /* weights with less agitation than this take smaller steps */
    BLAME_SHIFT = 4       /* from a probability's 16 bits */
};

size_t trc_perceptron_size(const trc_perceptron *perceptron) {
    size_t size = 0;
    for (int layer = 0; layer < perceptron->layers; layer++)
        size += (size_t)perceptron->widths[layer] * (size_t)perceptron->widths[layer + 1];
    return size;
}

void trc_learner_init(trc_learner *learner) {
    for (int n = 0; n <= TRC_OVERSURE / 2; n++)
        learner->probabilities[n] = (uint16_t)trc_logistic(4 * n + 1 - TRC_OVERSURE);
    /* Width 0 stands for rows of one pair. */
    for (int width = 0; width <= TRC_LEARNER_WIDTH / 8; width++)
        for (int row = 0; row < TRC_LEARNER_BATCH; row++)
            learner->starts[width][row] = row * (width ? 8 * width : 2);
}

static bool runs_in_bytes(const trc_learner *learner) {
    return learner->shape.coarse && learner->simd != TRC_SIMD_NONE;
}

static void load_bytes(trc_learner *learner) {
    if (runs_in_bytes(learner))
        trc_coarse_load(&learner->coarse, learner->shape.widths[0], learner->shape.widths[1],
                        learner->weights);
}

void trc_learner_start(trc_learner *learner, const trc_perceptron *perceptron, trc_simd simd) {
    learner->shape = *perceptron;
    learner->simd = simd;
    learner->batches = 0;
    memcpy(learner->weights, perceptron->weights,
           trc_perceptron_size(perceptron) * sizeof(int16_t));
    load_bytes(learner);
}

TRC_INLINE trc_pairs packed(const trc_learner *learner, const int16_t *values, int rows,
                            int width) {
    return (trc_pairs){values, learner->starts[width / 8], rows, width / 2, 2};
}

typedef struct {
    trc_learner *learner;
    const trc_pairs *inputs;
    int32_t rate;
} job;

TRC_INLINE void forward_body(const job *work) {
    trc_learner *learner = work->learner;
    const int16_t *weights = learner->weights;
    trc_pairs left = *work->inputs;
    for (int layer = 0; layer < learner->shape.layers; layer++) {
        int width = learner->shape.widths[layer + 1];
        int32_t least = layer + 1 < learner->shape.layers ? 0 : -TRC_SUREST;
        int32_t most = TRC_SUREST, kept = -1, spare = 0;
        if (learner->shape.coarse) {
            most = layer ? TRC_SUREST : TRC_COARSE_HIGHEST;
            kept = layer ? -1 : -(1 << TRC_COARSE_HIDDEN_GRAIN);
            spare = 16 - TRC_COARSE_WEIGHT_GRAIN -
                    (layer ? TRC_COARSE_HIDDEN_GRAIN : TRC_COARSE_INPUT_GRAIN);
        }
        int16_t *outputs = learner->activations[layer];
        trc_product(learner->simd, &left, weights, width, learner->sums);
        for (ptrdiff_t first = 0; first < (ptrdiff_t)left.rows * width; first += TRC_LANES) {
            TRC_EACH_LANE(i) {
                int32_t sum = (int32_t)((uint32_t)learner->sums[first + i] << spare) >>
                              (TRC_LEARNER_BITS + spare);
                outputs[first + i] = (int16_t)(trc_least(trc_most(sum, least), most) & kept);
            }
        }
        weights += (ptrdiff_t)left.pairs * 2 * width;
        left = packed(learner, outputs, left.rows, width);
    }
}

TRC_VECTORISED(forward, forward_body, const job *)

static int16_t input_mask(const trc_learner *learner) {
    return learner->shape.coarse ? -(1 << TRC_COARSE_INPUT_GRAIN) : -1;
}

void trc_learner_take(const trc_learner *learner, const trc_lane_inputs *inputs, size_t lane,
                      int16_t *row) {
    int16_t mask = input_mask(learner);
    for (int n = 0, width = learner->shape.widths[0]; n < width; n++)
        row[n] = (int16_t)(inputs->values[n][lane] & mask);
}

static void run_in_pairs(trc_learner *learner, const trc_lane_inputs *inputs, unsigned lanes) {
    int16_t pairs[TRC_LEARNER_INPUTS / 2][2 * TRC_LANES], mask = input_mask(learner);
    int32_t starts[TRC_LANES] = {0}, rows = 0;
    trc_pairs left = {(const int16_t *)pairs, starts, 0, learner->shape.widths[0] / 2,
                      2 * TRC_LANES};
    for (ptrdiff_t pair = 0; pair < left.pairs; pair++) {
        TRC_EACH_LANE(i) {
            pairs[pair][2 * (ptrdiff_t)i] = (int16_t)(inputs->values[2 * pair][i] & mask);
            pairs[pair][2 * i + 1] = (int16_t)(inputs->values[2 * pair + 1][i] & mask);
        }
    }
    TRC_EACH_OF(i, lanes)
        starts[rows++] = 2 * (int32_t)i;
    left.rows = (rows + TRC_PRODUCT_ROWS - 1) & -TRC_PRODUCT_ROWS;
    forward(learner->simd, &(job){learner, &left, 0});
    const int16_t *outputs = learner->activations[learner->shape.layers - 1];
    TRC_EACH_OF(i, lanes)
        for (int question = 0; question < TRC_QUESTIONS; question++)
            learner->log_odds[question][i] = *outputs++;
}

void trc_learner_run(trc_learner *learner, const trc_lane_inputs *inputs, unsigned lanes) {
#ifdef TRC_X86
    if (runs_in_bytes(learner)) {
        trc_coarse_run(&learner->coarse, inputs->values, lanes, learner->log_odds);
        return;
    }
#endif
    run_in_pairs(learner, inputs, lanes);
}

TRC_INLINE void blame_outputs(trc_learner *learner, const int16_t *log_odds) {
    memset(learner->blame, 0, sizeof(int16_t) * TRC_LEARNER_BATCH * TRC_QUESTIONS);
    for (int row = 0; row < TRC_LEARNER_BATCH; row++) {
        trc_outcome outcome = learner->outcomes[row];
        TRC_EACH_OF(question, outcome % TRC_YES) {
            size_t at = (size_t)row * TRC_QUESTIONS + question;
            int32_t miss = (int32_t)(outcome >> question & TRC_YES) -
                           (int32_t)trc_learner_probability(learner, log_odds[at]);
            learner->blame[at] = (int16_t)((miss + (1 << (BLAME_SHIFT - 1))) >> BLAME_SHIFT);
        }
    }
}

/* Lays each blame out as (b, 0) and (0, b), so that the gradient lands in the weights' own order.
 */
TRC_INLINE void spread_blame(trc_learner *learner, int width) {
    for (int n = 0; n < TRC_LEARNER_BATCH * width; n++) {
        int16_t *spread = learner->spread_blame + (ptrdiff_t)4 * n;
        spread[0] = spread[3] = learner->blame[n];
        spread[1] = spread[2] = 0;
    }
}

TRC_INLINE void blame_inputs(trc_learner *learner, int layer, size_t first) {
    enum { TRANSPOSE_PERIOD = 4 }; /* batches; blame hardly suffers from weights this stale */
    int inputs = learner->shape.widths[layer], outputs = learner->shape.widths[layer + 1];
    int16_t *transposed = learner->transposed + first;
    const int16_t *weights = learner->weights + first, *active = learner->activations[layer - 1];
    for (int in = 0; in < inputs && learner->batches % TRANSPOSE_PERIOD == 0; in += 2)
        for (int out = 0; out < outputs; out += 2)
            for (int n = 0; n < 4; n++)
                transposed[out * inputs + 2 * in + n] =
                    weights[in * outputs + 2 * out + (n >> 1) + (n & 1) * 2];
    trc_pairs left = packed(learner, learner->blame, TRC_LEARNER_BATCH, outputs);
    trc_product(learner->simd, &left, transposed, inputs, learner->sums);
    for (int n = 0; n < TRC_LEARNER_BATCH * inputs; n += TRC_LANES) {
        TRC_EACH_LANE(i) {
            int32_t blame = ((learner->sums[n + i] >> (TRC_LEARNER_BITS - 1)) + 1) >> 1;
            int32_t passes = -((active[n + i] > 0) & (active[n + i] < TRC_SUREST));
            learner->blame[n + i] = (int16_t)(trc_within(blame, INT16_MAX) & passes);
        }
    }
}

/* The gradient is in learner->sums. */
TRC_INLINE void move_weights(trc_learner *learner, size_t first, int count, int32_t rate) {
    int32_t *precise = learner->precise + first, *agitations = learner->agitation + first;
    int16_t *weights = learner->weights + first;
    int memory = trc_least(trc_log_sixteenths(learner->batches + 1) >> 4, AGITATION_MEMORY);
    int grain = learner->shape.coarse ? TRC_COARSE_WEIGHT_GRAIN : 0;
    int32_t limit = learner->shape.coarse ? TRC_COARSE_HEAVIEST << EXTRA_BITS : PRECISE_LIMIT;
    int32_t half = 1 << (EXTRA_BITS + grain - 1), kept = -(1 << grain);
    for (int n = 0; n < count; n += TRC_LANES) {
        TRC_EACH_LANE(i) {
            int32_t gradient = learner->sums[n + i] >> GRADIENT_SHIFT,
                    agitation = agitations[n + i];
            agitations[n + i] = agitation += (__builtin_abs(gradient) - agitation) >> memory;
            int32_t octave = trc_log_sixteenths(agitation + CALM) >> 4;
            int32_t push = trc_within(((gradient >> (octave - 8)) + 1) >> 1, 2047);
            precise[n + i] = trc_within(precise[n + i] + ((push * rate + 64) >> 7), limit);
            weights[n + i] = (int16_t)((precise[n + i] + half) >> EXTRA_BITS & kept);
        }
    }
}

TRC_INLINE void backward_body(const job *work) {
    trc_learner *learner = work->learner;
    const trc_perceptron *shape = &learner->shape;
    size_t first = trc_perceptron_size(shape);
    blame_outputs(learner, learner->activations[shape->layers - 1]);
    for (int layer = shape->layers - 1; layer >= 0; layer--) {
        int inputs = shape->widths[layer], outputs = shape->widths[layer + 1];
        first -= (size_t)inputs * (size_t)outputs;
        spread_blame(learner, outputs);
        if (layer)
            blame_inputs(learner, layer, first);
        trc_pairs left = {layer ? learner->activations[layer - 1] : learner->inputs,
                          learner->starts[0], inputs / 2, TRC_LEARNER_BATCH, inputs};
        trc_product(learner->simd, &left, learner->spread_blame, 2 * outputs, learner->sums);
        move_weights(learner, first, inputs * outputs, work->rate);
    }
}

TRC_VECTORISED(backward, backward_body, const job *)

void trc_learner_learn(trc_learner *learner, int32_t rate) {
    for (size_t n = 0; !learner->batches && n < trc_perceptron_size(&learner->shape); n++) {
        learner->precise[n] = learner->weights[n] * (1 << EXTRA_BITS);
        learner->agitation[n] = 0;
    }
    trc_pairs inputs =
        packed(learner, learner->inputs, TRC_LEARNER_BATCH, learner->shape.widths[0]);
    forward(learner->simd, &(job){learner, &inputs, 0});
    backward(learner->simd, &(job){learner, NULL, rate});
    learner->batches++;
    load_bytes(learner);
}
