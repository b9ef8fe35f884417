/* The frames of one video track, in the order in which they are shown. */
#include "tools/io/container/video.h"

#ifdef WITH_FFMPEG
#include "tools/runtime/message.h"

/* Packets wait for a later key frame to make them needless. Beyond this many bytes they are decoded
 * instead, so that memory does not grow with the distance between key frames. */
enum { MAX_UNDECODED = 32 << 20 };

/* Reading on is as quick as seeking over this much of a file. */
#define MIN_JUMP (10 * SECOND)

bool video_open(video_track *video, io_input *input, const read_options *options) {
    demuxer *in = &video->in;
    video->options = options;
    if (!demuxer_open(in, input) || !demuxer_study(in, &options->limits))
        return false;
    video->track = options->role == ROLE_COLOR ? choose_color_track(in, &options->view)
                                               : choose_depth_track(in, options->view.track);
    if (video->track < 0)
        return false;
    demuxer_want(in, video->track);
    video->period = track_period(in, video->track);
    return ((video->frame = ff.av_frame_alloc()) && (video->spare = ff.av_frame_alloc())) ||
           cli_out_of_memory();
}

void video_close(video_track *video) {
    if (video->frame) {
        ff.avcodec_free_context(&video->decoder);
        ff.av_frame_free(&video->frame);
        ff.av_frame_free(&video->spare);
    }
    queue_free(&video->undecoded);
    demuxer_close(&video->in);
}

/* ---- Packets and their times ---- */

/* A damaged packet ends the track. */
static read_result next_packet(video_track *video, AVPacket **packet) {
    read_result result = demuxer_read(&video->in, packet);
    if (result != READ_FRAME || !video->in.damaged)
        return result;
    ff.av_packet_free(packet);
    return READ_END;
}

/* An edit list hides the frames before a file's first, which only serve to predict it. */
static bool is_shown(const AVPacket *packet) {
    return !(packet->flags & AV_PKT_FLAG_DISCARD);
}

int64_t video_count(video_track *video) {
    int64_t count = 0;
    AVPacket *packet;
    read_result result;
    for (; (result = next_packet(video, &packet)) == READ_FRAME; ff.av_packet_free(&packet))
        count += is_shown(packet);
    return result == READ_END && !video->in.fault ? count : -1;
}

static int64_t time_of_count(const video_track *video, int64_t count) {
    return count < MAX_TIME / video->period ? count * video->period : MAX_TIME;
}

static void add_time(video_track *video, int64_t time) {
    int place = video->time_count++;
    for (; place && video->times[place - 1] > time; place--)
        video->times[place] = video->times[place - 1];
    video->times[place] = time;
}

static bool read_packet(video_track *video) {
    if (video->time_count == MAX_TIMES)
        return input_fail(video->in.input, "track %d is damaged: its packets give no frames",
                          video->track);
    AVPacket *packet;
    read_result result = next_packet(video, &packet);
    video->ended = result != READ_FRAME;
    if (video->ended)
        return result == READ_END;
    if (!video->packets_read)
        video->untimed = track_is_untimed(&video->in, packet);
    if (video->untimed)
        packet->pts = time_of_count(video, video->packets_read);
    else if (packet->pts == AV_NOPTS_VALUE)
        packet->pts = clamp_time(video->last_time + video->period);
    video->times_reordered |= video->packets_read && packet->pts < video->last_time;
    video->last_time = packet->pts;
    video->packets_read++;
    if (is_shown(packet))
        add_time(video, packet->pts);
    return queue_push(&video->undecoded, packet);
}

read_result video_peek(video_track *video, int64_t *time) {
    bool reorders = track_reorders(&video->in, video->track);
    while (!video->ended && video->time_count <= (reorders ? MAX_REORDERING : 0))
        if (!read_packet(video))
            return READ_FAILED;
    if (!video->time_count)
        return READ_END;
    *time = video->times[0];
    /* A cut may have taken frames that are shown before some that were stored earlier. */
    return reorders && video->in.fault && video->has_time &&
                   *time - video->time > video->period * 3 / 2 &&
                   video->time_count <= MAX_REORDERING / 2
               ? READ_END
               : READ_FRAME;
}

/* A bitstream that was put in a container as it is has its times in the order of decoding. Its
 * frames then take them in turn, so none may be passed over. */
