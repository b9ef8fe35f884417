/* The terrace tracks of a Matroska file, put back in order as the bytes of one stream. */
#include "tools/io/container/demuxer.h"

#ifdef WITH_FFMPEG
#include "tools/runtime/message.h"

#include <stdlib.h>

/* A muxer keeps tracks closer together than this, so a packet that is later is taken as lost. */
enum { MAX_WAITING_FRAMES = 64 };

/* The reader gives a frame before it has read the views of two more. */
enum { REMEMBERED_PACKETS = 4 * TERRACE_MAX_VIEWS };

typedef struct {
    int track;
    int view; /* as its first packet says */
    packet_queue waiting;
} view_track;

struct track_stream {
    demuxer in;
    view_track views[MAX_TRACKS];
    int view_count, next_view;
    bool ended;
    int64_t skip_before; /* the time of the key frame that a seek went to */

    AVPacket *packet; /* being handed out */
    int given;        /* of its bytes */
    struct {
        int64_t offset, time;
    } latest[REMEMBERED_PACKETS];
    size_t packet_count;
};

/* ---- Reading ---- */

/* A VFW track has only the one time, which libavformat gives as that of decoding. */
static int64_t time_of(const AVPacket *packet) {
    return packet->pts != AV_NOPTS_VALUE ? packet->pts : clamp_time(packet->dts);
}

static bool read_packet(track_stream *stream) {
    AVPacket *packet;
    read_result result = demuxer_read(&stream->in, &packet);
    stream->ended = result != READ_FRAME;
    if (stream->ended)
        return result == READ_END;
    for (int i = 0; i < stream->view_count; i++)
        if (stream->views[i].track == packet->stream_index && packet->size &&
            time_of(packet) >= stream->skip_before)
            return queue_push(&stream->views[i].waiting, packet);
    ff.av_packet_free(&packet);
    return true;
}

/* Whether no packet that is still to be read can come before those that are waiting. */
static bool order_is_settled(const track_stream *stream) {
    bool all_waiting = true;
    for (int i = 0; i < stream->view_count; i++) {
        if (stream->views[i].waiting.count > MAX_WAITING_FRAMES)
            return true;
        all_waiting &= stream->views[i].waiting.count > 0;
    }
    return all_waiting || stream->ended;
}

/* By time, and then in turn. Returns -1 if nothing is waiting. */
static int earliest_view(const track_stream *stream) {
    int earliest = -1;
    int64_t time = INT64_MAX;
    for (int i = 0; i < stream->view_count; i++) {
        const AVPacket *packet = queue_at(&stream->views[i].waiting, 0);
        if (packet && time_of(packet) < time) {
            earliest = i;
            time = time_of(packet);
        }
    }
    return earliest;
}

/* A packet that comes in its turn is given without waiting for any after it. */
static bool take_packet(track_stream *stream, int64_t offset) {
    ff.av_packet_free(&stream->packet);
    int view;
    while ((view = earliest_view(stream)) != stream->next_view && !order_is_settled(stream))
        if (!read_packet(stream))
            return false;
    if (view < 0)
        return true;
    stream->packet = queue_pop(&stream->views[view].waiting);
    stream->given = 0;
    stream->next_view = (view + 1) % stream->view_count;
    size_t slot = stream->packet_count++ % REMEMBERED_PACKETS;
    stream->latest[slot].offset = offset;
    stream->latest[slot].time = time_of(stream->packet);
    return true;
}

ptrdiff_t track_stream_read(void *context, void *data, size_t size, int64_t offset) {
    track_stream *stream = context;
    if ((!stream->packet || stream->given == stream->packet->size) && !take_packet(stream, offset))
        return -1;
    if (!stream->packet)
        return 0;
    size = FFMIN(size, (size_t)(stream->packet->size - stream->given));
    memcpy(data, stream->packet->data + stream->given, size);
    stream->given += (int)size;
    return (ptrdiff_t)size;
}

track_position track_stream_position(const track_stream *stream, int64_t offset) {
    size_t slot = 0;
    for (size_t back = 1; back <= FFMIN(stream->packet_count, REMEMBERED_PACKETS); back++) {
        slot = (stream->packet_count - back) % REMEMBERED_PACKETS;
        if (stream->latest[slot].offset <= offset)
            break;
    }
    return (track_position){stream->in.input->path, stream->views->track,
                            .time = stream->latest[slot].time};
}

const char *track_stream_fault(const track_stream *stream) {
    return stream->in.fault;
}

bool track_stream_describe(const track_stream *stream, int track, track_text *text) {
    if (track < stream->in.track_count)
        *text = track_describe(&stream->in, track);
    return track < stream->in.track_count;
}

/* ---- Opening ---- */

static bool probe(const AVPacket *packet, terrace_packet_info *info) {
    return packet && !terrace_probe(packet->data, (size_t)packet->size, info, NULL);
}

static int compare_views(const void *a, const void *b) {
    return ((const view_track *)a)->view - ((const view_track *)b)->view;
}

/* The tracks of one stream follow one another, and no two of them hold the same view. This returns
 * the end of those that start at `first`. */
static int end_of_stream(const track_stream *stream, int first) {
    for (int end = first + 1; end < stream->view_count; end++)
        for (int i = first; i < end; i++)
            if (stream->views[i].view == stream->views[end].view)
                return end;
    return stream->view_count;
}

