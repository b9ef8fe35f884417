/* The perceptron's forward pass and back-propagation. As in RMSProp, each weight's step is divided
 * by the usual magnitude of its gradient. */
#include "common/exact/learner.h"

#ifdef TRC_NEON
#include "common/exact/arm/int8.h"
#include "common/exact/arm/product.h"
#define PRODUCT trc_product_neon
#define INT8_KERNEL(name) name##_neon
#else
#define PRODUCT TRC_KERNEL(trc_product)
#ifdef TRC_AVX2
#define INT8_KERNEL(name) name##_avx2
#endif
#endif

enum {
    EXTRA_BITS = 12,
    PRECISE_LIMIT = (INT16_MAX - 1) << EXTRA_BITS,
    GRADIENT_SHIFT = 4,
    MAGNITUDE_MEMORY = 6, /* the logarithm of the number of batches averaged over */
    EPSILON = 256,        /* added to each magnitude, so that tiny gradients take small steps */
    DELTA_SHIFT = 4       /* from a probability's 16 bits */
};

static trc_product *const multiply = PRODUCT;

static void pack_weights(trc_learner *learner) {
    (void)learner;
#ifdef INT8_KERNEL
    const trc_perceptron *shape = &learner->shape;
    if (shape->int8)
        INT8_KERNEL(trc_int8_load)
    (&learner->packed, shape->widths[0], shape->widths[1], learner->weights);
#endif
}

static void start(trc_learner *learner, const trc_perceptron *perceptron) {
    learner->shape = *perceptron;
    learner->batches = 0;
    learner->examples = learner->random = 0;
    memcpy(learner->weights, perceptron->weights,
           trc_perceptron_size(perceptron) * sizeof(int16_t));
    pack_weights(learner);
}

static trc_pairs as_rows(const trc_learner *learner, const int16_t *values, int rows, int width) {
    return (trc_pairs){values, learner->starts[width / 8], rows, width / 2, 2};
}

static void forward(trc_learner *learner, trc_pairs left) {
    const int16_t *weights = learner->weights;
    for (int layer = 0; layer < learner->shape.layers; layer++) {
        int width = learner->shape.widths[layer + 1];
        int32_t min = layer + 1 < learner->shape.layers ? 0 : -TRC_MAX_LOGIT;
        int32_t max = TRC_MAX_LOGIT, mask = -1, wrap = 0;
        if (learner->shape.int8) { /* These reproduce the rounding and wrapping of 8-bit SIMD. */
            max = layer ? TRC_MAX_LOGIT : TRC_INT8_MAX_HIDDEN;
            mask = layer ? -1 : -(1 << TRC_INT8_HIDDEN_SHIFT);
            wrap =
                16 - TRC_INT8_WEIGHT_SHIFT - (layer ? TRC_INT8_HIDDEN_SHIFT : TRC_INT8_INPUT_SHIFT);
        }
        int16_t *outputs = learner->activations[layer];
        multiply(&left, weights, width, learner->sums);
        for (ptrdiff_t first = 0; first < (ptrdiff_t)left.rows * width; first += TRC_LANES) {
            TRC_EACH_LANE(i) {
                int32_t sum = (int32_t)((uint32_t)learner->sums[first + i] << wrap) >>
                              (TRC_LEARNER_BITS + wrap);
                outputs[first + i] = (int16_t)(trc_clamp32(sum, min, max) & mask);
            }
        }
        weights += (ptrdiff_t)left.pairs * 2 * width;
        left = as_rows(learner, outputs, left.rows, width);
    }
}

static void run(trc_learner *learner, const int16_t (*inputs)[TRC_LANES], unsigned lanes,
                int16_t logits[TRC_BINS][TRC_LANES]) {
#ifdef INT8_KERNEL
    if (learner->shape.int8) {
        INT8_KERNEL(trc_int8_run)(&learner->packed, inputs, lanes, logits);
        return;
    }
#endif
    int16_t pairs[TRC_LEARNER_INPUTS / 2][2 * TRC_LANES], mask = trc_input_mask(&learner->shape);
    int32_t starts[TRC_LANES] = {0}, rows = 0;
    trc_pairs left = {(const int16_t *)pairs, starts, 0, learner->shape.widths[0] / 2,
                      2 * TRC_LANES};
    for (ptrdiff_t pair = 0; pair < left.pairs; pair++) {
        TRC_EACH_LANE(i) {
            pairs[pair][2 * (ptrdiff_t)i] = (int16_t)(inputs[2 * pair][i] & mask);
            pairs[pair][2 * i + 1] = (int16_t)(inputs[2 * pair + 1][i] & mask);
        }
    }
    TRC_EACH_OF(i, lanes)
        starts[rows++] = 2 * (int32_t)i;
    left.rows = (rows + TRC_PRODUCT_ROWS - 1) & -TRC_PRODUCT_ROWS;
    forward(learner, left);
    const int16_t *outputs = learner->activations[learner->shape.layers - 1];
    TRC_EACH_OF(i, lanes)
        for (int bin = 0; bin < TRC_BINS; bin++)
            logits[bin][i] = *outputs++;
}

