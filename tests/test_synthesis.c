/* Tuning for rendered views: what it gains by the library's own renderer, and what still holds. */
#include "tests/support/clip.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/sparse_residual.h"
#include "tools/render/render.h"

static void sparse_residuals_return_and_never_add_error(void **state) {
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
            trip_free(&result);
        }
        clip_free(&source);
    }
    double gain = decibels[TERRACE_TUNE_PSNR] - decibels[TERRACE_TUNE_SYNTHESIS];
    if (!(gain > 1.5))
        fail_msg("tuning gains %.1f dB", gain);
}

/* trip_run checks the holes, the bounds, the PSNR and the ceiling. */
static void guarantees_hold_under_every_request(void **state) {
    (void)state;
    static const terrace_settings REQUESTS[] = {
        {.psnr = 45}, {.psnr = 40, .max_error = 30}, {.bpp = 0.5}, {.bitrate = 150}};
    clip integers = clip_of_scene((scene_settings){4, 96, 72, SCENE_STEREO, .color = true}, 3);
    clip floats = clip_as_floats(&integers, 0.25);
    clip_add_color(&floats);
    memcpy(floats.color, integers.color, 3 * clip_pixels(&floats) * (size_t)floats.frames);
    for (int i = 0; i < 16; i++) {
        const clip *source = i & 4 ? &floats : &integers;
        terrace_settings settings = REQUESTS[i % 4];
        terrace_segment_defaults(&settings.segmentation);
        settings.effort = i & 8 ? 1 : 5;
        settings.frame_count = source->frames;
        settings.tune = TERRACE_TUNE_SYNTHESIS;
        settings.shift = 0.1;
        assert_true(trip_bytes(source, &settings) > 0);
    }
    clip_free(&integers);
    clip_free(&floats);
}

enum { WIDTH = 192, HEIGHT = 128, PIXELS = WIDTH * HEIGHT };

/* Ragged patches of depth before a wall. Only its left half, and every other patch, has texture. */
typedef struct {
    terrace_stream_info infos[2];
    uint8_t depth[2][PIXELS], color[2][3 * PIXELS], decoded[2][PIXELS];
} pair;

static int texture(int x, int y) {
    return (int)(128 + 90 * sin(x * 0.7 + y * 0.2) * cos(y * 0.3));
}

/* The second camera stands one baseline to the right, and a value is a quarter of a pixel. */
static pair *draw_pair(void) {
    pair *p = calloc(1, sizeof *p);
    assert_non_null(p);
    for (int view = 0; view < 2; view++) {
        p->infos[view] = (terrace_stream_info){
            .format = {WIDTH, HEIGHT, TERRACE_U8, .holes = TERRACE_HOLES_NONE},
            .camera = {true, 200, 200, 95.5, 63.5, .meaning = TERRACE_MEANING_DISPARITY,
                       .unit = 0.25, .baseline = 0.1, .has_pose = true,
                       .pose = {{1, 0, 0, 0, 1, 0, 0, 0, 1}, {0.1 * view, 0, 0}}}};
        for (int at = 0; at < PIXELS; at++) {
            int x = at % WIDTH, y = at / WIDTH, depth = 8,
                grey = x + 2 * view < WIDTH / 2 ? texture(x + 2 * view, y) : 100;
            for (int patch = 0; patch < 24; patch++) {
                int disparity = 3 + patch / 3, u = x + view * disparity - patch * 67 % 170,
                    v = y - patch * 41 % 110;
                if (u >= v * v % 3 && u < 22 + v * 7 % 4 && v >= 0 && v < 18) {
                    depth = 4 * disparity;
                    grey = patch % 2 ? texture(u + 9 * patch, v) : 100;
                }
            }
            p->depth[view][at] = (uint8_t)depth;
            memset(&p->color[view][3 * at], grey, 3);
        }
    }
    return p;
}

static pair *generate_pair(uint32_t seed, scene_look look) {
    pair *p = calloc(1, sizeof *p);
    assert_non_null(p);
    for (int view = 0; view < 2; view++) {
        clip c = clip_of_scene(
            (scene_settings){seed, WIDTH, HEIGHT, look, true, .sideways = 0.1 * view}, 1);
        p->infos[view] = c.info;
        p->infos[view].camera.has_pose = true;
        p->infos[view].camera.pose =
            (terrace_pose){{1, 0, 0, 0, 1, 0, 0, 0, 1}, {0.1 * view, 0, 0}};
        memcpy(p->depth[view], c.depth, sizeof p->depth[view]);
        memcpy(p->color[view], c.color, sizeof p->color[view]);
        clip_free(&c);
    }
    return p;
}

/* Codes the first `views` views once for each entry of `changes`, which counts the samples that
 * differ from those of the frame before. */
