/* Both segmenters, on scenes whose regions are known. */
#include "encoder/segment/kmeans.h"
#include "encoder/segment/random.h"
#include "encoder/segment/segment.h"
#include "tools/scene/scene.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { WIDTH = 160, HEIGHT = 120, PIXELS = WIDTH * HEIGHT };

/* A float frame and its settings; each test changes what it is about. */
typedef struct {
    terrace_stream_info info;
    terrace_segment_settings settings;
    terrace_image image;
    float depth[PIXELS];
    uint8_t color[PIXELS * 3];
    uint16_t truth[PIXELS], labels[PIXELS];
    int count;
} bench;

static bench *start(terrace_method method, int width, int height) {
    static bench b;
    memset(&b, 0, sizeof b);
    b.info.format = (terrace_format){width, height, TERRACE_F32, 0, TERRACE_HOLES_ZERO};
    b.image = (terrace_image){b.depth, width * sizeof(float), b.color, (size_t)width * 3};
    terrace_segment_defaults(&b.settings);
    b.settings.method = method;
    return &b;
}

static terrace_status try_segment(bench *b, terrace_error *error) {
    return terrace_segment(&b->settings, &b->info, &b->image, b->labels, &b->count, error);
}

static void segment_with(trc_segmenter *segmenter, const bench *b, uint16_t *labels, int *count) {
    static int32_t scratch[2][PIXELS];
    assert_int_equal(trc_segment_frame(segmenter, &b->settings, &b->info, &b->image,
                                       (int32_t *[]){scratch[0], scratch[1]}, labels, count, NULL),
                     TERRACE_OK);
}

/* Also checks that the labels are 1 to the count, each in use. */
static int segment(bench *b) {
    assert_int_equal(try_segment(b, NULL), TERRACE_OK);
    static bool used[UINT16_MAX + 1];
    memset(used, 0, sizeof used);
    for (int i = 0; i < b->info.format.width * b->info.format.height; i++) {
        assert_in_range(b->labels[i], 0, b->count);
        used[b->labels[i]] = true;
    }
    for (int label = 1; label <= b->count; label++)
        assert_true(used[label]);
    return b->count;
}

/* How many pixels of a true region are not in the one that covers it best, or wrongly are. */
static int errors_of(const uint16_t *truth, const uint16_t *labels, int pixels, int region) {
    static int overlaps[UINT16_MAX + 1];
    memset(overlaps, 0, sizeof overlaps);
    int best = 1, errors = 0;
    for (int i = 0; i < pixels; i++)
        if (truth[i] == region && labels[i] && ++overlaps[labels[i]] > overlaps[best])
            best = labels[i];
    for (int i = 0; i < pixels; i++)
        errors += (truth[i] == region) != (labels[i] == best);
    return errors;
}

static int errors_in(const bench *b, int region) {
    return errors_of(b->truth, b->labels, PIXELS, region);
}

static void kernels_agree_at_every_width(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int trial = 0; trial < 200; trial++) {
        trc_point_block input = {0}, expected = {0};
        trc_centre centres[15];
        for (int feature = 0; feature < TRC_FEATURES; feature++) {
            for (int i = 0; i < TRC_BLOCK_POINTS; i++) {
                input.feature[feature][i] = (float)pow(trc_random_unit(&random), 3);
                input.distance[i] = INFINITY;
            }
            for (int i = 0; i < 15; i++)
                centres[i].feature[feature] = (float)trc_random_unit(&random);
        }
        for (trc_simd simd = TRC_SIMD_NONE; simd <= trc_simd_best(); simd++) {
            trc_point_block block = input;
            trc_kmeans_kernels_for(simd)->to_lab(&block, 0.02F);
            trc_kmeans_kernels_for(simd)->assign(&block, centres, 0, 15);
            if (simd == TRC_SIMD_NONE)
                expected = block;
            assert_memory_equal(&block, &expected, sizeof block);
        }
    }
}

