/* Motion: how well the prediction follows it, and that any motion section draws a legal picture. */
#include <stdlib.h>

#include "common/motion/views.h"
#include "encoder/motion/predict.h"
#include "tests/support/clip.h"

enum { WIDTH = 160, HEIGHT = 120, PIXELS = WIDTH * HEIGHT };

static trc_picture picture_of(const clip *source, int frame) {
    trc_picture picture = {0};
    assert_true(trc_picture_prepare(&picture, &source->info.format));
    assert_false(trc_picture_import(&picture, &source->info.format, NULL,
                                    &(terrace_image){.depth = clip_frame(source, frame).image.depth,
                                                     .depth_stride = clip_stride(source)},
                                    1, NULL));
    return picture;
}

/* Pixels that are off by more than one unit and a part in `tolerance`. */
static int count_misses(const trc_plane *prediction, const trc_plane *source, int tolerance) {
    int misses = 0;
    for (size_t i = 0; i < trc_plane_pixels(source); i++)
        misses +=
            abs(prediction->samples[i] - source->samples[i]) > 1 + source->samples[i] / tolerance;
    return misses;
}

/* Returns the misses of the prediction from frame 0 to frame 1, which the decoder must match. */
static int misses_after_motion(const clip *source, trc_predict_job job, int tolerance) {
    trc_picture last = picture_of(source, 0), next = picture_of(source, 1),
                decoded = picture_of(source, 0), canvas = {0};
    trc_predictor *predictor = trc_predictor_create(&source->info);
    trc_buffer section = {0};
    job.reference = &last;
    job.canvas = &canvas;
    job.source = &next.plane;
    const trc_picture *prediction = trc_predict(predictor, &job, &(trc_camera_motion){0}, &section);
    trc_decode_motion(section.data, section.size, &(trc_camera_motion){0}, &last, &decoded);
    assert_memory_equal(decoded.plane.samples, prediction->plane.samples, PIXELS * sizeof(int32_t));
    int misses = count_misses(&prediction->plane, &next.plane, tolerance);
    trc_buffer_free(&section);
    trc_predictor_destroy(predictor);
    trc_picture_free(&last);
    trc_picture_free(&next);
    trc_picture_free(&decoded);
    trc_picture_free(&canvas);
    return misses;
}

static int misses_without_motion(const clip *source, int tolerance) {
    trc_picture last = picture_of(source, 0), next = picture_of(source, 1);
    int misses = count_misses(&last.plane, &next.plane, tolerance);
    trc_picture_free(&last);
    trc_picture_free(&next);
    return misses;
}

/* Frames `gap` apart of a world that stands still, and the camera's two poses. */
static clip camera_pair(uint32_t seed, scene_look look, int gap, terrace_pose poses[2]) {
    scene_settings settings = {seed, WIDTH, HEIGHT, look, .still_objects = true};
    clip pair = clip_of_scene(settings, 2);
    scene *world = scene_create(&settings);
    poses[0] = scene_render(world, 0)->pose;
    const scene_frame *later = scene_render(world, gap);
    poses[1] = later->pose;
    memcpy(pair.depth + clip_frame_bytes(&pair), later->image.depth, clip_frame_bytes(&pair));
    scene_destroy(world);
    return pair;
}

static void a_moving_camera_is_followed_with_or_without_intrinsics(void **state) {
    (void)state;
    for (int mode = 0; mode < 8; mode++) {
        terrace_pose poses[2];
        clip pair = camera_pair(1 + mode / 4, mode % 2 ? SCENE_INVERSE : SCENE_CLEAN, 4, poses);
        if (mode / 2 % 2)
            pair.info.camera = (terrace_camera){0};
        assert_in_range(misses_after_motion(&pair, (trc_predict_job){.fast = true}, 500), 0,
                        misses_without_motion(&pair, 500) / 2);
        clip_free(&pair);
    }
}

/* The camera rolls by 40 degrees, which is too far to find by alignment. */
static void the_callers_poses_give_a_start(void **state) {
    (void)state;
    clip pair = clip_blank((terrace_format){WIDTH, HEIGHT, .type = TERRACE_U16}, 2);
    terrace_pose poses[2];
    for (int frame = 0; frame < 2; frame++) {
        double c = cos(0.7 * frame), s = sin(0.7 * frame);
        poses[frame] = (terrace_pose){{c, -s, 0, s, c, 0, 0, 0, 1}, {0}};
        for (int i = 0; i < PIXELS; i++) {
            int row = i / WIDTH;
            double x = i % WIDTH - (WIDTH - 1) / 2.0, y = row - (HEIGHT - 1) / 2.0;
            double u = c * x - s * y, v = s * x + c * y;
            clip_set(&pair, (size_t)frame * PIXELS + i, 3000 + 300 * sin(u / 4) * cos(v / 5));
        }
    }
    trc_predict_job job = {.fast = true, .reference_pose = poses, .source_pose = poses + 1};
    assert_in_range(misses_after_motion(&pair, job, 200), 0, PIXELS / 3);
    assert_in_range(misses_after_motion(&pair, (trc_predict_job){.fast = true}, 200), PIXELS / 2,
                    PIXELS);
    clip_free(&pair);
}

static void an_object_that_moves_and_nears_is_followed_by_blocks(void **state) {
    (void)state;
    clip pair = clip_blank((terrace_format){WIDTH, HEIGHT, .type = TERRACE_U16}, 2);
    for (int i = 0; i < 2 * PIXELS; i++) {
        int frame = i / PIXELS, x = i % WIDTH, y = i % PIXELS / WIDTH;
        int u = x - 45 - 3 * frame, v = y - 34 + 2 * frame;
        bool object = u >= 0 && u < 64 && v >= 0 && v < 48;
        clip_set(&pair, (size_t)i,
                 object ? 1500 - 90 * frame + 200 * sin(u / 6.0) * cos(v / 5.0)
                        : 4000 + 300 * sin(x / 9.0) * sin(y / 7.0));
    }
    assert_in_range(
        misses_after_motion(&pair, (trc_predict_job){.moves_blocks = true, .tolerance = 1}, 1000),
        0, misses_without_motion(&pair, 1000) / 4);
    clip_free(&pair);
}

