/* Frames that threads share. */
#include <stdlib.h>

#include "common/bitstream/packet.h"
#include "common/picture.h"
#include "encoder/surface/search.h"
#include "tests/support/clip.h"

static trc_packet last_packet(const trip *sent) {
    trc_packet packet;
    terrace_packet_info info;
    int last = sent->decoded.frames - 1;
    assert_false(trc_packet_read(trip_packet(sent, last), trip_packet_size(sent, last), &packet,
                                 &info, NULL));
    return packet;
}

/* On 1, 2 and 5 threads, up to those of the settings. A trip's decoder has as many threads as its
 * encoder, and must agree with it. */
static trip trip_on_any_threads(const clip *source, terrace_settings settings) {
    int most = settings.threads;
    settings.threads = 1;
    trip alone = trip_run(source, &settings);
    for (settings.threads = 2; settings.threads <= most; settings.threads += 3) {
        trip shared = trip_run(source, &settings);
        assert_int_equal(shared.bytes.size, alone.bytes.size);
        assert_memory_equal(shared.bytes.data, alone.bytes.data, alone.bytes.size);
        trip_free(&shared);
    }
    return alone;
}

/* At effort 1 this size has four slices, of two heights. */
static void threads_do_not_change_an_exact_stream(void **state) {
    (void)state;
    clip tile = clip_of_scene((scene_settings){.seed = 2, .width = 160, .height = 120}, 2);
    clip source = clip_blank((terrace_format){.width = 800, .height = 762, .type = TERRACE_U16}, 2);
    for (size_t i = 0; i < 2 * clip_pixels(&source); i++)
        clip_set(&source, i, clip_get(&tile, i / 800 % 240 * 160 + i % 160));
    terrace_settings settings = trip_settings(&source);
    settings.effort = 1;
    settings.threads = 5;
    settings.relative_error = true;
    for (int bounded = 0; bounded < 2; bounded++) {
        settings.max_error = 0.01 * bounded;
        trip sent = trip_on_any_threads(&source, settings);
        assert_true(last_packet(&sent).sliced_holes == bounded && last_packet(&sent).sliced_exact);
        trip_free(&sent);
    }
    clip_free(&source);
    clip_free(&tile);
}

/* It has no slices: a second thread takes the hole mask, and the tiny perceptron's bins. */
static void threads_do_not_change_a_small_sensor_frame(void **state) {
    (void)state;
    clip source = clip_of_scene(
        (scene_settings){.seed = 3, .width = 256, .height = 150, .look = SCENE_KINECT}, 2);
    terrace_settings settings = trip_settings(&source);
    settings.threads = 2;
    for (settings.effort = 2; settings.effort <= 5; settings.effort++) {
        trip sent = trip_on_any_threads(&source, settings);
        assert_false(last_packet(&sent).sliced_exact);
        trip_free(&sent);
    }
    clip_free(&source);
}

/* Threads also share its peak and its k-means. */
static void threads_do_not_change_a_large_lossy_frame(void **state) {
    (void)state;
    enum { SIDE = 2001 };
    clip source =
        clip_blank((terrace_format){.width = SIDE, .height = SIDE, .type = TERRACE_U16}, 1);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            clip_set(&source, y * SIDE + x, x > y ? 200 + y / 2 : 2500 - x / 3);
    terrace_settings settings = trip_settings(&source);
    settings.effort = 1;
    settings.threads = 2;
    settings.psnr = 45;
    settings.segmentation.method = TERRACE_METHOD_DEPTH;
    settings.segmentation.clusters = 2;
    trip sent = trip_on_any_threads(&source, settings);
    assert_true(last_packet(&sent).sliced_surface);
    trip_free(&sent);
    clip_free(&source);
}