static void lab_has_its_reference_values(void **state) {
    (void)state;
    static const struct {
        int rgb[3];
        float lab[3];
    } COLORS[] = {{{0, 0, 0}, {0, 0, 0}},
                  {{255, 255, 255}, {100, 0, 0}},
                  {{10, 10, 10}, {2.74F, 0, 0}},
                  {{255, 0, 0}, {53.24F, 80.09F, 67.20F}},
                  {{0, 255, 0}, {87.73F, -86.18F, 83.18F}},
                  {{0, 0, 255}, {32.30F, 79.19F, -107.86F}}};
    float linear[256];
    trc_srgb_table(linear);
    for (size_t i = 0; i < sizeof COLORS / sizeof *COLORS; i++) {
        trc_point_block block = {0};
        for (int channel = 0; channel < 3; channel++)
            block.feature[channel][0] = linear[COLORS[i].rgb[channel]];
        trc_kmeans_kernels_for(TRC_SIMD_NONE)->to_lab(&block, 1);
        for (int channel = 0; channel < 3; channel++)
            assert_float_equal(block.feature[channel][0], COLORS[i].lab[channel], 0.05F);
    }
}

/* The left half is nearer, and the top half red, through a lens so long that x and y hardly count.
 */
static bench *quarters(terrace_method method, int clusters) {
    bench *b = start(method, WIDTH, HEIGHT);
    b->info.camera = (terrace_camera){.has_intrinsics = true, .fx = 1e4, .fy = 1e4};
    b->settings.clusters = clusters;
    for (int i = 0; i < PIXELS; i++) {
        bool left = i % WIDTH < WIDTH / 2, top = i < PIXELS / 2;
        b->depth[i] = left ? 1 : 2;
        b->color[3 * i + !top] = 255;
        b->truth[i] = 1 + (method != TERRACE_METHOD_COLOR && left) +
                      2 * (method != TERRACE_METHOD_DEPTH && top);
    }
    return b;
}

static void each_variant_follows_its_own_cues(void **state) {
    (void)state;
    for (terrace_method method = TERRACE_METHOD_AUTO; method <= TERRACE_METHOD_DEPTH; method++) {
        int clusters = method <= TERRACE_METHOD_JOINT ? 4 : 2;
        bench *b = quarters(method, clusters);
        assert_int_equal(segment(b), clusters);
        assert_int_equal(errors_in(b, b->truth[0]) + errors_in(b, b->truth[PIXELS - 1]), 0);
    }
}

static void lambda_picks_the_cue(void **state) {
    (void)state;
    bench *b = quarters(TERRACE_METHOD_JOINT, 2);
    b->settings.lambda = 1000;
    segment(b);
    assert_int_equal(b->labels[0], b->labels[PIXELS - WIDTH]);
    b->settings.lambda = 0.01;
    segment(b);
    assert_int_not_equal(b->labels[0], b->labels[PIXELS - WIDTH]);
}

/* Two walls in alternate stripes, close in depth and seen through a wide lens. */
static void z_alone_ignores_position_and_colour(void **state) {
    (void)state;
    bench *b = quarters(TERRACE_METHOD_Z, 2);
    b->info.camera.fx = b->info.camera.fy = WIDTH;
    for (int i = 0; i < PIXELS; i++) {
        b->truth[i] = 1 + i % WIDTH / 16 % 2;
        b->depth[i] = 100 + (float)b->truth[i];
    }
    assert_int_equal(segment(b), 2);
    assert_int_equal(errors_in(b, 1) + errors_in(b, 2), 0);
    b->settings.method = TERRACE_METHOD_DEPTH;
    segment(b);
    assert_true(errors_in(b, 1) > PIXELS / 8);
}

/* Black and white halves lie 2 deviations of L apart, and the near and far halves 2 lambda,
 * whatever the depth's unit. Two clusters part the wider gap, unless they start badly. */
static void colour_and_depth_weigh_the_same_at_lambda_1(void **state) {
    (void)state;
    enum { SEEDS = 15 };
    for (int trial = 0; trial < 4; trial++) {
        bench *b = quarters(TERRACE_METHOD_JOINT, 2);
        for (int i = 0; i < PIXELS; i++) {
            b->depth[i] *= trial / 2 ? 1000 : 1;
            memset(&b->color[3 * i], i < PIXELS / 2 ? 255 : 0, 3);
        }
        b->settings.lambda = trial % 2 ? 2 : 0.5;
        int by_depth = 0;
        for (b->settings.seed = 0; b->settings.seed < SEEDS; b->settings.seed++) {
            segment(b);
            by_depth += b->labels[0] == b->labels[PIXELS - WIDTH];
        }
        assert_int_equal(by_depth > SEEDS / 2, trial % 2);
    }
}

