/* Samples come back right: the kinds of fault that other depth tools have shipped. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/clip.h"

static const terrace_profile profiles[] = {TERRACE_PROFILE_BEST, TERRACE_PROFILE_PAPER};

/* Slopes and a disc in front of them, from 1 to 400. */
static clip small_scene(int side, double offset) {
    clip made = clip_blank((terrace_format){.width = side, .height = side, .type = TERRACE_U16}, 1);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            double u = (double)x / side, v = (double)y / side;
            double value = hypot(u - 0.4, v - 0.5) < 0.25 ? 1 + 90 * u * u
                                                          : 250 + 100 * v + 50 * sin(9 * u) * v;
            clip_set(&made, (size_t)y * side + x, offset + value);
        }
    return made;
}

/* The trip asserts that the holes are the same. */
static void holes_survive_the_lowest_quality(void **state) {
    (void)state;
    clip source = clip_blank((terrace_format){.width = 32, .height = 32, .type = TERRACE_U16}, 1);
    for (size_t i = 0; i < 1024; i++)
        clip_set(&source, i, i % 32 / 8 == 1 && i / 32 / 8 == 1 ? 0 : 2000);
    clip_set(&source, 700, 0);
    clip_set(&source, 900, 1);
    for (int mode = 0; mode < 8; mode++) {
        terrace_settings settings = trip_settings(&source);
        settings.profile = profiles[mode / 4];
        settings.psnr = mode % 4 == 0 ? 1 : 0;
        settings.bpp = mode % 4 == 1 ? 0.6 : 0;
        settings.max_error = mode % 4 >= 2 ? 60000 : 0;
        settings.relative_error = mode % 4 == 3;
        trip result = trip_run(&source, &settings);
        assert_true(clip_get(&result.decoded, 700) == 0 && clip_get(&result.decoded, 900) >= 1);
        trip_free(&result);
    }
    clip_free(&source);
}

static void no_point_is_invented_inside_a_step(void **state) {
    (void)state;
    enum { SIDE = 96, PIXELS = SIDE * SIDE };
    for (int misfit = -2; misfit <= 2; misfit += 2) {
        clip source =
            clip_blank((terrace_format){.width = SIDE, .height = SIDE, .type = TERRACE_U16}, 1);
        if (misfit >= 0)
            clip_add_color(&source);
        for (size_t i = 0; i < PIXELS; i++) {
            clip_set(&source, i, i % SIDE > i / SIDE ? 3000 : 1000);
            if (source.color)
                memset(source.color + 3 * i, i % SIDE > i / SIDE + misfit ? 220 : 30, 3);
        }
        for (int effort = 1; effort <= 9; effort += 4) {
            terrace_settings settings = trip_settings(&source);
            settings.effort = effort;
            settings.max_error = 5;
            trip_bytes(&source, &settings);
            settings.max_error = 0;
            settings.psnr = 50;
            trip result = trip_run(&source, &settings);
            for (size_t i = 0; i < PIXELS; i++)
                assert_true(fabs(clip_get(&result.decoded, i) - 2000) > 1000.0 / 3);
            trip_free(&result);
        }
        clip_free(&source);
    }
}

/* The trip asserts that no packet is more than 1% and 100 bytes above raw. */
static void incompressible_frames_barely_grow(void **state) {
    (void)state;
    clip source = clip_blank((terrace_format){.width = 256, .height = 256, .type = TERRACE_U16}, 2);
    unsigned short random[3] = {3, 1, 4};
    for (size_t i = 0; i < 65536; i++) {
        size_t other = (size_t)nrand48(random) % (i + 1);
        clip_set(&source, i, clip_get(&source, other));
        clip_set(&source, other, (double)i);
        clip_set(&source, 65536 + i, (i + i / 256) % 2 ? 65535 : 0);
    }
    for (int mode = 0; mode < 4; mode++) {
        source.info.format.holes = mode % 2 ? TERRACE_HOLES_NONE : TERRACE_HOLES_ZERO;
        terrace_settings settings = trip_settings(&source);
        settings.effort = mode == 0 ? 1 : 5;
        settings.profile = profiles[mode == 3];
        assert_true(trip_bytes(&source, &settings) > 100000);
    }
    clip_free(&source);
}

static void set_pattern(clip *self, size_t at, uint32_t pattern) {
    memcpy(self->depth + at * sizeof pattern, &pattern, sizeof pattern);
}

