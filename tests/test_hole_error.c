/* Approximate holes: what may change, what must not, and what it saves. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/format.h"
#include "tests/support/clip.h"

enum { WIDTH = 96, HEIGHT = 64, PIXELS = WIDTH * HEIGHT, FRAMES = 6, MAX_VIEWS = 2 };
enum { NEAR = 1000, FAR = 3000, POLE = 500, FILL_REACH = 3, ANCHOR_REACH = 5 };

#define SHARE 0.04

/* Three objects that are a pixel wide and move: a pole in the open, a pole along the near wall's
 * edge, and a dot. */
static bool is_thin_object(int x, int y, int frame) {
    return (x == 76 + frame && y > 8) || (x == 9 && y >= 8 + frame && y < 30) ||
           (x == 70 && y == 20 + 2 * frame);
}

/* Two walls with a shadow between them. Their outlines flicker, and so do a few of their pixels. */
static clip flickering_walls(uint32_t seed, int frames) {
    clip walls =
        clip_blank((terrace_format){.width = WIDTH, .height = HEIGHT, .type = TERRACE_U16}, frames);
    for (int at = 0; at < frames * PIXELS; at++) {
        int x = at % WIDTH, y = at / WIDTH % HEIGHT;
        seed = seed * 1664525 + 1013904223;
        int jittered = x + (int)(seed >> 16) % 3 - 1, wall = 0;
        if (jittered >= 9 && jittered < 30)
            wall = NEAR + y;
        else if (jittered >= 33 && jittered < 55 + y / 8)
            wall = FAR + x;
        wall = (seed >> 20) % 100 == 0 ? 0 : wall;
        clip_set(&walls, (size_t)at, is_thin_object(x, y, at / PIXELS) ? POLE : wall);
    }
    return walls;
}

static bool is_valid(double value) {
    return isfinite(value) && value != 0 && value != UINT16_MAX;
}

typedef struct {
    clip decoded;
    size_t bytes, hole_bytes, changed;
    int dropped;
    uint32_t hash; /* of the packets from frame `FRAMES / 2` on */
} outcome;

/* Whether a valid sample within `reach` of a pixel is within `tolerance` of this value. */
static bool has_near(const clip *frames, size_t at, int reach, double value, double tolerance) {
    int x = (int)(at % WIDTH), y = (int)(at / WIDTH % HEIGHT);
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++) {
            if (x + dx < 0 || x + dx >= WIDTH || y + dy < 0 || y + dy >= HEIGHT)
                continue;
            double other = clip_get(frames, at + (size_t)(dy * WIDTH + dx));
            if (is_valid(other) && fabs(other - value) <= tolerance)
                return true;
        }
    return false;
}

/* Checks a frame's promises and its packet's measures, and returns how many pixels changed. */
static size_t check_frame(const clip *source, const clip *decoded, int frame,
                          const terrace_settings *settings, const terrace_packet *packet) {
    bool bounded = settings->max_error > 0 ||
                   !(settings->rms_error > 0 || settings->bpp > 0 || settings->bitrate > 0);
    size_t changed = 0, size = trc_sample_bytes(source->info.format.type);
    int64_t both = 0;
    double squared = 0, worst = 0;
    for (size_t at = (size_t)frame * PIXELS; at < (size_t)(frame + 1) * PIXELS; at++) {
        double value = clip_get(source, at), got = clip_get(decoded, at);
        changed += is_valid(value) != is_valid(got);
        if (is_valid(value) && is_valid(got)) {
            both++;
            squared += (got - value) * (got - value);
            worst = fmax(worst, fabs(got - value));
        } else if (is_valid(got)) {
            assert_true(
                has_near(source, at, FILL_REACH, got, bounded ? settings->max_error : INFINITY));
        } else if (is_valid(value)) {
            assert_false(is_thin_object((int)(at % WIDTH), (int)(at / WIDTH % HEIGHT), frame));
            assert_true(has_near(decoded, at, ANCHOR_REACH, value,
                                 bounded ? 0.03 * value + settings->max_error : INFINITY));
        }
        if (!is_valid(got)) /* the first pixel is a hole, and all are of one kind */
            assert_memory_equal(decoded->depth + at * size, source->depth, size);
    }
    assert_true((double)changed <= settings->hole_error * PIXELS);
    assert_int_equal(packet->valid_pixels, both);
    assert_true(packet->worst_error == worst);
    assert_true(fabs(packet->squared_error - squared) <= 1e-9 * squared);
    assert_true(!bounded || worst <= settings->max_error);
    return changed;
}

