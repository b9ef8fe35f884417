/* The helpers of support.h. */
#include "tests/gstreamer/support.h"

void load_plugin(void) {
    g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    gst_init(NULL, NULL);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *ours = g_build_filename(folder, "../../libgstterrace.so", NULL);
    const char *paths[] = {ours, GST_PLUGINS "/libgstcoreelements.so", GST_PLUGINS "/libgstapp.so"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        GError *error = NULL;
        GstPlugin *plugin = gst_plugin_load_file(paths[i], &error);
        if (!plugin)
            g_error("%s", error->message);
        gst_object_unref(plugin);
    }
}

GstVideoInfo video_of(GstVideoFormat format, int width, int height) {
    GstVideoInfo video;
    gst_video_info_set_format(&video, format, width, height);
    video.fps_n = GST_SECOND / PERIOD;
    return video;
}

GstBuffer *make_frame(const GstVideoInfo *video, int number) {
    uint8_t *data = g_malloc0(video->size);
    g_autoptr(GRand) noise = g_rand_new_with_seed(number);
    for (int y = 0; y < video->height; y++)
        for (int x = 0; x < video->width; x++) {
            uint8_t *row = data + y * video->stride[0];
            int value = 3000 + 9 * y + x + g_rand_int_range(noise, 0, 32);
            if (GST_VIDEO_INFO_FORMAT(video) == GST_VIDEO_FORMAT_GRAY8)
                row[x] = value;
            else if (GST_VIDEO_INFO_FORMAT(video) == GST_VIDEO_FORMAT_GRAY16_LE)
                GST_WRITE_UINT16_LE(row + 2 * x, value);
            else
                GST_WRITE_UINT16_BE(row + 2 * x, value);
        }
    GstBuffer *frame = gst_buffer_new_wrapped(data, video->size);
    GST_BUFFER_PTS(frame) = number * PERIOD;
    GST_BUFFER_DURATION(frame) = PERIOD;
    return frame;
}

void expect_frame(GstBuffer *frame, const GstVideoInfo *video, int number) {
    assert_non_null(frame);
    assert_int_equal(gst_buffer_get_size(frame), video->size);
    g_autoptr(GstBuffer) wanted = make_frame(video, number);
    GstMapInfo bytes;
    assert_true(gst_buffer_map(wanted, &bytes, GST_MAP_READ));
    size_t row_bytes = video->width * GST_VIDEO_INFO_COMP_PSTRIDE(video, 0);
    for (size_t at = 0; at < video->size; at += video->stride[0])
        assert_int_equal(gst_buffer_memcmp(frame, at, bytes.data + at, row_bytes), 0);
    gst_buffer_unmap(wanted, &bytes);
    gst_buffer_unref(frame);
}

GstHarness *open_harness(const char *line, const GstVideoInfo *video) {
    GstHarness *harness = gst_harness_new_parse(line);
    g_autoptr(GstBus) bus = gst_bus_new();
    gst_element_set_bus(harness->element, bus);
    if (video)
        gst_harness_set_src_caps(harness, gst_video_info_to_caps(video));
    return harness;
}

void close_harness(GstHarness *harness) {
    /* Messages refer to the element, which refers to the bus. */
    gst_bus_set_flushing(GST_ELEMENT_BUS(harness->element), TRUE);
    gst_harness_teardown(harness);
}

int count_messages(GstElement *element, GstMessageType type) {
    int count = 0;
    for (GstMessage *message; (message = gst_bus_pop_filtered(element->bus, type)); count++)
        gst_message_unref(message);
    return count;
}

GstBuffer *pass_frame(GstHarness *harness, const GstVideoInfo *video, int number) {
    assert_int_equal(gst_harness_push(harness, make_frame(video, number)), GST_FLOW_OK);
    assert_int_equal(gst_harness_buffers_in_queue(harness), 1);
    return gst_harness_try_pull(harness);
}

int count_key_requests(GstHarness *harness) {
    int count = 0;
    for (GstEvent *event; (event = gst_harness_try_pull_upstream_event(harness));) {
        count += gst_video_event_is_force_key_unit(event);
        gst_event_unref(event);
    }
    return count;
}
