/* The tracks of one container, copied into a Matroska file without recoding. */
#ifndef IO_CONTAINER_COPIER_H
#define IO_CONTAINER_COPIER_H

#include "tools/io/container/demuxer.h"

#ifdef WITH_FFMPEG

typedef struct {
    bool is_depth;        /* it is being coded, so it is not copied */
    uint32_t color_views; /* a bit for each view whose colour it is */
    AVStream *copy;       /* or NULL */
    packet_queue held;    /* from its last key frame on, while that is before `start` */
} copied_track;

/* All zeros is closed. It must not move while it is open. */
typedef struct {
    char *path;
    io_input input;
    demuxer in;
    bool copies_all; /* and not only colour */
    copied_track tracks[MAX_TRACKS];
    int64_t shift; /* from this file's clock to the output's */
    int64_t start; /* on its own clock: what is not needed from then on is left out */

    packet_queue ready;
    bool ended;

    /* The first colour track, if its packets have no times. */
    int untimed_track;
    int64_t packets_read, frames_shown, last_time;
    AVCodecContext *decoder; /* which tells the order in which they are shown */
    AVFrame *frame;
    ffmpeg_log log;
} track_copier;

/* After a failure the copier is still to be closed. */
bool copier_open(track_copier *copier, const char *path);
void copier_close(track_copier *copier);

/* Adds to the output the tracks that have packets, or else the attachments, chapters and tags. */
bool copier_add_tracks(track_copier *copier, AVFormatContext *out);
bool copier_add_extras(track_copier *copier, AVFormatContext *out);

/* Copies a track's title and tags, but for those that describe its coding. */
bool copy_track_tags(AVStream *to, const AVStream *from);

/* Matroska's name for the codec of a track that is written as plain text in its place, or NULL. */
const char *copier_codec_id(const track_copier *copier, int track);

/* Points at the next packet, which stays first in copier->ready. */
read_result copier_peek(track_copier *copier, AVPacket **packet);

/* When a packet is needed for decoding, on its file's clock. */
static inline int64_t decoding_time(const AVPacket *packet) {
    return packet->dts != AV_NOPTS_VALUE ? packet->dts : -MAX_TIME;
}

#endif
#endif
