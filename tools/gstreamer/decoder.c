/* terracedec: a packet in, a raw depth frame out. A packet that does not decode gives no frame. */
#include "tools/gstreamer/properties.h"

/* The default time between requests for a key frame. A shorter one recovers sooner from a lost
 * request, and costs more key frames on a link with a long round trip. */
#define KEY_REQUEST_INTERVAL (100 * GST_MSECOND)

G_DECLARE_FINAL_TYPE(GstTerraceDec, gst_terrace_dec, GST, TERRACE_DEC, GstVideoDecoder)

struct _GstTerraceDec {
    GstVideoDecoder parent;
    element_options options; /* guarded by the object lock */
    terrace_decoder *decoder;
    GstVideoCodecState *input;  /* NULL without caps, which RTP may lose and packets do not need */
    GstVideoCodecState *output; /* NULL until a frame decodes under the present input caps */
    terrace_stream_info stream; /* what `output` was made for */
    int view;                   /* as the property was at the start */
    bool interrupted;           /* the last packet gave no frame */
};

G_DEFINE_TYPE(GstTerraceDec, gst_terrace_dec, GST_TYPE_VIDEO_DECODER)

static void set_property(GObject *object, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED) {
    GST_OBJECT_LOCK(object);
    set_option(&GST_TERRACE_DEC(object)->options, id, value);
    GST_OBJECT_UNLOCK(object);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED) {
    GST_OBJECT_LOCK(object);
    get_option(&GST_TERRACE_DEC(object)->options, id, value);
    GST_OBJECT_UNLOCK(object);
}

static gboolean start(GstVideoDecoder *base) {
    GstTerraceDec *self = GST_TERRACE_DEC(base);
    GST_OBJECT_LOCK(self);
    terrace_settings settings = self->options.settings;
    self->view = self->options.view;
    GST_OBJECT_UNLOCK(self);
    terrace_error error;
    if (terrace_decoder_create(&settings.limits, &self->decoder, &error)) {
        GST_ELEMENT_ERROR(self, LIBRARY, INIT, ("%s", error.message), (NULL));
        return FALSE;
    }
    terrace_decoder_set_threads(self->decoder, settings.threads);
    self->interrupted = false;
    return TRUE;
}

static void forget_formats(GstTerraceDec *self) {
    g_clear_pointer(&self->input, gst_video_codec_state_unref);
    g_clear_pointer(&self->output, gst_video_codec_state_unref);
}

static gboolean stop(GstVideoDecoder *base) {
    GstTerraceDec *self = GST_TERRACE_DEC(base);
    g_clear_pointer(&self->decoder, terrace_decoder_destroy);
    forget_formats(self);
    return TRUE;
}

static gboolean set_format(GstVideoDecoder *base, GstVideoCodecState *state) {
    GstTerraceDec *self = GST_TERRACE_DEC(base);
    forget_formats(self);
    self->input = gst_video_codec_state_ref(state);
    return TRUE;
}

static gboolean sink_event(GstVideoDecoder *base, GstEvent *event) {
    const GstSegment *segment = NULL;
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT)
        gst_event_parse_segment(event, &segment);
    if (segment && segment->format == GST_FORMAT_BYTES && !GST_TERRACE_DEC(base)->input) {
        GST_ELEMENT_ERROR(base, STREAM, FORMAT,
                          ("the input is not cut into packets; put terraceparse first"), (NULL));
        gst_event_unref(event);
        return FALSE;
    }
    return GST_VIDEO_DECODER_CLASS(gst_terrace_dec_parent_class)->sink_event(base, event);
}

