/* The two facts in a Matroska header that libavformat does not pass on: how long the file should
 * be, which shows a cut, and the names of codecs that it does not know. */
#ifndef IO_CONTAINER_EBML_H
#define IO_CONTAINER_EBML_H

#include "tools/io/file_metadata.h"

enum { MAX_TRACKS = 128 };

typedef struct {
    int64_t end; /* the offset after the segment, or 0 if the writer did not know it */
    int track_count;
    byte_span codec_ids[MAX_TRACKS]; /* inside the given bytes, with any padding */
} matroska_header;

/* Takes the start of a file, which may be any bytes, and gives what is whole in it. */
matroska_header matroska_scan(byte_span start);

#endif