/* Codes the frames from settings->first_frame on, as each of so many views. */
static outcome run(const clip *source, const terrace_settings *settings, int views) {
    outcome result = {.decoded = clip_blank(source->info.format, source->frames)};
    terrace_stream_info infos[MAX_VIEWS] = {source->info, source->info};
    for (int v = 0; views > 1 && v < views; v++)
        infos[v].camera = (terrace_camera){.has_intrinsics = true,
                                           .fx = WIDTH,
                                           .fy = WIDTH,
                                           .meaning = TERRACE_MEANING_LINEAR,
                                           .unit = 0.001,
                                           .has_pose = true,
                                           .pose = {{1, 0, 0, 0, 1, 0, 0, 0, 1}, {0.01 * v}}};
    terrace_encoder *encoder;
    terrace_decoder *decoder;
    assert_false(terrace_encoder_create_views(infos, views, settings, &encoder, NULL));
    assert_false(terrace_decoder_create(NULL, &decoder, NULL));
    double spare = 0;
    for (int i = (int)settings->first_frame; i < source->frames; i++) {
        terrace_frame frames[MAX_VIEWS] = {clip_frame(source, i), clip_frame(source, i)};
        terrace_packet packets[MAX_VIEWS];
        assert_false(terrace_encode_views(encoder, frames, packets, NULL));
        for (const terrace_packet *packet = packets; packet < packets + views; packet++) {
            terrace_packet_info info;
            assert_false(terrace_decode(decoder, packet->data, packet->size, &info, NULL));
            assert_false(terrace_decoder_frame(
                decoder, result.decoded.depth + (size_t)i * clip_frame_bytes(source),
                clip_stride(source)));
            result.bytes += packet->size;
            result.hole_bytes += info.part_sizes[TERRACE_PART_HOLES];
            result.dropped += packet->dropped;
            if (!packet->dropped)
                result.changed += check_frame(source, &result.decoded, i, settings, packet);
            spare +=
                pow(settings->rms_error, 2) * (double)packet->valid_pixels - packet->squared_error;
            assert_true(settings->rms_error == 0 || spare >= 0);
            for (size_t n = 0; i >= FRAMES / 2 && n < packet->size; n++)
                result.hash = result.hash * 31 + packet->data[n];
        }
    }
    terrace_encoder_destroy(encoder);
    terrace_decoder_destroy(decoder);
    return result;
}

static outcome sizes_of(const clip *source, const terrace_settings *settings, int views) {
    outcome result = run(source, settings, views);
    clip_free(&result.decoded);
    return result;
}

static terrace_settings live_settings(double hole_error) {
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    settings.effort = 1;
    settings.hole_error = hole_error;
    return settings;
}

static void every_quality_and_kind_of_hole_keeps_its_promises(void **state) {
    (void)state;
    enum { ZEROS, MARKERS, NANS, WIDE_ZEROS, KINDS, QUALITIES = 5 };
    for (int n = 0; n < KINDS * QUALITIES; n++) {
        int kind = n % KINDS, quality = n / KINDS;
        clip walls = flickering_walls((uint32_t)n, FRAMES), floats = clip_as_floats(&walls, 1);
        clip wide = clip_blank(
            (terrace_format){.width = WIDTH, .height = HEIGHT, .type = TERRACE_U32}, FRAMES);
        clip *source = kind == NANS ? &floats : kind == WIDE_ZEROS ? &wide : &walls;
        double hole = kind == NANS ? (double)NAN : kind == MARKERS ? UINT16_MAX : 0;
        for (size_t at = 0; at < (size_t)FRAMES * PIXELS; at++)
            clip_set(source, at, clip_get(&walls, at) == 0 ? hole : clip_get(&walls, at));
        terrace_settings settings = live_settings(0);
        /* Lossless effort 1 has no mask to compare with. */
        settings.effort = (quality ? 1 : 2) + 2 * ((kind + quality) % 2);
        settings.max_error = quality == 1 ? 4 : 0;
        settings.rms_error = quality == 2 ? 6 : 0;
        settings.bpp = quality == 3 ? 1 : 0;
        settings.bitrate = quality == 4 ? 400 : 0;
        int views = n % 3 == 2 ? 2 : 1;
        outcome exact = sizes_of(source, &settings, views);
        settings.hole_error = SHARE;
        outcome approximate = sizes_of(source, &settings, views);
        assert_int_equal(exact.changed, 0);
        assert_true(approximate.changed > 0);
        if (kind != MARKERS || quality > 0) /* lossless coding has markers as samples */
            assert_true(2 * approximate.hole_bytes < exact.hole_bytes);
        clip_free(&wide);
        clip_free(&floats);
        clip_free(&walls);
    }
}

static void any_share_holds_and_a_larger_one_saves_more(void **state) {
    (void)state;
    static const double SHARES[] = {0.0001, 0.002, 0.01, 0.9};
    clip walls = flickering_walls(1, FRAMES);
    size_t last = SIZE_MAX;
    for (size_t i = 0; i < sizeof SHARES / sizeof *SHARES; i++) {
        terrace_settings settings = live_settings(SHARES[i]);
        size_t bytes = sizes_of(&walls, &settings, 1).hole_bytes;
        assert_true(bytes < last);
        last = bytes;
    }
    clip_free(&walls);
}