/* Sixteen bits keep the machine's byte order, unless downstream takes only the other. */
static GstVideoFormat choose_format(GstVideoDecoder *base, terrace_sample_type type) {
    if (type == TERRACE_U8)
        return GST_VIDEO_FORMAT_GRAY8;
    g_autoptr(GstCaps) native = gst_caps_new_simple(
        "video/x-raw", "format", G_TYPE_STRING, gst_video_format_to_string(NATIVE_GRAY16), NULL);
    g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(GST_VIDEO_DECODER_SRC_PAD(base), native);
    if (!gst_caps_is_empty(taken))
        return NATIVE_GRAY16;
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? GST_VIDEO_FORMAT_GRAY16_BE
                                           : GST_VIDEO_FORMAT_GRAY16_LE;
}

/* Any key frame may change the format, whatever the caps say. */
static bool follow_stream(GstTerraceDec *self, const terrace_stream_info *stream) {
    const terrace_format *format = &stream->format, *last = &self->stream.format;
    if (self->output && format->width == last->width && format->height == last->height &&
        format->type == last->type && stream->fps_numerator == self->stream.fps_numerator &&
        stream->fps_denominator == self->stream.fps_denominator)
        return true;
    GstVideoDecoder *base = GST_VIDEO_DECODER(self);
    g_clear_pointer(&self->output, gst_video_codec_state_unref);
    self->stream = *stream;
    self->output = gst_video_decoder_set_output_state(base, choose_format(base, format->type),
                                                      format->width, format->height, self->input);
    if (!self->output)
        return false;
    GstVideoInfo *video = &self->output->info;
    if (stream->fps_numerator)
        caps_frame_rate(stream, &video->fps_n, &video->fps_d);
    /* No frame is held back, but a decoder that keeps up may take a frame's time over each. */
    GstClockTime latency = frame_period(video->fps_n, video->fps_d);
    gst_video_decoder_set_latency(base, latency, latency);
    return true;
}

static GstFlowReturn fill_frame(GstTerraceDec *self, GstVideoCodecFrame *frame,
                                const terrace_packet_info *info) {
    if (info->stream.format.type != TERRACE_U8 && info->stream.format.type != TERRACE_U16) {
        GST_ELEMENT_ERROR(
            self, STREAM, FORMAT,
            ("the stream holds %s, which GStreamer's raw video cannot",
             info->stream.format.type == TERRACE_F32 ? "floats" : "signed or 32-bit integers"),
            (NULL));
        return GST_FLOW_ERROR;
    }
    if (!follow_stream(self, &info->stream))
        return GST_FLOW_NOT_NEGOTIATED;
    GstFlowReturn flow = gst_video_decoder_allocate_output_frame(GST_VIDEO_DECODER(self), frame);
    if (flow != GST_FLOW_OK)
        return flow;
    GstVideoFrame pixels;
    if (!gst_video_frame_map(&pixels, &self->output->info, frame->output_buffer, GST_MAP_WRITE)) {
        GST_ELEMENT_ERROR(self, RESOURCE, WRITE, ("cannot map a frame"), (NULL));
        return GST_FLOW_ERROR;
    }
    uint8_t *depth = GST_VIDEO_FRAME_PLANE_DATA(&pixels, 0);
    terrace_status status =
        terrace_decoder_frame(self->decoder, depth, GST_VIDEO_FRAME_PLANE_STRIDE(&pixels, 0));
    if (info->stream.format.type == TERRACE_U16 && GST_VIDEO_FRAME_FORMAT(&pixels) != NATIVE_GRAY16)
        swap_bytes(&pixels, depth);
    gst_video_frame_unmap(&pixels);
    if (status) {
        GST_ELEMENT_ERROR(self, STREAM, DECODE, ("%s", terrace_status_text(status)), (NULL));
        return GST_FLOW_ERROR;
    }
    if (info->dropped)
        GST_BUFFER_FLAG_SET(frame->output_buffer, GST_BUFFER_FLAG_GAP);
    if (self->interrupted)
        GST_BUFFER_FLAG_SET(frame->output_buffer, GST_BUFFER_FLAG_DISCONT);
    self->interrupted = false;
    return GST_FLOW_OK;
}

/* Decodes a buffer's packets as far as the chosen view. *info is the last one that was looked at.
 */