/* The delta of a bin that was not coded is 0. */
static void find_output_deltas(trc_learner *learner, const int16_t *logits) {
    memset(learner->deltas, 0, sizeof(int16_t) * TRC_LEARNER_BATCH * TRC_BINS);
    for (int row = 0; row < TRC_LEARNER_BATCH; row++) {
        trc_outcome outcome = learner->outcomes[row];
        TRC_EACH_OF(bin, outcome % TRC_OUTCOME_ONE) {
            size_t at = (size_t)row * TRC_BINS + bin;
            int32_t error = (int32_t)(outcome >> bin & TRC_OUTCOME_ONE) -
                            (int32_t)trc_learner_probability(learner, logits[at]);
            learner->deltas[at] = (int16_t)((error + (1 << (DELTA_SHIFT - 1))) >> DELTA_SHIFT);
        }
    }
}

/* Lays each delta out as (d, 0) and (0, d), so that the gradient comes out in the weights' order.
 */
static void pair_deltas(trc_learner *learner, int width) {
    for (int n = 0; n < TRC_LEARNER_BATCH * width; n++) {
        int16_t *paired = learner->paired_deltas + (ptrdiff_t)4 * n;
        paired[0] = paired[3] = learner->deltas[n];
        paired[1] = paired[2] = 0;
    }
}

/* Turns the deltas of a layer's outputs into those of its inputs. Its weights begin at `first`. */
static void propagate_deltas(trc_learner *learner, int layer, size_t first) {
    enum { TRANSPOSE_PERIOD = 4 }; /* batches; the deltas hardly suffer from weights this stale */
    int inputs = learner->shape.widths[layer], outputs = learner->shape.widths[layer + 1];
    int16_t *transposed = learner->transposed + first;
    const int16_t *weights = learner->weights + first, *active = learner->activations[layer - 1];
    for (int in = 0; in < inputs && learner->batches % TRANSPOSE_PERIOD == 0; in += 2)
        for (int out = 0; out < outputs; out += 2)
            for (int n = 0; n < 4; n++)
                transposed[out * inputs + 2 * in + n] =
                    weights[in * outputs + 2 * out + (n >> 1) + (n & 1) * 2];
    trc_pairs left = as_rows(learner, learner->deltas, TRC_LEARNER_BATCH, outputs);
    multiply(&left, transposed, inputs, learner->sums);
    for (int n = 0; n < TRC_LEARNER_BATCH * inputs; n += TRC_LANES) {
        TRC_EACH_LANE(i) {
            int32_t delta = ((learner->sums[n + i] >> (TRC_LEARNER_BITS - 1)) + 1) >> 1;
            int32_t unclamped = -((active[n + i] > 0) & (active[n + i] < TRC_MAX_LOGIT));
            learner->deltas[n + i] = (int16_t)(trc_clamp_abs(delta, INT16_MAX) & unclamped);
        }
    }
}

/* The gradient is in learner->sums. */
static void update_weights(trc_learner *learner, size_t first, int count, int32_t rate) {
    int32_t *precise = learner->precise + first, *magnitudes = learner->magnitudes + first;
    int16_t *weights = learner->weights + first;
    int memory = trc_min(trc_log_sixteenths(learner->batches + 1) >> 4, MAGNITUDE_MEMORY);
    int shift = learner->shape.int8 ? TRC_INT8_WEIGHT_SHIFT : 0;
    int32_t limit = learner->shape.int8 ? TRC_INT8_MAX_WEIGHT << EXTRA_BITS : PRECISE_LIMIT;
    int32_t half = 1 << (EXTRA_BITS + shift - 1), mask = -(1 << shift);
    for (int n = 0; n < count; n += TRC_LANES) {
        TRC_EACH_LANE(i) {
            int32_t gradient = learner->sums[n + i] >> GRADIENT_SHIFT, mean = magnitudes[n + i];
            magnitudes[n + i] = mean += (__builtin_abs(gradient) - mean) >> memory;
            int32_t octave = trc_log_sixteenths(mean + EPSILON) >> 4;
            int32_t change = trc_clamp_abs(((gradient >> (octave - 8)) + 1) >> 1, 2047);
            precise[n + i] = trc_clamp_abs(precise[n + i] + ((change * rate + 64) >> 7), limit);
            weights[n + i] = (int16_t)((precise[n + i] + half) >> EXTRA_BITS & mask);
        }
    }
}

static void train(trc_learner *learner, int32_t rate) {
    const trc_perceptron *shape = &learner->shape;
    size_t first = trc_perceptron_size(shape);
    for (size_t n = 0; !learner->batches && n < first; n++) {
        learner->precise[n] = learner->weights[n] * (1 << EXTRA_BITS);
        learner->magnitudes[n] = 0;
    }
    forward(learner, as_rows(learner, learner->inputs, TRC_LEARNER_BATCH, shape->widths[0]));
    find_output_deltas(learner, learner->activations[shape->layers - 1]);
    for (int layer = shape->layers - 1; layer >= 0; layer--) {
        int inputs = shape->widths[layer], outputs = shape->widths[layer + 1];
        first -= (size_t)inputs * (size_t)outputs;
        pair_deltas(learner, outputs);
        if (layer)
            propagate_deltas(learner, layer, first);
        trc_pairs left = {layer ? learner->activations[layer - 1] : learner->inputs,
                          learner->starts[0], inputs / 2, TRC_LEARNER_BATCH, inputs};
        multiply(&left, learner->paired_deltas, 2 * outputs, learner->sums);
        update_weights(learner, first, inputs * outputs, rate);
    }
    learner->batches++;
    pack_weights(learner);
}

const trc_learner_kernels TRC_KERNEL(trc_learner_kernels) = {start, run, train, PRODUCT};
