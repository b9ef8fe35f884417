/* Several views in one stream, through the public interface. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/clip.h"

enum { WIDTH = 96, HEIGHT = 64, PIXELS = WIDTH * HEIGHT, FRAMES = 5, MAX_VIEWS = 16, FOCAL = 100 };

typedef struct {
    int views;
    terrace_stream_info infos[MAX_VIEWS];
    trc_buffer packets[FRAMES][MAX_VIEWS];
    uint16_t decoded[FRAMES][MAX_VIEWS][PIXELS];
    size_t bytes;
    int dropped;
} rig;

/* A rippled wall with a box before it that moves down, as disparity in 64ths of a pixel. Each view
 * stands one baseline to the right of the one before. */
static void draw(int view, int frame, uint16_t *depth) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            int box = x + 3 * view, wall = x + view;
            bool inside = box >= 50 && box < 80 + y % 7 && y >= 10 + frame && y < 40 + frame;
            depth[y * WIDTH + x] =
                (uint16_t)(inside ? 192 + (box * y) % 5 : 64 + 3 * sin(wall * 0.4) * cos(y * 0.3));
        }
    }
}

static const terrace_frame *draw_views(int views, int frame, uint16_t depth[][PIXELS],
                                       terrace_frame *frames) {
    for (int v = 0; v < views; v++) {
        draw(v, frame, depth[v]);
        frames[v].image = (terrace_image){.depth = depth[v], .depth_stride = 2 * WIDTH};
    }
    return frames;
}

static rig *new_rig(int views) {
    rig *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->views = views;
    for (int v = 0; v < views; v++)
        self->infos[v] = (terrace_stream_info){
            .format = {WIDTH, HEIGHT, .type = TERRACE_U16},
            .camera = {true, FOCAL, FOCAL, 47.5, 31.5, .meaning = TERRACE_MEANING_DISPARITY,
                       .unit = 1.0 / 64, .baseline = 0.1, .has_pose = true,
                       .pose = {{1, 0, 0, 0, 1, 0, 0, 0, 1}, {0.1 * v, 0, 0}}},
            .fps_numerator = 30,
            .fps_denominator = 1};
    return self;
}

static void free_rig(rig *self) {
    for (int f = 0; f < FRAMES; f++)
        for (int v = 0; v < self->views; v++)
            trc_buffer_free(&self->packets[f][v]);
    free(self);
}

static terrace_status decode(terrace_decoder *decoder, const rig *self, int frame, int view) {
    const trc_buffer *packet = &self->packets[frame][view];
    terrace_packet_info info;
    uint16_t depth[PIXELS];
    terrace_status status = terrace_decode(decoder, packet->data, packet->size, &info, NULL);
    if (status)
        return status;
    assert_true(info.view == view && info.view_count == self->views &&
                info.frame_number == (uint64_t)frame);
    assert_true(info.stream.camera.pose.position[0] == self->infos[view].camera.pose.position[0] &&
                info.stream.camera.fx == FOCAL);
    assert_false(terrace_decoder_view_frame(decoder, view, depth, 2 * WIDTH));
    assert_memory_equal(depth, self->decoded[frame][view], sizeof depth);
    return status;
}

/* Encodes all frames, checks each view's guarantees, and that a decoder agrees. */
static rig *encode(int views, terrace_settings settings) {
    static uint16_t depth[MAX_VIEWS][PIXELS];
    rig *self = new_rig(views);
    terrace_encoder *encoder;
    terrace_decoder *decoder;
    terrace_error error;
    assert_false(terrace_encoder_create_views(self->infos, views, &settings, &encoder, NULL));
    assert_false(terrace_decoder_create(NULL, &decoder, NULL));
    terrace_frame frames[MAX_VIEWS] = {0};
    for (int f = 0; f < FRAMES; f++)
        assert_false(terrace_encoder_preview(encoder, draw_views(views, f, depth, frames), NULL));
    for (int f = 0; f < FRAMES; f++) {
        terrace_packet packets[MAX_VIEWS];
        draw_views(views, f, depth, frames);
        if (terrace_encode_views(encoder, frames, packets, &error))
            fail_msg("%s", error.message);
        self->dropped += packets[0].dropped;
        for (int v = 0; v < views; v++) {
            assert_true(packets[v].key == packets[0].key &&
                        packets[v].dropped == packets[0].dropped);
            trc_buffer_append(&self->packets[f][v], packets[v].data, packets[v].size);
            self->bytes += packets[v].size;
            assert_false(
                terrace_encoder_view_reconstruction(encoder, v, self->decoded[f][v], 2 * WIDTH));
            assert_false(decode(decoder, self, f, v));
            for (int i = 0; i < PIXELS && !settings.psnr && !settings.bpp && !settings.bitrate; i++)
                assert_true(abs(self->decoded[f][v][i] - depth[v][i]) <= settings.max_error);
        }
    }
    terrace_encoder_destroy(encoder);
    terrace_decoder_destroy(decoder);
    return self;
}