static void code_pair(pair *p, int views, terrace_settings *settings, const uint8_t *coded_color,
                      int frames, int *changes) {
    terrace_encoder *encoder;
    terrace_decoder *decoder;
    terrace_segment_defaults(&settings->segmentation);
    assert_false(terrace_encoder_create_views(p->infos, views, settings, &encoder, NULL));
    assert_false(terrace_decoder_create(NULL, &decoder, NULL));
    terrace_frame in[2] = {
        {.image = {p->depth[0], WIDTH, p->color[0], 3 * WIDTH}, .coded_color = coded_color},
        {.image = {p->depth[1], WIDTH, p->color[1], 3 * WIDTH}}};
    for (int frame = 0; frame < frames; frame++) {
        terrace_packet packets[2];
        assert_false(terrace_encode_views(encoder, in, packets, NULL));
        for (int view = 0; view < views; view++) {
            uint8_t decoded[PIXELS];
            terrace_packet_info info;
            assert_false(
                terrace_decode(decoder, packets[view].data, packets[view].size, &info, NULL));
            assert_false(terrace_decoder_frame(decoder, decoded, WIDTH));
            for (int at = 0; changes && at < PIXELS; at++)
                changes[frame] += decoded[at] != p->decoded[view][at];
            assert_false(
                terrace_encoder_view_reconstruction(encoder, view, p->decoded[view], WIDTH));
            assert_memory_equal(decoded, p->decoded[view], PIXELS);
        }
    }
    terrace_encoder_destroy(encoder);
    terrace_decoder_destroy(decoder);
}

static terrace_stream_info middle_of(const pair *p) {
    terrace_stream_info middle = p->infos[0];
    middle.camera.pose.position[0] = 0.05;
    return middle;
}

/* Of the middle view, from the decoded depth and any coded colour against from the originals. */
static double middle_error(pair *p, int views, uint8_t *coded_color) {
    static uint8_t pictures[2][3 * PIXELS];
    terrace_renderer *painter;
    terrace_stream_info middle = middle_of(p);
    assert_false(terrace_renderer_create(NULL, &painter, NULL));
    for (int coded = 0; coded < 2; coded++) {
        terrace_view sources[2];
        for (int v = 0; v < views; v++)
            sources[v] = (terrace_view){
                p->infos[v], coded ? p->decoded[v] : p->depth[v], WIDTH,
                .color = {WIDTH, HEIGHT,
                          .planes = {coded && coded_color ? coded_color : p->color[v]},
                          .strides = {3 * WIDTH}}};
        terrace_picture out = {WIDTH, HEIGHT, .planes = {pictures[coded]}, .strides = {3 * WIDTH}};
        assert_false(terrace_render(painter, sources, views, &middle, &out, NULL));
    }
    terrace_renderer_destroy(painter);
    double error = 0;
    for (int i = 0; i < 3 * PIXELS; i++)
        error += (pictures[0][i] - pictures[1][i]) * (pictures[0][i] - pictures[1][i]);
    return error;
}

static void a_pair_renders_better_between_its_cameras(void **state) {
    (void)state;
    double mean = 0;
    for (int i = 0; i < 4; i++) {
        pair *p = generate_pair(1, i & 1 ? SCENE_GRAPH_CUT : SCENE_INVERSE);
        double errors[2];
        /* Cameras of unlike principal points are not rectified. */
        p->infos[1].camera.cy += i & 2 ? 0.25 : 0;
        for (terrace_tune tune = TERRACE_TUNE_PSNR; tune <= TERRACE_TUNE_SYNTHESIS; tune++) {
            code_pair(p, 2,
                      &(terrace_settings){.bpp = 0.06, .frame_count = 1, .effort = 5, .tune = tune},
                      NULL, 1, NULL);
            errors[tune] = middle_error(p, 2, NULL);
        }
        free(p);
        double ratio = errors[TERRACE_TUNE_SYNTHESIS] / errors[TERRACE_TUNE_PSNR];
        if (!(ratio < 1))
            fail_msg("tuning leaves %.2f of the error of pair %d", ratio, i);
        mean += ratio / 4;
    }
    if (!(mean < 0.7))
        fail_msg("tuning leaves %.2f of the error", mean);
}

/* The receiver's colour lies a pixel to the right, which nearer depth would undo. */
static void depth_makes_up_for_coded_color(void **state) {
    (void)state;
    static uint8_t coded[3 * PIXELS];
    pair *p = draw_pair();
    memcpy(coded + 3, p->color[0], sizeof coded - 3);
    terrace_stream_info middle = middle_of(p);
    terrace_settings settings = {.bpp = 0.08,
                                 .frame_count = 1,
                                 .effort = 5,
                                 .tune = TERRACE_TUNE_SYNTHESIS,
                                 .targets = &middle,
                                 .target_count = 1};
    code_pair(p, 1, &settings, NULL, 1, NULL);
    double unaware = middle_error(p, 1, coded);
    code_pair(p, 1, &settings, coded, 1, NULL);
    double aware = middle_error(p, 1, coded);
    if (!(aware < 0.7 * unaware))
        fail_msg("coded colour leaves %.2f of the error", aware / unaware);
    free(p);
}

static void a_still_scene_does_not_flicker(void **state) {
    (void)state;
    int changes[4] = {0};
    pair *p = draw_pair();
    code_pair(p, 2, &(terrace_settings){.bpp = 0.06, .effort = 5, .tune = TERRACE_TUNE_SYNTHESIS},
              NULL, 4, changes);
    assert_true(changes[0] > PIXELS);
    assert_int_equal(changes[2] + changes[3], 0);
    free(p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guarantees_hold_under_every_request),
        cmocka_unit_test(a_pair_renders_better_between_its_cameras),
        cmocka_unit_test(depth_makes_up_for_coded_color),
        cmocka_unit_test(a_still_scene_does_not_flicker),
        cmocka_unit_test(sparse_residuals_return_and_never_add_error),
        cmocka_unit_test(tuned_depth_renders_better_in_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
