/* Frames that wait to be written while other threads compress them. Internal to tools/io. */
#ifndef IO_SPOOL_H
#define IO_SPOOL_H

#include "tools/io/format.h"
#include "tools/runtime/workers.h"

typedef struct {
    const file_format *format;
    io_image image;
    int64_t number;
    terrace_frame_tags tags;
    bool good; /* else memory ran out, which has been reported */
    packed_image packed;
} spooled_frame;

/* Workers whose jobs are such frames, or NULL as from workers_start. */
worker_pool *spool_start(int threads);

/* Copies the frame, for a format that packs. `tags` may be NULL. */
bool spool_add(worker_pool *spool, const file_format *format, const io_image *image, int64_t number,
               const terrace_frame_tags *tags);

#endif
