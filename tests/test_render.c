/* The renderer, against the ray caster's own picture from the target. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tools/camera/geometry.h"
#include "tools/render/render.h"
#include "tools/scene/scene.h"

enum { WIDTH = 240, HEIGHT = 180 };

typedef struct {
    scene *world;
    io_image depth, color;
    render_view view;
} shot;

static void take(shot *out, scene_look look, double sideways, int number) {
    out->world = scene_create(&(scene_settings){8, WIDTH, HEIGHT, look, .color = true,
                                                .still_objects = true, .sideways = sideways});
    const scene_frame *frame = scene_render(out->world, number);
    out->depth =
        (io_image){WIDTH, HEIGHT, 1, frame->info.format.type, .data = (void *)frame->image.depth};
    out->color = (io_image){WIDTH, HEIGHT, 3, TERRACE_U8, .data = (void *)frame->image.color};
    out->view = (render_view){&out->depth, &out->color, .info = frame->info};
    out->view.info.camera.has_pose = true;
    out->view.info.camera.pose = frame->pose;
}

static double psnr(const io_image *a, const io_image *b) {
    return 10 * log10(255.0 * 255 * (double)image_bytes(a) / picture_squared_error(a, b));
}

static double rendered_psnr(const render_view *views, int count, const terrace_camera *target,
                            const io_image *truth) {
    renderer *painter = renderer_create(truth->width, truth->height, count);
    double result = psnr(render(painter, views, target), truth);
    renderer_destroy(painter);
    return result;
}

static void check_three(shot shots[3]) {
    const terrace_camera *target = &shots[2].view.info.camera;
    render_view views[] = {shots[0].view, shots[1].view};
    double unwarped = psnr(&shots[0].color, &shots[2].color);
    double one = rendered_psnr(views, 1, target, &shots[2].color);
    double two = rendered_psnr(views, 2, target, &shots[2].color);
    if (!(one > unwarped + 6 && two > one + 1 && two > 30))
        fail_msg("unwarped %.1f dB, one view %.1f, two %.1f", unwarped, one, two);
    assert_true(isinf(rendered_psnr(views, 1, &views[0].info.camera, &shots[0].color)));
    for (int i = 0; i < 3; i++)
        scene_destroy(shots[i].world);
}

static void rectified_views_give_the_one_between(void **state) {
    (void)state;
    for (scene_look look = SCENE_CLEAN; look <= SCENE_INVERSE; look++) {
        shot shots[3];
        take(&shots[0], look, -0.1, 0);
        take(&shots[1], look, 0.1, 0);
        take(&shots[2], look, 0, 0);
        check_three(shots);
    }
}

static void a_moving_camera_gives_the_frame_between(void **state) {
    (void)state;
    shot shots[3];
    take(&shots[0], SCENE_CLEAN, 0, 0);
    take(&shots[1], SCENE_CLEAN, 0, 20);
    take(&shots[2], SCENE_CLEAN, 0, 10);
    check_three(shots);
}

/* The same scene stored as the world's Z, and mirrored behind the cameras. */
static void other_conventions_give_the_same_view(void **state) {
    (void)state;
    shot from, to;
    take(&from, SCENE_CLEAN, 0, 0);
    take(&to, SCENE_CLEAN, 0.1, 10);
    terrace_camera *camera = &from.view.info.camera, *target = &to.view.info.camera;
    double plain = rendered_psnr(&from.view, 1, target, &to.color);

    static float world_z[WIDTH * HEIGHT], inverse[WIDTH * HEIGHT];
    for (int y = 0, i = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++, i++) {
            double ray[3] = {x, y, 1}, z = image_sample(&from.depth, i) * camera->unit;
            matrix_apply(camera_rays(camera), ray, ray);
            world_z[i] = (float)(camera->pose.position[2] + z * ray[2]);
            inverse[i] = (float)((1 / z - 0.01) / (2 - 0.01));
        }
    }
    from.view.info.format.type = from.depth.type = TERRACE_F32;
    from.depth.data = world_z;
    camera->unit = 1;
    camera->world_z = true;
    assert_true(fabs(rendered_psnr(&from.view, 1, target, &to.color) - plain) < 0.1);

    from.depth.data = inverse;
    camera->world_z = false;
    camera->meaning = TERRACE_MEANING_INVERSE;
    camera->znear = -0.5;
    camera->zfar = -100;
    for (int i = 0; i < 3; i++) {
        camera->pose.position[i] *= -1;
        target->pose.position[i] *= -1;
    }
    assert_true(fabs(rendered_psnr(&from.view, 1, target, &to.color) - plain) < 0.1);
    scene_destroy(from.world);
    scene_destroy(to.world);
}

