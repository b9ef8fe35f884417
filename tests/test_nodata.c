/* No-data markers, blank first frames and the caller's metadata, through the public interface. The
 * trip itself checks that markers return and that no valid sample becomes one. */
#include <math.h>
#include <string.h>

#include "tests/support/clip.h"

static clip room(int frames) {
    return clip_of_scene(
        (scene_settings){.seed = 3, .width = 64, .height = 48, .look = SCENE_CLEAN}, frames);
}

/* Every seventh pixel of the frames from `first` on. */
static void mark(clip *self, int first, double marker) {
    for (size_t at = (size_t)first * clip_pixels(self);
         at < clip_pixels(self) * (size_t)self->frames; at += 7)
        clip_set(self, at, marker);
}

static void fill(clip *self, int frame, double value) {
    for (size_t at = 0; at < clip_pixels(self); at++)
        clip_set(self, (size_t)frame * clip_pixels(self) + at, value);
}

static double peak_of(const clip *self, int frame) {
    double peak;
    assert_false(terrace_default_peak(&self->info.format, clip_frame(self, frame).image.depth,
                                      clip_stride(self), &peak));
    return peak;
}

static terrace_packet_info probe(const trip *self, int frame) {
    terrace_packet_info info;
    assert_false(
        terrace_probe(trip_packet(self, frame), trip_packet_size(self, frame), &info, NULL));
    return info;
}

static void plain_markers_are_found_and_stay_out_of_the_peak(void **state) {
    (void)state;
    static const struct {
        bool floats;
        double marker;
    } CASES[] = {{false, 65535}, {true, -9999}, {true, 1000},
                 {true, 10000},  {true, -1},    {true, 0x1p127}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        clip integers = room(2), floats = clip_as_floats(&integers, 0.001),
             *source = CASES[i].floats ? &floats : &integers;
        double peak = peak_of(source, 0);
        mark(source, 0, CASES[i].marker);
        for (int mode = 0; mode < 4; mode++) {
            terrace_settings settings = trip_settings(source);
            settings.psnr = mode == 1 ? 50 : 0;
            settings.bpp = mode == 2 ? 2 : 0;
            settings.relative_error = mode == 3;
            settings.max_error = mode == 3 ? 0.01 : 0;
            trip result = trip_run(source, &settings);
            assert_int_equal(result.decoded.info.nodata_count, 1);
            assert_true(result.decoded.info.nodata[0] == CASES[i].marker);
            assert_true(fabs(result.peak / peak - 1) < 0.02);
            trip_free(&result);
        }
        clip_free(&integers);
        clip_free(&floats);
    }
}

static void scenes_are_not_taken_for_markers(void **state) {
    (void)state;
    clip source = clip_blank((terrace_format){64, 48, .type = TERRACE_U16}, 3);
    size_t pixels = clip_pixels(&source);
    for (size_t at = 0; at < pixels; at++) {
        clip_set(&source, at, at % 64 < 32 ? 300 : 9000);             /* two walls */
        clip_set(&source, pixels + at, fmin(30 * (double)at, 65535)); /* a ramp that saturates */
        clip_set(&source, 2 * pixels + at,
                 at % 2 ? 4000 : 900 + (double)at / 4); /* a wall behind a slope */
    }
    for (int frame = 0; frame < source.frames; frame++) {
        terrace_stream_info info = source.info;
        assert_false(terrace_find_nodata(&info, clip_frame(&source, frame).image.depth,
                                         clip_stride(&source)));
        assert_int_equal(info.nodata_count, 0);
    }
    clip_free(&source);
}

static void a_late_marker_moves_no_key_frame(void **state) {
    (void)state;
    clip source = room(4);
    mark(&source, 2, 65535);
    terrace_settings settings = trip_settings(&source);
    settings.psnr = 50;
    trip result = trip_run(&source, &settings);
    assert_int_equal(result.decoded.info.nodata_count, 1);
    assert_false(probe(&result, 2).key);
    trip_free(&result);
    settings.only_named_nodata = true;
    result = trip_run(&source, &settings);
    assert_int_equal(result.decoded.info.nodata_count, 0);
    trip_free(&result);
    clip_free(&source);
}

