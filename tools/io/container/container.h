/* Video containers, through FFmpeg's libraries: what the rest of the tools call. In a build without
 * the libraries, each call that would open a container fails and says so. */
#ifndef IO_CONTAINER_H
#define IO_CONTAINER_H

#include "tools/io/format.h"

/* ---- Telling what a file is ---- */

bool input_is_matroska(io_input *input);

/* Whether FFmpeg's own probe knows the input's first bytes. It loads the libraries. */
bool container_probe(io_input *input);

/* Whether the depth is in terrace tracks. Returns false if the file cannot be opened. */
bool container_holds_stream(io_input *input, track_choice track, bool *holds);

/* Whether some track may be colour or, with `alike`, whether it is clear which is the view's and
 * that has the aspect ratio of a grey or terrace track. */
bool container_has_color(const char *path, const view_choice *view, bool alike);

/* ---- Video tracks as frames: the calls of video_format ---- */

read_result video_file_read(frame_reader *reader, io_image *image, bool skip);
int64_t video_file_count(frame_reader *reader);
void video_file_close(frame_reader *reader);
bool video_file_write(frame_writer *writer, const io_image *image);
bool video_file_finish(frame_writer *writer, bool whole);
void video_file_release(void *state);

/* Moves on to the frame nearest to a time, for the next read to give. Returns READ_END if there is
 * none within max_gap, where 0 allows at least one frame's duration. Times are nanoseconds. */
read_result video_file_aim(frame_reader *reader, int64_t time, int64_t max_gap);

/* ---- Terrace tracks as the bytes of a stream ---- */

typedef struct track_stream track_stream;

/* Returns NULL on failure. Several may be open on one regular file, each on its own thread. */
track_stream *track_stream_open(io_input *input, track_choice track);
void track_stream_close(track_stream *stream); /* takes NULL */

/* A sequential terrace_read_function, whose context is the stream. */
ptrdiff_t track_stream_read(void *context, void *data, size_t size, int64_t offset);

/* Of the packet at this offset, which must be among the latest that were read. */
track_position track_stream_position(const track_stream *stream, int64_t offset);

/* Once the bytes have ended: why the file is not whole, or NULL. */
const char *track_stream_fault(const track_stream *stream);

/* Moves an unread stream of a regular file to a key frame, the last up to this frame that the
 * file's index leads to. Returns its number, or 0 if the stream is not to be used. */
int64_t track_stream_seek(track_stream *stream, int64_t number);

typedef struct {
    char text[160];
} track_text;

/* Describes one of the file's tracks. Returns false past the last. */
bool track_stream_describe(const track_stream *stream, int track, track_text *text);

/* ---- Writing Matroska ---- */

typedef struct matroska_writer matroska_writer;

typedef struct {
    int view_count, width, height;
    uint32_t fps[2];            /* or zeros */
    bool starts_late;           /* frames before the first were left out */
    const view_position *views; /* of this frame; the first frame's containers are copied */
} matroska_plan;

/* Fails, before any work is done, if the libraries cannot be had. */
bool matroska_can_write(const char *name);

/* Writes a frame's packets, which lie end to end, each to its view's track, and hands the file so
 * far to the output. *writer is NULL at first, and is made for the first frame. */
bool matroska_write(matroska_writer **writer, io_output *output, const matroska_plan *plan,
                    byte_span packets);

/* Copies the other tracks, to their ends if `whole` and else to the last frame, and writes the
 * index. */
bool matroska_finish(matroska_writer *writer, bool whole);
void matroska_free(matroska_writer *writer); /* takes NULL */

#endif
