/* The frames of a list of files, one after another. Internal to tools/io. */
#ifndef IO_SEQUENCE_H
#define IO_SEQUENCE_H

#include "tools/io/file_list.h"

/* All zeros, with options filled in, is ready to be opened. */
typedef struct {
    read_options options;
    file_list files;
    size_t next_file;
    frame_reader reader; /* of the file before next_file, while it has a format */
} frame_sequence;

bool sequence_open(frame_sequence *sequence, cli_words words);
void sequence_close(frame_sequence *sequence);

/* The number of frames, or -1 if a pipe or a fault hides it. Prints nothing. */
int64_t sequence_count(const frame_sequence *sequence);

/* Opens the next file, which must exist, unless one is open. Reading does so by itself. */
bool sequence_open_reader(frame_sequence *sequence);

/* As reader_read. */
read_result sequence_read(frame_sequence *sequence, io_image *image, bool skip);

/* Skips one frame as cheaply as can be. The image is scratch. */
read_result sequence_skip(frame_sequence *sequence, io_image *image);

/* Whether the file being read is a pipe or a device, with no other after it. */
bool sequence_is_at_pipe(const frame_sequence *sequence);

/* Makes the next frame the first of this file. */
void sequence_seek(frame_sequence *sequence, size_t file);

#endif