static bool keep_one_stream(track_stream *stream, track_choice choice) {
    int first = 0, end = end_of_stream(stream, 0), kept = 0;
    if (end < stream->view_count && !choice.given)
        return demuxer_fail_listing(&stream->in, "holds several terrace streams; give --track N");
    while (choice.given && stream->views[end - 1].track < choice.number)
        end = end_of_stream(stream, first = end);
    for (int i = 0; i < stream->view_count; i++)
        if (i >= first && i < end)
            stream->views[kept++] = stream->views[i];
        else
            queue_free(&stream->views[i].waiting);
    stream->view_count = kept;
    qsort(stream->views, (size_t)kept, sizeof *stream->views, compare_views);
    return true;
}

static bool find_views(track_stream *stream, track_choice choice) {
    demuxer *in = &stream->in;
    for (int i = 0; i < in->track_count; i++)
        if (track_is_terrace(in, i)) {
            demuxer_want(in, i);
            stream->views[stream->view_count++].track = i;
        }
    if (!stream->view_count)
        return demuxer_fail_listing(in, "has no terrace track; 'terrace encode' makes one");
    choice.given &= !choice.unless_stream || track_is_terrace(in, choice.number);
    if (choice.given && !track_is_terrace(in, choice.number))
        return demuxer_fail_listing(in, "--track names no terrace track");
    while (!order_is_settled(stream))
        if (!read_packet(stream))
            return false;
    for (int i = 0; i < stream->view_count; i++) {
        terrace_packet_info info;
        stream->views[i].view =
            probe(queue_at(&stream->views[i].waiting, 0), &info) ? info.view : i;
    }
    return keep_one_stream(stream, choice);
}

track_stream *track_stream_open(io_input *input, track_choice track) {
    track_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        cli_out_of_memory();
        return NULL;
    }
    stream->skip_before = INT64_MIN;
    if (demuxer_open(&stream->in, input) && find_views(stream, track))
        return stream;
    track_stream_close(stream);
    return NULL;
}

void track_stream_close(track_stream *stream) {
    if (!stream)
        return;
    for (int i = 0; i < stream->view_count; i++)
        queue_free(&stream->views[i].waiting);
    if (stream->packet)
        ff.av_packet_free(&stream->packet);
    demuxer_close(&stream->in);
    free(stream);
}

/* ---- Seeking ---- */

typedef struct {
    int64_t time, number;
} key_frame;

/* Another view's packet may lie before the first view's, so reading starts a key frame earlier. */
static bool go_to(track_stream *stream, int64_t time, bool for_all_views) {
    for (int i = 0; i < stream->view_count; i++)
        queue_free(&stream->views[i].waiting);
    stream->ended = false;
    stream->skip_before = time;
    return demuxer_seek(&stream->in, stream->views->track,
                        for_all_views ? time - MILLISECOND : time);
}

/* Reads the first view's next packet, which is to be a key frame. */
static bool read_key(track_stream *stream, key_frame *key) {
    packet_queue *waiting = &stream->views->waiting;
    while (!waiting->count && !order_is_settled(stream))
        if (!read_packet(stream))
            return false;
    terrace_packet_info info;
    if (!probe(queue_at(waiting, 0), &info) || !info.key || info.view)
        return false;
    *key = (key_frame){time_of(queue_at(waiting, 0)), (int64_t)info.frame_number};
    return true;
}

/* The time of the last key frame in the index that is at most `reach` after this one, or else of
 * the next. Returns false if there is none. */
static bool find_later_key(track_stream *stream, int64_t after, int64_t reach, int64_t *time) {
    AVStream *track = track_of(&stream->in, stream->views->track);
    int64_t from = ff.av_rescale_q(after, NANOSECONDS, track->time_base),
            to = ff.av_rescale_q(clamp_time(after + reach), NANOSECONDS, track->time_base);
    const AVIndexEntry *entry =
        ff.avformat_index_get_entry_from_timestamp(track, to, AVSEEK_FLAG_BACKWARD);
    if (!entry || entry->timestamp <= from)
        entry = ff.avformat_index_get_entry_from_timestamp(track, from + 1, 0);
    if (entry)
        *time = clamp_time(ff.av_rescale_q(entry->timestamp, track->time_base, NANOSECONDS));
    return entry && *time > after;
}

/* The index has times and no frame numbers, so key frames are read to learn theirs. Where files
 * were appended the numbers start again, and only reading on can count through that. A step of at
 * most a quarter of the time so far cannot pass over such a join and find a greater number. */
int64_t track_stream_seek(track_stream *stream, int64_t number) {
    key_frame first, reached, next;
    if (!read_key(stream, &first) || !go_to(stream, first.time, false)) /* which loads the index */
        return 0;
    reached = first;
    for (int64_t time, max_reach = MAX_TIME;;) {
        int64_t reach = FFMIN((reached.time - first.time) / 4, max_reach);
        if (!find_later_key(stream, reached.time, reach, &time) || !go_to(stream, time, false) ||
            !read_key(stream, &next) || next.number <= reached.number || next.time != time)
            break;
        if (next.number <= number)
            reached = next;
        else if (time - reached.time > reach)
            break;
        else
            max_reach = (time - reached.time) / 2;
    }
    return reached.number > first.number && go_to(stream, reached.time, stream->view_count > 1)
               ? reached.number
               : 0;
}

#endif
