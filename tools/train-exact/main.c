/* train-exact: trains one of the exact coder's perceptrons and prints it as C. It runs the coder's
 * own integer learner from a fixed seed. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/exact/learned.h"
#include "tools/runtime/message.h"
#include "tools/train-exact/examples.h"

enum { PEAK_RATE = 5000, WARM_UP = 200 /* batches */ };

static void randomise(example_set *set, const trc_perceptron *shape, int16_t *weights) {
    for (int layer = 0; layer < shape->layers; layer++) {
        int limit = (int)(sqrt(4.0 / shape->widths[layer]) * (1 << TRC_LEARNER_BITS));
        for (int n = 0; n < shape->widths[layer] * shape->widths[layer + 1]; n++)
            *weights++ = (int16_t)((int)example_draw(set, 2 * (uint32_t)limit + 1) - limit);
    }
}

static double batch_bits(const trc_learner *learner) {
    const int16_t *log_odds = learner->activations[learner->shape.layers - 1];
    double bits = 0;
    for (int n = 0; n < TRC_LEARNER_BATCH * TRC_QUESTIONS; n++) {
        trc_outcome outcome = learner->outcomes[n / TRC_QUESTIONS];
        double yes = trc_learner_probability(learner, log_odds[n]) / 65536.0;
        if (outcome >> n % TRC_QUESTIONS & 1)
            bits -= log2(outcome >> n % TRC_QUESTIONS & TRC_YES ? yes : 1 - yes);
    }
    return bits / TRC_LEARNER_BATCH;
}

static void train(example_set *set, trc_learner *learner, long batches) {
    size_t size = example_size(set), inputs = size - sizeof(trc_outcome);
    uint32_t count = (uint32_t)(set->rows.size / size);
    long judged = batches / 50 + 1;
    double bits = 0;
    for (long batch = 0; batch < batches; batch++) {
        const uint8_t *examples[TRC_LEARNER_BATCH];
        for (int row = 0; row < TRC_LEARNER_BATCH; row++) {
            examples[row] = set->rows.data + example_draw(set, count) * size;
            __builtin_prefetch(examples[row]);
            __builtin_prefetch(examples[row] + inputs);
        }
        for (int row = 0; row < TRC_LEARNER_BATCH; row++) {
            memcpy(learner->inputs + (ptrdiff_t)row * set->width, examples[row], inputs);
            for (int n = 0; learner->shape.coarse && n < set->width; n++)
                learner->inputs[row * set->width + n] &= -(1 << TRC_COARSE_INPUT_GRAIN);
            memcpy(&learner->outcomes[row], examples[row] + inputs, sizeof(trc_outcome));
        }
        long rate = PEAK_RATE * (batches - batch) / batches * (batches - batch) / batches;
        trc_learner_learn(learner, (int32_t)(batch < WARM_UP ? rate * batch / WARM_UP : rate));
        bits += batch >= batches - judged ? batch_bits(learner) : 0;
    }
    cli_note("%u examples; %.4f bits each at the end", count, bits / (double)judged);
}

static void print(const trc_learner *learner, const char *name, const char *millions) {
    printf("/* Trained weights, from `train-exact FOLDER %s %s`; see docs/exact-coder.md. */\n"
           "#include \"common/exact/learned.h\"\n\n/* clang-format off */\n"
           "static const int16_t WEIGHTS[] = {",
           name, millions);
    for (size_t n = 0; n < trc_perceptron_size(&learner->shape); n++)
        printf("%s%d,", n % 16 ? "" : "\n", learner->weights[n]);
    printf("\n};\nconst trc_perceptron trc_exact_%s = {%d, {", name, learner->shape.layers);
    for (int layer = 0; layer <= learner->shape.layers; layer++)
        printf("%s%d", layer ? ", " : "", learner->shape.widths[layer]);
    printf("}, WEIGHTS, %s};\n/* clang-format on */\n", learner->shape.coarse ? "true" : "false");
}

int main(int argc, char **argv) {
    static trc_learner learner;
    static int16_t weights[TRC_LEARNER_WEIGHTS];
    long millions = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    static const char *const SIZES[] = {"tiny", "small", "large"};
    example_set set = {.random = 1};
    while (millions && set.size < TRC_LARGE && strcmp(argv[2], SIZES[set.size]) != 0)
        set.size++;
    if (millions < 1 || millions > 100000 || strcmp(argv[2], SIZES[set.size]) != 0)
        return cli_exit_status(
            cli_usage("usage: train-exact FOLDER tiny|small|large MILLIONS_OF_DRAWS > weights.c"));
    trc_perceptron shape = *trc_learned_perceptron(set.size);
    set.width = shape.widths[0];
    bool done = examples_from_folder(&set, argv[1]) && examples_from_generator(&set);
    if (done) {
        set.random = 1;
        randomise(&set, &shape, weights);
        shape.weights = weights;
        trc_learner_init(&learner);
        trc_learner_start(&learner, &shape, trc_simd_best());
        train(&set, &learner, millions * 1000000 / TRC_LEARNER_BATCH);
        print(&learner, argv[2], argv[3]);
        done = !fflush(stdout) || cli_fail("could not write the weights");
    }
    trc_buffer_free(&set.rows);
    return cli_exit_status(done);
}
