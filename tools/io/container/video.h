/* The frames of one video track, in the order in which they are shown. Moving on reads packets
 * only; a frame is decoded if it is asked for, from the key frame before it. */
#ifndef IO_CONTAINER_VIDEO_H
#define IO_CONTAINER_VIDEO_H

#include "tools/io/container/demuxer.h"

#ifdef WITH_FFMPEG

/* H.264 and HEVC show a frame at most this many places from where they store it. */
enum { MAX_REORDERING = 16, MAX_TIMES = 16 * MAX_REORDERING };

/* All zeros is closed. It must not move while it is open. */
typedef struct {
    demuxer in;
    const read_options *options;
    int track;
    int64_t period;
    bool untimed; /* the times are made from the frames' count */

    bool has_time;
    int64_t time; /* of the current frame */
    AVFrame *frame;

    int64_t times[MAX_TIMES]; /* of the frames after it whose packets were read, in order */
    int time_count;
    int64_t packets_read, last_time;
    bool times_reordered;    /* some packet's time was before that of the one stored before it */
    int64_t sent[MAX_TIMES]; /* a ring of the times of packets, for frames that go by count */
    int64_t sent_count, frames_decoded;
    bool ended;
    packet_queue undecoded;
    AVCodecContext *decoder;
    AVFrame *spare;
    ffmpeg_log log;
} video_track;

/* After a failure the track is still to be closed. */
bool video_open(video_track *video, io_input *input, const read_options *options);
void video_close(video_track *video);

/* The time of the frame after the current one. In a file that is cut or damaged, the frames end
 * with the last whole one, and video->in.fault is set. */
read_result video_peek(video_track *video, int64_t *time);

/* Makes that frame the current one. */
bool video_advance(video_track *video);

/* Goes to some frame up to this time, where the file's index makes that quicker than advancing. */
void video_jump(video_track *video, int64_t time);

/* Puts the current frame in video->frame. */
bool video_decode(video_track *video);

/* Reads all packets of an unread track. Returns -1 if the file is not whole. */
int64_t video_count(video_track *video);

#endif
#endif