static terrace_status decode_views(GstTerraceDec *self, const GstMapInfo *bytes,
                                   terrace_packet_info *info, terrace_error *error) {
    int view = MAX(self->view, 0);
    for (size_t at = 0;; at += info->size) {
        const uint8_t *data = bytes->data + at;
        size_t size = bytes->size - at;
        terrace_status status = terrace_probe(data, size, info, error);
        if (!status && info->view <= view)
            status = terrace_decode(self->decoder, data, size, info, error);
        if (status || info->view >= view || info->size == size)
            return status;
    }
}

static bool check_view(GstTerraceDec *self, int view_count) {
    if (self->view >= view_count) {
        GST_ELEMENT_ERROR(self, STREAM, DECODE,
                          ("the stream has no view %d; the last is %d", self->view, view_count - 1),
                          (NULL));
        return false;
    }
    if (self->view < 0 && view_count > 1) {
        GST_ELEMENT_WARNING(
            self, STREAM, DECODE,
            ("only the first of %d views is decoded; the view property chooses one", view_count),
            (NULL));
        self->view = 0;
    }
    return true;
}

static GstFlowReturn handle_frame(GstVideoDecoder *base, GstVideoCodecFrame *frame) {
    GstTerraceDec *self = GST_TERRACE_DEC(base);
    terrace_packet_info info;
    terrace_error error = {"an empty or unreadable buffer"};
    terrace_status status = TERRACE_ERROR_TRUNCATED;
    GstMapInfo bytes;
    if (gst_buffer_map(frame->input_buffer, &bytes, GST_MAP_READ)) {
        if (bytes.size)
            status = decode_views(self, &bytes, &info, &error);
        gst_buffer_unmap(frame->input_buffer, &bytes);
    }
    if (status) {
        /* One warning covers the frames that are lost with this one. */
        if (!self->interrupted || status != TERRACE_ERROR_MISSING_REFERENCE)
            GST_ELEMENT_WARNING(self, STREAM, DECODE, ("%s", error.message), (NULL));
        self->interrupted = true;
        gst_video_decoder_request_sync_point(base, frame, 0);
        return gst_video_decoder_drop_frame(base, frame);
    }
    GstFlowReturn flow = check_view(self, info.view_count) ? GST_FLOW_OK : GST_FLOW_ERROR;
    if (flow == GST_FLOW_OK && info.view == MAX(self->view, 0) &&
        (flow = fill_frame(self, frame, &info)) == GST_FLOW_OK)
        return gst_video_decoder_finish_frame(base, frame);
    gst_video_decoder_release_frame(base, frame);
    return flow;
}

static void gst_terrace_dec_init(GstTerraceDec *self) {
    self->options = default_options();
    gst_video_decoder_set_packetized(GST_VIDEO_DECODER(self), TRUE);
    gst_video_decoder_set_use_default_pad_acceptcaps(GST_VIDEO_DECODER(self), TRUE);
    GST_PAD_SET_ACCEPT_TEMPLATE(GST_VIDEO_DECODER_SINK_PAD(self));
    g_object_set(self, "min-force-key-unit-interval", (guint64)KEY_REQUEST_INTERVAL, NULL);
}

static void gst_terrace_dec_class_init(GstTerraceDecClass *class) {
    G_OBJECT_CLASS(class)->set_property = set_property;
    G_OBJECT_CLASS(class)->get_property = get_property;
    install_properties(G_OBJECT_CLASS(class), true);
    describe_element(GST_ELEMENT_CLASS(class), "Terrace decoder", "Codec/Decoder/Video",
                     "Decodes depth maps", PACKET_CAPS "; " TRACK_CAPS, DEPTH_CAPS);
    GstVideoDecoderClass *base = GST_VIDEO_DECODER_CLASS(class);
    base->start = start;
    base->stop = stop;
    base->set_format = set_format;
    base->sink_event = sink_event;
    base->handle_frame = handle_frame;
}
