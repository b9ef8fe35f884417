/* terraceenc and terracedec, a buffer at a time. */
#include "tests/gstreamer/support.h"

#define SMALL video_of(GST_VIDEO_FORMAT_GRAY16_LE, 64, 48)

static terrace_packet_info pass_and_probe(GstHarness *encoder, int number) {
    GstVideoInfo video = SMALL;
    g_autoptr(GstBuffer) packet = pass_frame(encoder, &video, number);
    GstMapInfo bytes;
    terrace_packet_info info;
    assert_true(gst_buffer_map(packet, &bytes, GST_MAP_READ));
    assert_int_equal(terrace_probe(bytes.data, bytes.size, &info, NULL), TERRACE_OK);
    gst_buffer_unmap(packet, &bytes);
    assert_int_equal(GST_BUFFER_FLAG_IS_SET(packet, GST_BUFFER_FLAG_DELTA_UNIT), !info.key);
    assert_int_equal(GST_BUFFER_FLAG_IS_SET(packet, GST_BUFFER_FLAG_GAP), info.dropped);
    assert_int_equal(info.tags.timestamp, number * PERIOD);
    return info;
}

static void set(GstHarness *harness, const char *name, const char *value) {
    g_autoptr(GstElement) encoder = gst_harness_find_element(harness, "terraceenc");
    gst_util_set_object_arg(G_OBJECT(encoder), name, value);
}

static void frames_and_times_return_through_changes_of_format(void **state G_GNUC_UNUSED) {
    const char *lines[] = {"terraceenc ! terracedec", "terraceenc ! terraceparse ! terracedec"};
    GstVideoInfo videos[] = {SMALL, video_of(GST_VIDEO_FORMAT_GRAY16_LE, 33, 7),
                             video_of(GST_VIDEO_FORMAT_GRAY8, 33, 7),
                             video_of(GST_VIDEO_FORMAT_GRAY16_BE, 35, 9)};
    for (int line = 0; line < 2; line++) {
        GstHarness *harness = open_harness(lines[line], NULL);
        for (int number = 0; number < 12; number++) {
            GstVideoInfo video = videos[number / 3];
            if (number % 3 == 0)
                gst_harness_set_src_caps(harness, gst_video_info_to_caps(&video));
            GstBuffer *frame = pass_frame(harness, &video, 100 + 2 * number);
            assert_int_equal(GST_BUFFER_PTS(frame), (100 + 2 * number) * PERIOD);
            if (number >= 9)
                video = video_of(GST_VIDEO_FORMAT_GRAY16_LE, 35, 9);
            expect_frame(frame, &video, 100 + 2 * number);
        }
        assert_int_equal(gst_harness_query_latency(harness), 2 * PERIOD);
        close_harness(harness);
    }
}

static void the_decoder_gives_the_byte_order_that_is_asked_for(void **state G_GNUC_UNUSED) {
    GstVideoInfo in = SMALL, out = video_of(GST_VIDEO_FORMAT_GRAY16_BE, 64, 48);
    GstHarness *harness = open_harness("terraceenc ! terracedec", &in);
    gst_harness_set_sink_caps_str(harness, "video/x-raw,format=GRAY16_BE");
    expect_frame(pass_frame(harness, &in, 0), &out, 0);
    close_harness(harness);
}

static void properties_reach_the_stream(void **state G_GNUC_UNUSED) {
    GstVideoInfo video = SMALL;
    GstHarness *encoder = open_harness(
        "terraceenc keyint=3 holes=none max-value=4095 unit=0.001 fx=50 fy=51 cx=32", &video);
    terrace_packet_info exact = pass_and_probe(encoder, 0);
    assert_int_equal(exact.stream.format.holes, TERRACE_HOLES_NONE);
    assert_int_equal(exact.stream.format.max_value, 4095);
    assert_int_equal(exact.stream.camera.meaning, TERRACE_MEANING_LINEAR);
    assert_true(exact.stream.camera.has_intrinsics && exact.stream.camera.fy == 51);
    for (int number = 1; number < 5; number++) {
        set(encoder, "keyint", "3"); /* the same value starts no key frame */
        assert_int_equal(pass_and_probe(encoder, number).key, number == 3);
    }
    set(encoder, "max-error", "16");
    terrace_packet_info bounded = pass_and_probe(encoder, 5);
    assert_true(bounded.key && bounded.frame_number == 5 && bounded.size < exact.size / 2);
    close_harness(encoder);
}

static void bad_settings_stop_a_start_but_not_a_run(void **state G_GNUC_UNUSED) {
    GstVideoInfo video = SMALL;
    GstHarness *encoder = open_harness("terraceenc max-error=2 bitrate=100", &video);
    assert_int_equal(gst_harness_push(encoder, make_frame(&video, 0)), GST_FLOW_ERROR);
    assert_int_equal(count_messages(encoder->element, GST_MESSAGE_ERROR), 1);
    set(encoder, "bitrate", "0");
    assert_true(pass_and_probe(encoder, 1).key);
    set(encoder, "bitrate", "100");
    assert_false(pass_and_probe(encoder, 2).key);
    assert_int_equal(gst_harness_push(encoder, gst_buffer_new_allocate(NULL, 9, NULL)),
                     GST_FLOW_OK);
    assert_int_equal(count_messages(encoder->element, GST_MESSAGE_WARNING), 2);
    close_harness(encoder);
}

