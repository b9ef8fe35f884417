/* What a depth frame is, apart from its samples: its format, camera, no-data markers, time and
 * name, as its file states them and the options override them. */
#ifndef IO_DESCRIPTION_H
#define IO_DESCRIPTION_H

#include "tools/io/sequence.h"

/* All zeros, with options filled in, is ready. */
typedef struct {
    const source_options *options;
    terrace_stream_info first; /* has a width of 0 until the first frame */
    terrace_stream_info found; /* holds the markers that have been found in the samples so far */
} frame_describer;

/* Fills in all but the colour of a frame whose number is set, and whose depth the sequence has just
 * read. Fails if the frame is unlike the first. */
bool describe_frame(frame_describer *describer, const frame_sequence *sequence,
                    source_frame *frame);

/* Whether a stored value stands for the same distance, or the same hole, under both. */
bool same_meaning(const terrace_stream_info *a, const terrace_stream_info *b);

/* Whether one stream header serves both. */
bool same_description(const terrace_stream_info *a, const terrace_stream_info *b);

#endif
