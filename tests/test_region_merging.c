/* Region merging: budgets hold, what it returns is what decodes, and simplifying saves bytes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "common/exact/exact.h"
#include "common/labels.h"
#include "encoder/merge/region_merging.h"
#include "encoder/presets.h"

enum { SIDE = 128, AREA = SIDE * SIDE };

static int32_t samples[AREA], merged[AREA], decoded[AREA];
static uint8_t holes[AREA];
static uint32_t seed;
static trc_coding coding; /* of the last section */

static int draw(int count) {
    seed = seed * 1664525 + 1013904223;
    return (int)((seed >> 16) * (uint32_t)count >> 16);
}

/* Rings of unevenly spaced levels with ragged contours. */
static trc_plane rings(int width, int height, int hole_percent) {
    for (int i = 0; i < width * height; i++) {
        int x = i % width, y = i / width;
        int ring = (int)((hypot(x - 40, y - 50) + draw(3)) / 12);
        holes[i] = draw(100) < hole_percent;
        samples[i] = holes[i] ? 0 : 10 + ring * (ring + 3) / 2;
    }
    return (trc_plane){width, height, samples, holes, 5, 255};
}

/* Returns the size, or 0 if the merger gave up. */
static size_t merge(const trc_plane *frame, trc_merge_request request, double *error) {
    trc_region_merger *merger = trc_region_merger_create(frame->width, frame->height);
    trc_exact_encoder *encoder =
        trc_exact_encoder_create(trc_latest_model(), frame->width, frame->height);
    trc_exact *exact = trc_exact_create(trc_latest_model(), frame->width, frame->height);
    trc_buffer out = {0}, memory = {0};
    request.preset = &trc_preset_for(4)->exact;
    if (trc_encode_merged(merger, encoder, frame, &request, &out, &coding, merged)) {
        trc_plane result = *frame;
        result.samples = decoded;
        trc_coder reader = trc_coder_reader(out.data, out.size);
        if (coding == TRC_CODING_LABELS)
            assert_true(trc_code_labels(&reader, NULL, request.prediction, &result, &memory));
        else
            assert_int_equal(
                trc_exact_decode(exact, out.data, out.size, request.prediction, &result),
                TERRACE_OK);
        assert_memory_equal(decoded, merged, trc_plane_pixels(frame) * sizeof *decoded);
        *error = 0;
        for (size_t i = 0; i < trc_plane_pixels(frame); i++)
            *error += pow(decoded[i] - samples[i], 2);
    }
    size_t size = out.size;
    trc_buffer_free(&out);
    trc_buffer_free(&memory);
    trc_exact_destroy(exact);
    trc_exact_encoder_destroy(encoder);
    trc_region_merger_destroy(merger);
    return size;
}

static void any_frame_keeps_its_error_budget(void **state) {
    (void)state;
    for (uint32_t trial = 0; trial < 40; trial++) {
        seed = trial * 7919;
        trc_plane frame =
            rings(1 + draw(SIDE), 1 + draw(draw(3) ? SIDE / 2 : 3), draw(2) * draw(60));
        holes[0] = 0;
        samples[0] = 255;
        double budget = exp(draw(14)), error = INFINITY;
        assert_true(merge(&frame, (trc_merge_request){.squared_error = budget, .quick = trial % 2},
                          &error) > 0);
        assert_true(error <= budget);
    }
}

static void more_error_buys_fewer_bytes(void **state) {
    (void)state;
    seed = 2;
    trc_plane frame = rings(SIDE, SIDE, 0);
    assert_true(trc_merging_suits(&frame));
    size_t last = SIZE_MAX;
    for (int budget = 1000; budget < 300000; budget *= 6) {
        double error = 0;
        size_t size = merge(&frame, (trc_merge_request){.squared_error = budget}, &error);
        assert_true(size > 0 && size < last - last / 10 && error > 0.9 * budget);
        last = size;
    }
}

static void a_byte_budget_is_nearly_filled(void **state) {
    (void)state;
    seed = 3;
    trc_plane frame = rings(SIDE, SIDE, 0);
    for (size_t bytes = 350; bytes <= 550; bytes += 100) {
        double error;
        assert_in_range(merge(&frame, (trc_merge_request){.bytes = bytes}, &error),
                        bytes * 95 / 100, bytes);
    }
}

static void assert_coding(const trc_plane *frame, const trc_plane *prediction,
                          trc_coding expected) {
    double error = INFINITY;
    assert_true(merge(frame, (trc_merge_request){.squared_error = 900, .prediction = prediction},
                      &error) > 0);
    assert_true(error <= 900);
    assert_int_equal(coding, expected);
}

static void labels_take_the_maps_that_they_can(void **state) {
    (void)state;
    seed = 4;
    trc_plane frame = rings(SIDE, SIDE, 10);
    assert_coding(&frame, NULL, TRC_CODING_LABELS);
    assert_coding(&frame, &frame, TRC_CODING_EXACT);
    static int32_t flat[AREA];
    assert_coding(&frame, &(trc_plane){SIDE, SIDE, flat, holes, 0, 255}, TRC_CODING_LABELS);
    frame.highest = UINT16_MAX;
    for (int i = 0; i < AREA; i++)
        samples[i] *= 257;
    assert_coding(&frame, NULL, TRC_CODING_LABELS);
    holes[0] = 0;
    samples[0] = 1000;
    assert_coding(&frame, NULL, TRC_CODING_EXACT);
    frame = rings(SIDE, SIDE, 10);
    frame.lowest = -300;
    for (int i = 0; i < AREA; i++)
        samples[i] -= holes[i] ? 0 : 200;
    assert_coding(&frame, NULL, TRC_CODING_EXACT);
}

static void hopeless_requests_are_declined(void **state) {
    (void)state;
    double error;
    trc_plane frame = rings(SIDE, SIDE, 0);
    assert_int_equal(merge(&frame, (trc_merge_request){.bytes = 2}, &error), 0);
    assert_int_equal(
        merge(&frame, (trc_merge_request){.squared_error = 9, .byte_limit = 300}, &error), 0);
    for (int i = 0; i < AREA; i++)
        samples[i] = 5 + draw(200);
    assert_false(trc_merging_suits(&frame));
}

static void the_estimate_tells_blocks_from_slopes(void **state) {
    (void)state;
    trc_plane frame = rings(SIDE, SIDE, 0);
    for (int i = 0; i < AREA; i++)
        samples[i] = 10 + (i % SIDE + 2 * (i / SIDE)) / 16;
    assert_true(trc_merged_size_ratio(&frame, AREA) > 0.5);
    assert_true(trc_merged_size_ratio(&frame, AREA / 100.0) < 0);
    for (int i = 0; i < AREA; i++)
        samples[i] = 10 + 8 * ((i % SIDE / 16 * 5 + i / SIDE / 16 * (i % SIDE / 16) * 3) % 7);
    assert_true(trc_merged_size_ratio(&frame, AREA) < 0.1);
    assert_true(trc_merged_size_ratio(&frame, 1000.0 * AREA) > 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_frame_keeps_its_error_budget),
        cmocka_unit_test(more_error_buys_fewer_bytes),
        cmocka_unit_test(a_byte_budget_is_nearly_filled),
        cmocka_unit_test(labels_take_the_maps_that_they_can),
        cmocka_unit_test(hopeless_requests_are_declined),
        cmocka_unit_test(the_estimate_tells_blocks_from_slopes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