/* The top slice is flat, and can use neither bytes nor error. */
static void uneven_slices_meet_one_goal_together(void **state) {
    (void)state;
    clip source = clip_of_scene(
        (scene_settings){.seed = 2, .width = 160, .height = 120, .look = SCENE_MONOCULAR}, 1);
    for (size_t i = 0; i < clip_pixels(&source) / 4; i++)
        clip_set(&source, i, 900);
    trc_picture picture = {0};
    assert_true(trc_picture_prepare(&picture, &source.info.format));
    assert_false(trc_picture_import(
        &picture, &source.info.format, NULL,
        &(terrace_image){.depth = source.depth, .depth_stride = clip_stride(&source)}, 1, NULL));
    trc_pool pool = {.width = 160, .height = 120};
    trc_surface_encoder encoder = {.slices = 4, .threads = 2, .pool = &pool};
    trc_surface_encoder alone = {.slices = 4, .threads = 1, .pool = &pool};
    trc_surface_job job = {{.source = &picture.plane},
                           {TRC_GOAL_BYTES, 900},
                           trc_preset_for(4),
                           .spacing = 1,
                           .sliced = true};
    trc_surface surface, same;
    assert_false(trc_encode_surface(&encoder, &job, &surface));
    assert_in_range(surface.regions.size + surface.samples.size, 873, 900);
    job.goal = (trc_goal){TRC_GOAL_SQUARED_ERROR, surface.score.errors.squared};
    assert_false(trc_encode_surface(&encoder, &job, &surface));
    assert_true(surface.score.errors.squared <= job.goal.target);
    assert_in_range(surface.regions.size + surface.samples.size, 800, 1000);
    assert_false(trc_encode_surface(&alone, &job, &same));
    assert_int_equal(same.samples.size, surface.samples.size);
    assert_memory_equal(same.samples.data, surface.samples.data, same.samples.size);
    trc_surface_encoder_free(&alone);
    trc_surface_encoder_free(&encoder);
    trc_pool_free(&pool);
    trc_picture_free(&picture);
    clip_free(&source);
}

static void a_sharp_step_becomes_a_boundary(void **state) {
    (void)state;
    enum { SIDE = 64, PIXELS = SIDE * SIDE, EDGE = 29 };
    static int32_t samples[PIXELS], decoded[PIXELS];
    static uint8_t holes[PIXELS], cracks[PIXELS];
    for (int i = 0; i < PIXELS; i++)
        samples[i] = (i % SIDE < EDGE ? 1000 : 3000) + 7 * (i % SIDE) + 3 * (i / SIDE);
    trc_plane source = {SIDE, SIDE, samples, holes, 1, UINT16_MAX};
    trc_pool pool = {.width = SIDE, .height = SIDE};
    trc_surface_encoder encoder = {.slices = 1, .pool = &pool};
    for (int effort = 1; effort <= TRC_MAX_EFFORT; effort++) {
        trc_surface_job job = {{.source = &source},    {TRC_GOAL_SQUARED_ERROR, PIXELS * 4},
                               trc_preset_for(effort), .spacing = 1,
                               .decoded = decoded,     .cracks = cracks};
        trc_surface surface;
        assert_false(trc_encode_surface(&encoder, &job, &surface));
        assert_true(trc_measure_plane(&source, decoded).squared <= job.goal.target);
        for (int i = 0; i < PIXELS; i++)
            assert_int_equal(cracks[i], i % SIDE == EDGE ? TRC_CRACK_LEFT : 0);
        assert_in_range(surface.regions.size + surface.samples.size, 1, 90);
    }
    trc_surface_encoder_free(&encoder);
    trc_pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_do_not_change_an_exact_stream),
        cmocka_unit_test(threads_do_not_change_a_small_sensor_frame),
        cmocka_unit_test(threads_do_not_change_a_large_lossy_frame),
        cmocka_unit_test(uneven_slices_meet_one_goal_together),
        cmocka_unit_test(a_sharp_step_becomes_a_boundary),
    };
    cmocka_set_skip_filter(getenv("SKIP_TESTS"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