static void odd_floats_return_as_themselves(void **state) {
    (void)state;
    static const uint32_t odd[] = {0x7FC00000, 0xFFC00000, 0x7F800001, 0x7FFFFFFF,
                                   0x7F800000, 0xFF800000, 0x00000000, 0x80000000};
    clip integers = small_scene(48, 1000), source = clip_as_floats(&integers, 0.001);
    clip blank = clip_blank(source.info.format, 1);
    for (size_t i = 0; i < clip_pixels(&blank); i++)
        clip_set(&blank, i, NAN);
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++)
        set_pattern(&source, 100 * i + 7, odd[i]);
    clip_set(&source, 1000, -1.25);
    for (int mode = 0; mode < 20; mode++) {
        source.info.format.holes = mode / 10 ? TERRACE_HOLES_NONE : TERRACE_HOLES_ZERO;
        terrace_settings settings = trip_settings(&source);
        settings.profile = profiles[mode / 5 % 2];
        settings.max_error = mode % 5 == 1 || mode % 5 == 2 ? 0.002 : 0;
        settings.relative_error = mode % 5 == 2;
        settings.psnr = mode % 5 == 3 ? 55 : 0;
        settings.bpp = mode % 5 == 4 ? 2 : 0;
        trip result = trip_run(&source, &settings);
        assert_true(clip_get(&result.decoded, 1000) < 0);
        assert_true(result.peak < 1.5);
        assert_true(mode % 5 == 0 || result.bytes.size < clip_pixels(&source));
        trip_free(&result);
        assert_in_range(trip_bytes(&blank, &settings), 1, 50);
    }
    clip_free(&integers);
    clip_free(&source);
    clip_free(&blank);
}

static void a_far_sky_does_not_ruin_the_rest(void **state) {
    (void)state;
    clip integers = small_scene(64, 1000), source = clip_as_floats(&integers, 0.001);
    clip skyless = clip_as_floats(&integers, 0.001);
    size_t pixels = clip_pixels(&source), horizon = pixels * 3 / 5;
    for (size_t i = 0; i < horizon; i++) {
        clip_set(&source, i, 1e10);
        clip_set(&skyless, i, INFINITY);
    }
    for (int mode = 0; mode < 3; mode++) {
        terrace_settings settings = trip_settings(&source);
        settings.psnr = mode == 0 ? 55 : 0;
        settings.bpp = mode == 1 ? 0.6 : 0;
        settings.max_error = mode == 2 ? 0.002 : 0;
        trip result = trip_run(&source, &settings);
        for (size_t i = 0; i < pixels; i++)
            assert_true(fabs(clip_get(&result.decoded, i) - clip_get(&source, i)) < 0.05);
        assert_in_range(result.bytes.size, 1,
                        trip_bytes(&skyless, &settings) + 12); /* for the marker */
        trip_free(&result);
    }
    clip_free(&integers);
    clip_free(&source);
    clip_free(&skyless);
}

static void millimetres_and_metres_cost_about_the_same(void **state) {
    (void)state;
    clip millimetres = small_scene(96, 1000), metres = clip_as_floats(&millimetres, 0.001);
    terrace_settings settings = trip_settings(&metres);
    assert_in_range(trip_bytes(&metres, &settings), 1, trip_bytes(&millimetres, &settings) + 800);
    settings.psnr = 50;
    assert_in_range(trip_bytes(&metres, &settings), 1, trip_bytes(&millimetres, &settings) * 5 / 4);
    clip_free(&millimetres);
    clip_free(&metres);
}

static void a_sample_above_the_maximum_is_refused(void **state) {
    (void)state;
    clip source = small_scene(16, 0);
    source.info.format.max_value = 1023;
    terrace_settings settings = trip_settings(&source);
    terrace_encoder *encoder;
    assert_int_equal(terrace_encoder_create(&source.info, &settings, &encoder, NULL), TERRACE_OK);
    terrace_frame frame = clip_frame(&source, 0);
    terrace_packet packet;
    terrace_error error;
    clip_set(&source, 35, 1024);
    assert_int_equal(terrace_encode(encoder, &frame, &packet, &error), TERRACE_ERROR_RANGE);
    assert_string_equal(error.message,
                        "the sample at (3, 2) is 1024, above the declared maximum of 1023");
    clip_set(&source, 35, 1023);
    assert_int_equal(terrace_encode(encoder, &frame, &packet, &error), TERRACE_OK);
    assert_true(packet.key);
    terrace_encoder_destroy(encoder);
    clip_free(&source);
}

