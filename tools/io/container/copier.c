/* The packets that are copied from a container, each with the time at which it is shown. */
#include "tools/io/container/copier.h"

#ifdef WITH_FFMPEG
#include "tools/io/container/video.h"
#include "tools/runtime/message.h"

#include <stdlib.h>

enum { NOT_KNOWN_YET = -2, NO_TRACK = -1 };

bool copier_open(track_copier *copier, const char *path) {
    copier->start = INT64_MIN;
    copier->untimed_track = NOT_KNOWN_YET;
    char *kept = strdup(path);
    if (!kept)
        return cli_out_of_memory();
    if (!input_open(&copier->input, kept)) {
        free(kept);
        return false;
    }
    copier->path = kept;
    copier->input.outlasts_signal = true; /* the frames that were coded still need their colour */
    return demuxer_open(&copier->in, &copier->input) &&
           demuxer_study(&copier->in, &(terrace_limits){0});
}

void copier_close(track_copier *copier) {
    if (!copier->path)
        return;
    for (int i = 0; i < copier->in.track_count; i++)
        queue_free(&copier->tracks[i].held);
    queue_free(&copier->ready);
    if (copier->decoder) {
        ff.avcodec_free_context(&copier->decoder);
        ff.av_frame_free(&copier->frame);
    }
    demuxer_close(&copier->in);
    input_close(&copier->input);
    free(copier->path);
}

/* ---- Times for a bitstream that has none ---- */

/* Each packet goes to the decoder marked by its decoding time, and the order in which the marks
 * come out is the order of showing. A NULL packet ends the track. */
static bool show_frames(track_copier *copier, AVPacket *packet) {
    int status = ff.avcodec_send_packet(copier->decoder, packet);
    if (packet)
        packet->pts = AV_NOPTS_VALUE;
    while (status >= 0 &&
           (status = ff.avcodec_receive_frame(copier->decoder, copier->frame)) >= 0) {
        int64_t time = copier->frames_shown++ * track_period(&copier->in, copier->untimed_track);
        for (size_t i = 0; i < copier->ready.count; i++) {
            AVPacket *waiting = queue_at(&copier->ready, i);
            if (waiting->stream_index == copier->untimed_track &&
                waiting->dts == copier->frame->pts)
                waiting->pts = time;
        }
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
           input_fail(&copier->input, "track %d is damaged: %s", copier->untimed_track,
                      ffmpeg_reason(&copier->log, status));
}

static bool give_time(track_copier *copier, AVPacket *packet) {
    demuxer *in = &copier->in;
    int track = packet->stream_index;
    bool reorders = track_reorders(in, track);
    packet->duration = track_period(in, track);
    packet->pts = packet->dts =
        (copier->packets_read++ - (reorders ? MAX_REORDERING : 0)) * packet->duration;
    if (reorders && !copier->decoder &&
        !(copier->decoder =
              track_open_decoder(in, track, 1, false, &(terrace_limits){0}, &copier->log)))
        return false;
    if (reorders && !copier->frame && !(copier->frame = ff.av_frame_alloc()))
        return cli_out_of_memory();
    return !reorders || show_frames(copier, packet);
}

static bool read_packet(track_copier *copier) {
    AVPacket *packet;
    read_result result = demuxer_read(&copier->in, &packet);
    if (result == READ_FRAME && copier->in.damaged) {
        ff.av_packet_free(&packet);
        result = READ_END;
    }
    copier->ended = result != READ_FRAME;
    if (copier->ended)
        return result == READ_END && (!copier->decoder || show_frames(copier, NULL));
    int track = packet->stream_index;
    if (copier->untimed_track == NOT_KNOWN_YET && copier->tracks[track].color_views)
        copier->untimed_track = track_is_untimed(&copier->in, packet) ? track : NO_TRACK;
    if (packet->pts == AV_NOPTS_VALUE)
        packet->pts = packet->dts;
    return queue_push(&copier->ready, packet) &&
           (track != copier->untimed_track || give_time(copier, packet));
}

/* A packet that gives no frame of its own takes the time of the one before it. */
static read_result peek_timed(track_copier *copier, AVPacket **packet) {
    packet_queue *ready = &copier->ready;
    while (!copier->ended && (!ready->count || (copier->decoder && ready->count < MAX_TIMES &&
                                                queue_at(ready, 0)->pts == AV_NOPTS_VALUE)))
        if (!read_packet(copier))
            return READ_FAILED;
    if (!(*packet = queue_at(ready, 0)))
        return READ_END;
    if ((*packet)->pts == AV_NOPTS_VALUE)
        (*packet)->pts = copier->last_time;
    copier->last_time = (*packet)->pts;
    return READ_FRAME;
}

/* ---- Leaving out what comes before the start ---- */

/* Puts the packets that were held back before those that are ready. */
static bool release_held(track_copier *copier) {
    packet_queue all = {0};
    bool done = true;
    for (int i = 0; i <= copier->in.track_count; i++) {
        packet_queue *from = i < copier->in.track_count ? &copier->tracks[i].held : &copier->ready;
        while (done && from->count)
            done = queue_push(&all, queue_pop(from));
        queue_free(from);
    }
    copier->ready = all;
    copier->start = INT64_MIN;
    return done;
}

/* Video is kept from its last key frame before the start, which later frames need. */
static bool pass_to_start(track_copier *copier) {
    AVPacket *packet;
    read_result result;
    while ((result = peek_timed(copier, &packet)) == READ_FRAME && packet->pts <= copier->start) {
        packet_queue *held = &copier->tracks[packet->stream_index].held;
        if (packet->flags & AV_PKT_FLAG_KEY)
            queue_free(held);
        if (!track_is_video(&copier->in, packet->stream_index) && packet->pts < copier->start)
            queue_drop(&copier->ready, 1);
        else if (!queue_push(held, queue_pop(&copier->ready)))
            return false;
    }
    return result != READ_FAILED && release_held(copier);
}

read_result copier_peek(track_copier *copier, AVPacket **packet) {
    return copier->start == INT64_MIN || pass_to_start(copier) ? peek_timed(copier, packet)
                                                               : READ_FAILED;
}

#endif
