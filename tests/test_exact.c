/* The exact coder: round trips, bounds, limits, worst cases and arbitrary bytes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "encoder/exact/exact.h"
#include "encoder/presets.h"

enum { SIDE = 96, AREA = SIDE * SIDE };
enum { NOISE, PLATEAUS, RAMP, EXTREMES, CONSTANT, KINDS };

typedef struct {
    trc_plane plane;
    int32_t samples[AREA];
    uint8_t holes[AREA];
} test_frame;

static uint64_t seed;

static uint32_t draw(uint64_t count) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((seed >> 32) * count >> 32);
}

static void paint(test_frame *frame, int kind, uint32_t hole_percent) {
    trc_plane *plane = &frame->plane;
    plane->samples = frame->samples;
    plane->holes = frame->holes;
    uint64_t count = (uint64_t)((int64_t)plane->highest - plane->lowest) + 1, base = draw(count);
    uint64_t step = 1 + draw(count / 50 + 1), noise = 1 + draw(step);
    for (int i = 0; i < plane->width * plane->height; i++) {
        uint64_t x = (uint64_t)(i % plane->width), y = (uint64_t)(i / plane->width);
        uint64_t value = kind == NOISE      ? draw(count)
                         : kind == PLATEAUS ? base + (x * x / 300 + y / 9 + (x > y ? 20 : 0)) * step
                         : kind == RAMP     ? base + x * step / 7 + y * step / 3 + draw(noise)
                         : kind == EXTREMES ? draw(2) * (count - 1)
                                            : base;
        frame->holes[i] = draw(100) < hole_percent;
        frame->samples[i] =
            frame->holes[i] ? 0 : (int32_t)(plane->lowest + (int64_t)(value % count));
    }
}

static void draw_frame(test_frame *frame) {
    static const int32_t ranges[][2] = {
        {0, 255}, {1, 65535}, {7, 7}, {-5, 1 << 20}, {INT32_MIN, INT32_MAX}};
    static const uint32_t hole_percents[] = {0, 0, 5, 80, 100};
    const int32_t *range = ranges[draw(5)];
    frame->plane = (trc_plane){.lowest = range[0], .highest = range[1]};
    frame->plane.width = 1 + (int)draw(draw(4) ? SIDE : 3);
    frame->plane.height = 1 + (int)draw(draw(4) ? SIDE / 2 : 3);
    paint(frame, (int)draw(KINDS), hole_percents[draw(5)]);
}

static int32_t scratch[1 << 20];

static void check_bounds(const trc_plane *plane, const trc_exact_request *request,
                         const int32_t *samples) {
    for (size_t i = 0; i < trc_plane_pixels(plane); i++) {
        if (plane->holes[i])
            assert_int_equal(samples[i], 0);
        else if (request->min)
            assert_true(samples[i] >= request->min[i] && samples[i] <= request->max[i]);
        else
            assert_true(llabs((long long)samples[i] - plane->samples[i]) <= request->max_error);
        assert_true(plane->holes[i] ||
                    (samples[i] >= plane->lowest && samples[i] <= plane->highest));
    }
}

/* Decodes with each instruction set in turn, in one object. Returns the size. */
static size_t round_trip(const trc_plane *plane, const trc_exact_request *request) {
    static int32_t reconstruction[AREA], decoded[AREA];
    trc_exact_encoder *encoder =
        trc_exact_encoder_create(trc_latest_model(), plane->width, plane->height);
    trc_exact *exact = trc_exact_create(trc_latest_model(), plane->width, plane->height);
    trc_buffer out = {0};
    assert_true(trc_exact_encode(encoder, plane, request, &out, reconstruction));
    check_bounds(plane, request, reconstruction);
    trc_plane result = *plane;
    result.samples = decoded;
    for (int simd = TRC_SIMD_NONE; simd <= (int)trc_simd_best(); simd++) {
        trc_exact_use_simd(exact, (trc_simd)simd);
        memset(decoded, 0x55, sizeof decoded);
        assert_int_equal(trc_exact_decode(exact, out.data, out.size, request->prediction, &result),
                         TERRACE_OK);
        assert_memory_equal(decoded, reconstruction, trc_plane_pixels(plane) * sizeof *decoded);
    }
    size_t size = out.size;
    trc_buffer_free(&out);
    trc_exact_destroy(exact);
    trc_exact_encoder_destroy(encoder);
    return size;
}

static void allow_fractions(const trc_plane *plane, int32_t *min, int32_t *max) {
    for (size_t i = 0; i < trc_plane_pixels(plane); i++) {
        double slack = fabs(plane->samples[i] / 40.0);
        min[i] = (int32_t)fmax(ceil(plane->samples[i] - slack), INT32_MIN);
        max[i] = (int32_t)fmin(floor(plane->samples[i] + slack * draw(3)), INT32_MAX);
    }
}

