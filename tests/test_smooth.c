/* Error bounds at the low efforts: slopes stay slopes, and depth of few levels stays small. */
#include <math.h>
#include <stdlib.h>

#include "tests/support/clip.h"

enum { WIDTH = 128, HEIGHT = 96, FRAMES = 3, BOUND = 10 };

/* The mean error of the difference between horizontal neighbours. */
static double slope_error(const clip *source, const clip *decoded) {
    size_t count = (size_t)source->frames * clip_pixels(source);
    double sum = 0;
    for (size_t at = 1; at < count; at++)
        sum += fabs(clip_get(decoded, at) - clip_get(source, at) - clip_get(decoded, at - 1) +
                    clip_get(source, at - 1));
    return sum / (double)count;
}

/* The wall rises by about 2 a pixel, so rounding it to levels leaves a slope error of about 3.6. */
static clip curved_wall(void) {
    clip wall =
        clip_blank((terrace_format){.width = WIDTH, .height = HEIGHT, .type = TERRACE_U16}, FRAMES);
    for (int at = 0; at < FRAMES * WIDTH * HEIGHT; at++) {
        int x = at % WIDTH, y = at / WIDTH % HEIGHT, frame = at / (WIDTH * HEIGHT);
        double depth = 2000 + 2 * x + y + 30 * sin((x + y) / 40.0) + 25 * frame;
        clip_set(&wall, (size_t)at, abs(x - 60) < 8 && y > 50 ? 0 : round(depth));
    }
    return wall;
}

static void a_curved_wall_gets_no_staircases(void **state) {
    (void)state;
    clip wall = curved_wall();
    clip floats = clip_as_floats(&wall, 1);
    for (int n = 0; n < 8; n++) {
        const clip *source = n % 2 ? &floats : &wall;
        terrace_settings settings = trip_settings(source);
        settings.max_error = BOUND;
        settings.effort = 1 + n / 2;
        trip sent = trip_run(source, &settings);
        assert_true(slope_error(source, &sent.decoded) < 1);
        trip_free(&sent);
    }
    clip_free(&floats);
    clip_free(&wall);
}

/* The first frame has no use for a base layer, and the next is not like it. */
static void a_new_scene_gets_a_base_layer_at_once(void **state) {
    (void)state;
    clip source = curved_wall();
    for (size_t at = 0; at < clip_pixels(&source); at++)
        clip_set(&source, at, (double)(1000 + 64 * (at * at % 217 >> 3)));
    terrace_settings settings = trip_settings(&source);
    settings.max_error = BOUND;
    settings.effort = 1;
    trip sent = trip_run(&source, &settings);
    assert_true(slope_error(&source, &sent.decoded) < 1);
    trip_free(&sent);
    clip_free(&source);
}

/* Its levels lie further apart than the bound, so the exact coder alone returns it as it is. */
static void depth_of_few_levels_takes_no_base_layer(void **state) {
    (void)state;
    clip source = clip_of_scene(
        (scene_settings){.seed = 4, .width = WIDTH, .height = HEIGHT, .look = SCENE_GRAPH_CUT}, 2);
    for (size_t at = 0; at < 2 * clip_pixels(&source); at++)
        clip_set(&source, at, 1 + 8 * floor(clip_get(&source, at) / 8));
    terrace_settings settings = trip_settings(&source);
    settings.max_error = 2;
    for (settings.effort = 1; settings.effort < 5; settings.effort++) {
        trip sent = trip_run(&source, &settings);
        assert_int_equal(sent.parts[TERRACE_PART_SAMPLES], 0);
        assert_memory_equal(sent.decoded.depth, source.depth, 2 * clip_frame_bytes(&source));
        trip_free(&sent);
    }
    clip_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_curved_wall_gets_no_staircases),
        cmocka_unit_test(a_new_scene_gets_a_base_layer_at_once),
        cmocka_unit_test(depth_of_few_levels_takes_no_base_layer),
    };
    cmocka_set_skip_filter(getenv("SKIP_TESTS"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