static bool goes_by_count(const video_track *video) {
    return video->untimed ||
           (!video->times_reordered && track_of(&video->in, video->track)->codecpar->video_delay);
}

static void restart_decoder(video_track *video) {
    video->sent_count = video->frames_decoded = 0;
    if (video->decoder)
        ff.avcodec_flush_buffers(video->decoder);
    ff.av_frame_unref(video->frame);
}

/* No frame from a key frame on needs the packets before it. */
static void drop_before_key(video_track *video) {
    packet_queue *queue = &video->undecoded;
    for (size_t i = queue->count; i > 1 && i + MAX_TIMES > queue->count; i--) {
        const AVPacket *packet = queue_at(queue, i - 1);
        if (packet->flags & AV_PKT_FLAG_KEY && packet->pts == video->time) {
            queue_drop(queue, i - 1);
            restart_decoder(video);
            return;
        }
    }
}

bool video_advance(video_track *video) {
    if (video->has_time && video->times[0] < video->time)
        return input_fail(video->in.input,
                          "the times of track %d go back after %.3f s; if files were joined, name "
                          "each of them",
                          video->track, (double)video->time / SECOND);
    bool is_repeat = video->has_time && video->time == video->times[0];
    video->has_time = true;
    video->time = video->times[0];
    memmove(video->times, video->times + 1, (size_t)--video->time_count * sizeof *video->times);
    if (is_repeat) /* two frames have one time, and the earlier must not serve for both */
        ff.av_frame_unref(video->frame);
    if (!goes_by_count(video) && !is_repeat &&
        !(video->time_count && video->times[0] == video->time))
        drop_before_key(video);
    return video->undecoded.bytes < MAX_UNDECODED || video_decode(video);
}

void video_jump(video_track *video, int64_t time) {
    demuxer *in = &video->in;
    if (!in->is_matroska || in->input->size < 0 || goes_by_count(video) || !video->packets_read ||
        time - video->last_time < MIN_JUMP || video->ended || !demuxer_seek(in, video->track, time))
        return;
    queue_free(&video->undecoded);
    restart_decoder(video);
    video->time_count = 0;
    video->has_time = false;
}

/* ---- Decoding ---- */

static bool fail_decoding(video_track *video, int status) {
    return input_fail(video->in.input, "track %d is damaged or cut short at %.3f s: %s",
                      video->track, (double)video->time / SECOND,
                      ffmpeg_reason(&video->log, status));
}

static bool send_packet(video_track *video) {
    if (!video->undecoded.count && !video->ended && !read_packet(video))
        return false;
    AVPacket *packet = queue_pop(&video->undecoded); /* NULL drains the decoder */
    if (packet && is_shown(packet))
        video->sent[video->sent_count++ % MAX_TIMES] = packet->pts;
    int status = ff.avcodec_send_packet(video->decoder, packet);
    ff.av_packet_free(&packet);
    return status >= 0 || fail_decoding(video, status);
}

/* Depth must be exact, so any doubt about it fails. Colour decoders log much that does no harm, and
 * a packet that gives no frame of its own is shown as its neighbour, as a player shows it. */
bool video_decode(video_track *video) {
    const read_options *options = video->options;
    bool is_depth = options->role == ROLE_DEPTH;
    if (!video->decoder &&
        !(video->decoder = track_open_decoder(&video->in, video->track, options->threads,
                                              !is_depth && video->in.input->size >= 0,
                                              &options->limits, &video->log)))
        return false;
    AVFrame *frame = video->frame;
    while (!frame->buf[0] || frame->pts < video->time) {
        int status = ff.avcodec_receive_frame(video->decoder, video->spare);
        if (status == AVERROR(EAGAIN)) {
            if (!send_packet(video))
                return false;
            continue;
        }
        if (status == AVERROR_EOF && frame->buf[0] && !is_depth && !video->in.fault)
            return true;
        if (status < 0)
            return fail_decoding(video, status);
        ff.av_frame_unref(frame);
        ff.av_frame_move_ref(frame, video->spare);
        if (goes_by_count(video))
            frame->pts = video->sent[video->frames_decoded++ % MAX_TIMES];
    }
    bool damaged = frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT ||
                   (is_depth && (video->log.has_error || frame->pts != video->time));
    return !damaged || fail_decoding(video, AVERROR_INVALIDDATA);
}

#endif
