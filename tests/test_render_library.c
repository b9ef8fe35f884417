/* The renderer's public calls: spheres, layouts, SIMD levels and refusals. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/render/renderer.h"

enum { WIDTH = 128, HEIGHT = 64, PIXELS = WIDTH * HEIGHT };

typedef struct {
    terrace_view view;
    float depth[PIXELS];
    uint8_t luma[PIXELS];
} shot;

static terrace_picture gray(uint8_t *luma) {
    return (terrace_picture){WIDTH, HEIGHT, TERRACE_LAYOUT_YUV400, .planes = {luma},
                             .strides = {WIDTH}};
}

/* Casts rays from (x, 0, 0) at the inside of a patterned ball of radius 2. A span of 0 degrees is a
 * perspective camera. */
static void take(shot *out, double x, double span) {
    terrace_stream_info info = {{WIDTH, HEIGHT, .type = TERRACE_F32},
                                {span == 0, 90, 90, 63.5, 31.5, .meaning = TERRACE_MEANING_LINEAR,
                                 .unit = 1, .has_pose = true,
                                 .pose = {{1, 0, 0, 0, 1, 0, 0, 0, 1}, {x, 0, 0}}},
                                .projection = span > 0 ? TERRACE_PROJECTION_EQUIRECTANGULAR
                                                       : TERRACE_PROJECTION_PERSPECTIVE,
                                .longitude_range = {-span / 3, 2 * span / 3},
                                .latitude_range = {-span / 4, span / 4}};
    for (int v = 0, i = 0; v < HEIGHT; v++)
        for (int u = 0; u < WIDTH; u++, i++) {
            double left = span * (2.0 / 3 - (u + 0.5) / WIDTH) * M_PI / 180;
            double up = span * (0.25 - (v + 0.5) / HEIGHT / 2) * M_PI / 180;
            double ray[3] = {(u - 63.5) / 90, (v - 31.5) / 90, 1};
            if (span > 0)
                memcpy(ray, (double[]){-cos(up) * sin(left), -sin(up), cos(up) * cos(left)},
                       sizeof ray);
            double a = ray[0] * ray[0] + ray[1] * ray[1] + ray[2] * ray[2], b = x * ray[0];
            double z = (sqrt(b * b - a * (x * x - 4)) - b) / a;
            out->depth[i] = (float)z;
            out->luma[i] = (uint8_t)(128 + 60 * sin(3 * (x + z * ray[0])) +
                                     40 * sin(2 * z * (ray[1] + ray[2])));
        }
    out->view = (terrace_view){info, out->depth, sizeof(float[WIDTH]), .color = gray(out->luma)};
}

static terrace_status draw(trc_simd simd, const terrace_view *views, int count,
                           const terrace_stream_info *target, const terrace_picture *picture) {
    terrace_renderer *renderer;
    assert_int_equal(terrace_renderer_create(NULL, &renderer, NULL), TERRACE_OK);
    renderer->simd = simd;
    terrace_status status = terrace_render(renderer, views, count, target, picture, NULL);
    terrace_renderer_destroy(renderer);
    return status;
}

static void spheres_and_planes_render_each_other(void **state) {
    (void)state;
    static const double spans[][2] = {{360, 360}, {360, 0}, {360, 120}, {0, 40}};
    static shot from, to;
    static uint8_t luma[PIXELS];
    terrace_picture picture = gray(luma);
    for (size_t i = 0; i < sizeof spans / sizeof *spans; i++) {
        take(&from, 0, spans[i][0]);
        take(&to, 0.2, spans[i][1]);
        assert_int_equal(draw(trc_simd_best(), &from.view, 1, &to.view.info, &picture), TERRACE_OK);
        double error = 0;
        for (int k = 0; k < PIXELS; k++)
            error += abs(luma[k] - to.luma[k]);
        if (error / PIXELS > 1)
            fail_msg("case %zu is off by %.2f on average", i, error / PIXELS);
    }
}

