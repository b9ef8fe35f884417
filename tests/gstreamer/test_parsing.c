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

enum { VIEWS = 3, RIG_FRAMES = 12 };

/* View v of frame n is the numbered frame 100 * v + n. The second view of frame 5 is left out. */
static GByteArray *record_views(const GstVideoInfo *video) {
    terrace_stream_info infos[VIEWS];
    for (int v = 0; v < VIEWS; v++)
        infos[v] =
            (terrace_stream_info){{video->width, video->height, .type = TERRACE_U16},
                                  {true, 40, 40, .meaning = TERRACE_MEANING_LINEAR, .unit = 1},
                                  .fps_numerator = 25,
                                  .fps_denominator = 1};
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    settings.keyint = KEYINT;
    terrace_encoder *encoder;
    assert_int_equal(terrace_encoder_create_views(infos, VIEWS, &settings, &encoder, NULL), 0);
    GByteArray *bytes = g_byte_array_new();
    for (int n = 0; n < RIG_FRAMES; n++) {
        terrace_frame frames[VIEWS];
        terrace_packet packets[VIEWS];
        gpointer copies[VIEWS];
        for (int v = 0; v < VIEWS; v++) {
            g_autoptr(GstBuffer) frame = make_frame(video, 100 * v + n);
            gsize size;
            gst_buffer_extract_dup(frame, 0, video->size, &copies[v], &size);
            frames[v] = (terrace_frame){.image = {copies[v], .depth_stride = video->stride[0]}};
        }
        assert_int_equal(terrace_encode_views(encoder, frames, packets, NULL), TERRACE_OK);
        for (int v = 0; v < VIEWS; v++) {
            if (n != 5 || v != 1)
                g_byte_array_append(bytes, packets[v].data, packets[v].size);
            g_free(copies[v]);
        }
    }
    terrace_encoder_destroy(encoder);
    return bytes;
}

static void one_of_several_views_is_decoded(void **state G_GNUC_UNUSED) {
    GstVideoInfo video = video_of(GST_VIDEO_FORMAT_GRAY16_LE, 32, 24);
    g_autoptr(GByteArray) bytes = record_views(&video);
    g_autofree char *path = NULL;
    int file = g_file_open_tmp(NULL, &path, NULL);
    assert_int_equal(write(file, bytes->data, bytes->len), bytes->len);
    close(file);
    for (int chosen = -1; chosen < VIEWS; chosen++) {
        g_autofree char *line =
            g_strdup_printf("filesrc location=\"%s\" ! terraceparse ! terracedec view=%d ! "
                            "appsink name=sink sync=false max-buffers=1",
                            path, chosen);
        g_autoptr(GstElement) pipeline = gst_parse_launch(line, NULL);
        g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
        gst_element_set_state(pipeline, GST_STATE_PLAYING);
        for (int step = 0; step <= RIG_FRAMES; step++) {
            int n = step < RIG_FRAMES ? step : 3;
            if (chosen > 0 && n >= 5 && n < KEYINT)
                continue;
            if (step == RIG_FRAMES)
                assert_true(gst_element_seek_simple(pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                                    n * PERIOD));
            g_autoptr(GstSample) sample = NULL;
            g_signal_emit_by_name(sink, "try-pull-sample", PATIENCE, &sample);
            assert_non_null(sample);
            GstBuffer *frame = gst_buffer_ref(gst_sample_get_buffer(sample));
            assert_int_equal(GST_BUFFER_PTS(frame), n * PERIOD);
            expect_frame(frame, &video, 100 * MAX(chosen, 0) + n);
        }
        assert_int_equal(count_messages(pipeline, GST_MESSAGE_WARNING) > 0, chosen != 0);
        gst_element_set_state(pipeline, GST_STATE_NULL);
    }
    unlink(path);
}

int main(void) {
    load_plugin();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_of_several_views_is_decoded),
        cmocka_unit_test(joined_files_seek_to_the_frame),
        cmocka_unit_test(the_decoder_refuses_bytes_that_are_not_parsed),
        cmocka_unit_test(damage_costs_only_the_frames_that_depend_on_it),
        cmocka_unit_test(the_type_finder_wants_a_sound_packet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