static void random_frames_keep_their_bounds(void **state) {
    (void)state;
    static test_frame frame, earlier;
    static int32_t min[AREA], max[AREA];
    for (uint64_t trial = 0; trial < 150; trial++) {
        seed = trial;
        draw_frame(&frame);
        trc_exact_request request = {
            .preset = &trc_preset_for(1 + (int)draw(draw(4) ? 5 : 9))->exact, .reconstructs = true};
        if (trial % 3 == 1)
            request.max_error = draw(4) ? draw(9) : draw(UINT64_C(1) << 32) >> draw(24);
        if (trial % 3 == 2) {
            allow_fractions(&frame.plane, min, max);
            request.min = min;
            request.max = max;
        }
        if (draw(2)) {
            earlier = frame;
            earlier.plane.samples = earlier.samples;
            if (draw(2))
                paint(&earlier, (int)draw(KINDS), 10);
            request.prediction = &earlier.plane;
            request.force_residual = draw(2);
        }
        round_trip(&frame.plane, &request);
    }
}

static void noise_costs_little_over_raw(void **state) {
    (void)state;
    static test_frame frame;
    for (int bytes = 1; bytes <= 4; bytes *= 2) {
        for (int effort = 1; effort <= 5; effort += 4) {
            frame.plane = (trc_plane){.width = SIDE, .height = SIDE, .lowest = INT32_MIN};
            frame.plane.highest = (int32_t)(INT32_MIN + ((INT64_C(1) << 8 * bytes) - 1));
            paint(&frame, NOISE, 0);
            size_t size = round_trip(&frame.plane,
                                     &(trc_exact_request){.preset = &trc_preset_for(effort)->exact,
                                                          .reconstructs = true});
            assert_in_range(size, AREA * bytes * 99 / 100, AREA * bytes * 101 / 100);
        }
    }
}

static void higher_efforts_are_smaller(void **state) {
    (void)state;
    static test_frame frame = {.plane = {.width = SIDE, .height = SIDE, .highest = 65535}};
    seed = 4;
    paint(&frame, CONSTANT, 0);
    for (int i = 0; i < AREA; i++)
        frame.samples[i] =
            (int32_t)(9000 + 400 * sin(i % SIDE / 19.0) * cos(floor((double)i / SIDE) / 23) +
                      draw(3));
    size_t last = AREA;
    static const int EFFORTS[] = {1, 2, 5};
    for (int n = 0; n < 3; n++) {
        size_t size = round_trip(&frame.plane,
                                 &(trc_exact_request){.preset = &trc_preset_for(EFFORTS[n])->exact,
                                                      .reconstructs = true});
        assert_true(size < last);
        last = size;
    }
    /* This one has enough examples to replay them. */
    assert_true(round_trip(&frame.plane, &(trc_exact_request){.preset = &trc_preset_for(9)->exact,
                                                              .reconstructs = true}) < last);
}

/* Both frames have the same slope, which the first climbs in plateaus of three pixels. */
static void staircases_get_the_large_perceptron(void **state) {
    (void)state;
    static test_frame frame = {.plane = {.width = SIDE, .height = SIDE, .highest = 65535}};
    trc_exact_encoder *encoder = trc_exact_encoder_create(trc_latest_model(), SIDE, SIDE);
    paint(&frame, CONSTANT, 0);
    for (int smooth = 0; smooth < 2; smooth++) {
        for (int i = 0; i < AREA; i++)
            frame.samples[i] = 4 * (i % SIDE - (smooth ? 0 : i % SIDE % 3)) + i / SIDE;
        trc_buffer out = {0};
        trc_exact_request request = {.preset = &trc_preset_for(5)->exact};
        assert_true(trc_exact_encode(encoder, &frame.plane, &request, &out, scratch));
        assert_int_equal(out.data[0] & 3, smooth ? TRC_EXACT_SMALL : TRC_EXACT_LARGE);
        trc_buffer_free(&out);
    }
    trc_exact_encoder_destroy(encoder);
}

static void a_table_makes_the_spacing_of_levels_free(void **state) {
    (void)state;
    static test_frame frame = {.plane = {.width = SIDE, .height = SIDE, .highest = 40}};
    seed = 5;
    paint(&frame, NOISE, 0);
    size_t dense =
        round_trip(&frame.plane,
                   &(trc_exact_request){.preset = &trc_preset_for(4)->exact, .reconstructs = true});
    frame.plane.highest = INT32_MAX;
    for (int i = 0; i < AREA; i++)
        frame.samples[i] *= frame.samples[i] * 1001;
    assert_true(round_trip(&frame.plane, &(trc_exact_request){.preset = &trc_preset_for(4)->exact,
                                                              .reconstructs = true}) <
                dense + dense / 30);
}

