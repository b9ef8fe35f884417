/* Where terrace decode writes one view: its good frames, and stand-ins for the lost ones. */
#ifndef TERRACE_DECODE_OUTPUT_H
#define TERRACE_DECODE_OUTPUT_H

#include "tools/io/playback.h"

/* What all views share. */
typedef struct {
    sink_options target; /* its names may have a %v */
    bool conceal;
    int conceal_limit;
    const char *stream_name;
} decode_options;

/* All zeros, with the first two filled in, is ready. It must not move once it is open. */
typedef struct {
    const decode_options *options;
    int view;

    char *path, *list;
    frame_sink *sink;
    const io_image *image; /* the last good frame, which the caller keeps until closing */
    frame_run unfilled;    /* lost since then, and not yet concealed */
    trc_buffer metadata;   /* of that frame */
    terrace_camera camera; /* likewise */
    bool meaning_changed;
    int64_t good, dropped, lost, concealed, gap;
} decode_output;

/* The first good frame opens the output if this has not. */
bool decode_output_open(decode_output *output);
bool decode_output_frame(decode_output *output, const io_image *image, int64_t number,
                         const terrace_packet_info *info, track_position position);
bool decode_output_loss(decode_output *output, frame_run run);

typedef struct {
    bool played, damaged, cut_short;
    double seconds;
} decode_outcome;

/* Prints the summary, and returns whether the output is in place. */
bool decode_output_close(decode_output *output, decode_outcome outcome);

#endif
