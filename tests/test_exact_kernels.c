/* The exact coder's vector kernels, against plain arithmetic on random input. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/exact/neural.h"

static uint64_t seed;

static int32_t draw(int32_t min, int32_t max) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return min + (int32_t)((seed >> 32) * (uint64_t)(max - min + 1) >> 32);
}

/* Often at an end of its range, where sums overflow. */
static int16_t draw_hard(int32_t min, int32_t max) {
    return (int16_t)(draw(0, 3) ? draw(min, max) : draw(0, 1) ? min : max);
}

static void logarithms_round_down(void **state) {
    (void)state;
    for (int octave = 0; octave < 31; octave++) {
        for (int64_t sixteenths = 16; sixteenths <= 32; sixteenths++) {
            for (int64_t below = 0; below <= 1; below++) {
                int64_t value = (sixteenths << octave >> 4) - below;
                if (value < 1 || value > INT32_MAX)
                    continue;
                int whole = 63 - __builtin_clzll((uint64_t)value);
                assert_int_equal(trc_log_sixteenths((int32_t)value),
                                 16 * whole + (16 * value >> whole & 15));
            }
        }
    }
}

static void masks_and_flags_agree(void **state) {
    (void)state;
    for (unsigned mask = 0; mask < 1 << TRC_LANES; mask++) {
        int16_t flags[TRC_LANES];
        for (int i = 0; i < TRC_LANES; i++)
            assert_true((flags[i] = trc_flag_of(mask, i)) == (mask >> i & 1 ? -1 : 0));
        assert_int_equal(trc_mask_of(flags), mask);
    }
}

static void products_are_sums_modulo_32_bits(void **state) {
    (void)state;
    enum { ROWS = 20, PAIRS = 9, COLUMNS = 128 };
    static int16_t values[2 * ROWS * PAIRS], right[2 * PAIRS * COLUMNS];
    static int32_t starts[ROWS], sums[ROWS * COLUMNS];
    seed = 1;
    for (int trial = 0; trial < 40; trial++) {
        trc_pairs left = {values, starts, TRC_PRODUCT_ROWS * draw(1, 5), draw(1, PAIRS), 2 * ROWS};
        int columns = TRC_PRODUCT_COLUMNS * draw(1, 8);
        for (int n = 0; n < 2 * ROWS * PAIRS; n++)
            values[n] = draw_hard(INT16_MIN, INT16_MAX);
        for (int n = 0; n < 2 * PAIRS * COLUMNS; n++)
            right[n] = draw_hard(INT16_MIN, INT16_MAX);
        for (int row = 0; row < ROWS; row++)
            starts[row] = 2 * draw(0, ROWS - 1);
        for (int simd = TRC_SIMD_NONE; simd <= (int)trc_simd_best(); simd++) {
            memset(sums, 0x55, sizeof sums);
            trc_learner_kernels_for(simd)->multiply(&left, right, columns, sums);
            for (int n = 0; n < left.rows * columns; n++) {
                int64_t sum = 0;
                for (int k = 0; k < 2 * left.pairs; k++)
                    sum += (int64_t)values[starts[n / columns] + k / 2 * left.pair_stride + k % 2] *
                           right[(k / 2 * columns + n % columns) * 2 + k % 2];
                assert_int_equal((uint32_t)sums[n], (uint32_t)sum);
            }
        }
    }
}

/* learners[simd] runs at that level. */
static trc_learner learners[TRC_SIMD_AVX512 + 1];

static void start_learners(const trc_perceptron *perceptron) {
    for (int simd = TRC_SIMD_NONE; simd <= (int)trc_simd_best(); simd++) {
        trc_learner_init(&learners[simd]);
        trc_learner_kernels_for(simd)->start(&learners[simd], perceptron);
    }
}

/* Tries each number of lanes, because few and many take different kernels. */
static void compare_runs(void) {
    static trc_lane_inputs inputs;
    static _Alignas(TRC_CACHE_LINE) int16_t logits[TRC_SIMD_AVX512 + 1][TRC_BINS][TRC_LANES];
    for (unsigned lanes = 0; lanes < (1 << TRC_LANES) - 1;) {
        lanes |= 1U << draw(0, TRC_LANES - 1);
        int16_t limit = draw(0, 1) ? 511 : 40;
        for (int n = 0; n < TRC_LEARNER_INPUTS; n++)
            for (int i = 0; i < TRC_LANES; i++)
                inputs.values[n][i] = draw_hard(-1 - limit, limit);
        for (int simd = TRC_SIMD_NONE; simd <= (int)trc_simd_best(); simd++) {
            trc_learner_kernels_for(simd)->run(&learners[simd], inputs.values, lanes, logits[simd]);
            TRC_EACH_OF(i, lanes)
                for (int bin = 0; bin < TRC_BINS; bin++)
                    assert_int_equal(logits[simd][bin][i], logits[0][bin][i]);
        }
    }
}

