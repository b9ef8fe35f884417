/* terraceparse: bytes in, timed packets out, with seeking by an index of key frames. */
#include <gst/base/gstbaseparse.h>

#include "tools/gstreamer/framing.h"

/* The index is made from reads of at least this many bytes. */
#define INDEX_READ_BYTES (1 << 20)

G_DECLARE_FINAL_TYPE(GstTerraceParse, gst_terrace_parse, GST, TERRACE_PARSE, GstBaseParse)

struct _GstTerraceParse {
    GstBaseParse parent;
    framer framer;
    uint64_t next_offset; /* any other offset means that a seek has happened */
    bool upstream_times;  /* upstream's segment is in time, so its buffers' times stand */
    bool in_damage;
    GRecMutex index_lock; /* recursive, since whoever hears of the duration may ask for it */
    bool indexed;
};

G_DEFINE_TYPE(GstTerraceParse, gst_terrace_parse, GST_TYPE_BASE_PARSE)
#define PARENT_CLASS GST_BASE_PARSE_CLASS(gst_terrace_parse_parent_class)

static gboolean start(GstBaseParse *base) {
    GstTerraceParse *self = GST_TERRACE_PARSE(base);
    self->framer = (framer){0};
    self->next_offset = 0;
    self->upstream_times = self->in_damage = self->indexed = false;
    gst_base_parse_set_min_frame_size(base, 1);
    gst_base_parse_set_pts_interpolation(base, FALSE);
    gst_base_parse_set_infer_ts(base, FALSE);
    return TRUE;
}

static void update_caps(GstBaseParse *base, const terrace_stream_info *stream) {
    int numerator, denominator;
    caps_frame_rate(stream, &numerator, &denominator);
    g_autoptr(GstCaps) caps = gst_caps_from_string(PACKET_CAPS);
    gst_caps_set_simple(caps, "width", G_TYPE_INT, stream->format.width, "height", G_TYPE_INT,
                        stream->format.height, "framerate", GST_TYPE_FRACTION, numerator,
                        denominator, NULL);
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(GST_BASE_PARSE_SRC_PAD(base));
    if (!current || !gst_caps_is_equal(caps, current))
        gst_pad_set_caps(GST_BASE_PARSE_SRC_PAD(base), caps);
}

static void label_packet(GstTerraceParse *self, GstBuffer *buffer, const piece *packet) {
    if (self->upstream_times && GST_BUFFER_PTS_IS_VALID(buffer))
        self->framer.time = GST_BUFFER_PTS(buffer);
    GST_BUFFER_DTS(buffer) = self->framer.time;
    /* The base class indexes any packet with a PTS and may seek to it, so others get theirs late.
     */
    GST_BUFFER_PTS(buffer) = packet->key ? self->framer.time : GST_CLOCK_TIME_NONE;
    if (self->framer.stream.fps_numerator)
        GST_BUFFER_DURATION(buffer) = framer_period(&self->framer);
    GST_BUFFER_FLAG_UNSET(buffer, GST_BUFFER_FLAG_DELTA_UNIT | GST_BUFFER_FLAG_GAP);
    if (packet->key)
        update_caps(GST_BASE_PARSE(self), &self->framer.stream);
    else
        GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
    if (packet->dropped)
        GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_GAP);
}

static GstFlowReturn handle_frame(GstBaseParse *base, GstBaseParseFrame *frame, gint *skip) {
    GstTerraceParse *self = GST_TERRACE_PARSE(base);
    /* A seek lands on an indexed key frame, whose time the base class gives as the DTS. */
    if (frame->offset != self->next_offset && !self->upstream_times)
        self->framer = (framer){
            .time = GST_BUFFER_DTS_IS_VALID(frame->buffer) ? GST_BUFFER_DTS(frame->buffer) : 0};
    GstMapInfo bytes;
    if (!gst_buffer_map(frame->buffer, &bytes, GST_MAP_READ))
        return GST_FLOW_ERROR;
    piece found = next_piece(&self->framer, bytes.data, MIN(bytes.size, G_MAXINT),
                             GST_BASE_PARSE_DRAINING(base) || bytes.size >= G_MAXINT);
    gst_buffer_unmap(frame->buffer, &bytes);

    bool incomplete = found.kind == PIECE_INCOMPLETE;
    gst_base_parse_set_min_frame_size(base, incomplete ? MIN(found.size, G_MAXINT) : 1);
    self->next_offset = frame->offset + (incomplete ? 0 : found.size);
    if (incomplete)
        return GST_FLOW_OK;
    if (found.kind == PIECE_DAMAGE && !self->in_damage)
        GST_ELEMENT_WARNING(self, STREAM, DECODE, ("%s", found.error.message), (NULL));
    self->in_damage = found.kind == PIECE_DAMAGE;
    if (found.kind == PIECE_FRAME) {
        label_packet(self, frame->buffer, &found);
        return gst_base_parse_finish_frame(base, frame, (gint)found.size);
    }
    /* The decoder does not see these packets, so the request that it would make is made here. */
    if (found.kind == PIECE_UNUSABLE && !self->framer.started)
        gst_pad_push_event(GST_BASE_PARSE_SINK_PAD(base),
                           gst_video_event_new_upstream_force_key_unit(GST_CLOCK_TIME_NONE, 1, 0));
    *skip = (gint)found.size;
    return GST_FLOW_OK;
}