static void a_good_prediction_leaves_little_to_code(void **state) {
    (void)state;
    static test_frame frame = {.plane = {.width = SIDE, .height = SIDE, .highest = 65535}}, earlier;
    seed = 6;
    paint(&frame, NOISE, 5);
    earlier = frame;
    earlier.plane.samples = earlier.samples;
    for (int n = 0; n < 10; n++)
        earlier.samples[draw(AREA)] = 77;
    for (int effort = 1; effort <= 5; effort += 4) {
        for (uint32_t bound = 0; bound <= 3; bound += 3) {
            trc_exact_request request = {.preset = &trc_preset_for(effort)->exact,
                                         .reconstructs = true,
                                         .max_error = bound,
                                         .prediction = &earlier.plane};
            assert_in_range(round_trip(&frame.plane, &request), 20, AREA / 20);
        }
    }
}

static void the_byte_limit_is_exact(void **state) {
    (void)state;
    static test_frame frame = {.plane = {.width = SIDE, .height = SIDE, .highest = 65535}};
    seed = 1;
    paint(&frame, RAMP, 5);
    trc_exact_encoder *encoder = trc_exact_encoder_create(trc_latest_model(), SIDE, SIDE);
    for (int effort = 1; effort <= 5; effort += 4) {
        trc_exact_request request = {.preset = &trc_preset_for(effort)->exact,
                                     .reconstructs = true};
        size_t size = round_trip(&frame.plane, &request);
        trc_buffer out = {0};
        trc_buffer_put(&out, 42);
        for (request.byte_limit = size - 1; request.byte_limit; request.byte_limit /= 8) {
            assert_false(trc_exact_encode(encoder, &frame.plane, &request, &out, scratch));
            assert_true(out.size == 1 && out.data[0] == 42 && !out.failed);
        }
        request.byte_limit = size;
        assert_true(trc_exact_encode(encoder, &frame.plane, &request, &out, scratch));
        assert_int_equal(out.size, 1 + size);
        trc_buffer_free(&out);
    }
    trc_exact_encoder_destroy(encoder);
}

/* A message of likely bins is mostly zeros, which the arithmetic coder drops from its end. */
static void an_abandoned_message_is_never_kept(void **state) {
    (void)state;
    static test_frame frame = {.plane = {SIDE, SIDE, .lowest = 1, .highest = 65535}};
    paint(&frame, CONSTANT, 0);
    trc_exact_encoder *encoder = trc_exact_encoder_create(trc_latest_model(), SIDE, SIDE);
    for (int i = 0; i < AREA; i++)
        frame.samples[i] = i % SIDE > i / SIDE ? 3000 : 1000;
    for (int effort = 4; effort <= 9; effort++) {
        trc_exact_request request = {.preset = &trc_preset_for(effort)->exact,
                                     .reconstructs = true};
        size_t size = round_trip(&frame.plane, &request);
        trc_buffer out = {0};
        for (request.byte_limit = 1; request.byte_limit < size; request.byte_limit++)
            assert_false(trc_exact_encode(encoder, &frame.plane, &request, &out, scratch));
        trc_buffer_free(&out);
    }
    trc_exact_encoder_destroy(encoder);
}

static void damaged_bytes_stay_within_the_range(void **state) {
    (void)state;
    static test_frame frame, result;
    int accepted = 0;
    for (uint64_t trial = 0; trial < 60; trial++) {
        seed = 1000 + trial;
        draw_frame(&frame);
        trc_exact_encoder *encoder =
            trc_exact_encoder_create(trc_latest_model(), frame.plane.width, SIDE);
        trc_exact *exact = trc_exact_create(trc_latest_model(), frame.plane.width, SIDE);
        trc_buffer out = {0};
        trc_exact_request request = {.preset =
                                         &trc_preset_for(1 + (int)draw(draw(4) ? 5 : 7))->exact,
                                     .reconstructs = true,
                                     .prediction = &frame.plane};
        assert_true(trc_exact_encode(encoder, &frame.plane, &request, &out, scratch));
        result.plane = frame.plane;
        result.plane.samples = result.samples;
        for (int flip = 0; flip < 6; flip++) {
            out.data[draw(out.size)] ^= (uint8_t)(1 << draw(8));
            size_t size = flip == 5 ? draw(out.size) : out.size;
            if (trc_exact_decode(exact, out.data, size, draw(4) ? &frame.plane : NULL,
                                 &result.plane))
                continue;
            check_bounds(&frame.plane, &(trc_exact_request){.max_error = UINT32_MAX},
                         result.samples);
            accepted++;
        }
        trc_buffer_free(&out);
        trc_exact_destroy(exact);
        trc_exact_encoder_destroy(encoder);
    }
    assert_true(accepted > 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_frames_keep_their_bounds),
        cmocka_unit_test(noise_costs_little_over_raw),
        cmocka_unit_test(higher_efforts_are_smaller),
        cmocka_unit_test(staircases_get_the_large_perceptron),
        cmocka_unit_test(a_table_makes_the_spacing_of_levels_free),
        cmocka_unit_test(a_good_prediction_leaves_little_to_code),
        cmocka_unit_test(the_byte_limit_is_exact),
        cmocka_unit_test(an_abandoned_message_is_never_kept),
        cmocka_unit_test(damaged_bytes_stay_within_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
