/* A multilayer perceptron that gives the logit of each of a pixel's bins, and is trained online.
 * Training is in integers too, so encoder and decoder hold the same weights throughout. */
#ifndef TRC_EXACT_LEARNER_H
#define TRC_EXACT_LEARNER_H

#include <stdbool.h>

#include "common/exact/int8.h"
#include "common/exact/product.h"

enum {
    TRC_BINS = 16, /* the outputs */
    TRC_LEARNER_LAYERS = 4,
    TRC_LEARNER_INPUTS = 96,
    TRC_LEARNER_WIDTH = 128,
    TRC_LEARNER_WEIGHTS = 32768,
    TRC_LEARNER_BATCH = 128,
    TRC_LEARNER_BITS = 12, /* fractional bits of a weight; inputs and logits have 8 */
    /* From the 16-bit sums of an 8-bit perceptron's layers to its hidden bytes, and to its logits.
     */
    TRC_INT8_FIRST_SHIFT =
        TRC_LEARNER_BITS - TRC_INT8_WEIGHT_SHIFT - TRC_INT8_INPUT_SHIFT + TRC_INT8_HIDDEN_SHIFT,
    TRC_INT8_SECOND_SHIFT = TRC_LEARNER_BITS - TRC_INT8_WEIGHT_SHIFT - TRC_INT8_HIDDEN_SHIFT,
    TRC_MAX_LOGIT = 11 * 256 - 1,
    TRC_MAX_BIASED_LOGIT = TRC_MAX_LOGIT + 8192, /* with two context biases added */
    TRC_REPLAY = 1 << 13,                        /* examples kept */
    /* Training level 0 does nothing, and each one above trains twice as often as the last. This one
     * sees every example once, and those above it also replay older ones. */
    TRC_FULL_TRAINING = 5,
    TRC_MAX_TRAINING = 7
};

/* Layers have no biases, since one input is nearly constant. All but the last are rectified. */
typedef struct trc_perceptron {
    int layers;
    int widths[TRC_LEARNER_LAYERS + 1]; /* the inputs, then each layer's outputs */
    const int16_t *weights;             /* layer after layer, each as [input / 2][output][2] */
    bool int8; /* it has the shape, and keeps to the values, that int8.h describes */
} trc_perceptron;

/* Bit b says that bin b was coded, and bit b of the upper half that it was a 1. */
typedef uint32_t trc_outcome;
enum { TRC_OUTCOME_ONE = 1 << TRC_BINS };

typedef struct {
    _Alignas(TRC_CACHE_LINE) int16_t values[TRC_LEARNER_INPUTS][TRC_LANES];
} trc_lane_inputs;

typedef struct {
    _Alignas(TRC_CACHE_LINE) int16_t weights[TRC_LEARNER_WEIGHTS];
    trc_int8_weights packed;
    _Alignas(TRC_CACHE_LINE) int16_t transposed[TRC_LEARNER_WEIGHTS];
    int32_t precise[TRC_LEARNER_WEIGHTS];    /* the weights, with 12 more bits */
    int32_t magnitudes[TRC_LEARNER_WEIGHTS]; /* a running mean of each gradient's magnitude */
    int32_t sums[TRC_LEARNER_BATCH * TRC_LEARNER_WIDTH];
    int16_t activations[TRC_LEARNER_LAYERS][TRC_LEARNER_BATCH * TRC_LEARNER_WIDTH];
    int16_t deltas[TRC_LEARNER_BATCH * TRC_LEARNER_WIDTH];
    int16_t paired_deltas[TRC_LEARNER_BATCH * TRC_LEARNER_WIDTH * 4];
    int16_t inputs[TRC_LEARNER_BATCH * TRC_LEARNER_INPUTS]; /* the batch, as packed rows */
    trc_outcome outcomes[TRC_LEARNER_BATCH];
    int32_t starts[TRC_LEARNER_WIDTH / 8 + 1][TRC_LEARNER_BATCH]; /* of packed rows, by width */
    uint16_t probabilities[TRC_MAX_BIASED_LOGIT / 2 + 1];
    trc_perceptron shape;
    int batches;
    uint32_t examples, random;
    int16_t replay_inputs[TRC_REPLAY][TRC_LEARNER_INPUTS];
    trc_outcome replay_outcomes[TRC_REPLAY];
} trc_learner;

size_t trc_perceptron_size(const trc_perceptron *perceptron);

/* Fills the constant tables, once for new memory. */
void trc_learner_init(trc_learner *learner);

/* Keeps one lane of the inputs in the replay buffer. Returns them as the perceptron takes them. */
const int16_t *trc_learner_keep(trc_learner *learner, const trc_lane_inputs *inputs, size_t lane,
                                trc_outcome outcome);

/* Fills the batch and returns true if, at this training level, the last example completed one. */
bool trc_learner_draw_batch(trc_learner *learner, int training);

/* The probability of a 1, for a logit within TRC_MAX_BIASED_LOGIT. */
static inline uint32_t trc_learner_probability(const trc_learner *learner, int32_t logit) {
    return learner->probabilities[(ptrdiff_t)(logit + TRC_MAX_BIASED_LOGIT) >> 2];
}

static inline int16_t trc_input_mask(const trc_perceptron *perceptron) {
    return perceptron->int8 ? -(1 << TRC_INT8_INPUT_SHIFT) : -1;
}

/* From `start` on, a learner must be used with the same table. */
typedef struct {
    /* Forgets all training, and takes these weights. */
    void (*start)(trc_learner *learner, const trc_perceptron *perceptron);
    /* Fills the logits for the lanes in a mask, which is not empty. */
    void (*run)(trc_learner *learner, const int16_t (*inputs)[TRC_LANES], unsigned lanes,
                int16_t logits[TRC_BINS][TRC_LANES]);
    /* Trains on the batch. A typical weight moves by `rate` / 2^24; `rate` is at most 2^16. */
    void (*train)(trc_learner *learner, int32_t rate);
    trc_product *multiply;
} trc_learner_kernels;
TRC_DECLARE_KERNELS(trc_learner_kernels)

#endif