/* A white bar over a ramp of red, in a frame one row high. */
static void the_nearer_point_wins_and_gaps_take_the_background(void **state) {
    (void)state;
    enum { LENGTH = 64 };
    uint8_t disparity[LENGTH], colors[LENGTH][3];
    for (int x = 0; x < LENGTH; x++) {
        bool bar = x >= 30 && x < 40;
        disparity[x] = bar ? 21 : 1;
        memset(colors[x], bar ? 255 : 0, 3);
        colors[x][0] = (uint8_t)(bar ? 255 : 4 * x);
    }
    io_image depth = {LENGTH, 1, 1, .data = disparity}, color = {LENGTH, 1, 3, .data = colors};
    renderer *painter = renderer_create(LENGTH, 1, 1);
    const uint8_t *out = render(painter, &(render_view){&depth, &color, .shift = 0.5}, NULL)->data;
    for (int x = 2; x < 16; x++)
        assert_int_equal(out[3 * x], 4 * x + 2); /* half a pixel along the ramp */
    for (int x = 21; x < 28; x++)
        assert_int_equal(out[3 * x + 1], 255);
    for (int x = 32; x < 40; x++)
        assert_in_range(out[3 * x + 1], 0, 3);
    renderer_destroy(painter);
}

/* Whatever the depth and the camera, a grey picture stays grey, or black if nothing is seen. */
static void wild_input_invents_no_colour(void **state) {
    (void)state;
    const float odd[] = {NAN, INFINITY, -INFINITY, 0, -3, 1e-30F, 1e30F, 1, 2, 2.1F, 50};
    unsigned short seed[3] = {4, 5, 6};
    float values[20 * 20];
    uint8_t grey[20 * 20 * 3];
    memset(grey, 90, sizeof grey);
    for (int round = 0; round < 2000; round++) {
        int width = 1 + (int)(nrand48(seed) % 20), height = 1 + (int)(nrand48(seed) % 20);
        for (int i = 0; i < width * height; i++)
            values[i] = odd[nrand48(seed) % (1 + round % 11)];
        io_image depth = {width, height, 1, TERRACE_F32, .data = values};
        io_image color = {width, height, 3, .data = grey};
        terrace_camera camera = {true,     20, 20, 10, 10, .meaning = TERRACE_MEANING_LINEAR,
                                 .unit = 1};
        render_view view = {&depth,
                            &color,
                            {.format.type = TERRACE_F32, .camera = camera},
                            .shift = pow(10, round % 9 - 4)};
        if (round % 3 == 0) /* a shift is refused for distances */
            view.info.camera.meaning = TERRACE_MEANING_UNKNOWN;
        terrace_camera target = camera;
        double q[4] = {0, 0, 0, 1};
        for (int i = 0; i < 3; i++) {
            q[i] = (erand48(seed) - 0.5) * (round % 5);
            target.pose.position[i] = (erand48(seed) - 0.5) * pow(10, round % 7 - 3);
        }
        matrix3 turn = quaternion_rotation(q);
        memcpy(target.pose.rotation, turn.m, sizeof turn.m);
        target.has_pose = true;
        renderer *painter = renderer_create(width, height, 1 + round % 2);
        const uint8_t *out =
            render(painter, (render_view[]){view, view}, round % 3 ? &target : NULL)->data;
        assert_true(out[0] == 90 || out[0] == 0);
        for (int i = 0; i < 3 * width * height; i++)
            assert_int_equal(out[i], out[0]);
        renderer_destroy(painter);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rectified_views_give_the_one_between),
        cmocka_unit_test(a_moving_camera_gives_the_frame_between),
        cmocka_unit_test(other_conventions_give_the_same_view),
        cmocka_unit_test(the_nearer_point_wins_and_gaps_take_the_background),
        cmocka_unit_test(wild_input_invents_no_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