static size_t flicker_of(const clip *frames) {
    size_t count = 0;
    for (size_t at = PIXELS; at < (size_t)frames->frames * PIXELS; at++)
        count += is_valid(clip_get(frames, at)) != is_valid(clip_get(frames, at - PIXELS));
    return count;
}

static void the_mask_is_steady_and_a_still_frame_repeats(void **state) {
    (void)state;
    clip walls = flickering_walls(2, FRAMES);
    size_t bytes = clip_frame_bytes(&walls);
    memcpy(walls.depth + bytes, walls.depth, bytes);
    terrace_settings settings = live_settings(SHARE);
    outcome sent = run(&walls, &settings, 1);
    assert_true(2 * flicker_of(&sent.decoded) < flicker_of(&walls));
    assert_memory_equal(sent.decoded.depth, sent.decoded.depth + bytes, bytes);
    clip_free(&sent.decoded);
    clip_free(&walls);
}

static void a_group_that_is_coded_apart_has_the_same_bytes(void **state) {
    (void)state;
    clip walls = flickering_walls(3, FRAMES);
    terrace_settings settings = live_settings(SHARE);
    settings.max_error = 3;
    settings.peak = FAR;
    settings.keyint = FRAMES / 2;
    uint32_t whole = sizes_of(&walls, &settings, 1).hash;
    settings.first_frame = FRAMES / 2;
    settings.threads = 3;
    assert_int_equal(sizes_of(&walls, &settings, 1).hash, whole);
    clip_free(&walls);
}

static void a_bitrate_changes_holes_before_it_drops_frames(void **state) {
    (void)state;
    clip walls = flickering_walls(4, 2 * FRAMES);
    terrace_settings settings = live_settings(0);
    settings.bitrate = 30;
    assert_true(sizes_of(&walls, &settings, 1).dropped > 0);
    settings.hole_error = SHARE;
    assert_int_equal(sizes_of(&walls, &settings, 1).dropped, 0);
    clip_free(&walls);
}

/* The search's margins and the rules' windows are larger than these frames. */
static void tiny_frames_keep_their_share(void **state) {
    (void)state;
    uint32_t seed = 5;
    for (int n = 0; n < 64; n++) {
        clip source = clip_blank(
            (terrace_format){.width = 1 + n % 8, .height = 1 + n / 8, .type = TERRACE_U8}, 1);
        size_t pixels = clip_pixels(&source), changed = 0;
        for (size_t at = 0; at < pixels; at++) {
            seed = seed * 1664525 + 1013904223;
            source.depth[at] = seed >> 29 ? 100 : 0;
        }
        terrace_settings settings = live_settings(0.25);
        terrace_frame frame = clip_frame(&source, 0);
        terrace_encoder *encoder;
        terrace_packet packet;
        uint8_t decoded[64];
        assert_false(terrace_encoder_create(&source.info, &settings, &encoder, NULL));
        for (int twice = 0; twice < 2; twice++)
            assert_false(terrace_encode(encoder, &frame, &packet, NULL));
        assert_false(terrace_encoder_reconstruction(encoder, decoded, clip_stride(&source)));
        for (size_t at = 0; at < pixels; at++) {
            assert_true(decoded[at] == 0 || decoded[at] == 100);
            changed += decoded[at] != source.depth[at];
        }
        assert_true(4 * changed <= pixels);
        terrace_encoder_destroy(encoder);
        clip_free(&source);
    }
}

static void a_share_that_is_no_fraction_is_refused(void **state) {
    (void)state;
    static const double SHARES[] = {-0.01, 1, 2, NAN};
    terrace_stream_info info = {.format = {.width = WIDTH, .height = HEIGHT, .type = TERRACE_U16}};
    for (size_t i = 0; i < sizeof SHARES / sizeof *SHARES; i++) {
        terrace_settings settings = live_settings(SHARES[i]);
        terrace_encoder *encoder;
        terrace_error error;
        assert_int_equal(terrace_encoder_create(&info, &settings, &encoder, &error),
                         TERRACE_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, "hole error"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_quality_and_kind_of_hole_keeps_its_promises),
        cmocka_unit_test(any_share_holds_and_a_larger_one_saves_more),
        cmocka_unit_test(the_mask_is_steady_and_a_still_frame_repeats),
        cmocka_unit_test(a_group_that_is_coded_apart_has_the_same_bytes),
        cmocka_unit_test(a_bitrate_changes_holes_before_it_drops_frames),
        cmocka_unit_test(tiny_frames_keep_their_share),
        cmocka_unit_test(a_share_that_is_no_fraction_is_refused),
    };
    cmocka_set_skip_filter(getenv("SKIP_TESTS"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
