/* terraceenc: a raw depth frame in, a packet out. */
#include "tools/gstreamer/properties.h"

G_DECLARE_FINAL_TYPE(GstTerraceEnc, gst_terrace_enc, GST, TERRACE_ENC, GstVideoEncoder)

struct _GstTerraceEnc {
    GstVideoEncoder parent;
    /* The object lock guards these three. The flags say what was set since the last frame. */
    element_options options;
    bool bitrate_changed, others_changed;

    GstVideoInfo video;
    terrace_encoder *encoder; /* NULL until the first frame of a format */
    int64_t frame_number;     /* of the next packet; it runs on from one encoder to the next */
};

G_DEFINE_TYPE(GstTerraceEnc, gst_terrace_enc, GST_TYPE_VIDEO_ENCODER)

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
    GstTerraceEnc *self = GST_TERRACE_ENC(object);
    g_auto(GValue) old = G_VALUE_INIT;
    GST_OBJECT_LOCK(self);
    get_option(&self->options, id, g_value_init(&old, spec->value_type));
    set_option(&self->options, id, value);
    if (g_param_values_cmp(spec, &old, value))
        *(g_str_equal(spec->name, "bitrate") ? &self->bitrate_changed : &self->others_changed) =
            true;
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED) {
    GST_OBJECT_LOCK(object);
    get_option(&GST_TERRACE_ENC(object)->options, id, value);
    GST_OBJECT_UNLOCK(object);
}

static gboolean stop(GstVideoEncoder *base) {
    GstTerraceEnc *self = GST_TERRACE_ENC(base);
    g_clear_pointer(&self->encoder, terrace_encoder_destroy);
    self->frame_number = 0;
    return TRUE;
}

/* The next frame gets a new encoder, and so is a key frame. */
static gboolean flush(GstVideoEncoder *base) {
    g_clear_pointer(&GST_TERRACE_ENC(base)->encoder, terrace_encoder_destroy);
    return TRUE;
}

static gboolean set_format(GstVideoEncoder *base, GstVideoCodecState *state) {
    GST_TERRACE_ENC(base)->video = state->info;
    flush(base);
    gst_video_codec_state_unref(
        gst_video_encoder_set_output_state(base, gst_caps_from_string(PACKET_CAPS), state));
    /* No frame is held back, but an encoder that keeps up may take a frame's time over each. */
    GstClockTime latency = frame_period(state->info.fps_n, state->info.fps_d);
    gst_video_encoder_set_latency(base, latency, latency);
    return TRUE;
}

static terrace_status replace_encoder(GstTerraceEnc *self, element_options options,
                                      terrace_error *error) {
    terrace_stream_info *stream = &options.stream;
    stream->format.width = self->video.width;
    stream->format.height = self->video.height;
    stream->format.type =
        GST_VIDEO_INFO_FORMAT(&self->video) == GST_VIDEO_FORMAT_GRAY8 ? TERRACE_U8 : TERRACE_U16;
    stream->fps_numerator = self->video.fps_n;
    stream->fps_denominator = self->video.fps_n ? self->video.fps_d : 0;
    stream->camera.has_intrinsics = stream->camera.fx > 0 || stream->camera.fy > 0;
    if (stream->camera.unit > 0)
        stream->camera.meaning = TERRACE_MEANING_LINEAR;
    options.settings.bitrate = options.bitrate;
    options.settings.first_frame = self->frame_number;

    terrace_encoder *encoder;
    terrace_status status = terrace_encoder_create(stream, &options.settings, &encoder, error);
    if (!status) {
        terrace_encoder_destroy(self->encoder);
        self->encoder = encoder;
    }
    return status;
}

/* Brings the encoder up to date with the properties, and says whether there is one. A change from
 * one bitrate to another is the only one that needs no new encoder. */
static bool apply_options(GstTerraceEnc *self) {
    GST_OBJECT_LOCK(self);
    element_options options = self->options;
    bool bitrate_changed = self->bitrate_changed, others_changed = self->others_changed;
    self->bitrate_changed = self->others_changed = false;
    GST_OBJECT_UNLOCK(self);
    if (self->encoder && !others_changed &&
        (!bitrate_changed || !terrace_encoder_set_bitrate(self->encoder, options.bitrate)))
        return true;

    terrace_error error;
    if (!replace_encoder(self, options, &error))
        return true;
    if (!self->encoder) {
        GST_ELEMENT_ERROR(self, LIBRARY, SETTINGS, ("%s", error.message), (NULL));
        return false;
    }
    /* An application sets one property at a time, so a conflict may last only until the next. */
    GST_ELEMENT_WARNING(self, LIBRARY, SETTINGS, ("%s; the old settings stay", error.message),
                        (NULL));
    return true;
}