static void clusters_stop_at_the_distinct_points(void **state) {
    (void)state;
    assert_int_equal(segment(quarters(TERRACE_METHOD_COLOR, UINT16_MAX)), 2);
}

static void outliers_do_not_flatten_the_scene(void **state) {
    (void)state;
    bench *b = quarters(TERRACE_METHOD_DEPTH, 3);
    for (int i = 0; i < PIXELS; i += 997)
        b->depth[i] = 3e38F;
    segment(b);
    assert_in_range(errors_in(b, 1), 0, PIXELS / 997);
}

/* Values 10, 60 and 250: as distances the first two are close, as inverse depths the last two. */
static void clusters_go_by_distance_not_by_stored_value(void **state) {
    (void)state;
    for (terrace_meaning meaning = TERRACE_MEANING_UNKNOWN; meaning <= TERRACE_MEANING_DISPARITY;
         meaning++) {
        bench *b = quarters(TERRACE_METHOD_DEPTH, 2);
        terrace_camera *camera = &b->info.camera;
        camera->meaning = meaning;
        camera->unit = camera->baseline = camera->znear = 1;
        camera->zfar = 1000;
        for (int i = 0; i < PIXELS; i++)
            b->depth[i] = (const float[]){10, 60, 250}[i / (PIXELS / 3)];
        segment(b);
        assert_int_equal(b->labels[0] == b->labels[PIXELS / 2], meaning <= TERRACE_MEANING_LINEAR);
    }
}

static void small_detached_pieces_join_a_neighbour(void **state) {
    (void)state;
    bench *b = quarters(TERRACE_METHOD_DEPTH, 3);
    const int speck = 10 * WIDTH + 10, only_piece = 50 * WIDTH + 10;
    for (int i = 0; i < 40; i++) {
        b->depth[speck + i] = 2;
        b->depth[only_piece + i] = 7;
    }
    b->settings.min_region = 40;
    assert_int_equal(segment(b), 3);
    assert_int_equal(b->labels[speck], b->labels[WIDTH - 1]);
    b->settings.min_region = 41;
    assert_int_equal(segment(b), 3);
    assert_int_equal(b->labels[speck], b->labels[0]);
    assert_int_not_equal(b->labels[only_piece], b->labels[0]);
}

enum { WALL = 1, FLOOR, BOX_LEFT, BOX_RIGHT, BOX_EDGE, FACES = BOX_EDGE };

/* A wall meets a floor. Before them stands a box with a vertical crease and a side 4 pixels wide.
 * `noise` is the deviation as a share of the distance. */
static bench *room(double noise) {
    bench *b = start(TERRACE_METHOD_PLANES, WIDTH, HEIGHT);
    b->info.camera =
        (terrace_camera){true, 500, 500, 80, 60, .meaning = TERRACE_MEANING_LINEAR, .unit = 1};
    uint64_t random = 7;
    for (int i = 0; i < PIXELS; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        double wall = 0.5 + 0.0002 * x, floor = 0.5 + 0.002 * (y - 80.35);
        double inverse_depth = fmax(wall, floor);
        b->truth[i] = wall > floor ? WALL : FLOOR;
        if (x >= 40 && x < 104 && y >= 20 && y < 70) {
            inverse_depth = 0.8 - 0.001 * fabs(x - 69.5) - 0.006 * fmax(0, x - 99.5);
            b->truth[i] = x < 70 ? BOX_LEFT : x < 100 ? BOX_RIGHT : BOX_EDGE;
        }
        b->depth[i] =
            (float)((1 + noise * sqrt(12) * (trc_random_unit(&random) - 0.5)) / inverse_depth);
    }
    return b;
}

static void assert_room_found(bench *b, int tolerated) {
    assert_int_equal(segment(b), FACES);
    for (int face = 1; face <= FACES; face++)
        assert_in_range(errors_in(b, face), 0, tolerated);
}

static void planes_find_creases_steps_and_thin_faces(void **state) {
    (void)state;
    assert_room_found(room(0), 0);
    for (uint32_t seed = 0; seed < 5; seed++) {
        bench *b = room(0.001);
        b->settings.seed = seed;
        assert_room_found(b, 25);
    }
}

