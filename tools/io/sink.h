/* Depth or colour frames out, to a file, a %d pattern, a folder or "-". */
#ifndef IO_SINK_H
#define IO_SINK_H

#include "tools/io/channels.h"
#include "tools/io/file_metadata.h"
#include "tools/io/tracks.h"

/* All zeros, with path filled in, is the default. */
typedef struct {
    const char *path;
    const char *format;  /* such as png or raw; NULL follows the extension */
    const char *pix_fmt; /* of Y4M and raw; NULL follows the file's name, then the samples */
    depth_packing packing;
    bool packing_given; /* else depth is packed as its source was */
    bool force;
    bool keep_names;  /* path is a folder, and every frame must bring its name */
    const char *list; /* a list of the files written, with their timestamps, or NULL */
    uint32_t fps_numerator, fps_denominator;
    bool ends_early; /* the input has frames after the last that is written */
    int threads;     /* that compress a file for each frame; 0 is one */
} sink_options;

typedef struct frame_sink frame_sink;

/* Returns NULL on failure. */
frame_sink *sink_open(const sink_options *options);

/* For a frame rate that is learnt after opening. It holds for the files that are begun later. */
void sink_set_rate(frame_sink *sink, uint32_t numerator, uint32_t denominator);

/* The layout in which this picture would be stored, or all zeros for RGB. A picture with planes is
 * written as it is, so it must be given in that layout. */
bool sink_color_layout(const frame_sink *sink, const io_image *picture, yuv_layout *layout);

typedef struct {
    const io_image *image;
    int64_t number;                 /* fills a pattern's %d */
    const terrace_frame_tags *tags; /* or NULL */
    byte_span metadata;
    bool stand_in;           /* for a lost frame, so it never replaces a file of its own */
    track_position position; /* Matroska takes that container's other tracks along */
} sink_frame;

/* With several threads, the frame may be written, or fail to be, during a later call. */
bool sink_put(frame_sink *sink, sink_frame frame);
bool sink_write(frame_sink *sink, const io_image *image, int64_t number,
                const terrace_frame_tags *tags);

/* Writes the frames that are still being compressed. Closing does too. */
bool sink_flush(frame_sink *sink);

/* Says that frames are missing here. No file that might have held them replaces an older one. */
bool sink_mark_loss(frame_sink *sink);

/* How many stand-ins were not written, because their files exist. */
int64_t sink_files_spared(const frame_sink *sink);

/* The pixel format of raw output once a frame is written, else "". */
const char *sink_layout(const frame_sink *sink);

/* Frees the sink. If `done`, the output takes its name; else it is abandoned as output_close does
 * it. Returns whether it is in place. Takes NULL. */
bool sink_close(frame_sink *sink, bool done);

/* The same for a run that left input unread, by the rule of output_close_incomplete. */
bool sink_close_incomplete(frame_sink *sink);

#endif
