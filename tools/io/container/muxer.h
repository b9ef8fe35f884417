/* A Matroska file of tracks that we code, with those of the source containers copied beside them.
 */
#ifndef IO_CONTAINER_MUXER_H
#define IO_CONTAINER_MUXER_H

#include "tools/io/container/copier.h"

#ifdef WITH_FFMPEG

enum { MAX_COPIERS = 2 * TERRACE_MAX_VIEWS };

/* All zeros is closed. It must not move while it is open. */
typedef struct {
    io_output *output;
    AVFormatContext *file;
    AVIOContext *io;
    ffmpeg_log log;
    int64_t offset;
    bool header_written;
    trc_buffer header;
    matroska_header codecs; /* inside `header` */
} matroska_file;

/* After a failure the file is still to be closed. */
bool matroska_file_open(matroska_file *out, io_output *output);
void matroska_file_close(matroska_file *out);

/* codec_ids has an entry for each track: a name to stand in place of libavformat's, or NULL. */
bool matroska_file_start(matroska_file *out, const char *const *codec_ids);

/* Takes a packet with times in nanoseconds. A NULL one ends the cluster and hands it over. */
bool matroska_file_write(matroska_file *out, AVPacket *packet);
bool matroska_file_end(matroska_file *out);

typedef struct {
    track_copier *depth, *color; /* of the containers that it comes from, or NULL */
    AVStream *track;
} view_sources;

struct matroska_writer {
    matroska_file out;
    track_copier *copiers[MAX_COPIERS];
    int copier_count, view_count;
    view_sources views[TERRACE_MAX_VIEWS];
    AVRational rate;
    int64_t last_dts[MAX_TRACKS];

    int64_t frames;       /* so far */
    int64_t time, period; /* of the latest frame, on the file's clock, and to the next */
    int64_t first_number, time_origin;
    bool is_timed; /* the frames have timestamps, which are time_origin more than their times */
};

/* What places a frame in time. */
typedef struct {
    int64_t number;
    const terrace_frame_tags *tags;
    const view_position *views;
} frame_time;

/* The tracks are terrace's if `codec` is NULL. Returns NULL on failure. */
matroska_writer *muxer_open(io_output *output, const matroska_plan *plan, frame_time first,
                            const AVCodecContext *codec);

/* A frame is begun, and then given a packet for each view. */
bool muxer_begin_frame(matroska_writer *writer, frame_time frame);
bool muxer_write_view(matroska_writer *writer, int view, byte_span bytes, bool key);

#endif
#endif