static void planes_hold_whatever_the_values_mean(void **state) {
    (void)state;
    for (terrace_meaning meaning = TERRACE_MEANING_UNKNOWN; meaning <= TERRACE_MEANING_DISPARITY;
         meaning++) {
        bench *b = room(0);
        terrace_camera *camera = &b->info.camera;
        *camera = (terrace_camera){true,
                                   500,
                                   500,
                                   80,
                                   60,
                                   .meaning = meaning,
                                   .znear = 1,
                                   .zfar = 4,
                                   .baseline = 0.002,
                                   .disparity_offset = 0.25};
        camera->unit = meaning == TERRACE_MEANING_UNKNOWN ? 0 : 0.75;
        for (int i = 0; meaning != TERRACE_MEANING_LINEAR && i < PIXELS; i++)
            b->depth[i] = (1 / b->depth[i] - 0.25F) / 0.75F;
        assert_room_found(b, 0);
    }
}

static void planes_take_in_impulses_and_bridge_dropouts(void **state) {
    (void)state;
    bench *b = room(0.0005);
    for (int i = 0; i < PIXELS; i++) {
        if (i % WIDTH == 20)
            b->depth[i] = b->truth[i] = 0;
        else if (i % 53 == 0)
            b->depth[i] *= 1.2F;
    }
    assert_room_found(b, 25);
}

static void each_stage_of_planes_improves_the_borders(void **state) {
    (void)state;
    bench *b = room(0.003);
    segment(b);
    int whole = errors_in(b, FLOOR);
    b->settings.kappa = -1;
    segment(b);
    int without_edge_prior = errors_in(b, FLOOR);
    b->settings.no_bayesian_stage = true;
    segment(b);
    assert_true(whole < without_edge_prior);
    assert_true(without_edge_prior < errors_in(b, FLOOR));
}

static void max_distance_is_in_stored_units(void **state) {
    (void)state;
    bench *b = start(TERRACE_METHOD_PLANES, WIDTH, HEIGHT);
    b->settings.max_distance = 9;
    for (int i = 0; i < PIXELS; i++)
        b->depth[i] = i % WIDTH / 2 == 25 ? 1010 : 1000;
    segment(b);
    assert_int_not_equal(b->labels[PIXELS / 2 + 50], b->labels[0]);
    b->settings.max_distance = 11;
    segment(b);
    assert_int_equal(b->labels[PIXELS / 2 + 50], b->labels[0]);
}

static void flat_and_empty_frames_are_one_region_and_none(void **state) {
    (void)state;
    static const int SIZES[][2] = {{1, 1}, {1, 90}, {90, 1}, {3, 3}, {7, 7}, {WIDTH, HEIGHT}};
    static const float HOLES[] = {0, NAN, INFINITY, -INFINITY};
    for (terrace_method method = TERRACE_METHOD_AUTO; method <= TERRACE_METHOD_Z; method++)
        for (size_t size = 0; size < sizeof SIZES / sizeof *SIZES; size++) {
            bench *b = start(method, SIZES[size][0], SIZES[size][1]);
            int pixels = SIZES[size][0] * SIZES[size][1];
            for (int i = 0; i < pixels; i++)
                b->depth[i] = HOLES[i % 4];
            assert_int_equal(segment(b), 0);
            b->info.format.holes = TERRACE_HOLES_NONE;
            for (int value = 0; value <= 1000; value += 1000) {
                for (int i = 0; i < pixels; i++)
                    b->depth[i] = (float)value;
                assert_int_equal(segment(b), 1);
                for (int i = 0; i < pixels; i++)
                    assert_int_equal(b->labels[i], 1);
            }
        }
}

static int below(uint64_t *random, int end) {
    return (int)(trc_random_unit(random) * end);
}

