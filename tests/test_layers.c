/* A decoded frame's layers: what they hold, and that the bits add up and lie where they belong. */
#include "tests/support/clip.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 128, HEIGHT = 96, PIXELS = WIDTH * HEIGHT, PATCH = 32 };

static bool in_patch(int x, int y, int margin) {
    return x >= 2 * PATCH - margin && x < 3 * PATCH + margin && y >= PATCH - margin &&
           y < 2 * PATCH + margin;
}

/* A flat wall with one square of noise and holes, which should take nearly all the bits. */
static clip wall_with_patch(void) {
    clip wall = clip_blank((terrace_format){WIDTH, HEIGHT, .type = TERRACE_U16}, 1);
    uint32_t state = 1;
    for (int at = 0; at < PIXELS; at++) {
        state = state * 1664525 + 1013904223;
        uint32_t noise = state >> 29 ? 1000 + (state >> 12 & 1023) : 0;
        clip_set(&wall, (size_t)at, in_patch(at % WIDTH, at / WIDTH, 0) ? noise : 3000);
    }
    return wall;
}

static terrace_decoder *decode_up_to(const trip *coded, int last, bool keep,
                                     terrace_packet_info *info) {
    terrace_decoder *decoder;
    assert_int_equal(terrace_decoder_create(NULL, &decoder, NULL), TERRACE_OK);
    terrace_decoder_keep_layers(decoder, keep);
    for (int i = 0; i <= last; i++)
        assert_int_equal(
            terrace_decode(decoder, trip_packet(coded, i), trip_packet_size(coded, i), info, NULL),
            TERRACE_OK);
    return decoder;
}

#define LAYER(decoder, layer, array)                                                               \
    terrace_decoder_layer(decoder, TERRACE_LAYER_##layer, array, WIDTH * sizeof *(array))

static void bits_add_up_and_lie_on_the_detail(void **state) {
    (void)state;
    static const struct {
        int effort;
        double psnr,
            placed; /* the least share that has a place; the fast method's tables are large */
    } CASES[] = {{1, 40, 0.98}, {5, 40, 0.98}, {1, 0, 0.6}, {3, 0, 0.8}, {5, 0, 0.8}, {9, 0, 0.8}};
    clip wall = wall_with_patch();
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        terrace_settings settings = trip_settings(&wall);
        settings.effort = CASES[i].effort;
        settings.psnr = CASES[i].psnr;
        trip coded = trip_run(&wall, &settings);
        terrace_packet_info info;
        terrace_decoder *decoder = decode_up_to(&coded, 0, true, &info);
        static float bits[PIXELS];
        assert_int_equal(LAYER(decoder, BITS, bits), TERRACE_OK);
        double all = 0, near = 0,
               body = 8.0 * (double)(info.size - info.part_sizes[TERRACE_PART_HEADER]);
        for (int at = 0; at < PIXELS; at++) {
            all += bits[at];
            near += in_patch(at % WIDTH, at / WIDTH, 2) ? bits[at] : 0;
        }
        assert_in_range(llround(all), llround(CASES[i].placed * body), llround(body) + 32);
        assert_in_range(llround(100 * near / all), 80, 100);
        terrace_decoder_destroy(decoder);
        trip_free(&coded);
    }
    clip_free(&wall);
}

/* A box that moves over a wall, which has one hole. */
static clip moving_box(void) {
    clip box = clip_blank((terrace_format){WIDTH, HEIGHT, .type = TERRACE_U16}, 2);
    for (int at = 0; at < 2 * PIXELS; at++) {
        int x = at % WIDTH, y = at / WIDTH % HEIGHT;
        double wall = 3000 + 200 * sin(x / 5.0) * sin(y / 7.0);
        clip_set(&box, (size_t)at,
                 at % PIXELS == 5                   ? 0
                 : in_patch(x + at / PIXELS, y, -3) ? 1000
                                                    : round(wall));
    }
    return box;
}