static void every_mode_returns_every_view(void **state) {
    (void)state;
    static const terrace_settings MODES[] = {{.keyint = 0},
                                             {.keyint = 3, .max_error = 2},
                                             {.keyint = 3, .psnr = 45},
                                             {.keyint = 3, .bpp = 0.2, .frame_count = FRAMES}};
    for (size_t m = 0; m < sizeof MODES / sizeof *MODES; m++) {
        for (int effort = 1; effort <= 5; effort += 4) {
            terrace_settings settings = MODES[m];
            settings.effort = effort;
            terrace_segment_defaults(&settings.segmentation);
            int views = effort == 1 ? MAX_VIEWS : 3;
            rig *self = encode(views, settings);
            double ceiling = settings.bpp * views * FRAMES * PIXELS / 8;
            if (settings.bpp)
                assert_in_range(self->bytes, 0.97 * ceiling, ceiling);
            free_rig(self);
        }
    }
}

static terrace_settings at_psnr(int keyint) {
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    settings.psnr = 50;
    settings.keyint = keyint;
    return settings;
}

static void a_later_view_costs_less_than_the_first(void **state) {
    (void)state;
    rig *self = encode(2, at_psnr(1));
    assert_true(self->packets[0][1].size < 0.8 * (double)self->packets[0][0].size);
    free_rig(self);
}

static void loss_costs_only_the_view_and_later_ones(void **state) {
    (void)state;
    rig *self = encode(3, at_psnr(3));
    terrace_decoder *decoder;
    assert_false(terrace_decoder_create(NULL, &decoder, NULL));
    for (int f = 0; f < FRAMES; f++)
        for (int v = 0; v < 3; v++)
            if (f != 1 || v != 1)
                assert_int_equal(decode(decoder, self, f, v), v >= 1 && f >= 1 && f < 3
                                                                  ? TERRACE_ERROR_MISSING_REFERENCE
                                                                  : TERRACE_OK);
    /* The first view decodes alone, and a later one never on another frame's first. */
    for (int f = 0; f < FRAMES; f++)
        assert_false(decode(decoder, self, f, 0));
    assert_int_equal(decode(decoder, self, 3, 1), TERRACE_ERROR_MISSING_REFERENCE);
    terrace_decoder_destroy(decoder);
    free_rig(self);
}

static void a_starved_frame_is_dropped_in_all_views(void **state) {
    (void)state;
    terrace_settings settings = at_psnr(0);
    settings.psnr = 0;
    settings.bitrate = 12;
    rig *self = encode(2, settings);
    assert_in_range(self->dropped, 1, FRAMES - 1);
    free_rig(self);
}

static void unlike_views_are_refused(void **state) {
    (void)state;
    static const char *const CAUSES[] = {"view 1 has no camera", "view 1 is 95x64",
                                         "no unit or range"};
    terrace_settings settings = at_psnr(0);
    for (int fault = 0; fault < 3; fault++) {
        rig *self = new_rig(2);
        self->infos[1].camera.has_intrinsics = fault != 0;
        self->infos[1].format.width -= fault == 1;
        self->infos[1].camera.meaning =
            fault == 2 ? TERRACE_MEANING_UNKNOWN : TERRACE_MEANING_DISPARITY;
        terrace_encoder *encoder;
        terrace_error error;
        assert_int_equal(terrace_encoder_create_views(self->infos, 2, &settings, &encoder, &error),
                         TERRACE_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, CAUSES[fault]));
        free_rig(self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mode_returns_every_view),
        cmocka_unit_test(a_later_view_costs_less_than_the_first),
        cmocka_unit_test(loss_costs_only_the_view_and_later_ones),
        cmocka_unit_test(a_starved_frame_is_dropped_in_all_views),
        cmocka_unit_test(unlike_views_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
