/* The integer perceptron and its SIMD twins. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/entropy/coder.h"
#include "common/network/network.h"

enum { WIDEST = TRC_NETWORK_MAX_WIDTH };

/* Holds back the first and the last pair of inputs. */
static void run_in_three_steps(const trc_network *network, trc_simd simd, const int16_t *input,
                               int16_t *output) {
    int count = network->layers[0].inputs;
    int16_t partial[WIDEST] = {0};
    for (int i = 2; i < count - 2; i++)
        partial[i] = input[i];
    trc_network_sums kept;
    trc_network_start(network, simd, partial, &kept, output);
    trc_network_update(network, simd, input, 0, &kept, output);
    if (count > 2)
        trc_network_update(network, simd, input, count / 2 - 1, &kept, output);
}

static void every_instruction_set_agrees(void **state) {
    (void)state;
    static int16_t weights[WIDEST * WIDEST];
    static int32_t biases[WIDEST];
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < WIDEST * WIDEST; i++)
        weights[i] = (int16_t)jrand48(seed);
    for (int i = 0; i < WIDEST; i++)
        biases[i] = (int32_t)(jrand48(seed) >> 8);
    for (int round = 0; round < 300; round++) {
        trc_network network = {.layer_count = 1 + round % TRC_NETWORK_MAX_LAYERS};
        int width = 2 + 2 * (int)(nrand48(seed) % (WIDEST / 2));
        int16_t input[WIDEST], expected[WIDEST], output[WIDEST];
        for (int i = 0; i < width; i++)
            input[i] = (int16_t)(nrand48(seed) % 3 ? 0 : jrand48(seed) >> (16 + round % 12));
        for (int l = 0; l < network.layer_count; l++) {
            int outputs = TRC_NETWORK_LANES * (1 + (int)(nrand48(seed) % 16));
            network.layers[l] = (trc_layer){width, outputs, 12 + round % 7, weights, biases};
            width = outputs;
        }
        trc_network_run(&network, TRC_SIMD_NONE, input, expected);
        for (trc_simd simd = TRC_SIMD_NONE; simd <= trc_simd_best(); simd++) {
            trc_network_run(&network, simd, input, output);
            assert_memory_equal(output, expected, (size_t)width * sizeof *output);
            run_in_three_steps(&network, simd, input, output);
            assert_memory_equal(output, expected, (size_t)width * sizeof *output);
        }
    }
}

static void logistic_follows_its_curve(void **state) {
    (void)state;
    for (int x = -4000; x <= 4000; x++) {
        double exact = TRC_PROBABILITY_ONE / (1 + exp(-(double)x / TRC_NETWORK_ONE));
        assert_true(fabs(trc_logistic(x) - exact) < 14);
        assert_in_range(trc_logistic(x), 1, TRC_PROBABILITY_ONE - 1);
    }
    assert_int_equal(trc_logistic(INT32_MIN), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_agrees),
        cmocka_unit_test(logistic_follows_its_curve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