static void the_bitrate_changes_without_a_key_frame(void **state G_GNUC_UNUSED) {
    GstVideoInfo video = SMALL;
    GstHarness *encoder = open_harness("terraceenc bitrate=200 keyint=1000", &video);
    double kilobits[3] = {0}; /* in each two seconds */
    for (int number = 0; number < 150; number++) {
        if (number == 50)
            set(encoder, "bitrate", "50");
        terrace_packet_info info = pass_and_probe(encoder, number);
        assert_int_equal(info.key, number == 0);
        kilobits[number / 50] += info.size * 8e-3;
    }
    assert_in_range(kilobits[0], 200, 420);
    assert_in_range(kilobits[2], 50, 105);
    close_harness(encoder);
}

static void markers_reach_the_stream(void **state G_GNUC_UNUSED) {
    GstVideoInfo video = SMALL;
    GstHarness *encoder = open_harness("terraceenc nodata=<65535>", &video);
    terrace_packet_info info = pass_and_probe(encoder, 0);
    assert_true(info.stream.nodata_count == 1 && info.stream.nodata[0] == 65535);
    close_harness(encoder);
}

static void a_dropped_frame_is_a_gap_after_decoding(void **state G_GNUC_UNUSED) {
    GstVideoInfo video = SMALL;
    GstHarness *harness = open_harness("terraceenc bitrate=10 ! terraceparse ! terracedec", &video);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int gaps = 0;
    for (int number = 0; number < 20; number++) {
        GstBuffer *holed = make_frame(&video, number); /* scattered holes outweigh the bitrate */
        for (size_t at = 0; at < video.size; at += 2)
            if (g_rand_boolean(random))
                gst_buffer_memset(holed, at, 0, 2);
        assert_int_equal(gst_harness_push(harness, holed), GST_FLOW_OK);
        g_autoptr(GstBuffer) frame = gst_harness_try_pull(harness);
        assert_non_null(frame);
        gaps += GST_BUFFER_FLAG_IS_SET(frame, GST_BUFFER_FLAG_GAP);
    }
    assert_true(gaps > 0);
    close_harness(harness);
}

static void a_request_from_either_side_gives_a_key_frame(void **state G_GNUC_UNUSED) {
    GstVideoInfo video = SMALL;
    GstHarness *encoder = open_harness("terraceenc keyint=32", &video);
    GstClockTime now = GST_CLOCK_TIME_NONE;
    for (int number = 0; number < 8; number++) {
        if (number == 3)
            gst_harness_push_upstream_event(
                encoder, gst_video_event_new_upstream_force_key_unit(now, TRUE, 1));
        if (number == 6)
            gst_harness_push_event(
                encoder, gst_video_event_new_downstream_force_key_unit(now, now, now, TRUE, 2));
        assert_int_equal(pass_and_probe(encoder, number).key, number % 3 == 0);
    }
    close_harness(encoder);
}

/* Flips a bit, cuts the packet short, or empties it. */
static void damage(GstBuffer *packet, GRand *random) {
    int at = g_rand_int_range(random, 0, (int)gst_buffer_get_size(packet));
    int kind = g_rand_int_range(random, 0, 4);
    uint8_t byte;
    gst_buffer_extract(packet, at, &byte, 1);
    byte ^= 1 << at % 8;
    gst_buffer_fill(packet, at, &byte, 1);
    if (kind < 2)
        gst_buffer_set_size(packet, kind * at);
}

/* Each round of ten frames has a key frame, a damaged packet, and then frames that depend on it. */
static void damage_gives_a_warning_a_request_and_recovery(void **state G_GNUC_UNUSED) {
    GstVideoInfo video = SMALL;
    GstHarness *encoder = open_harness("terraceenc keyint=10", &video);
    GstHarness *decoder = open_harness("terracedec", NULL);
    gst_harness_set_src_caps_str(decoder, "video/x-terrace,parsed=true");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 30; round++) {
        int damaged = g_rand_int_range(random, 1, 7);
        for (int i = 0; i < 10; i++) {
            GstBuffer *packet = pass_frame(encoder, &video, 10 * round + i);
            if (i == damaged)
                damage(packet, random);
            assert_int_equal(gst_harness_push(decoder, packet), GST_FLOW_OK);
            GstBuffer *frame = gst_harness_try_pull(decoder);
            assert_int_equal(frame != NULL, i < damaged);
            if (!frame)
                continue;
            if (round)
                assert_int_equal(GST_BUFFER_IS_DISCONT(frame), i == 0);
            expect_frame(frame, &video, 10 * round + i);
        }
        assert_int_equal(count_messages(decoder->element, GST_MESSAGE_WARNING), 1);
        assert_in_range(count_key_requests(decoder), 1, 3);
    }
    close_harness(encoder);
    close_harness(decoder);
}

static void the_decoder_keeps_to_its_limits(void **state G_GNUC_UNUSED) {
    GstVideoInfo video = SMALL;
    GstHarness *harness = open_harness("terraceenc ! terracedec max-pixels=1000", &video);
    assert_int_equal(gst_harness_push(harness, make_frame(&video, 0)), GST_FLOW_OK);
    assert_int_equal(gst_harness_buffers_in_queue(harness), 0);
    assert_int_equal(count_messages(harness->element, GST_MESSAGE_WARNING), 1);
    close_harness(harness);
}

int main(void) {
    load_plugin();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_and_times_return_through_changes_of_format),
        cmocka_unit_test(the_decoder_gives_the_byte_order_that_is_asked_for),
        cmocka_unit_test(properties_reach_the_stream),
        cmocka_unit_test(bad_settings_stop_a_start_but_not_a_run),
        cmocka_unit_test(the_bitrate_changes_without_a_key_frame),
        cmocka_unit_test(markers_reach_the_stream),
        cmocka_unit_test(a_dropped_frame_is_a_gap_after_decoding),
        cmocka_unit_test(a_request_from_either_side_gives_a_key_frame),
        cmocka_unit_test(damage_gives_a_warning_a_request_and_recovery),
        cmocka_unit_test(the_decoder_keeps_to_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
