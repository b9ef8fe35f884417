/* Inter-view prediction: that it follows rigs of every kind, and that the pyramid makes use of it.
 */
#include <stdlib.h>

#include "common/render/geometry.h"
#include "encoder/interview.h"
#include "encoder/samples/pyramid.h"
#include "tests/support/clip.h"

enum { WIDTH = 160, HEIGHT = 120, PIXELS = WIDTH * HEIGHT };

typedef struct {
    terrace_stream_info info;
    trc_picture picture;
} view;

/* The camera's z of a ray in a world that holds a slanted wall and a disc in front of it. */
static double cast_ray(const double from[3], const double ray[3]) {
    double z = (3 - from[2]) / ray[2];
    if (hypot(from[0] + z * ray[0] - 0.1, from[1] + z * ray[1]) < 0.5)
        return z;
    return (6 + 0.3 * from[0] + 0.1 * from[1] - from[2]) / (ray[2] - 0.3 * ray[0] - 0.1 * ray[1]);
}

static view render(terrace_camera camera, const trc_float_map *map) {
    view made = {
        .info = {{WIDTH, HEIGHT, map->linear ? TERRACE_F32 : TERRACE_U16, 0, TERRACE_HOLES_NONE},
                 .camera = camera}};
    trc_picture picture = {0};
    assert_true(trc_picture_prepare(&picture, &made.info.format));
    trc_picture_set_map(&picture, &made.info.format, map);
    made.picture = picture;
    depth_law law = camera_depth_law(&made.info);
    for (int y = 0, i = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++, i++) {
            double ray[3];
            matrix_apply(camera_rays(&camera), (double[]){x, y, 1}, ray);
            double z = cast_ray(camera.pose.position, ray);
            z = camera.world_z ? camera.pose.position[2] + z * ray[2] : z;
            double value = (law.d / z - law.b) / (law.a - law.c / z);
            if (map->linear)
                value = value / trc_float_map_spacing(map) - (double)map->origin - 0.5;
            made.picture.plane.samples[i] = (int32_t)lround(value);
            made.picture.plane.holes[i] = 0;
        }
    return made;
}

static terrace_camera camera_at(terrace_meaning meaning, double x, double y, double z, double yaw) {
    double c = cos(yaw), s = sin(yaw);
    return (terrace_camera){true,
                            150,
                            150,
                            80,
                            60,
                            0,
                            meaning,
                            .unit = meaning == TERRACE_MEANING_LINEAR ? 0.0005 : 1 / 256.0,
                            .znear = 2,
                            .zfar = 12,
                            .baseline = 0.4,
                            .disparity_offset = 1,
                            .has_pose = true,
                            .pose = {{c, 0, s, 0, 1, 0, -s, 0, c}, {x, y, z}}};
}

typedef struct {
    view from, to;
    trc_picture prediction;
    size_t bytes;
} pair;

static pair predict(view from, view to) {
    pair p = {.from = from, .to = to};
    trc_buffer section = {0};
    assert_true(trc_picture_prepare(&p.prediction, &to.info.format));
    trc_predict_job job = {
        .reference = &from.picture, .source = &to.picture.plane, .canvas = &p.prediction};
    assert_true(trc_predict_view(job, &(trc_view_camera){&from.info, from.info.camera.pose},
                                 &(trc_view_camera){&to.info, to.info.camera.pose}, &section));
    p.bytes = section.size;
    trc_buffer_free(&section);
    return p;
}

static void free_pair(pair *p) {
    trc_picture_free(&p->from.picture);
    trc_picture_free(&p->to.picture);
    trc_picture_free(&p->prediction);
}

/* Most pixels are seen, nearly all of those are right to a part in 200, and none is a hole. */
static void assert_predicts(pair p, size_t max_bytes) {
    int seen = 0, misses = 0;
    for (int i = 0; i < PIXELS; i++) {
        int32_t truth = p.to.picture.plane.samples[i];
        bool is_seen = !(p.prediction.cracks[i] & TRC_UNSEEN);
        assert_false(p.prediction.plane.holes[i]);
        seen += is_seen;
        misses += is_seen && abs(p.prediction.plane.samples[i] - truth) > 1 + truth / 200;
    }
    assert_in_range(seen, PIXELS / 2, PIXELS - PIXELS / 50);
    assert_in_range(misses, 0, PIXELS / 200);
    assert_in_range(p.bytes, 1, max_bytes);
    free_pair(&p);
}

static const trc_float_map INTEGERS = {0};

static void rectified_rigs_take_a_few_bytes(void **state) {
    (void)state;
    for (terrace_meaning m = TERRACE_MEANING_LINEAR; m <= TERRACE_MEANING_DISPARITY; m++)
        for (int vertical = 0; vertical < 2; vertical++) {
            terrace_camera other = camera_at(m, vertical ? 0 : 0.4, vertical ? -0.4 : 0, 0, 0);
            assert_predicts(
                predict(render(camera_at(m, 0, 0, 0, 0), &INTEGERS), render(other, &INTEGERS)),
                vertical ? 9 : 7);
        }
}

static void each_view_has_its_own_principal_point_and_range(void **state) {
    (void)state;
    terrace_camera other = camera_at(TERRACE_MEANING_INVERSE, 0.4, 0, 0, 0);
    other.cx += 17.3;
    other.znear = 2.6;
    other.zfar = 40;
    assert_predicts(predict(render(camera_at(TERRACE_MEANING_INVERSE, 0, 0, 0, 0), &INTEGERS),
                            render(other, &INTEGERS)),
                    14);
}

