/* Trains a trc_perceptron with the exact coder's own integer learner, and writes it as C. */
#include <math.h>
#include <string.h>

#include "common/exact/learner.h"
#include "tools/train/table.h"

static const double PEAK_RATE = 5000; /* in the learner's unit */

static int inputs_of(const void *weights) {
    return ((const trc_perceptron *)weights)->widths[0];
}

static void *create(const void *like, const void *start, unsigned short random[3]) {
    trc_learner *learner = aligned_alloc(_Alignof(trc_learner), sizeof *learner);
    if (!learner)
        return NULL;
    memset(learner, 0, sizeof *learner);
    trc_learner_init(learner);
    trc_perceptron shape = *(const trc_perceptron *)like;
    int16_t weights[TRC_LEARNER_WEIGHTS], *weight = weights;
    for (int layer = 0; layer < shape.layers; layer++) {
        double limit = sqrt(4.0 / shape.widths[layer]) * (1 << TRC_LEARNER_BITS);
        for (int n = 0; n < shape.widths[layer] * shape.widths[layer + 1]; n++)
            *weight++ = (int16_t)(limit * (2 * erand48(random) - 1));
    }
    shape.weights = weights;
    trc_learner_kernels_for(trc_simd_best())->start(learner, start ? start : &shape);
    learner->shape.weights = learner->weights;
    return learner;
}

static void learn(trc_learner *learner, const example_set *set, const void **batch, int32_t rate) {
    int width = learner->shape.widths[0];
    int16_t mask = trc_input_mask(&learner->shape);
    for (int row = 0; row < TRC_LEARNER_BATCH; row++) {
        const int16_t *inputs = example_inputs(set, batch[row]);
        for (int n = 0; n < width; n++)
            learner->inputs[row * width + n] = (int16_t)(inputs[n] & mask);
        learner->outcomes[row] = *(const trc_outcome *)batch[row];
    }
    trc_learner_kernels_for(trc_simd_best())->train(learner, rate);
}

static void step(void *self, const training_task *task, const example_set *set, const void **batch,
                 double progress, double scale) {
    (void)task;
    double rate = PEAK_RATE * scale * (1 - progress) * (1 - progress);
    learn(self, set, batch, (int32_t)fmin(rate, UINT16_MAX));
}

/* Cross-entropy in bits. Learning at a rate of 0 leaves the batch's logits, and moves no weight. */
static double measure(void *self, const training_task *task, const example_set *set,
                      const void **batch) {
    (void)task;
    trc_learner *learner = self;
    learn(learner, set, batch, 0);
    const int16_t *logits = learner->activations[learner->shape.layers - 1];
    double bits = 0;
    for (int n = 0; n < TRC_LEARNER_BATCH * TRC_BINS; n++) {
        trc_outcome outcome = learner->outcomes[n / TRC_BINS] >> n % TRC_BINS;
        int32_t logit = trc_clamp_abs(logits[n], TRC_MAX_LOGIT);
        double one = trc_learner_probability(learner, logit) / 65536.0;
        if (outcome & 1)
            bits -= log2(outcome & TRC_OUTCOME_ONE ? one : 1 - one);
    }
    return bits;
}

static const void *weights_of(void *self) {
    return &((trc_learner *)self)->shape;
}

static void write_source(const void *weights, const char *symbol, FILE *file) {
    const trc_perceptron *p = weights;
    fputs("static const int16_t WEIGHTS[] = {", file);
    for (size_t n = 0; n < trc_perceptron_size(p); n++)
        write_element(file, n, p->weights[n]);
    fprintf(file, "\n};\nconst trc_perceptron %s = {%d, {", symbol, p->layers);
    for (int layer = 0; layer <= p->layers; layer++)
        fprintf(file, "%s%d", layer ? ", " : "", p->widths[layer]);
    fprintf(file, "}, WEIGHTS, %s};\n", p->int8 ? "true" : "false");
}

const optimiser PERCEPTRON_OPTIMISER = {"common/exact/learner.h",
                                        TRC_LEARNER_BATCH,
                                        inputs_of,
                                        create,
                                        step,
                                        measure,
                                        weights_of,
                                        write_source};