static void size_does_not_depend_on_where_the_values_lie(void **state) {
    (void)state;
    clip low = small_scene(128, 0), high = small_scene(128, 30000);
    terrace_settings settings = trip_settings(&low);
    settings.peak = 400;
    for (int psnr = 0; psnr <= 50; psnr += 25) {
        settings.psnr = psnr;
        size_t size = trip_bytes(&low, &settings);
        assert_in_range(trip_bytes(&high, &settings), size * 9 / 10 - 8, size * 11 / 10 + 8);
    }
    clip_free(&low);
    clip_free(&high);
}

/* The padding is odd, so rows are not even aligned. */
static void check_padded_rows(const clip *source, const terrace_settings *settings) {
    enum { JUNK = 0xA5, PADDING = 7 };
    trip packed = trip_run(source, settings);
    size_t row = clip_stride(source), stride = row + PADDING;
    size_t height = (size_t)source->info.format.height;
    uint8_t *padded = malloc(stride * height);
    assert_non_null(padded);
    memset(padded, JUNK, stride * height);
    for (size_t y = 0; y < height; y++)
        memcpy(padded + y * stride, source->depth + y * row, row);
    terrace_encoder *encoder;
    terrace_decoder *decoder;
    terrace_packet packet;
    terrace_packet_info info;
    terrace_frame frame = {.image = {.depth = padded, .depth_stride = stride}};
    assert_false(terrace_encoder_create(&source->info, settings, &encoder, NULL));
    assert_false(terrace_encode(encoder, &frame, &packet, NULL));
    assert_int_equal(packet.size, packed.bytes.size);
    assert_memory_equal(packet.data, packed.bytes.data, packet.size);
    assert_false(terrace_decoder_create(NULL, &decoder, NULL));
    assert_false(terrace_decode(decoder, packet.data, packet.size, &info, NULL));
    memset(padded, JUNK, stride * height);
    assert_int_equal(terrace_decoder_frame(decoder, padded, row - 1), TERRACE_ERROR_ARGUMENT);
    assert_false(terrace_decoder_frame(decoder, padded, stride));
    for (size_t y = 0; y < height; y++) {
        assert_memory_equal(padded + y * stride, packed.decoded.depth + y * row, row);
        for (size_t i = row; i < stride; i++)
            assert_int_equal(padded[y * stride + i], JUNK);
    }
    terrace_encoder_destroy(encoder);
    terrace_decoder_destroy(decoder);
    free(padded);
    trip_free(&packed);
}

static void padding_between_rows_is_neither_read_nor_written(void **state) {
    (void)state;
    clip integers = small_scene(37, 500), floats = clip_as_floats(&integers, 0.01);
    terrace_settings settings = trip_settings(&integers);
    settings.effort = 8; /* the segmenter reads the caller's rows too */
    for (int lossy = 0; lossy < 2; lossy++) {
        settings.psnr = 45 * lossy;
        check_padded_rows(&integers, &settings);
        check_padded_rows(&floats, &settings);
    }
    clip_free(&integers);
    clip_free(&floats);
}

static void the_default_peak_ignores_holes_and_outliers(void **state) {
    (void)state;
    clip source = clip_blank((terrace_format){.width = 100, .height = 20, .type = TERRACE_U16}, 2);
    for (size_t i = 0; i <= 1000; i++)
        clip_set(&source, 2000 + i, (i < 995 ? 3000 : 60000) + (double)i);
    double peak;
    assert_false(
        terrace_default_peak(&source.info.format, clip_frame(&source, 1).image.depth, 200, &peak));
    assert_true(peak == 3990);
    /* The first frame is blank, so the second shows the peak. */
    terrace_settings settings = trip_settings(&source);
    settings.psnr = 50;
    trip result = trip_run(&source, &settings);
    assert_true(result.peak == 3990);
    trip_free(&result);
    clip_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holes_survive_the_lowest_quality),
        cmocka_unit_test(no_point_is_invented_inside_a_step),
        cmocka_unit_test(incompressible_frames_barely_grow),
        cmocka_unit_test(odd_floats_return_as_themselves),
        cmocka_unit_test(a_far_sky_does_not_ruin_the_rest),
        cmocka_unit_test(millimetres_and_metres_cost_about_the_same),
        cmocka_unit_test(a_sample_above_the_maximum_is_refused),
        cmocka_unit_test(size_does_not_depend_on_where_the_values_lie),
        cmocka_unit_test(padding_between_rows_is_neither_read_nor_written),
        cmocka_unit_test(the_default_peak_ignores_holes_and_outliers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
