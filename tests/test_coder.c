/* The arithmetic coder. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/entropy/coder.h"

/* Runs a seeded message through the coder, and returns its information in bits. */
static double code_message(trc_coder *coder, int round) {
    unsigned short seed[3] = {9, (unsigned short)round, 1};
    double bits = 0;
    for (int i = 0; i < round; i++) {
        uint32_t rare = 1 + (uint32_t)(nrand48(seed) % 65535 >> nrand48(seed) % 17);
        uint32_t probability = round % 2 ? rare : TRC_PROBABILITY_ONE - rare;
        int bit = nrand48(seed) % TRC_PROBABILITY_ONE < probability;
        assert_int_equal(trc_code_bit(coder, trc_coder_writes(coder) && bit, probability), bit);
        bits += TRC_PROBABILITY_BITS - log2(bit ? probability : TRC_PROBABILITY_ONE - probability);
    }
    trc_coder_finish(coder);
    return bits;
}

static void messages_return_at_their_entropy(void **state) {
    (void)state;
    trc_buffer out = {0};
    for (int round = 0; round < 1500; round++) {
        trc_buffer_clear(&out);
        trc_buffer_put(&out, 0xFF);
        trc_coder writer = trc_coder_writer(&out);
        double bits = code_message(&writer, round);
        assert_int_equal(out.data[0], 0xFF);
        assert_true((double)(out.size - 1) <= bits / 8 + 1.01);
        trc_coder reader = trc_coder_reader(out.data + 1, out.size - 1);
        code_message(&reader, round);
    }
    trc_buffer_free(&out);
}

static void golomb_codes_span_their_range(void **state) {
    (void)state;
    static const uint32_t VALUES[] = {0, 1, 2, 255, 65536, INT32_MAX - 1, INT32_MAX};
    for (int order = 0; order < 31; order++)
        for (size_t i = 0; i < sizeof VALUES / sizeof *VALUES; i++) {
            trc_buffer out = {0};
            trc_coder writer = trc_coder_writer(&out);
            trc_code_golomb(&writer, VALUES[i], order);
            trc_coder_finish(&writer);
            trc_coder reader = trc_coder_reader(out.data, out.size);
            assert_int_equal(trc_code_golomb(&reader, 0, order), VALUES[i]);
            trc_buffer_free(&out);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_return_at_their_entropy),
        cmocka_unit_test(golomb_codes_span_their_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
