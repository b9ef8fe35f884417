/* Packet boundaries and frame times in a byte stream. */
#include "tools/gstreamer/framing.h"

/* Times saturate here, whatever a packet claims, and so stay valid. */
#define MAX_TIME ((GstClockTime)G_MAXINT64 / 2)

GstClockTime framer_period(const framer *state) {
    return frame_period(state->stream.fps_numerator, state->stream.fps_denominator);
}

/* Timestamps give the step where they rise, and frame numbers otherwise. Where neither rises, one
 * recording has been joined to another. */
static GstClockTime time_step(const framer *state, const terrace_packet_info *info) {
    if (state->has_timestamp && info->tags.has_timestamp && info->tags.timestamp > state->timestamp)
        return (uint64_t)info->tags.timestamp - (uint64_t)state->timestamp;
    uint64_t frames =
        info->frame_number > state->frame_number ? info->frame_number - state->frame_number : 1;
    return gst_util_uint64_scale(frames, framer_period(state), 1);
}

static piece_kind take_packet(framer *state, const terrace_packet_info *info) {
    if (info->view) { /* it has its frame's time */
        if (!state->started || info->frame_number != state->frame_number ||
            info->view <= state->view)
            return PIECE_UNUSABLE;
        state->view = info->view;
        return PIECE_FRAME;
    }
    if (!info->key && (!state->started || info->frame_number <= state->frame_number))
        return PIECE_UNUSABLE;
    if (state->started) {
        GstClockTime step = time_step(state, info);
        state->time = MIN(MIN(state->time, MAX_TIME) + MIN(step, MAX_TIME), MAX_TIME);
    }
    if (info->key)
        state->stream = info->stream;
    state->started = true;
    state->view = 0;
    state->frame_number = info->frame_number;
    state->has_timestamp = info->tags.has_timestamp;
    state->timestamp = info->tags.timestamp;
    return PIECE_FRAME;
}

piece next_piece(framer *state, const uint8_t *data, size_t size, bool at_end) {
    piece found = {0};
    terrace_packet_info info;
    terrace_status status = terrace_probe(data, size, &info, &found.error);
    if (!status) {
        found.kind = take_packet(state, &info);
        found.size = info.size;
        found.key = info.key && !info.view;
        found.dropped = info.dropped;
    } else if (status == TERRACE_ERROR_TRUNCATED && !at_end) {
        found.kind = PIECE_INCOMPLETE;
        found.size = info.size;
    } else {
        found.kind = PIECE_DAMAGE;
        found.size = 1 + terrace_find_packet(data + 1, size - 1);
    }
    return found;
}
