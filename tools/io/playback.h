/* A stream's frames in order, with those that are lost named and accounted for. */
#ifndef IO_PLAYBACK_H
#define IO_PLAYBACK_H

#include "tools/io/unpack.h"

typedef enum { PLAY_FAILED, PLAY_END, PLAY_FRAME, PLAY_LOST } play_result;

typedef struct {
    int64_t first, count;
} frame_run;

/* Neighbours that were lost for one reason, and share a message. */
typedef struct {
    frame_run run;
    terrace_status status;
    terrace_error cause;
} unreported_loss;

/* All zeros, with the first three filled in, is ready. */
typedef struct {
    packet_reader packets;
    frame_range range;
    int threads;              /* 0 is one */
    const char *other_remedy; /* or NULL; ends the message that asks for --view */

    frame_run run;            /* the frames that the latest result is about */
    terrace_packet_info info; /* of the latest frame, with its stream; metadata lasts one call */
    track_position position;  /* of that frame */
    later_views later;        /* of that frame, as packets.view asks for them */
    int64_t lost;             /* frames of the range, so far */
    bool damaged;             /* something has been reported */

    unpacker *ahead; /* once set, it reads and decodes every packet */
    stream_packet packet;
    bool positioned, ended; /* the first says that the next item is the next frame's */
    unreported_loss unreported[TERRACE_MAX_VIEWS]; /* by view */
} playback;

/* Every number of the range comes up once, in order, as a frame or in a lost run. Only PLAY_FRAME
 * changes the image, which may get other memory. A frame of several views fails unless one is
 * chosen. */
play_result playback_next(playback *player, io_image *image);

/* Passes over the next number, and gives PLAY_FRAME even for a lost one. It is decoded only if a
 * later frame needs it. `info` gets what its header says, unchecked, if it has one. */
play_result playback_skip(playback *player);

/* Reports any losses that are still unreported. */
void playback_report(playback *player);

/* Reports too. */
void playback_close(playback *player);

#endif