static terrace_status encode(GstTerraceEnc *self, const GstVideoCodecFrame *frame,
                             const GstVideoFrame *pixels, terrace_packet *packet,
                             terrace_error *error) {
    terrace_frame input = {.image = {.depth = GST_VIDEO_FRAME_PLANE_DATA(pixels, 0),
                                     .depth_stride = GST_VIDEO_FRAME_PLANE_STRIDE(pixels, 0)},
                           .force_key = GST_VIDEO_CODEC_FRAME_IS_FORCE_KEYFRAME(frame)};
    if (GST_CLOCK_TIME_IS_VALID(frame->pts))
        input.tags = (terrace_frame_tags){.has_timestamp = true, .timestamp = (int64_t)frame->pts};
    uint8_t *swapped = NULL;
    GstVideoFormat format = GST_VIDEO_FRAME_FORMAT(pixels);
    if (format != GST_VIDEO_FORMAT_GRAY8 && format != NATIVE_GRAY16) {
        input.image.depth = swapped = g_malloc_n(self->video.height, input.image.depth_stride);
        swap_bytes(pixels, swapped);
    }
    terrace_status status = terrace_encode(self->encoder, &input, packet, error);
    g_free(swapped);
    return status;
}

/* Gives the frame its output buffer. */
static GstFlowReturn fill_frame(GstTerraceEnc *self, GstVideoCodecFrame *frame) {
    if (!apply_options(self))
        return GST_FLOW_ERROR;
    GstVideoFrame pixels;
    if (gst_buffer_get_size(frame->input_buffer) < self->video.size &&
        !gst_buffer_get_video_meta(frame->input_buffer)) {
        GST_ELEMENT_WARNING(self, STREAM, ENCODE, ("a buffer is smaller than a frame"), (NULL));
        return GST_FLOW_OK;
    }
    if (!gst_video_frame_map(&pixels, &self->video, frame->input_buffer, GST_MAP_READ)) {
        GST_ELEMENT_ERROR(self, RESOURCE, READ, ("cannot map a frame"), (NULL));
        return GST_FLOW_ERROR;
    }
    terrace_packet packet;
    terrace_error error;
    terrace_status status = encode(self, frame, &pixels, &packet, &error);
    gst_video_frame_unmap(&pixels);
    if (status == TERRACE_ERROR_RATE) {
        GST_ELEMENT_WARNING(self, STREAM, ENCODE, ("%s", error.message), (NULL));
        return GST_FLOW_OK;
    }
    if (status) {
        GST_ELEMENT_ERROR(self, STREAM, ENCODE, ("%s", error.message), (NULL));
        return GST_FLOW_ERROR;
    }
    self->frame_number++;
    frame->output_buffer = gst_buffer_new_memdup(packet.data, packet.size);
    if (packet.key)
        GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT(frame);
    if (packet.dropped)
        GST_BUFFER_FLAG_SET(frame->output_buffer, GST_BUFFER_FLAG_GAP);
    return GST_FLOW_OK;
}

/* The base class drops a frame that has no output buffer. */
static GstFlowReturn handle_frame(GstVideoEncoder *base, GstVideoCodecFrame *frame) {
    GstFlowReturn filled = fill_frame(GST_TERRACE_ENC(base), frame);
    frame->dts = frame->pts;
    GstFlowReturn pushed = gst_video_encoder_finish_frame(base, frame);
    return filled == GST_FLOW_OK ? pushed : filled;
}

/* Frames may have any stride, which saves the source a copy. */
static gboolean propose_allocation(GstVideoEncoder *base, GstQuery *query) {
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    return GST_VIDEO_ENCODER_CLASS(gst_terrace_enc_parent_class)->propose_allocation(base, query);
}

static void gst_terrace_enc_init(GstTerraceEnc *self) {
    self->options = default_options();
}

static void gst_terrace_enc_class_init(GstTerraceEncClass *class) {
    G_OBJECT_CLASS(class)->set_property = set_property;
    G_OBJECT_CLASS(class)->get_property = get_property;
    install_properties(G_OBJECT_CLASS(class), false);
    describe_element(GST_ELEMENT_CLASS(class), "Terrace encoder", "Codec/Encoder/Video",
                     "Compresses depth maps, losslessly by default", DEPTH_CAPS, PACKET_CAPS);
    GstVideoEncoderClass *base = GST_VIDEO_ENCODER_CLASS(class);
    base->stop = stop;
    base->flush = flush;
    base->set_format = set_format;
    base->handle_frame = handle_frame;
    base->propose_allocation = propose_allocation;
}