static void holes_stay_unlabelled_in_any_floats(void **state) {
    (void)state;
    static const float VALUES[] = {0,      NAN, INFINITY, -INFINITY, 3e38F, -3e38F,
                                   1e-44F, -2,  1,        1.01F,     5};
    uint64_t random = 3;
    for (int trial = 0; trial < 400; trial++) {
        int width = 1 + below(&random, 50), height = 1 + below(&random, 50),
            run = 1 + below(&random, 300);
        bench *b = start((terrace_method)(trial % 2 ? TERRACE_METHOD_PLANES : below(&random, 4)),
                         width, height);
        b->info.camera =
            (terrace_camera){.meaning = (terrace_meaning)below(&random, 4), .znear = 1, .zfar = 9};
        b->settings.min_region = below(&random, 3) * 30;
        b->settings.window = 3 + 2 * below(&random, 5);
        float value = 1;
        for (int i = 0; i < width * height; i++) {
            if (below(&random, run) == 0)
                value = VALUES[below(&random, sizeof VALUES / sizeof *VALUES)];
            b->depth[i] = value;
            b->color[3 * (size_t)i] = (uint8_t)below(&random, 256);
        }
        segment(b);
        for (int i = 0; i < width * height; i++) {
            bool hole = b->depth[i] == 0 || !isfinite(b->depth[i]);
            if (hole || b->settings.method != TERRACE_METHOD_PLANES)
                assert_int_equal(b->labels[i] == 0, hole);
        }
    }
}

/* Every tile is a face of its own, and there are more of them than the segmenter has room for. */
static void faces_stop_at_the_capacity(void **state) {
    (void)state;
    bench *b = start(TERRACE_METHOD_PLANES, WIDTH, HEIGHT);
    b->settings.min_region = 0;
    for (int i = 0; i < PIXELS; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        b->depth[i] = x % 7 == 6 || y % 7 == 6 ? 0 : (float)(1 + x / 7 % 2 + 2 * (y / 7 % 2));
    }
    assert_in_range(segment(b), 1, PIXELS / 64 + 16);
}

static void a_reused_segmenter_repeats_the_public_call(void **state) {
    (void)state;
    for (scene_look look = 0; look < SCENE_LOOK_COUNT; look++) {
        scene *world = scene_create(&(scene_settings){look, WIDTH, HEIGHT, look, .color = true});
        trc_segmenter *segmenter = trc_segmenter_create(&scene_render(world, 0)->info, 1);
        for (int number = 0; number < 4; number++) {
            const scene_frame *frame = scene_render(world, 10 * number);
            bench *b =
                start(number % 2 ? TERRACE_METHOD_PLANES : TERRACE_METHOD_JOINT, WIDTH, HEIGHT);
            b->info = frame->info;
            b->image = frame->image;
            b->settings.clusters += 20 * number;
            int count;
            segment_with(segmenter, b, b->truth, &count);
            assert_int_equal(segment(b), count);
            assert_memory_equal(b->labels, b->truth, sizeof b->labels);
        }
        trc_segmenter_destroy(segmenter);
        scene_destroy(world);
    }
}

/* A segmenter that was made before the markers were known must honour them too. */
static void nodata_markers_are_holes(void **state) {
    (void)state;
    static uint16_t integers[PIXELS];
    for (int round = 0; round < 2 * (TERRACE_METHOD_PLANES + 1); round++) {
        bench *b = room(0.001);
        b->settings.method = (terrace_method)(round / 2);
        if (round % 2) {
            b->info.format.type = TERRACE_U16;
            b->image.depth = integers;
            b->image.depth_stride = WIDTH * sizeof *integers;
        }
        for (int i = 0; i < PIXELS; i++) {
            b->depth[i] *= i % WIDTH < 20 ? 0 : 10000;
            integers[i] = (uint16_t)b->depth[i];
        }
        trc_segmenter *segmenter = trc_segmenter_create(&b->info, 1);
        int count;
        segment_with(segmenter, b, b->truth, &count);

        b->info.nodata_count = 2;
        b->info.nodata[0] = 65535;
        b->info.nodata[1] = round % 2 ? 1 : -9999.9;
        for (int i = 0; i < PIXELS; i++)
            if (i % WIDTH < 20) {
                b->depth[i] = (float)b->info.nodata[i < PIXELS / 2];
                integers[i] = round % 2 ? (uint16_t)b->depth[i] : 0;
            }
        assert_int_equal(segment(b), count);
        assert_int_equal(b->labels[0], 0);
        assert_memory_equal(b->labels, b->truth, sizeof b->labels);
        segment_with(segmenter, b, b->labels, &count);
        assert_memory_equal(b->labels, b->truth, sizeof b->labels);
        trc_segmenter_destroy(segmenter);
    }
}