static GstFlowReturn pre_push_frame(GstBaseParse *base G_GNUC_UNUSED, GstBaseParseFrame *frame) {
    GST_BUFFER_PTS(frame->buffer) = GST_BUFFER_DTS(frame->buffer);
    frame->flags |= GST_BASE_PARSE_FRAME_FLAG_CLIP;
    return GST_FLOW_OK;
}

/* Indexes the key frames in these bytes, and moves *offset past what it used. Returns how many
 * bytes the piece after them needs. */
static size_t index_bytes(GstBaseParse *base, framer *state, const GstMapInfo *bytes, bool at_end,
                          uint64_t *offset) {
    for (size_t at = 0; at < bytes->size;) {
        piece found = next_piece(state, bytes->data + at, bytes->size - at, at_end);
        if (found.kind == PIECE_INCOMPLETE)
            return found.size;
        if (found.key)
            gst_base_parse_add_index_entry(base, *offset, state->time, TRUE, TRUE);
        at += found.size;
        *offset += found.size;
    }
    return 0;
}

/* Reads the whole file for its key frames and its duration. Fails if a flush interrupts it. */
static bool index_file(GstBaseParse *base) {
    framer state = {0};
    uint64_t offset = 0;
    size_t needed = 0;
    for (bool at_end = false; !at_end;) {
        size_t wanted = CLAMP(needed, INDEX_READ_BYTES, G_MAXINT);
        g_autoptr(GstBuffer) buffer = NULL;
        GstFlowReturn flow = gst_pad_pull_range(base->sinkpad, offset, wanted, &buffer);
        if (flow == GST_FLOW_EOS)
            break;
        GstMapInfo bytes;
        if (flow != GST_FLOW_OK || !gst_buffer_map(buffer, &bytes, GST_MAP_READ))
            return false;
        at_end = bytes.size < wanted || wanted == G_MAXINT;
        needed = index_bytes(base, &state, &bytes, at_end, &offset);
        gst_buffer_unmap(buffer, &bytes);
    }
    if (state.started)
        gst_base_parse_set_duration(base, GST_FORMAT_TIME,
                                    (gint64)(state.time + framer_period(&state)), 0);
    return true;
}

/* Playing from the start needs no index, so it waits for the first seek or question. */
static void ensure_index(GstTerraceParse *self) {
    g_rec_mutex_lock(&self->index_lock);
    if (!self->indexed && GST_PAD_MODE(GST_BASE_PARSE_SINK_PAD(self)) == GST_PAD_MODE_PULL) {
        self->indexed = true;
        self->indexed = index_file(GST_BASE_PARSE(self));
    }
    g_rec_mutex_unlock(&self->index_lock);
}

/* Every seek is made accurate. The base class would otherwise guess an offset from the bitrate,
 * where neither the time is known nor a key frame starts. */
static gboolean source_event(GstBaseParse *base, GstEvent *event) {
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK && !GST_TERRACE_PARSE(base)->upstream_times) {
        ensure_index(GST_TERRACE_PARSE(base));
        GstSeekFlags flags;
        gst_event_parse_seek(event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
        event = gst_event_make_writable(event);
        gst_structure_set(gst_event_writable_structure(event), "flags", GST_TYPE_SEEK_FLAGS,
                          flags | GST_SEEK_FLAG_ACCURATE, NULL);
    }
    return PARENT_CLASS->src_event(base, event);
}

static gboolean source_query(GstBaseParse *base, GstQuery *query) {
    if (GST_QUERY_TYPE(query) == GST_QUERY_DURATION || GST_QUERY_TYPE(query) == GST_QUERY_SEEKING)
        ensure_index(GST_TERRACE_PARSE(base));
    return PARENT_CLASS->src_query(base, query);
}

static gboolean sink_event(GstBaseParse *base, GstEvent *event) {
    GstTerraceParse *self = GST_TERRACE_PARSE(base);
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
        const GstSegment *segment;
        gst_event_parse_segment(event, &segment);
        self->upstream_times = segment->format == GST_FORMAT_TIME;
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) {
        self->framer = (framer){0};
        self->next_offset = G_MAXUINT64;
        gst_base_parse_set_min_frame_size(base, 1);
    }
    return PARENT_CLASS->sink_event(base, event);
}

static void finalize(GObject *object) {
    g_rec_mutex_clear(&GST_TERRACE_PARSE(object)->index_lock);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

static void gst_terrace_parse_init(GstTerraceParse *self) {
    g_rec_mutex_init(&self->index_lock);
    GST_PAD_SET_ACCEPT_TEMPLATE(GST_BASE_PARSE_SINK_PAD(self));
}

static void gst_terrace_parse_class_init(GstTerraceParseClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    describe_element(GST_ELEMENT_CLASS(class), "Terrace parser", "Codec/Parser/Video",
                     "Cuts a terrace stream into timed packets", STREAM_CAPS, PACKET_CAPS);
    GstBaseParseClass *base = GST_BASE_PARSE_CLASS(class);
    base->start = start;
    base->handle_frame = handle_frame;
    base->pre_push_frame = pre_push_frame;
    base->src_event = source_event;
    base->src_query = source_query;
    base->sink_event = sink_event;
}
