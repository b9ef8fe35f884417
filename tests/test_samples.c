/* The sample pyramid, on random regions, holes and predictions. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/samples.h"
#include "encoder/distortion.h"
#include "encoder/samples/pyramid.h"
#include "tests/support/surface_case.h"

/* The writer uses each instruction set in turn, and the reader the best. */

static void reader_and_writer_agree(void **state) {
    (void)state;
    static frame source, predicted;
    static int32_t decoded[PIXELS];
    unsigned short seed[3] = {1, 2, 3};
    trc_buffer message = {0};
    for (int round = 0; round < 300; round++) {
        trc_samples_job job = random_case(&source, &predicted, seed);
        static frame kept;
        kept = predicted;
        trc_simd simd = (trc_simd)(round % ((int)trc_simd_best() + 1));
        trc_pyramid_encoder *encoder = trc_pyramid_encoder_create(
            trc_latest_model(), simd, source.plane.width, source.plane.height);
        assert_true(trc_pyramid_encoder_prepare(encoder, &job));

        double step = source.plane.highest * pow(2, -12 * erand48(seed));
        int finest = below(seed, 3) ? 0 : below(seed, 8);
        trc_pyramid_encoder_pass(encoder, step, finest, below(seed, TRC_GRADES), &message);
        assert_memory_equal(predicted.samples, kept.samples, sizeof kept.samples);
        decode_case(&job, &message, decoded);
        assert_memory_equal(decoded, job.decoded,
                            trc_plane_pixels(&source.plane) * sizeof *decoded);
        /* The transform is orthonormal, so no shape or slope may magnify the quantiser's error. */
        if (finest == 0)
            assert_true(trc_measure_plane(&source.plane, decoded).squared <=
                        (double)trc_plane_pixels(&source.plane) * (step * step + 0.25));
        trc_pyramid_encoder_destroy(encoder);
    }
    trc_buffer_free(&message);
}

static void any_bytes_decode_within_the_range(void **state) {
    (void)state;
    static frame source, predicted;
    static int32_t decoded[PIXELS];
    unsigned short seed[3] = {4, 5, 6};
    trc_buffer message = {0};
    for (int round = 0; round < 300; round++) {
        trc_samples_job job = random_case(&source, &predicted, seed);
        trc_buffer_clear(&message);
        for (int i = 0, size = below(seed, 3000); i < size; i++)
            trc_buffer_put(&message, (uint8_t)(i > 2 && round % 3 == 0 ? 255 : below(seed, 256)));
        decode_case(&job, &message, decoded);
    }
    trc_buffer_free(&message);
}

/* Working memory is reused without being cleared, so nothing in it may reach the next frame. */
static void an_earlier_frame_leaves_no_mark(void **state) {
    (void)state;
    static frame source, predicted, kept;
    static int32_t fresh[PIXELS];
    unsigned short seed[3] = {7, 8, 9};
    trc_buffer message = {0};
    for (int round = 0; round < 60; round++) {
        trc_samples_job job = random_case(&source, &predicted, seed);
        trc_buffer_clear(&message);
        for (int i = 0; i < 2000; i++)
            trc_buffer_put(&message, (uint8_t)below(seed, 256));
        kept = predicted;
        decode_case(&job, &message, fresh);
        trc_samples *used =
            trc_samples_create(trc_latest_model(), source.plane.width, source.plane.height);
        assert_false(trc_samples_decode(used, message.data + 1, message.size - 1, predicted.cracks,
                                        &source.plane, source.cracks, &predicted.plane));
        predicted = kept;
        assert_false(trc_samples_decode(used, message.data, message.size, source.cracks,
                                        job.side.prediction ? &predicted.plane : NULL,
                                        job.side.predicted_cracks, &source.plane));
        assert_memory_equal(source.samples, fresh, trc_plane_pixels(&source.plane) * sizeof *fresh);
        trc_samples_destroy(used);
    }
    trc_buffer_free(&message);
}

/* Two slanted planes that meet at a step in column `edge`. */
static void draw_step(frame *f, int edge) {
    start_frame(f, SIDE, SIDE, 65535);
    for (int i = 0; i < PIXELS; i++) {
        f->samples[i] = (i % SIDE < edge ? 1000 : 3000) + 7 * (i % SIDE) + 3 * (i / SIDE);
        f->cracks[i] = i % SIDE == edge ? TRC_CRACK_LEFT : 0;
    }
}

static void a_prediction_is_moved_to_the_true_edge(void **state) {
    (void)state;
    static frame source, predicted;
    draw_step(&source, 30);
    for (int offset = -3; offset <= 3; offset++) {
        draw_step(&predicted, 30 + offset);
        static int32_t reference[PIXELS], decoded[PIXELS];
        trc_buffer message = {0};
        trc_samples_job job = {
            .source = &source.plane,
            .side = {source.cracks, &predicted.plane, predicted.cracks, reference},
            .decoded = decoded};
        trc_pyramid_encoder *encoder =
            trc_pyramid_encoder_create(trc_latest_model(), trc_simd_best(), SIDE, SIDE);
        assert_true(trc_pyramid_encoder_prepare(encoder, &job));
        for (int i = 0; i < PIXELS; i++)
            assert_int_equal(reference[i], source.samples[i] << trc_value_shift(&source.plane));
        trc_pyramid_encoder_pass(encoder, 50, 0, 3, &message);

        assert_in_range(message.size, 1, offset ? 40 : 8);
        trc_buffer_free(&message);
        trc_pyramid_encoder_destroy(encoder);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reader_and_writer_agree),
        cmocka_unit_test(any_bytes_decode_within_the_range),
        cmocka_unit_test(an_earlier_frame_leaves_no_mark),
        cmocka_unit_test(a_prediction_is_moved_to_the_true_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
