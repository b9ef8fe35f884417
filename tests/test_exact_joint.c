/* Joint parts: round trips at every SIMD level, damage, and when the encoder writes them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/bitstream/packet.h"
#include "common/exact/joint_rans.h"
#include "encoder/exact/ranking.h"
#include "tools/scene/noise.h"

enum { MAX_SIDE = 200, AREA = MAX_SIDE * MAX_SIDE };

typedef struct {
    trc_plane plane;
    int32_t samples[AREA];
    uint8_t holes[AREA];
} test_frame;

static test_frame source, ranks, decoded;

static void shape(test_frame *frame, trc_plane like) {
    frame->plane = like;
    frame->plane.samples = frame->samples;
    frame->plane.holes = frame->holes;
}

/* Slopes with noise and an edge, among scattered holes and a wide column of them. */
static void paint(dice *d) {
    trc_plane like = {between(d, 1, chance(d, 0.3F) ? 4 : MAX_SIDE),
                      between(d, 1, chance(d, 0.3F) ? 4 : MAX_SIDE), .lowest = between(d, -1, 1)};
    int count = 1 << between(d, 0, 16), noise = 1 << between(d, 0, 16) >> between(d, 0, 16);
    int slope = between(d, 0, 9), gap = between(d, -MAX_SIDE, MAX_SIDE), unit = between(d, 1, 3);
    float speckle = chance(d, 0.5F) ? 0 : 0.1F;
    like.highest = like.lowest + count - 1;
    shape(&source, like);
    for (int i = 0; i < like.width * like.height; i++) {
        int x = i % like.width, y = i / like.width;
        int value = (x + 2 * y) * slope / 4 + (x > y ? count / 2 : 0) + between(d, 0, noise);
        source.holes[i] = x < gap || chance(d, speckle);
        source.samples[i] = source.holes[i] ? 0 : like.lowest + value * unit % count;
    }
    ranks = source;
    shape(&ranks, like);
    shape(&decoded, like);
}

static void write_part(trc_exact *exact, uint32_t rarity, trc_buffer *out) {
    trc_ranker *ranker = trc_ranker_create();
    assert_true(trc_rank(ranker, &source.plane, &(trc_exact_request){0}, trc_exact_levels(exact),
                         ranks.samples));
    trc_buffer_clear(out);
    trc_exact_write_joint(exact, &ranks.plane, rarity, out);
    trc_ranker_destroy(ranker);
}

static void every_level_writes_the_same_bytes_and_reads_them_back(void **state) {
    (void)state;
    trc_buffer first = {0}, out = {0};
    for (uint32_t trial = 0; trial < 200; trial++) {
        dice d = {trial};
        paint(&d);
        size_t pixels = trc_plane_pixels(&source.plane);
        uint32_t rarity = 1U << between(&d, 0, 12);
        trc_exact *exact = trc_exact_create(NULL, source.plane.width, source.plane.height);
        write_part(exact, rarity, &first);
        for (int simd = TRC_SIMD_NONE; simd <= (int)trc_simd_best(); simd++) {
            trc_exact_use_simd(exact, (trc_simd)simd);
            write_part(exact, rarity, &out);
            assert_int_equal(out.size, first.size);
            assert_memory_equal(out.data, first.data, out.size);
            memset(decoded.samples, 0x55, sizeof decoded.samples);
            memset(decoded.holes, 0x55, sizeof decoded.holes);
            assert_false(trc_exact_decode_joint(exact, out.data, out.size, &decoded.plane));
            assert_memory_equal(decoded.samples, source.samples, pixels * sizeof(int32_t));
            assert_memory_equal(decoded.holes, source.holes, pixels);
        }
        trc_exact_destroy(exact);
    }
    trc_buffer_free(&first);
    trc_buffer_free(&out);
}