static void int8_sums_wrap_alike(void **state) {
    (void)state;
    enum { UNIT = 1 << TRC_INT8_WEIGHT_SHIFT, MAX = TRC_INT8_MAX_WEIGHT / UNIT };
    static int16_t weights[TRC_LEARNER_WEIGHTS];
    seed = 2;
    for (int trial = 0; trial < 8; trial++) {
        trc_perceptron perceptron =
            *trc_neural_perceptron(trc_latest_model(), trial % 2 ? TRC_SMALL : TRC_TINY);
        for (size_t n = 0; n < trc_perceptron_size(&perceptron); n++)
            weights[n] = (int16_t)(UNIT * draw_hard(trial < 4 ? -MAX : 0, MAX));
        perceptron.weights = weights;
        start_learners(&perceptron);
        compare_runs();
    }
}

static void trained_int8_weights_fit_bytes(void **state) {
    (void)state;
    for (trc_neural_size size = TRC_TINY; size <= TRC_SMALL; size++) {
        const trc_perceptron *perceptron = trc_neural_perceptron(trc_latest_model(), size);
        assert_true(perceptron->int8);
        for (size_t n = 0; n < trc_perceptron_size(perceptron); n++) {
            assert_int_equal(perceptron->weights[n] % (1 << TRC_INT8_WEIGHT_SHIFT), 0);
            assert_int_equal(perceptron->weights[n],
                             trc_clamp_abs(perceptron->weights[n], TRC_INT8_MAX_WEIGHT));
        }
    }
}

static void every_level_trains_alike(void **state) {
    (void)state;
    seed = 3;
    for (trc_neural_size size = TRC_TINY; size <= TRC_LARGE; size++) {
        const trc_perceptron *perceptron = trc_neural_perceptron(trc_latest_model(), size);
        start_learners(perceptron);
        for (int batch = 0; batch < 6; batch++) {
            uint64_t same = seed;
            for (int simd = TRC_SIMD_NONE; simd <= (int)trc_simd_best(); simd++) {
                seed = same;
                for (int n = 0; n < TRC_LEARNER_BATCH * perceptron->widths[0]; n++)
                    learners[simd].inputs[n] = (int16_t)(4 * draw_hard(-128, 127));
                for (int n = 0; n < TRC_LEARNER_BATCH; n++)
                    learners[simd].outcomes[n] =
                        (uint32_t)draw(0, TRC_OUTCOME_ONE - 1) * (uint32_t)draw(1, TRC_OUTCOME_ONE);
                trc_learner_kernels_for(simd)->train(&learners[simd], 1 << 16);
                assert_memory_equal(learners[simd].weights, learners[0].weights,
                                    trc_perceptron_size(perceptron) * sizeof(int16_t));
            }
        }
        assert_memory_not_equal(learners[0].weights, perceptron->weights,
                                trc_perceptron_size(perceptron) * sizeof(int16_t));
        compare_runs();
    }
}

static void every_level_finds_the_regression(void **state) {
    (void)state;
    static trc_regression regressions[TRC_SIMD_AVX512 + 1];
    for (int simd = TRC_SIMD_NONE; simd <= (int)trc_simd_best(); simd++) {
        trc_regression *regression = &regressions[simd];
        trc_regression_start(regression, TRC_MAX_TERMS, 7, 2);
        seed = 4;
        for (int batch = 0; batch < 12; batch++) {
            for (int n = 0; n < TRC_REGRESSION_BATCH; n++) {
                for (int term = 0; term < TRC_MAX_TERMS; term++)
                    regression->examples[term][n] = draw_hard(-TRC_TERM_LIMIT, TRC_TERM_LIMIT);
                regression->examples[TRC_MAX_TERMS][n] = (int16_t)(regression->examples[3][n] / 2);
            }
            trc_regression_kernels_for(simd)->fit(regression);
        }
        assert_in_range(regression->weights[3], 2040, 2056);
        assert_memory_equal(regression->weights, regressions[0].weights,
                            sizeof regression->weights);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logarithms_round_down),
        cmocka_unit_test(masks_and_flags_agree),
        cmocka_unit_test(products_are_sums_modulo_32_bits),
        cmocka_unit_test(int8_sums_wrap_alike),
        cmocka_unit_test(trained_int8_weights_fit_bytes),
        cmocka_unit_test(every_level_trains_alike),
        cmocka_unit_test(every_level_finds_the_regression),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
