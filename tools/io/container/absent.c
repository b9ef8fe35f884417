/* The calls of container.h in a build without FFmpeg's libraries. Nothing can be opened, so those
 * that take something open are never reached. */
#include "tools/io/container/container.h"

#ifndef WITH_FFMPEG
#include "tools/runtime/message.h"

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool matroska_can_write(const char *name) {
    return cli_fail("%s: needs FFmpeg's libraries, which this terrace was built without; run 'make "
                    "setup' and build it again",
                    name);
}

static bool refuse(io_input *input) {
    input->failed = true;
    return matroska_can_write(input->name);
}

/* clang-format off */
bool container_probe(io_input *input) { return false; }
bool container_holds_stream(io_input *input, track_choice track, bool *holds) { return refuse(input); }
bool container_has_color(const char *path, const view_choice *view, bool alike) { return false; }
read_result video_file_read(frame_reader *reader, io_image *image, bool skip) { return frame_if(refuse(&reader->input)); }
read_result video_file_aim(frame_reader *reader, int64_t time, int64_t max_gap) { return frame_if(refuse(&reader->input)); }
int64_t video_file_count(frame_reader *reader) { return -1; }
void video_file_close(frame_reader *reader) {}
bool video_file_write(frame_writer *writer, const io_image *image) { return matroska_can_write(writer->output.name); }
bool video_file_finish(frame_writer *writer, bool whole) { return false; }
void video_file_release(void *state) {}
track_stream *track_stream_open(io_input *input, track_choice track) { refuse(input); return NULL; }
void track_stream_close(track_stream *stream) {}
ptrdiff_t track_stream_read(void *context, void *data, size_t size, int64_t offset) { return -1; }
track_position track_stream_position(const track_stream *stream, int64_t offset) { return (track_position){0}; }
const char *track_stream_fault(const track_stream *stream) { return NULL; }
int64_t track_stream_seek(track_stream *stream, int64_t number) { return 0; }
bool track_stream_describe(const track_stream *stream, int track, track_text *text) { return false; }
bool matroska_write(matroska_writer **writer, io_output *output, const matroska_plan *plan, byte_span packets) { return matroska_can_write(output->name); }
bool matroska_finish(matroska_writer *writer, bool whole) { return false; }
void matroska_free(matroska_writer *writer) {}
/* clang-format on */
/* NOLINTEND(misc-unused-parameters) */

#endif