static void damaged_parts_stay_within_the_range(void **state) {
    (void)state;
    trc_buffer out = {0};
    int accepted = 0;
    for (uint32_t trial = 0; trial < 60; trial++) {
        dice d = {trial};
        paint(&d);
        trc_exact *exact = trc_exact_create(NULL, source.plane.width, source.plane.height);
        write_part(exact, 50, &out);
        for (int flip = 0; flip < 5; flip++) {
            out.data[between(&d, 0, (int)out.size - 1)] ^= (uint8_t)(1 << between(&d, 0, 7));
            if (trc_exact_decode_joint(exact, out.data, out.size, &decoded.plane))
                continue;
            accepted++;
            for (size_t i = 0; i < trc_plane_pixels(&source.plane); i++)
                assert_true(decoded.holes[i] ? decoded.holes[i] == 1 && !decoded.samples[i]
                                             : decoded.samples[i] >= source.plane.lowest &&
                                                   decoded.samples[i] <= source.plane.highest);
        }
        trc_exact_destroy(exact);
    }
    assert_true(accepted > 100);
    trc_buffer_free(&out);
}

/* The largest states and those beside a multiple of the frequency are the hardest to divide. */
static void division_in_floats_is_exact(void **state) {
    (void)state;
    dice d = {1};
    for (uint32_t trial = 0; trial < 64 * TRC_JOINT_SLOTS; trial++) {
        uint32_t frequency = 1 + trial % TRC_JOINT_SLOTS, states[TRC_JOINT_LANES];
        uint32_t expected[TRC_JOINT_LANES], ranges[TRC_JOINT_LANES];
        uint16_t words[TRC_JOINT_LANES];
        for (int i = 0; i < TRC_JOINT_LANES; i++) {
            uint32_t quotient = (1U << 21) - 1 - (roll(&d) >> between(&d, 12, 31));
            uint32_t rest = i % 2 ? roll(&d) % frequency : i % 4 ? 0 : frequency - 1;
            states[i] = quotient * frequency + rest;
            ranges[i] = frequency << 16;
            expected[i] = quotient * TRC_JOINT_SLOTS + rest;
        }
        assert_int_equal(trc_encode_tokens(states, ranges, words), 0);
        assert_memory_equal(states, expected, sizeof states);
    }
}

static uint16_t depth[AREA];

/* Codes `depth` as the next frame, checks that it returns, and gives the packet's tool. */
static trc_coding next_tool(terrace_encoder *encoder, terrace_decoder *decoder) {
    static uint16_t returned[AREA];
    terrace_frame frame = {.image = {.depth = depth, .depth_stride = MAX_SIDE * sizeof *depth}};
    terrace_packet packet;
    terrace_packet_info info;
    trc_packet header;
    assert_false(terrace_encode(encoder, &frame, &packet, NULL));
    assert_false(terrace_decode(decoder, packet.data, packet.size, &info, NULL));
    assert_false(terrace_decoder_frame(decoder, returned, frame.image.depth_stride));
    assert_memory_equal(returned, depth, sizeof depth);
    assert_false(trc_packet_read(packet.data, packet.size, &header, &info, NULL));
    return header.coding;
}

static void effort_1_is_joint_but_for_noise_and_still_scenes(void **state) {
    (void)state;
    terrace_stream_info info = {
        .format = {.width = MAX_SIDE, .height = MAX_SIDE, .type = TERRACE_U16}};
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    settings.effort = 1;
    terrace_encoder *encoder;
    terrace_decoder *decoder;
    assert_false(terrace_encoder_create(&info, &settings, &encoder, NULL));
    assert_false(terrace_decoder_create(NULL, &decoder, NULL));
    dice d = {1};
    for (int i = 0; i < AREA; i++)
        depth[i] = (uint16_t)(i % 50 ? 900 + i / 40 + between(&d, 0, 3) : 0);
    assert_int_equal(next_tool(encoder, decoder), TRC_CODING_JOINT);
    depth[AREA / 2]++;
    assert_int_equal(next_tool(encoder, decoder), TRC_CODING_EXACT);
    for (int i = 0; i < AREA; i++)
        depth[i] = (uint16_t)between(&d, 1, 1000);
    assert_int_equal(next_tool(encoder, decoder), TRC_CODING_EXACT);
    terrace_encoder_destroy(encoder);
    terrace_decoder_destroy(decoder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_level_writes_the_same_bytes_and_reads_them_back),
        cmocka_unit_test(damaged_parts_stay_within_the_range),
        cmocka_unit_test(division_in_floats_is_exact),
        cmocka_unit_test(effort_1_is_joint_but_for_noise_and_still_scenes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