static void only_lossy_integer_markers_need_version_2(void **state) {
    (void)state;
    clip integers = room(1), floats = clip_as_floats(&integers, 0.001);
    mark(&integers, 0, 65535);
    mark(&floats, 0, -9999);
    for (int i = 0; i < 4; i++) {
        const clip *source = i % 2 ? &floats : &integers;
        terrace_settings settings = trip_settings(source);
        settings.psnr = i < 2 ? 0 : 50;
        trip result = trip_run(source, &settings);
        /* The header starts after the sync byte, a length of two bytes and its check. */
        assert_in_range(result.bytes.size, 140, 16000);
        assert_int_equal(result.bytes.data[4] >> 7, i == 2);
        trip_free(&result);
    }
    clip_free(&integers);
    clip_free(&floats);
}

static void blank_first_frames_set_no_peak_and_move_no_key_frame(void **state) {
    (void)state;
    static const double BLANKS[] = {0, NAN, 1e10, -9999, 10000, 1000};
    for (size_t i = 0; i < sizeof BLANKS / sizeof *BLANKS; i++) {
        clip integers = room(7), source = clip_as_floats(&integers, 0.001);
        fill(&source, 0, BLANKS[i]);
        fill(&source, 1, BLANKS[i]);
        terrace_settings settings = trip_settings(&source);
        settings.psnr = 50;
        settings.keyint = 3;
        trip result = trip_run(&source, &settings);
        assert_true(result.peak == peak_of(&source, 2));
        for (int frame = 0; frame < source.frames; frame++)
            assert_int_equal(probe(&result, frame).key, frame % 3 == 0);
        trip_free(&result);
        clip_free(&integers);
        clip_free(&source);
    }
}

static void markers_that_the_type_lacks_are_refused(void **state) {
    (void)state;
    static const double WRONG[] = {-1, 65536, 0.5, NAN, INFINITY};
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    for (size_t i = 0; i < sizeof WRONG / sizeof *WRONG; i++) {
        terrace_stream_info info = {
            .format = {4, 4, .type = TERRACE_U16}, .nodata_count = 1, .nodata = {WRONG[i]}};
        terrace_encoder *encoder;
        terrace_error error;
        assert_int_equal(terrace_encoder_create(&info, &settings, &encoder, &error),
                         TERRACE_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, "no-data marker"));
    }
}

static void metadata_of_any_length_returns(void **state) {
    (void)state;
    static uint8_t metadata[TERRACE_MAX_METADATA + 1];
    for (size_t i = 0; i < sizeof metadata; i++)
        metadata[i] = (uint8_t)(i * 7 + 1);
    static const size_t SIZES[] = {0, 1, 2, 15, 16, 1000, TERRACE_MAX_METADATA};
    clip source = room(1);
    terrace_settings settings = trip_settings(&source);
    terrace_encoder *encoder;
    terrace_packet packet;
    assert_false(terrace_encoder_create(&source.info, &settings, &encoder, NULL));
    terrace_frame frame = clip_frame(&source, 0);
    frame.metadata = metadata;
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++) {
        terrace_packet_info info;
        frame.metadata_size = SIZES[i];
        assert_false(terrace_encode(encoder, &frame, &packet, NULL));
        assert_false(terrace_probe(packet.data, packet.size, &info, NULL));
        assert_int_equal(info.metadata_size, SIZES[i]);
        assert_true(!SIZES[i] || !memcmp(info.metadata, metadata, SIZES[i]));
    }
    frame.metadata_size = sizeof metadata;
    assert_int_equal(terrace_encode(encoder, &frame, &packet, NULL), TERRACE_ERROR_ARGUMENT);
    terrace_encoder_destroy(encoder);
    clip_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_markers_are_found_and_stay_out_of_the_peak),
        cmocka_unit_test(scenes_are_not_taken_for_markers),
        cmocka_unit_test(a_late_marker_moves_no_key_frame),
        cmocka_unit_test(only_lossy_integer_markers_need_version_2),
        cmocka_unit_test(blank_first_frames_set_no_peak_and_move_no_key_frame),
        cmocka_unit_test(markers_that_the_type_lacks_are_refused),
        cmocka_unit_test(metadata_of_any_length_returns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
