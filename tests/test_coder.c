/* The arithmetic coder, its binarisations, and the byte scan. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/dsp/scan.h"
#include "common/entropy/integers.h"
#include "common/entropy/interval.h"

/* Runs a seeded message through the coder, and returns its information in bits. */
static double code_message(trc_coder *coder, int round, bool in_registers) {
    trc_interval interval = {.coder = coder, .writing = trc_coder_writes(coder)};
    trc_interval_load(&interval);
    unsigned short seed[3] = {9, (unsigned short)round, 1};
    double bits = 0;
    for (int i = 0; i < round; i++) {
        uint32_t rare = 1 + (uint32_t)(nrand48(seed) % 65535 >> nrand48(seed) % 17);
        uint32_t probability = round % 2 ? rare : TRC_PROBABILITY_ONE - rare;
        int bit = nrand48(seed) % TRC_PROBABILITY_ONE < probability;
        bool given = interval.writing && bit;
        assert_int_equal(in_registers ? trc_interval_code(&interval, given, probability)
                                      : trc_code_bit(coder, given, probability),
                         bit);
        bits += TRC_PROBABILITY_BITS - log2(bit ? probability : TRC_PROBABILITY_ONE - probability);
    }
    if (in_registers)
        trc_interval_store(&interval);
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
        double bits = code_message(&writer, round, round & 2);
        assert_int_equal(out.data[0], 0xFF);
        assert_true((double)(out.size - 1) <= bits / 8 + 1.01);
        trc_coder reader = trc_coder_reader(out.data + 1, out.size - 1);
        code_message(&reader, round, round & 4);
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

static void code_integers(trc_coder *coder) {
    unsigned short seed[3] = {4, 5, 6};
    trc_integer_model model = {0};
    trc_bit_model unary[2] = {0};
    uint32_t given = trc_coder_writes(coder) ? UINT32_MAX : 0;
    for (int i = 0; i < 2000; i++) {
        uint32_t value = (uint32_t)((uint64_t)(uint32_t)jrand48(seed) >> i % 33);
        assert_int_equal(trc_code_integer(coder, value & given, &model), value);
        assert_int_equal(trc_code_uniform(coder, value & given, value | 5), value);
        assert_int_equal(trc_code_unary(coder, (int)(value & given & 7), 7, unary, 2, 30),
                         value & 7);
        assert_int_equal(trc_fold(trc_unfold(value)), value);
    }
    trc_coder_finish(coder);
}

static void integers_of_every_length_return(void **state) {
    (void)state;
    trc_buffer out = {0};
    trc_coder writer = trc_coder_writer(&out);
    code_integers(&writer);
    trc_coder reader = trc_coder_reader(out.data, out.size);
    code_integers(&reader);
    trc_buffer_free(&out);
}

static void a_scan_finds_the_first_marked_byte_in_its_range(void **state) {
    (void)state;
    enum { SIZE = 27 };
    for (int marked = 0; marked < SIZE; marked++) {
        uint8_t bytes[SIZE];
        for (int i = 0; i < SIZE; i++)
            bytes[i] = i == marked ? 0x84 : 0x7B;
        for (int end = 0; end <= SIZE; end++)
            for (int from = 0; from <= end; from++)
                assert_int_equal(trc_scan(bytes, from, end, 0x80),
                                 marked >= from && marked < end ? marked : end);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_return_at_their_entropy),
        cmocka_unit_test(golomb_codes_span_their_range),
        cmocka_unit_test(integers_of_every_length_return),
        cmocka_unit_test(a_scan_finds_the_first_marked_byte_in_its_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
