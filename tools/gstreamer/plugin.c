/* The plugin's entry point, its type finder, and the helpers of plugin.h. */
#include "tools/gstreamer/plugin.h"

#define ASSUMED_FPS 30
/* The type finder verifies a first packet of up to this many bytes. */
#define MAX_TYPE_FIND_BYTES (1 << 16)

void describe_element(GstElementClass *element, const char *name, const char *classification,
                      const char *description, const char *sink_caps, const char *source_caps) {
    gst_element_class_set_static_metadata(element, name, classification, description,
                                          "The terrace project");
    GstStaticPadTemplate pads[] = {
        GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS(sink_caps)),
        GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS(source_caps))};
    for (size_t i = 0; i < G_N_ELEMENTS(pads); i++) {
        gst_element_class_add_static_pad_template(element, &pads[i]);
        gst_static_caps_cleanup(&pads[i].static_caps);
    }
}

GstClockTime frame_period(uint32_t fps_numerator, uint32_t fps_denominator) {
    if (!fps_numerator || !fps_denominator)
        return GST_SECOND / ASSUMED_FPS;
    return gst_util_uint64_scale(GST_SECOND, fps_denominator, fps_numerator);
}

void caps_frame_rate(const terrace_stream_info *stream, int *numerator, int *denominator) {
    bool usable =
        stream->fps_denominator && MAX(stream->fps_numerator, stream->fps_denominator) <= G_MAXINT;
    *numerator = usable ? (int)stream->fps_numerator : 0;
    *denominator = usable ? (int)stream->fps_denominator : 1;
}

void swap_bytes(const GstVideoFrame *frame, uint8_t *to) {
    const uint8_t *from = GST_VIDEO_FRAME_PLANE_DATA(frame, 0);
    size_t stride = GST_VIDEO_FRAME_PLANE_STRIDE(frame, 0);
    size_t row_bytes = 2 * (size_t)GST_VIDEO_FRAME_WIDTH(frame);
    for (int y = 0; y < GST_VIDEO_FRAME_HEIGHT(frame); y++)
        for (size_t i = y * stride; i < y * stride + row_bytes; i += 2) {
            uint8_t first = from[i];
            to[i] = from[i + 1];
            to[i + 1] = first;
        }
}

/* A right checksum is certain. A larger packet, of which only the length is checked, is likely. */
static void find_type(GstTypeFind *find, gpointer unused G_GNUC_UNUSED) {
    terrace_packet_info info = {.size = 1};
    terrace_status status = TERRACE_ERROR_TRUNCATED;
    while (status == TERRACE_ERROR_TRUNCATED && info.size <= MAX_TYPE_FIND_BYTES) {
        const uint8_t *data = gst_type_find_peek(find, 0, info.size);
        if (!data)
            break;
        status = terrace_probe(data, info.size, &info, NULL);
    }
    if (status == TERRACE_OK)
        gst_type_find_suggest_empty_simple(find, GST_TYPE_FIND_MAXIMUM, STREAM_CAPS);
    else if (status == TERRACE_ERROR_TRUNCATED && info.size > MAX_TYPE_FIND_BYTES)
        gst_type_find_suggest_empty_simple(find, GST_TYPE_FIND_LIKELY, STREAM_CAPS);
}

static gboolean register_features(GstPlugin *plugin) {
    GstCaps *caps = gst_caps_new_empty_simple(STREAM_CAPS);
    bool registered =
        gst_type_find_register(plugin, STREAM_CAPS, GST_RANK_PRIMARY, find_type, "trc", caps, NULL,
                               NULL) &&
        gst_element_register(plugin, "terraceenc", GST_RANK_PRIMARY, gst_terrace_enc_get_type()) &&
        gst_element_register(plugin, "terraceparse", GST_RANK_PRIMARY + 1,
                             gst_terrace_parse_get_type()) &&
        gst_element_register(plugin, "terracedec", GST_RANK_PRIMARY, gst_terrace_dec_get_type());
    gst_caps_unref(caps);
    return registered;
}

#define PACKAGE "terrace"
#define VERSION                                                                                    \
    G_STRINGIFY(TERRACE_VERSION_MAJOR)                                                             \
    "." G_STRINGIFY(TERRACE_VERSION_MINOR) "." G_STRINGIFY(TERRACE_VERSION_PATCH)
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, terrace, "The terrace depth-map codec",
                  register_features, VERSION, "BSD", PACKAGE, "Unknown package origin")