static void converging_cameras_are_followed_whatever_the_samples_mean(void **state) {
    (void)state;
    static const trc_float_map FLOATS = {
        .linear = true, .step = 1, .exponent = -4, .origin = 1 << 15};
    for (int kind = 0; kind < 6; kind++) {
        terrace_meaning m = kind < 4    ? TERRACE_MEANING_LINEAR + kind % 2
                            : kind == 4 ? TERRACE_MEANING_DISPARITY
                                        : TERRACE_MEANING_LINEAR;
        terrace_camera left = camera_at(m, -0.5, 0, 0.4, 0.15),
                       right = camera_at(m, 0.6, 0.1, 0.2, -0.2);
        left.world_z = right.world_z = kind / 2 == 1;
        right.fx = right.fy = 160;
        right.skew = 0.7;
        const trc_float_map *map = kind == 5 ? &FLOATS : &INTEGERS;
        assert_predicts(predict(render(left, map), render(right, map)), 36);
    }
}

static void the_depth_corrects_a_poor_calibration(void **state) {
    (void)state;
    view to = render(camera_at(TERRACE_MEANING_INVERSE, 0.4, 0, 0, 0), &INTEGERS);
    to.info.camera.cx += 2.5;
    to.info.camera.pose.position[0] *= 1.1;
    assert_predicts(predict(render(camera_at(TERRACE_MEANING_INVERSE, 0, 0, 0, 0), &INTEGERS), to),
                    8);
}

static void only_equal_samples_count_as_agreement(void **state) {
    (void)state;
    view same = render(camera_at(TERRACE_MEANING_INVERSE, 0, 0, 0, 0), &INTEGERS);
    pair p = predict(same, render(same.info.camera, &INTEGERS));
    trc_plane *source = &p.to.picture.plane;
    assert_true(trc_views_agree(&p.prediction, source));
    assert_false(trc_views_agree(&p.from.picture, source) || trc_views_agree(NULL, source));
    for (int i = PIXELS / 3; i < PIXELS; i++)
        source->samples[i]++;
    assert_false(trc_views_agree(&p.prediction, source));
    free_pair(&p);
}

/* The bytes of the second view's samples at a step of this many units. */
static size_t code_samples(const pair *p, const uint8_t *cracks, const uint8_t *predicted_cracks,
                           double step, int32_t decoded[PIXELS]) {
    static int32_t reference[PIXELS];
    trc_pyramid_encoder *encoder =
        trc_pyramid_encoder_create(trc_latest_model(), trc_simd_best(), WIDTH, HEIGHT);
    trc_samples_job job = {.source = &p->to.picture.plane,
                           .side = {cracks, &p->prediction.plane, predicted_cracks, reference},
                           .decoded = decoded};
    trc_buffer section = {0};
    assert_true(trc_pyramid_encoder_prepare(encoder, &job));
    trc_pyramid_encoder_pass(encoder, step, 0, 3, &section);
    size_t size = section.size;
    trc_buffer_free(&section);
    trc_pyramid_encoder_destroy(encoder);
    return size;
}

static pair rectified_pair(void) {
    return predict(render(camera_at(TERRACE_MEANING_INVERSE, 0, 0, 0, 0), &INTEGERS),
                   render(camera_at(TERRACE_MEANING_INVERSE, 0.41, 0, 0, 0), &INTEGERS));
}

static void wrong_guesses_do_not_reach_the_samples(void **state) {
    (void)state;
    enum { EDGE = 5000 };
    static uint8_t cracks[PIXELS];
    static int32_t decoded[PIXELS];
    pair p = rectified_pair();
    const int32_t *s = p.to.picture.plane.samples;
    for (int i = WIDTH; i < PIXELS; i++)
        cracks[i] = (i % WIDTH && abs(s[i] - s[i - 1]) > EDGE ? TRC_CRACK_LEFT : 0) |
                    (abs(s[i] - s[i - WIDTH]) > EDGE ? TRC_CRACK_UP : 0);
    size_t bytes = code_samples(&p, cracks, p.prediction.cracks, 400, decoded);
    assert_in_range(bytes, 1, code_samples(&p, cracks, NULL, 400, decoded) / 2);
    for (int i = 0; i < PIXELS; i++)
        if (p.prediction.cracks[i] & TRC_UNSEEN)
            p.prediction.plane.samples[i] = i * 7919 % UINT16_MAX;
    assert_int_equal(code_samples(&p, cracks, p.prediction.cracks, 400, decoded), bytes);
    free_pair(&p);
}

static void a_view_without_boundaries_can_copy_its_prediction(void **state) {
    (void)state;
    static const uint8_t NO_CRACKS[PIXELS];
    static int32_t decoded[PIXELS];
    pair p = rectified_pair();
    assert_in_range(code_samples(&p, NO_CRACKS, p.prediction.cracks, 200000, decoded), 1, 5);
    int changed = 0;
    for (int i = 0; i < PIXELS; i++)
        changed += abs(decoded[i] - p.prediction.plane.samples[i]) > 500;
    assert_in_range(changed, 0, PIXELS / 100);
    free_pair(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rectified_rigs_take_a_few_bytes),
        cmocka_unit_test(each_view_has_its_own_principal_point_and_range),
        cmocka_unit_test(converging_cameras_are_followed_whatever_the_samples_mean),
        cmocka_unit_test(the_depth_corrects_a_poor_calibration),
        cmocka_unit_test(only_equal_samples_count_as_agreement),
        cmocka_unit_test(wrong_guesses_do_not_reach_the_samples),
        cmocka_unit_test(a_view_without_boundaries_can_copy_its_prediction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