/* Sizes are odd and even, and samples lie at odd addresses. */
static void every_level_gives_the_same_picture(void **state) {
    (void)state;
    enum { STRIDE = 6 * 40 + 1, PLANE = 40 * STRIDE };
    static shot shots[4];
    static uint8_t colors[3 * PLANE], drawn[2][3 * PLANE];
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < sizeof colors; i++)
        colors[i] = (uint8_t)nrand48(seed);
    for (int round = 0; round < 60; round++) {
        terrace_picture pictures[3];
        uint8_t *const memory[] = {drawn[0], drawn[1], colors};
        for (int i = 0; i < 3; i++)
            pictures[i] = (terrace_picture){1 + round * 7 % 40,
                                            1 + round * 11 % 39,
                                            round % 5,
                                            round % 2 ? 16 : 8,
                                            {memory[i], memory[i] + PLANE, memory[i] + 2 * PLANE},
                                            .strides = {STRIDE, STRIDE, STRIDE}};
        terrace_view views[3];
        for (int i = 0; i < 4; i++)
            take(&shots[i], erand48(seed), nrand48(seed) % 3 ? 0 : 360);
        for (int i = 0; i < 3; i++) {
            for (int k = 0; k < PIXELS; k += 1 + (int)(nrand48(seed) % 9))
                shots[i].depth[k] = (float)(nrand48(seed) % 3);
            views[i] = shots[i].view;
            views[i].color = pictures[2];
        }
        const terrace_stream_info *target = &shots[3].view.info;
        assert_int_equal(draw(TRC_SIMD_NONE, views, 1 + round % 3, target, &pictures[0]),
                         TERRACE_OK);
        for (trc_simd simd = TRC_SIMD_NONE; simd <= trc_simd_best(); simd++) {
            assert_int_equal(draw(simd, views, 1 + round % 3, target, &pictures[1]), TERRACE_OK);
            assert_memory_equal(drawn[0], drawn[1], sizeof drawn[0]);
        }
    }
}

static void negative_disparity_moves_the_other_way(void **state) {
    (void)state;
    static shot from;
    static uint8_t luma[PIXELS];
    terrace_picture picture = gray(luma);
    take(&from, 0, 0);
    for (int i = 0; i < PIXELS; i++)
        from.depth[i] = -3;
    from.view.info.camera = (terrace_camera){0};
    from.view.shift = 1;
    assert_int_equal(draw(trc_simd_best(), &from.view, 1, NULL, &picture), TERRACE_OK);
    assert_memory_equal(luma + 3, from.luma, WIDTH - 3);
}

static void wrong_arguments_are_refused(void **state) {
    (void)state;
    static shot from;
    static uint8_t luma[PIXELS];
    terrace_picture picture = gray(luma);
    take(&from, 0, 0);
    terrace_view v = from.view, wrong[] = {v, v, v, v, v, v};
    wrong[0].reserved[0] = 1;
    wrong[1].color.strides[0]--;
    wrong[2].color.layout = TERRACE_LAYOUT_YUV420;
    wrong[3].info.camera.has_intrinsics = false;
    wrong[4].info.camera.meaning = TERRACE_MEANING_UNKNOWN;
    wrong[5].depth = NULL;
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_int_equal(draw(TRC_SIMD_NONE, &wrong[i], 1, &v.info, &picture),
                         TERRACE_ERROR_ARGUMENT);
    assert_int_equal(draw(TRC_SIMD_NONE, &v, 0, &v.info, &picture), TERRACE_ERROR_ARGUMENT);
    picture.height = 20000;
    assert_int_equal(draw(TRC_SIMD_NONE, &v, 1, &v.info, &picture), TERRACE_ERROR_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(spheres_and_planes_render_each_other),
                                       cmocka_unit_test(every_level_gives_the_same_picture),
                                       cmocka_unit_test(negative_disparity_moves_the_other_way),
                                       cmocka_unit_test(wrong_arguments_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
