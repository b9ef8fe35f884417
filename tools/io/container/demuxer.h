/* One open container: its tracks, and their packets in the file's order. libavformat sees only the
 * bytes of our own input, and can open nothing. */
#ifndef IO_CONTAINER_DEMUXER_H
#define IO_CONTAINER_DEMUXER_H

#include "tools/io/container/ebml.h"
#include "tools/io/container/ffmpeg.h"

#ifdef WITH_FFMPEG

#define TERRACE_FOURCC MKTAG('T', 'R', 'C', '1')

/* Track tags of our own, which docs/containers.md describes. */
#define COLOR_TAG "TERRACE_COLOR_OF_VIEWS"
#define TIME_ORIGIN_TAG "TERRACE_TIME_ORIGIN"

typedef struct {
    enum AVMediaType type; /* as the file states it */
    AVRational rate;       /* 0 if unknown */
    char codec_id[64];     /* Matroska's name for the codec, or "" */
} track_facts;

/* All zeros is closed. It must not move while it is open. */
typedef struct {
    io_input *input;
    AVFormatContext *file;
    int track_count;
    track_facts tracks[MAX_TRACKS];
    bool is_matroska;
    bool is_bare;      /* a codec's bitstream, which has no clock */
    bool damaged;      /* the latest packet comes after damage, or is damaged */
    const char *fault; /* why the file is not whole, once that shows */

    AVIOContext *io;
    ffmpeg_log log;
    int64_t offset, stated_end;
    int64_t origin;   /* the stored time that counts as 0 */
    trc_buffer start; /* the file's first bytes, while it is being opened */
    char fault_text[200];
} demuxer;

/* No track is read until it is wanted. After a failure the demuxer is still to be closed. */
bool demuxer_open(demuxer *in, io_input *input);
void demuxer_close(demuxer *in);

/* Learns pixel formats and frame rates, for which it may decode a few frames. */
bool demuxer_study(demuxer *in, const terrace_limits *limits);

static inline AVStream *track_of(const demuxer *in, int track) {
    return in->file->streams[track];
}

static inline void demuxer_want(demuxer *in, int track) {
    track_of(in, track)->discard = AVDISCARD_DEFAULT;
}

/* The next packet of a wanted track, with its times in nanoseconds, for the caller to free. Damage
 * and a cut only set in->fault. */
read_result demuxer_read(demuxer *in, AVPacket **next);

/* Reports in->fault. */
bool demuxer_fail(demuxer *in);

/* Goes to the track's last key frame up to this time. */
bool demuxer_seek(demuxer *in, int track, int64_t time);

/* The time between a track's frames, or an assumed one. */
int64_t track_period(const demuxer *in, int track);

/* Whether a track's codec may store frames in another order than they are shown. */
bool track_reorders(const demuxer *in, int track);

/* Whether packets lack the times at which they are shown, going by the track's first. */
bool track_is_untimed(const demuxer *in, const AVPacket *first);

/* With `frame_threads`, frames come later, and errors may be logged before their frames come.
 * Returns NULL on failure. */
AVCodecContext *track_open_decoder(demuxer *in, int track, int threads, bool frame_threads,
                                   const terrace_limits *limits, ffmpeg_log *log);

/* ---- track_choice.c ---- */

bool track_is_terrace(const demuxer *in, int track);
bool track_is_video(const demuxer *in, int track); /* but neither terrace nor a cover picture */
const char *track_tag(const demuxer *in, int track, const char *name); /* or "" */
track_text track_describe(const demuxer *in, int track);

/* Fails with this sentence and a list of the tracks. */
bool demuxer_fail_listing(demuxer *in, const char *sentence);

/* These return a video track of a studied file, or -1 after a failure. */
int choose_depth_track(demuxer *in, track_choice choice);
int choose_color_track(demuxer *in, const view_choice *view);

/* The same for colour, without a choice or a word. */
int find_color_track(const demuxer *in, int view);

#endif
#endif
