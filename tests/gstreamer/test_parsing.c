/* terraceparse and the type finder, on files and on bytes in pieces. */
#include <gst/base/gsttypefindhelper.h>
#include <unistd.h>

#include "tests/gstreamer/support.h"

enum { FRAMES = 40, KEYINT = 8 };
/* Only a fault makes a test wait this long. */
#define PATIENCE (120 * GST_SECOND)
/* A recording is larger than one of the index's reads. */
#define VIDEO video_of(GST_VIDEO_FORMAT_GRAY16_LE, 240, 160)

typedef struct {
    GByteArray *bytes;
    size_t starts[FRAMES];
} recording;

/* Its timestamps start far from 0, as a camera's do. */
static recording record(void) {
    GstVideoInfo video = VIDEO;
    GstHarness *encoder = open_harness("terraceenc keyint=8", &video);
    recording made = {.bytes = g_byte_array_new()};
    for (int number = 0; number < FRAMES; number++) {
        g_autoptr(GstBuffer) packet = pass_frame(encoder, &video, 1000 + number);
        size_t start = made.starts[number] = made.bytes->len, size = gst_buffer_get_size(packet);
        g_byte_array_set_size(made.bytes, start + size);
        gst_buffer_extract(packet, 0, made.bytes->data + start, size);
    }
    close_harness(encoder);
    return made;
}

/* Checks the frame at this place in a row of recordings. */
static void expect_place(GstBuffer *frame, int place) {
    GstVideoInfo video = VIDEO;
    assert_non_null(frame);
    assert_int_equal(GST_BUFFER_PTS(frame), place * PERIOD);
    expect_frame(frame, &video, 1000 + place % FRAMES);
}

static void expect_next(GstElement *sink, int place) {
    g_autoptr(GstSample) sample = NULL;
    g_signal_emit_by_name(sink, "try-pull-sample", PATIENCE, &sample);
    assert_non_null(sample);
    expect_place(gst_buffer_ref(gst_sample_get_buffer(sample)), place);
}

static void joined_files_seek_to_the_frame(void **state G_GNUC_UNUSED) {
    g_autoptr(GByteArray) bytes = record().bytes;
    g_autofree char *path = NULL;
    int file = g_file_open_tmp(NULL, &path, NULL);
    for (int copy = 0; copy < 2; copy++)
        assert_int_equal(write(file, bytes->data, bytes->len), bytes->len);
    close(file);
    const char *between[] = {"", "typefind !", "queue !"}; /* a queue cannot be pulled from */
    for (int i = 0; i < 3; i++) {
        g_autofree char *line =
            g_strdup_printf("filesrc location=\"%s\" ! %s terraceparse ! terracedec ! "
                            "appsink name=sink sync=false max-buffers=1",
                            path, between[i]);
        g_autoptr(GstElement) pipeline = gst_parse_launch(line, NULL);
        g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
        gst_element_set_state(pipeline, GST_STATE_PLAYING);
        expect_next(sink, 0);
        const int places[] = {61, 3, 40, 78, 39, 0, 16};
        for (size_t k = 0; k < G_N_ELEMENTS(places); k++) {
            assert_true(gst_element_seek_simple(pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                                places[k] * PERIOD));
            expect_next(sink, places[k]);
            expect_next(sink, places[k] + 1);
        }
        gint64 duration;
        assert_true(gst_element_query_duration(pipeline, GST_FORMAT_TIME, &duration));
        if (i < 2)
            assert_int_equal(duration, 2 * FRAMES * PERIOD);
        assert_int_equal(count_messages(pipeline, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR), 0);
        gst_element_set_state(pipeline, GST_STATE_NULL);
    }
    unlink(path);
}

static void start_bytes(GstHarness *harness) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_BYTES);
    gst_harness_push_event(harness, gst_event_new_segment(&segment));
}

static void the_decoder_refuses_bytes_that_are_not_parsed(void **state G_GNUC_UNUSED) {
    GstHarness *harness = open_harness("terracedec", NULL);
    start_bytes(harness);
    assert_true(count_messages(harness->element, GST_MESSAGE_ERROR) > 0);
    close_harness(harness);
}

/* The bytes start inside frame 2, hold frame 19 twice, are damaged in 27, and end inside 39. */
static void damage_costs_only_the_frames_that_depend_on_it(void **state G_GNUC_UNUSED) {
    recording made = record();
    g_autoptr(GByteArray) whole = made.bytes, bytes = g_byte_array_new();
    whole->data[made.starts[27] + 50] ^= 1;
    g_byte_array_append(bytes, whole->data + made.starts[2] + 9,
                        made.starts[20] - made.starts[2] - 9);
    g_byte_array_append(bytes, whole->data + made.starts[19], whole->len - made.starts[19] - 9);

    GstHarness *harness = open_harness("terraceparse ! terracedec", NULL);
    start_bytes(harness);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t at = 0, size; at < bytes->len; at += size) {
        size = g_rand_int_range(random, 1, 2 << g_rand_int_range(random, 0, 16));
        size = MIN(size, bytes->len - at);
        assert_int_equal(gst_harness_push(harness, gst_buffer_new_memdup(bytes->data + at, size)),
                         GST_FLOW_OK);
    }
    gst_harness_push_event(harness, gst_event_new_eos());
    GstVideoInfo video = VIDEO;
    for (int number = KEYINT; number < FRAMES - 1; number = number == 26 ? 32 : number + 1) {
        GstBuffer *frame = gst_harness_try_pull(harness);
        assert_non_null(frame);
        assert_int_equal(GST_BUFFER_PTS(frame), (number - KEYINT) * PERIOD);
        expect_frame(frame, &video, 1000 + number);
    }
    assert_int_equal(gst_harness_buffers_in_queue(harness), 0);
    /* The parser warns at both ends and at the damage, and the decoder after the damage. */
    assert_int_equal(count_messages(harness->element, GST_MESSAGE_WARNING), 4);
    assert_true(count_key_requests(harness) > 0);
    close_harness(harness);
}

static void the_type_finder_wants_a_sound_packet(void **state G_GNUC_UNUSED) {
    g_autoptr(GByteArray) bytes = record().bytes;
    g_autoptr(GstCaps) caps = gst_type_find_helper_for_data(NULL, bytes->data, bytes->len, NULL);
    assert_non_null(caps);
    assert_string_equal(gst_structure_get_name(gst_caps_get_structure(caps, 0)), "video/x-terrace");
    bytes->data[1] ^= 1;
    assert_null(gst_type_find_helper_for_data(NULL, bytes->data, bytes->len, NULL));
}

int main(void) {
    load_plugin();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_files_seek_to_the_frame),
        cmocka_unit_test(the_decoder_refuses_bytes_that_are_not_parsed),
        cmocka_unit_test(damage_costs_only_the_frames_that_depend_on_it),
        cmocka_unit_test(the_type_finder_wants_a_sound_packet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
