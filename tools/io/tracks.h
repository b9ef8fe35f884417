/* The tracks of a video container, as the commands choose them and learn of them. */
#ifndef IO_TRACKS_H
#define IO_TRACKS_H

#include <stdbool.h>
#include <stdint.h>

/* Tracks are counted from 0, as ffprobe and mkvmerge count them. All zeros leaves the choice to the
 * file. */
typedef struct {
    bool given;
    int number;
    bool unless_stream; /* a file with terrace tracks, of which this is none, gives those */
} track_choice;

/* Where a frame stands in the container that it was read from. All zeros is in none. */
typedef struct {
    const char *path;
    int track;
    int view;     /* of a terrace stream */
    int64_t time; /* nanoseconds on the container's clock */
} track_position;

/* The same for one view's depth and for the colour that goes with it. */
typedef struct {
    track_position depth, color;
} view_position;

#endif
