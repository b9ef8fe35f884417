/* Tuning for rendered views: the weights, the touch-ups, and what they gain. */
#include "tests/support/clip.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/sparse_residual.h"
#include "encoder/analysis/synthesis_weights.h"
#include "tools/render/render.h"

/* One grey row with stripes at 10, 22 and 35, and an object from 30 to 39. */
static void weigh_row(int32_t background, int32_t object, double shift, bool distance,
                      float weights[48]) {
    int32_t samples[48];
    uint8_t holes[48] = {0}, color[48][3];
    for (int x = 0; x < 48; x++) {
        samples[x] = x >= 30 && x < 40 ? object : background;
        memset(color[x], x == 10 || x == 22 || x == 35 ? 200 : 100, 3);
    }
    trc_synthesis_weights(&(trc_plane){48, 1, samples, holes, 0, 65535}, color[0], sizeof color,
                          shift, distance, weights);
}

static void weights_follow_texture_silhouettes_and_nearness(void **state) {
    (void)state;
    float weights[48], sum = 0;
    weigh_row(10, 26, 0.5, false, weights); /* pixel 30 lands on the stripe at 22 */
    for (int x = 0; x < 48; x++)
        sum += weights[x];
    assert_float_equal(sum, 48, 0.01);
    assert_true(weights[3] > 0 && weights[10] > 50 * weights[3]);
    assert_true(weights[30] > weights[10] && weights[39] < 2 * weights[3]);
    weigh_row(10, 26, 0.25, false, weights);
    assert_true(weights[30] < 2 * weights[3]);
    weigh_row(2000, 1000, 0.0001, true, weights);
    assert_in_range(lroundf(weights[35] / weights[10]), 14, 16);
}

static void touch_ups_return_and_never_add_error(void **state) {
    (void)state;
    enum { MOST = 24 * 24 };
    unsigned short seed[3] = {1, 2, 3};
    int32_t source[MOST], samples[MOST], written[MOST], read[MOST];
    uint8_t holes[MOST];
    float weights[MOST];
    trc_buffer out = {0};
    int changed = 0;
    for (int round = 0; round < 600; round++) {
        int range = 2 << round % 16;
        trc_plane plane = {1 + round % 24, 1 + round % 23, samples, holes, 1, range};
        for (size_t i = 0; i < trc_plane_pixels(&plane); i++) {
            holes[i] = nrand48(seed) % 8 < round % 4;
            source[i] = holes[i] ? 0 : 1 + (int32_t)(nrand48(seed) % range);
            samples[i] = holes[i] ? 0 : 1 + (int32_t)(nrand48(seed) % range);
            weights[i] = (float)exp(8 * erand48(seed) - 4);
        }
        trc_buffer_clear(&out);
        trc_coder coder = trc_coder_writer(&out);
        trc_code_sparse_residual(
            &coder, &plane, written,
            &(trc_sparse_residual_job){source, weights, 1, 1 + range / 20, range});
        trc_coder_finish(&coder);
        coder = trc_coder_reader(out.data, out.size);
        trc_code_sparse_residual(&coder, &plane, read, NULL);
        for (size_t i = 0; i < trc_plane_pixels(&plane); i++) {
            assert_int_equal(read[i], written[i]);
            assert_true(abs(read[i] - source[i]) <= abs(samples[i] - source[i]));
            changed += read[i] != samples[i];
        }
        coder = trc_coder_reader((const uint8_t *)weights, trc_plane_pixels(&plane));
        trc_code_sparse_residual(&coder, &plane, read, NULL);
        for (size_t i = 0; i < trc_plane_pixels(&plane); i++)
            assert_in_range(read[i], !holes[i], holes[i] ? 0 : range);
    }
    assert_true(changed > 10000);
    trc_buffer_free(&out);
}

static double view_error(const clip *source, const clip *decoded, double shift) {
    int width = source->info.format.width, height = source->info.format.height;
    io_image color = {width, height, 3, .data = source->color};
    renderer *painters[2];
    const io_image *views[2];
    for (int i = 0; i < 2; i++) {
        io_image depth = {width, height, 1, .data = (i ? decoded : source)->depth};
        painters[i] = renderer_create(width, height, 1);
        views[i] =
            render(painters[i], &(render_view){&depth, &color, source->info, .shift = shift}, NULL);
    }
    double error = picture_squared_error(views[0], views[1]);
    renderer_destroy(painters[0]);
    renderer_destroy(painters[1]);
    return error;
}

static void tuned_depth_renders_better_in_the_same_bytes(void **state) {
    (void)state;
    enum { SCENES = 3 };
    double decibels[2] = {0}; /* of error, averaged over the scenes */
    size_t touch_up_bytes = 0;
    for (uint32_t seed = 1; seed <= SCENES; seed++) {
        clip source =
            clip_of_scene((scene_settings){seed, 320, 240, SCENE_STEREO, .color = true}, 1);
        terrace_settings settings = trip_settings(&source);
        settings.bpp = 0.2;
        settings.shift = 0.1;
        for (settings.tune = TERRACE_TUNE_PSNR; settings.tune <= TERRACE_TUNE_SYNTHESIS;
             settings.tune++) {
            trip result = trip_run(&source, &settings);
            assert_true(result.bytes.size >= 0.97 * settings.bpp * 320 * 240 / 8);
            decibels[settings.tune] +=
                10 * log10(view_error(&source, &result.decoded, settings.shift)) / SCENES;
            touch_up_bytes += result.parts[TERRACE_PART_EXACT];
            trip_free(&result);
        }
        clip_free(&source);
    }
    assert_true(touch_up_bytes > 0);
    double gain = decibels[TERRACE_TUNE_PSNR] - decibels[TERRACE_TUNE_SYNTHESIS];
    if (!(gain > 1.5))
        fail_msg("tuning gains %.1f dB", gain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_follow_texture_silhouettes_and_nearness),
        cmocka_unit_test(touch_ups_return_and_never_add_error),
        cmocka_unit_test(tuned_depth_renders_better_in_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
