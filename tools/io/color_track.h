/* The colour frames that go with a source's depth, paired by timestamp, by frame rate or by count.
 * Internal to tools/io. */
#ifndef IO_COLOR_TRACK_H
#define IO_COLOR_TRACK_H

#include "tools/io/sequence.h"

typedef enum {
    PAIRING_UNDECIDED, /* until the first depth frame is read */
    PAIRING_IN_ORDER,  /* frame by frame, or by the two frame rates if they differ */
    PAIRING_BY_TIME,   /* a file for each frame, each with a timestamp */
    PAIRING_BY_CLOCK   /* a video track, by its container's times */
} color_pairing;

/* All zeros is a track without colour, for which every call succeeds. */
typedef struct {
    frame_sequence frames;
    const source_options *options;
    const char *name;           /* for messages */
    int64_t count, depth_count; /* of frames; -1 if a pipe hides it; 0 if it is of no use */
    color_pairing pairing;
    bool warned_of_gap;

    /* For pairing in order. */
    int64_t position;      /* how many frames have been read or skipped */
    double fps, depth_fps; /* 0 if unknown */
    io_image latest;       /* the frame before `position`, if has_latest */
    bool has_latest;
    int64_t first_time; /* of a video's first frame, on its own clock */
} color_track;

/* Keeps `options`. After a failure the track is still to be closed. The depth's reader must be open
 * if the colour may be a track of the same file. */
bool color_track_open(color_track *color, const source_options *options,
                      const frame_sequence *depth, int64_t depth_count);
void color_track_close(color_track *color);

/* Gives a frame, which is complete otherwise, its colour. */
bool color_track_read(color_track *color, source_frame *frame);

/* Keeps step when depth frame `number` is skipped. Only the depth's size is used. */
bool color_track_skip(color_track *color, int64_t number, const frame_reader *reader,
                      const io_image *depth);

/* Fails if frames are paired one to one, and colour is left after the depth's last. */
bool color_track_finish(color_track *color, int64_t depth_count);

#endif
