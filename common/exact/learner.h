/* A perceptron that goes on learning while it codes. It gives the odds of each question asked about
 * a pixel. Learning is in integers too, so both directions hold the same weights throughout. */
#ifndef TRC_EXACT_LEARNER_H
#define TRC_EXACT_LEARNER_H

#include <stdbool.h>
#include <stddef.h>

#include "common/exact/coarse.h"
#include "common/exact/lanes.h"
#include "common/exact/product.h"

enum {
    TRC_QUESTIONS = 16,
    TRC_LEARNER_LAYERS = 4,
    TRC_LEARNER_INPUTS = 96,
    TRC_LEARNER_WIDTH = 128,
    TRC_LEARNER_WEIGHTS = 32768,
    TRC_LEARNER_BATCH = 128,
    TRC_LEARNER_BITS = 12,           /* fractional bits of a weight; inputs and log-odds have 8 */
    TRC_SUREST = 11 * 256 - 1,       /* log-odds stop here */
    TRC_OVERSURE = TRC_SUREST + 8192 /* how far two habits can push them */
};

/* Layers have no biases: one input is constant. All but the last are rectified. */
typedef struct trc_perceptron {
    int layers;
    int widths[TRC_LEARNER_LAYERS + 1]; /* the inputs, then each layer's outputs */
    const int16_t *weights;             /* layer after layer, each as [input / 2][output][2] */
    bool coarse; /* it has the shape, and keeps to the values, that coarse.h describes */
} trc_perceptron;

/* Bit q says that question q was asked, and bit q of the upper half that the answer was yes. */
typedef uint32_t trc_outcome;
enum { TRC_YES = 1 << TRC_QUESTIONS };

typedef struct {
    int16_t values[TRC_LEARNER_INPUTS][TRC_LANES];
} trc_lane_inputs;

typedef struct {
    _Alignas(64) int16_t weights[TRC_LEARNER_WEIGHTS];
    trc_coarse_weights coarse;
    _Alignas(64) int16_t log_odds[TRC_QUESTIONS][TRC_LANES];
    int16_t transposed[TRC_LEARNER_WEIGHTS];
    int32_t precise[TRC_LEARNER_WEIGHTS];   /* the weights, with 12 more bits */
    int32_t agitation[TRC_LEARNER_WEIGHTS]; /* a running mean of each gradient's size */
    int32_t sums[TRC_LEARNER_BATCH * TRC_LEARNER_WIDTH];
    int16_t activations[TRC_LEARNER_LAYERS][TRC_LEARNER_BATCH * TRC_LEARNER_WIDTH];
    int16_t blame[TRC_LEARNER_BATCH * TRC_LEARNER_WIDTH];
    int16_t spread_blame[TRC_LEARNER_BATCH * TRC_LEARNER_WIDTH * 4];
    /* The caller fills these with a batch: a packed row of inputs, and an outcome, for each pixel.
     */
    int16_t inputs[TRC_LEARNER_BATCH * TRC_LEARNER_INPUTS];
    trc_outcome outcomes[TRC_LEARNER_BATCH];
    int32_t starts[TRC_LEARNER_WIDTH / 8 + 1][TRC_LEARNER_BATCH]; /* of packed rows, by width */
    uint16_t probabilities[TRC_OVERSURE / 2 + 1];
    trc_perceptron shape;
    trc_simd simd;
    int batches;
} trc_learner;

size_t trc_perceptron_size(const trc_perceptron *perceptron);

/* Once, on new memory. */
void trc_learner_init(trc_learner *learner);

/* Forgets what was learned, and takes these weights. */
void trc_learner_start(trc_learner *learner, const trc_perceptron *perceptron, trc_simd simd);

/* Fills learner->log_odds for the lanes in a mask, which is not empty. */
void trc_learner_run(trc_learner *learner, const trc_lane_inputs *inputs, unsigned lanes);

/* Copies one lane's inputs as the perceptron takes them. */
void trc_learner_take(const trc_learner *learner, const trc_lane_inputs *inputs, size_t lane,
                      int16_t *row);

/* Learns from the batch. A typical weight moves by `rate` / 2^24; `rate` is at most 2^16. */
void trc_learner_learn(trc_learner *learner, int32_t rate);

/* The probability of a 1, for log-odds within TRC_OVERSURE. */
static inline uint32_t trc_learner_probability(const trc_learner *learner, int32_t log_odds) {
    return learner->probabilities[(ptrdiff_t)(log_odds + TRC_OVERSURE) >> 2];
}

#endif