static void regions_and_holes_need_no_keeping(void **state) {
    (void)state;
    clip box = moving_box();
    terrace_settings settings = trip_settings(&box);
    settings.psnr = 50;
    trip coded = trip_run(&box, &settings);
    terrace_packet_info info;
    terrace_decoder *decoder = decode_up_to(&coded, 0, false, &info);
    static uint32_t regions[PIXELS];
    static uint8_t holes[PIXELS], boundaries[PIXELS];
    assert_int_equal(LAYER(decoder, REGIONS, regions), TERRACE_OK);
    assert_int_equal(LAYER(decoder, HOLES, holes), TERRACE_OK);
    assert_int_equal(LAYER(decoder, BOUNDARIES, boundaries), TERRACE_OK);
    for (int at = 0; at < PIXELS; at++) {
        int x = at % WIDTH, y = at / WIDTH;
        bool inside = in_patch(x, y, -3);
        assert_int_equal(holes[at], at == 5);
        assert_int_equal(regions[at], at == 5 ? 0 : 1 + inside);
        assert_int_equal(boundaries[at],
                         (inside != in_patch(x - 1, y, -3)) * TERRACE_BOUNDARY_LEFT +
                             (inside != in_patch(x, y - 1, -3)) * TERRACE_BOUNDARY_UP);
    }
    assert_int_equal(LAYER(decoder, GRID, holes), TERRACE_ERROR_ARGUMENT);
    assert_int_equal(terrace_decoder_layer(decoder, TERRACE_LAYER_REGIONS, regions, WIDTH),
                     TERRACE_ERROR_ARGUMENT);
    terrace_decoder_destroy(decoder);
    trip_free(&coded);
    clip_free(&box);
}

static void the_prediction_and_the_surface_lead_to_the_frame(void **state) {
    (void)state;
    clip box = moving_box();
    terrace_settings settings = trip_settings(&box);
    settings.psnr = 50;
    trip coded = trip_run(&box, &settings);
    terrace_source source = {.data = coded.bytes.data, .size = (int64_t)coded.bytes.size};
    terrace_reader *reader;
    terrace_packet_info info;
    static uint16_t samples[PIXELS];
    size_t stride = WIDTH * sizeof *samples;
    assert_int_equal(terrace_reader_create(&source, NULL, &reader, NULL), TERRACE_OK);
    terrace_reader_keep_layers(reader, true);
    assert_int_equal(terrace_reader_read(reader, 1, &info, NULL), TERRACE_OK);
    assert_int_equal(terrace_reader_layer(reader, TERRACE_LAYER_PREDICTION, samples, stride),
                     TERRACE_OK);
    int close = 0;
    for (size_t at = 0; at < PIXELS; at++)
        close += fabs(samples[at] - clip_get(&box, PIXELS + at)) < 50;
    assert_in_range(close, PIXELS * 9 / 10, PIXELS);
    assert_int_equal(terrace_reader_read(reader, 0, &info, NULL), TERRACE_OK);
    assert_int_equal(terrace_reader_layer(reader, TERRACE_LAYER_PREDICTION, samples, stride),
                     TERRACE_ERROR_MISSING_REFERENCE);
    assert_int_equal(terrace_reader_layer(reader, TERRACE_LAYER_SURFACE, samples, stride),
                     TERRACE_OK);
    assert_memory_equal(samples, coded.decoded.depth, sizeof samples);
    terrace_reader_destroy(reader);
    trip_free(&coded);
    clip_free(&box);
}

static void a_coarse_grid_leaves_the_detail_to_the_residual(void **state) {
    (void)state;
    clip box = moving_box();
    terrace_settings settings = trip_settings(&box);
    settings.psnr = 60;
    settings.grid = 8;
    trip coded = trip_run(&box, &settings);
    terrace_packet_info info;
    terrace_decoder *decoder = decode_up_to(&coded, 0, true, &info);
    static uint16_t surface[PIXELS];
    static uint8_t grid[PIXELS];
    assert_int_equal(LAYER(decoder, SURFACE, surface), TERRACE_OK);
    assert_int_equal(LAYER(decoder, GRID, grid), TERRACE_OK);
    assert_memory_not_equal(surface, coded.decoded.depth, sizeof surface);
    int finest = UINT8_MAX;
    for (int at = 0; at < PIXELS; at++)
        finest = grid[at] && grid[at] < finest ? grid[at] : finest;
    assert_int_equal(1 << (finest - 1), settings.grid);
    terrace_decoder_destroy(decoder);
    trip_free(&coded);
    clip_free(&box);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bits_add_up_and_lie_on_the_detail),
        cmocka_unit_test(regions_and_holes_need_no_keeping),
        cmocka_unit_test(the_prediction_and_the_surface_lead_to_the_frame),
        cmocka_unit_test(a_coarse_grid_leaves_the_detail_to_the_residual)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
