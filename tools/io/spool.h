/* Frames that wait to be written while other threads compress them. Internal to tools/io. */
#ifndef IO_SPOOL_H
#define IO_SPOOL_H

#include "tools/io/format.h"
#include "tools/runtime/workers.h"

typedef struct {
    const file_format *format;
    sink_frame frame; /* points at the next three */
    io_image image;
    terrace_frame_tags tags;
    trc_buffer metadata;
    bool good; /* else memory ran out, which has been reported */
    packed_image packed;
} spooled_frame;

/* Workers whose jobs are such frames, or NULL as from workers_start. */
worker_pool *spool_start(int threads);

/* Copies the frame, for a format that packs. */
bool spool_add(worker_pool *spool, const file_format *format, const sink_frame *frame);

#endif
