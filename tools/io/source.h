/* Depth frames in order, each with its colour, from whatever the command line names: files, a
 * folder, a %d pattern, a list file, a terrace stream or "-". */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include "common/buffer.h"
#include "tools/io/channels.h"
#include "tools/io/tracks.h"
#include "tools/runtime/words.h"

/* From first up to but not including end; an end of 0 is no end. */
typedef struct {
    int64_t first, end;
} frame_range;

static inline bool frame_range_has(frame_range range, int64_t number) {
    return number >= range.first && (!range.end || number < range.end);
}

/* What raw files do not say themselves. Zeros are taken from the file's name. */
typedef struct {
    int size[2];
    const char *pix_fmt;
} raw_layout;

/* No-data markers that the user names. */
typedef struct {
    int count;
    double values[TERRACE_MAX_NODATA];
    bool only_named; /* do not look for others in the samples */
} nodata_options;

/* Which view of a terrace stream is read. A stream of several is refused unless one is chosen. */
typedef struct {
    bool given;
    int number;
    int later; /* how many views after it are decoded too, for source_open_view */
    track_choice track, color_track; /* where the depth and the colour are in containers */
} view_choice;

/* Whether depth in a container, for which no colour is named, gets the container's. */
typedef enum {
    INNER_COLOR_UNUSED,
    INNER_COLOR_IF_ALIKE, /* if it is clear which that is, and it has the depth's aspect ratio */
    INNER_COLOR_NEEDED    /* and any other input without colour is refused */
} inner_color_rule;

/* All zeros, with depth filled in, is the default. */
typedef struct {
    cli_words depth, color;
    cli_words coded_color; /* the same colour as a receiver decodes it */
    view_choice view;
    raw_layout raw, color_raw; /* colour falls back on the depth's */
    const char *format;        /* of the depth, or NULL to go by content and name */
    int bits;                  /* declared bits of integer depth, or 0 */
    channel_options channels;
    terrace_holes holes;
    bool holes_given; /* else a terrace stream keeps its own */
    nodata_options nodata;
    bool find_nodata; /* look for markers in the samples; an encoder does so by itself */
    /* The caller follows each frame's own info. Otherwise a frame whose camera or hole rule differs
     * from the first frame's is refused. */
    bool allow_changes;
    frame_range frames;
    double max_time_gap; /* seconds between depth and its colour; 0 is the default */
    uint32_t fps[2];     /* of the depth, in place of its own, for pairing colour; or zeros */
    terrace_limits limits;
    bool keep_names; /* refuse files that a folder could not restore under their names */
    bool conceal;    /* repeat a terrace stream's last good frame in place of lost ones */
    inner_color_rule inner_color;
    bool native_color; /* give colour at its own size, and as YUV planes if it is stored so */
    bool skip_color;   /* check the colour's count and shape, but do not decode it */
    bool read_ahead;   /* read files, but never pipes, a frame ahead on another thread */
    int threads;       /* that decode a terrace stream; 0 is one */
} source_options;

/* How far rounding to floats moved a frame's doubles. The measures are over valid samples. */
typedef struct {
    bool inexact;
    double max, relative, rms;
} rounding_error;

typedef struct {
    io_image depth;
    rounding_error rounding;
    io_image stored;      /* the doubles, if the rounding is inexact; else scratch */
    io_image color;       /* at the depth's size, if has_color */
    bool has_color;       /* not if none was given, or none lies near in time */
    io_image coded_color; /* likewise */
    bool has_coded_color;
    int64_t number;          /* in the whole input, from 0 */
    const char *path;        /* of the depth, for messages */
    terrace_frame_tags tags; /* the name is the file's, without its folder */

    /* The format, the no-data markers, and the frame rate and camera if the input states them. */
    terrace_stream_info info;
    double peak;    /* of the PSNR, as a terrace stream states it, or 0 */
    bool dropped;   /* a terrace stream had no room for it, and repeats the frame before */
    bool concealed; /* it was lost, and is a copy of the last good frame */
    bool absent;    /* a later view with no good frame yet, for which an earlier one stands in */
    view_position position;
    trc_buffer metadata; /* as file_metadata.h describes it */
} source_frame;

typedef enum { READ_FAILED, READ_END, READ_FRAME } read_result;

static inline read_result frame_if(bool done) {
    return done ? READ_FRAME : READ_FAILED;
}

typedef struct frame_source frame_source;

/* Reads as far as the first frame: an input without one fails. Returns NULL on failure. */
frame_source *source_open(const source_options *options);

/* How many views the first frame's stream has. Any other input has one. */
int source_view_count(const frame_source *source);

/* A later view of the stream that `leader` decodes, with the colour and the view that the options
 * name. Open it before the leader is read, read it after each read of the leader, and close it with
 * that. It cannot be skipped or reopened. */
frame_source *source_open_view(frame_source *leader, const source_options *options);

void source_close(frame_source *source); /* takes NULL */

/* The first frame's info and peak. All frames have its size and sample type. */
const terrace_stream_info *source_info(const frame_source *source);
double source_peak(const frame_source *source);

/* What the colour states of itself, such as its frame rate; all zeros if there is none. */
const terrace_stream_info *source_color_info(const frame_source *source);

/* How many frames source_read gives in all, or 0 if that is unknown, as for a pipe. */
int64_t source_count(const frame_source *source);

/* The same for the whole input, whatever range of frames is selected. */
int64_t source_total(const frame_source *source);

/* Whether a signal ended the run before the input did. Such a run never replaces an older file. */
bool source_is_cut_short(const frame_source *source, int64_t frames_done);

/* Whether it is reading a pipe. That has no last frame to wait for, so a signal is the normal end
 * of its recording. */
bool source_is_live(const frame_source *source);

/* *frame is the source's, and valid until the next call. */
read_result source_read(frame_source *source, const source_frame **frame);

/* The frame that source_read gives first; valid until then. */
const source_frame *source_first(const frame_source *source);

/* Skips frames without decoding them. READ_FRAME means that there were that many. Nothing is
 * read ahead beyond the `run` frames that follow them. */
read_result source_skip(frame_source *source, int64_t count, int64_t run);

/* A second source of the same frames, for another thread. Returns NULL, silently, if they cannot be
 * read again, as from a pipe. */
frame_source *source_reopen(const frame_source *source);

/* The same without the colour. */
frame_source *source_reopen_depth(const frame_source *source);

/* The frame as the library takes it. */
static inline terrace_image source_image(const source_frame *frame) {
    return (terrace_image){frame->depth.data, image_stride(&frame->depth),
                           frame->has_color ? frame->color.data : NULL,
                           image_stride(&frame->color)};
}

#endif