static void assert_refused(bench *b, const char *cause) {
    terrace_error error;
    assert_int_equal(try_segment(b, &error), TERRACE_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, cause));
}

static void wrong_arguments_are_named(void **state) {
    (void)state;
    bench *b = start(TERRACE_METHOD_COLOR, 4, 4);
    b->image.color = NULL;
    assert_refused(b, "colour");
    b->info.nodata_count = TERRACE_MAX_NODATA + 1;
    assert_refused(b, "markers");
    b->image.depth_stride = 15;
    assert_refused(b, "stride");
    b->info.format.width = 0;
    assert_refused(b, "0x4");
    b->settings.window = 4;
    assert_refused(b, "odd");
    b->settings.lambda = NAN;
    assert_refused(b, "lambda");
    b->settings.clusters = 65536;
    assert_refused(b, "65535");
}

static void cracks_avoid_holes_and_the_border(void **state) {
    (void)state;
    const uint16_t labels[] = {1, 2, 2, 3, 3, 0, 0, 1, 1};
    uint8_t holes[] = {0, 0, 0, 0, 0, 1, 0, 0, 0}, cracks[9];
    const uint8_t expected[] = {0,
                                TRC_CRACK_LEFT,
                                0,
                                TRC_CRACK_UP,
                                TRC_CRACK_UP,
                                0,
                                TRC_CRACK_UP,
                                TRC_CRACK_LEFT | TRC_CRACK_UP,
                                0};
    trc_labels_to_cracks(labels, &(trc_plane){3, 3, .holes = holes}, cracks);
    assert_memory_equal(cracks, expected, sizeof cracks);
}

static void planes_offer_their_creases_and_not_their_steps(void **state) {
    (void)state;
    static uint8_t holes[PIXELS], cracks[PIXELS];
    bench *b = room(0);
    trc_segmenter *segmenter = trc_segmenter_create(&b->info, 1);
    segment_with(segmenter, b, b->labels, &b->count);
    trc_segment_offer(segmenter, b->labels, &(trc_plane){WIDTH, HEIGHT, .holes = holes}, cracks);
    trc_segmenter_destroy(segmenter);
    assert_int_equal(cracks[30 * WIDTH + 70], TRC_CRACK_LEFT | TRC_OFFER_CREASE);
    assert_int_equal(cracks[81 * WIDTH + 2], TRC_CRACK_UP | TRC_OFFER_CREASE);
    assert_int_equal(cracks[30 * WIDTH + 40], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_agree_at_every_width),
        cmocka_unit_test(lab_has_its_reference_values),
        cmocka_unit_test(each_variant_follows_its_own_cues),
        cmocka_unit_test(lambda_picks_the_cue),
        cmocka_unit_test(z_alone_ignores_position_and_colour),
        cmocka_unit_test(colour_and_depth_weigh_the_same_at_lambda_1),
        cmocka_unit_test(clusters_stop_at_the_distinct_points),
        cmocka_unit_test(outliers_do_not_flatten_the_scene),
        cmocka_unit_test(clusters_go_by_distance_not_by_stored_value),
        cmocka_unit_test(small_detached_pieces_join_a_neighbour),
        cmocka_unit_test(planes_find_creases_steps_and_thin_faces),
        cmocka_unit_test(planes_hold_whatever_the_values_mean),
        cmocka_unit_test(planes_take_in_impulses_and_bridge_dropouts),
        cmocka_unit_test(each_stage_of_planes_improves_the_borders),
        cmocka_unit_test(max_distance_is_in_stored_units),
        cmocka_unit_test(flat_and_empty_frames_are_one_region_and_none),
        cmocka_unit_test(holes_stay_unlabelled_in_any_floats),
        cmocka_unit_test(faces_stop_at_the_capacity),
        cmocka_unit_test(a_reused_segmenter_repeats_the_public_call),
        cmocka_unit_test(nodata_markers_are_holes),
        cmocka_unit_test(wrong_arguments_are_named),
        cmocka_unit_test(cracks_avoid_holes_and_the_border),
        cmocka_unit_test(planes_offer_their_creases_and_not_their_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
