/* A sink's state, and the formats and names of its files. Internal to the sink. */
#ifndef IO_SINK_FILES_H
#define IO_SINK_FILES_H

#include "tools/io/names.h"
#include "tools/io/spool.h"

#include <limits.h>

typedef enum { ONE_FILE, BY_PATTERN, IN_FOLDER } sink_kind;

struct frame_sink {
    sink_options options;
    sink_kind kind;
    name_pattern pattern;
    const file_format *format; /* or NULL, to follow each frame's name or type */
    frame_writer writer;
    const file_format *open_format;
    io_image open_shape;                  /* of the frames in the open file; has no samples */
    trc_buffer open_metadata;             /* of its first frame */
    char path[PATH_MAX];                  /* of the open file, unless ONE_FILE */
    char open_name[TERRACE_MAX_NAME + 1]; /* the stored name that it has, or "" */
    void *names;                          /* a search tree of the names used in the folder */
    bool after_loss;                      /* frames were lost just before the next one */
    bool open_incomplete;                 /* the open file may lack frames */
    bool any_loss;
    int64_t files_spared;
    bool warned; /* of metadata that the format cannot hold */
    io_output list;
    io_image repacked;
    packed_image packed;
    worker_pool *spool;
};

/* ---- sink_formats.c ---- */

/* Sets sink->format, if the options or the path settle it for all frames. */
bool sink_choose_format(frame_sink *sink);
const file_format *sink_frame_format(const frame_sink *sink, const sink_frame *frame);

/* The name that the frame's file takes from it, or "". */
const char *sink_stored_name(const frame_sink *sink, const sink_frame *frame);
bool sink_is_restoring(const frame_sink *sink, const sink_frame *frame, const file_format *format);

/* Refuses an image that the open file cannot hold. */
bool sink_check_holds(const frame_sink *sink, const io_image *image);

/* Points the frame at its packed picture, or at its samples in a type of the format, if need be. */
bool sink_repack(frame_sink *sink, const file_format *format, sink_frame *frame);

/* ---- sink_files.c ---- */

/* Sets sink->path to the file for this frame, which has sink->open_name and sink->open_format, and
 * makes its folder. */
bool sink_choose_path(frame_sink *sink, int64_t number);

/* Even --force must not let one frame replace another of the same run. */
bool sink_claim_path(frame_sink *sink, int64_t number);

/* Adds sink->path to the list. tags may be NULL. */
bool sink_list_path(frame_sink *sink, const terrace_frame_tags *tags);

#endif
