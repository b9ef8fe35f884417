/* Rate ceilings that are starved or cannot be spent evenly, and where key frames fall. The trip
 * itself checks the ceilings, and that a dropped frame decodes as the one before. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/clip.h"

static clip sensor(int frames) {
    return clip_of_scene(
        (scene_settings){.seed = 5, .width = 96, .height = 72, .look = SCENE_KINECT}, frames);
}

static terrace_packet_info probe(const trip *self, int frame) {
    terrace_packet_info info;
    assert_false(
        terrace_probe(trip_packet(self, frame), trip_packet_size(self, frame), &info, NULL));
    return info;
}

/* Most valid samples are within 5% of their value. */
static void assert_shows_the_scene(const clip *source, const clip *decoded, int frame) {
    size_t pixels = clip_pixels(source), valid = 0, near = 0;
    for (size_t at = (size_t)frame * pixels; at < (size_t)(frame + 1) * pixels; at++) {
        double value = clip_get(source, at);
        valid += value > 0;
        near += value > 0 && fabs(clip_get(decoded, at) / value - 1) < 0.05;
    }
    assert_true(2 * near > valid);
}

static void a_starved_bitrate_drops_frames_evenly(void **state) {
    (void)state;
    clip source = sensor(90);
    for (int round = 0; round < 6; round++) {
        terrace_settings settings = trip_settings(&source);
        settings.effort = round < 4 ? 1 : 3;
        settings.frame_count *= round % 2;
        settings.bitrate = round % 4 < 2 ? 12 : 30;
        trip result = trip_run(&source, &settings);
        assert_in_range(result.dropped, 10, 87);
        int sent = source.frames - result.dropped, gap = 0;
        for (int frame = 0; frame < source.frames; frame++) {
            gap = probe(&result, frame).dropped ? gap + 1 : 0;
            assert_true(gap <= 4 * source.frames / sent);
            if (!gap)
                assert_shows_the_scene(&source, &result.decoded, frame);
        }
        assert_true(8 * (double)result.bytes.size > 0.75 * 3000 * settings.bitrate);
        trip_free(&result);
    }
    clip_free(&source);
}

static void a_dropped_frame_keeps_its_place_and_a_key_frame_waits(void **state) {
    (void)state;
    clip source = sensor(60);
    terrace_settings settings = trip_settings(&source);
    settings.frame_count = 0;
    settings.bitrate = 14;
    settings.keyint = 1000;
    settings.effort = 1;
    terrace_encoder *encoder;
    assert_false(terrace_encoder_create(&source.info, &settings, &encoder, NULL));
    int sent = 0;
    for (int i = 0; i < source.frames; i++) {
        terrace_frame frame = clip_frame(&source, i);
        frame.tags = (terrace_frame_tags){.has_timestamp = true, .timestamp = i * INT64_C(1000000)};
        frame.force_key = i == 1;
        terrace_packet packet;
        terrace_packet_info info;
        assert_false(terrace_encode(encoder, &frame, &packet, NULL));
        assert_false(terrace_probe(packet.data, packet.size, &info, NULL));
        assert_true(info.frame_number == (uint64_t)i &&
                    info.tags.timestamp == frame.tags.timestamp);
        assert_true(i != 1 || info.dropped);
        sent += !info.dropped;
        assert_int_equal(info.key, !info.dropped && sent <= 2);
    }
    assert_true(sent > 2);
    terrace_encoder_destroy(encoder);
    clip_free(&source);
}