static void assert_legal(const trc_picture *picture, int flags) {
    const trc_plane *plane = &picture->plane;
    for (size_t i = 0, width = (size_t)plane->width; i < trc_plane_pixels(plane); i++) {
        assert_in_range(plane->holes[i], 0, 1);
        assert_in_range(plane->samples[i], plane->holes[i] ? 0 : plane->lowest,
                        plane->holes[i] ? 0 : plane->highest);
        int allowed = (i % width && !plane->holes[i - 1] ? TRC_CRACK_LEFT : 0) |
                      (i >= width && !plane->holes[i - width] ? TRC_CRACK_UP : 0);
        assert_int_equal(picture->cracks[i] & ~flags & ~(plane->holes[i] ? 0 : allowed), 0);
    }
}

static int32_t any_size(unsigned short random[3], int32_t max) {
    return (int32_t)(jrand48(random) % max >> nrand48(random) % 24);
}

/* A random reference, and two pictures to draw in. */
static void make_pictures(unsigned short random[3], int round, trc_picture pictures[3]) {
    terrace_format format = {1 + (int)nrand48(random) % (round % 3 ? 9 : 600),
                             1 + (int)nrand48(random) % 12, .type = TERRACE_U16};
    trc_picture *from = pictures;
    for (int i = 0; i < 3; i++)
        assert_true(trc_picture_prepare(&pictures[i], &format));
    size_t pixels = trc_plane_pixels(&from->plane);
    from->plane.highest = (1 << TRC_SURFACE_BITS) - 1;
    from->has_cracks = true;
    /* Half the frames are one rough surface, most of which stays in view. */
    int32_t floor = round % 8 < 4 ? 0 : abs(any_size(random, from->plane.highest / 2));
    for (size_t i = 0; i < pixels; i++) {
        from->plane.holes[i] = nrand48(random) % 8 == 0;
        int32_t sample = floor + abs(any_size(random, floor ? floor : from->plane.highest));
        from->plane.samples[i] = from->plane.holes[i] ? 0 : sample;
        from->cracks[i] = (uint8_t)(nrand48(random) % 4);
    }
}

static void assert_same_and_free(trc_picture pictures[3]) {
    size_t pixels = trc_plane_pixels(&pictures->plane);
    assert_memory_equal(pictures[1].plane.samples, pictures[2].plane.samples,
                        pixels * sizeof(int32_t));
    assert_memory_equal(pictures[1].cracks, pictures[2].cracks, pixels);
    for (int i = 0; i < 3; i++)
        trc_picture_free(&pictures[i]);
}

static void any_motion_draws_a_legal_picture_with_and_without_simd(void **state) {
    (void)state;
    unsigned short random[3] = {2, 7, 1};
    for (int round = 0; round < 900; round++) {
        trc_picture pictures[3] = {0};
        make_pictures(random, round, pictures);
        trc_camera_motion motion = {.inverse = round % 2,
                                    .offset = any_size(random, TRC_MAX_OFFSET),
                                    .focal = (int32_t)(nrand48(random) % 1000) + TRC_MIN_FOCAL -
                                             TRC_DEFAULT_FOCAL};
        for (int i = 0; i < 3; i++) {
            motion.rotation[i] = any_size(random, TRC_MAX_ROTATION);
            motion.translation[i] = any_size(random, TRC_MAX_TRANSLATION);
        }
        trc_reproject(&motion, pictures, &pictures[1], TRC_SIMD_NONE);
        trc_reproject(&motion, pictures, &pictures[2], trc_simd_best());
        assert_legal(&pictures[1], 0);
        assert_same_and_free(pictures);
    }
}

static void any_map_between_views_draws_a_legal_picture_with_and_without_simd(void **state) {
    (void)state;
    unsigned short random[3] = {3, 1, 4};
    for (int round = 0; round < 600; round++) {
        trc_picture pictures[3] = {0};
        make_pictures(random, round, pictures);
        pictures->has_cracks = round % 2;
        /* Sparse ones make small numbers, which keep some of the frame in view. */
        uint8_t section[48];
        for (size_t i = 0; i < sizeof section; i++) {
            section[i] = UINT8_MAX;
            for (int k = 0; k <= round / 6 % 3; k++)
                section[i] &= (uint8_t)nrand48(random);
        }
        trc_coder coder = trc_coder_reader(section, sizeof section);
        trc_view_warp warp = {0};
        trc_code_view_warp(&coder, &warp);
        trc_warp_view(&warp, pictures, &pictures[1], TRC_SIMD_NONE);
        trc_decode_view_warp(section, sizeof section, pictures, &pictures[2]);
        assert_true(trc_is_warped(trc_picture_cracks(&pictures[1])));
        assert_legal(&pictures[1], TRC_STEP_LEFT | TRC_STEP_UP | TRC_UNSEEN | TRC_WARPED);
        assert_same_and_free(pictures);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moving_camera_is_followed_with_or_without_intrinsics),
        cmocka_unit_test(the_callers_poses_give_a_start),
        cmocka_unit_test(an_object_that_moves_and_nears_is_followed_by_blocks),
        cmocka_unit_test(any_motion_draws_a_legal_picture_with_and_without_simd),
        cmocka_unit_test(any_map_between_views_draws_a_legal_picture_with_and_without_simd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
