/* The wavelet, on random regions, holes and predictions. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/wavelet/wavelet.h"
#include "encoder/distortion.h"
#include "encoder/samples/wavelet.h"
#include "tests/support/surface_case.h"

static frame source, predicted;
static int32_t written[PIXELS], decoded[PIXELS];

/* Returns the squared error. */
static double encode(const trc_plane *prediction, trc_simd simd, double step, trc_buffer *message) {
    static int32_t scratch[PIXELS], reference[PIXELS];
    trc_samples_job job = {.source = &source.plane,
                           .side = {source.cracks, prediction, NULL, reference},
                           .decoded = written,
                           .scratch = scratch};
    trc_wavelet_encoder *encoder =
        trc_wavelet_encoder_create(simd, source.plane.width, source.plane.height);
    assert_true(trc_wavelet_encoder_prepare(encoder, &job));
    trc_wavelet_encoder_pass(encoder, step, message);

    trc_wavelet_encoder_destroy(encoder);
    return trc_measure_plane(&source.plane, written).squared;
}

static void reader_and_writer_agree(void **state) {
    (void)state;
    unsigned short seed[3] = {4, 5, 6};
    trc_buffer message = {0};
    for (int round = 0; round < 400; round++) {
        trc_samples_job job = random_case(&source, &predicted, seed);
        size_t pixels = trc_plane_pixels(&source.plane);
        double step = source.plane.highest * pow(2, -14 * erand48(seed));
        trc_simd simd = (trc_simd)(round % ((int)trc_simd_best() + 1));
        double squared = encode(job.side.prediction, simd, step, &message);
        decode_case(&job, &message, decoded);
        assert_memory_equal(decoded, written, pixels * sizeof *decoded);
        /* No pattern of closed sides may magnify the quantiser's error much. */
        assert_true(squared <= (double)pixels * (2 * step * step + 0.25));
    }
    trc_buffer_free(&message);
}

static void any_bytes_decode_alike_on_every_instruction_set(void **state) {
    (void)state;
    unsigned short seed[3] = {7, 8, 9};
    for (int round = 0; round < 300; round++) {
        trc_samples_job job = random_case(&source, &predicted, seed);
        uint8_t bytes[600];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = round % 4 ? (uint8_t)nrand48(seed) : 0xFF;
        trc_samples_header header = {.wavelet = true, .step_code = below(seed, TRC_STEP_CODES)};
        for (trc_simd simd = TRC_SIMD_NONE; simd <= trc_simd_best(); simd++) {
            trc_plane out = source.plane;
            out.samples = simd ? written : decoded;
            trc_wavelet wavelet;
            assert_true(trc_wavelet_init(&wavelet, simd, out.width, out.height));
            trc_wavelet_prepare(&wavelet, &out, &job.side);
            trc_coder coder = trc_coder_reader(bytes, sizeof bytes);
            trc_code_wavelet(&wavelet, &coder, &header, NULL, &out);
            trc_wavelet_free(&wavelet);
            assert_memory_equal(out.samples, decoded, trc_plane_pixels(&out) * sizeof *decoded);
        }

        for (size_t i = 0; i < trc_plane_pixels(&source.plane); i++)
            assert_in_range(decoded[i], !source.holes[i],
                            source.holes[i] ? 0 : source.plane.highest);
    }
}

static void a_frame_that_is_as_predicted_costs_little(void **state) {
    (void)state;
    unsigned short seed[3] = {1, 1, 2};
    start_frame(&source, SIDE, SIDE, 65535);
    for (int i = 0; i < PIXELS; i++) {
        source.holes[i] = below(seed, 10) == 0;
        source.samples[i] = source.holes[i] ? 0 : 1 + below(seed, 65535);
    }
    trc_buffer message = {0};
    encode(NULL, trc_simd_best(), 100, &message);
    assert_true(message.size > PIXELS / 2);
    assert_true(encode(&source.plane, trc_simd_best(), 100, &message) == 0);
    assert_in_range(message.size, 1, 16);
    trc_buffer_free(&message);
}

static void a_boundary_keeps_two_surfaces_apart(void **state) {
    (void)state;
    start_frame(&source, SIDE, SIDE, 65535);
    for (int i = 0; i < PIXELS; i++) {
        int x = i % SIDE, y = i / SIDE;
        source.samples[i] = 2 * x > y + 20 ? 50000 : 1000;
        source.cracks[i] = (x && source.samples[i] != source.samples[i - 1]) * TRC_CRACK_LEFT +
                           (y && source.samples[i] != source.samples[i - SIDE]) * TRC_CRACK_UP;
    }
    trc_buffer message = {0};
    encode(NULL, trc_simd_best(), 200, &message);
    assert_in_range(message.size, 1, 24);
    assert_true(trc_measure_plane(&source.plane, written).worst <= 10);
    trc_buffer_free(&message);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reader_and_writer_agree),
        cmocka_unit_test(any_bytes_decode_alike_on_every_instruction_set),
        cmocka_unit_test(a_frame_that_is_as_predicted_costs_little),
        cmocka_unit_test(a_boundary_keeps_two_surfaces_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