static void a_first_frame_that_cannot_fit_is_all_holes(void **state) {
    (void)state;
    clip source = clip_blank((terrace_format){200, 150, .type = TERRACE_U16}, 3);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t at = 0; at < 3 * clip_pixels(&source); at++)
        clip_set(&source, at, nrand48(seed) % 2 ? 1000 : 0);
    terrace_settings settings = trip_settings(&source);
    settings.frame_count = 0;
    settings.bitrate = 8;
    trip result = trip_run(&source, &settings);
    assert_int_equal(result.dropped, 3);
    trip_free(&result);
    settings.bitrate = 1;
    terrace_error error;
    assert_int_equal(trip_try(&source, &settings, &result, &error), TERRACE_ERROR_RATE);
    assert_non_null(strstr(error.message, "even a dropped frame"));
    trip_free(&result);
    clip_free(&source);
}

static void bits_per_pixel_refuse_nonsense_and_name_a_rate_that_works(void **state) {
    (void)state;
    clip source = sensor(1);
    int refused = 0, accepted = 0;
    for (int step = 0; step < 40; step++) {
        terrace_settings settings = trip_settings(&source);
        settings.bpp = 0.05 * pow(1.08, step);
        settings.effort = step % 2 ? 1 : 5;
        trip result;
        terrace_error error;
        if (trip_try(&source, &settings, &result, &error)) {
            refused++;
            trip_free(&result);
            settings.bpp =
                strtod(strstr(error.message, "like this is ") + strlen("like this is "), NULL);
            result = trip_run(&source, &settings);
        } else {
            accepted++;
        }
        assert_shows_the_scene(&source, &result.decoded, 0);
        trip_free(&result);
    }
    assert_true(refused > 3 && accepted > 3);
    clip_free(&source);
}

static void blank_frames_leave_their_bytes_to_the_others(void **state) {
    (void)state;
    for (int first_blank = 0; first_blank <= 4; first_blank += 2) {
        clip source = sensor(16);
        memset(source.depth + (size_t)first_blank * clip_frame_bytes(&source), 0,
               12 * clip_frame_bytes(&source));
        for (int keyint = 0; keyint <= 3; keyint += 3) {
            terrace_settings settings = trip_settings(&source);
            settings.bpp = 0.3;
            settings.keyint = keyint;
            settings.effort = keyint ? 1 : 5;
            double ceiling = settings.bpp * 16 * (double)clip_pixels(&source) / 8;
            assert_in_range(trip_bytes(&source, &settings), 0.96 * ceiling, ceiling);
        }
        clip_free(&source);
    }
}

static void lossless_frames_stand_alone_unless_prediction_pays(void **state) {
    (void)state;
    clip source = clip_blank((terrace_format){96, 72, .type = TERRACE_U16}, 8);
    size_t pixels = clip_pixels(&source);
    unsigned short seed[3] = {4, 5, 6};
    /* Four frames of fresh noise, one unchanged, and three that change a few pixels each. */
    for (size_t at = 0; at < 8 * pixels; at++)
        clip_set(&source, at,
                 at < 4 * pixels || (at >= 5 * pixels && at % 97 == 0)
                     ? (double)(1000 + nrand48(seed) % 64)
                     : clip_get(&source, at - pixels));
    for (int effort = 4; effort <= 7; effort += 3) {
        terrace_settings settings = trip_settings(&source);
        settings.effort = effort;
        trip automatic = trip_run(&source, &settings);
        settings.keyint = 32;
        trip given = trip_run(&source, &settings);
        for (int frame = 0; frame < source.frames; frame++) {
            assert_int_equal(probe(&automatic, frame).key, frame < 4);
            assert_int_equal(probe(&given, frame).key, frame == 0);
        }
        trip_free(&automatic);
        trip_free(&given);
    }
    clip_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_starved_bitrate_drops_frames_evenly),
        cmocka_unit_test(a_dropped_frame_keeps_its_place_and_a_key_frame_waits),
        cmocka_unit_test(a_first_frame_that_cannot_fit_is_all_holes),
        cmocka_unit_test(bits_per_pixel_refuse_nonsense_and_name_a_rate_that_works),
        cmocka_unit_test(blank_frames_leave_their_bytes_to_the_others),
        cmocka_unit_test(lossless_frames_stand_alone_unless_prediction_pays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
