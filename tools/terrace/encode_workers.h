/* Runs encoders over a source: one for the whole of it, or several on key-frame groups side by
 * side. The bytes are the same either way. */
#ifndef TERRACE_ENCODE_WORKERS_H
#define TERRACE_ENCODE_WORKERS_H

#include "tools/io/source.h"

typedef struct {
    frame_source *source; /* of which nothing has been read */
    const terrace_stream_info *info;
    terrace_settings settings;
    void *context;

    /* Any thread may call the first two, so they leave the context alone. */
    bool (*create)(const void *context, const terrace_settings *settings,
                   terrace_encoder **encoder);
    bool (*encode)(const void *context, terrace_encoder *encoder, const source_frame *frame,
                   terrace_packet *packet);
    bool (*emit)(void *context,
                 const terrace_packet *packet); /* in order, on the caller's thread */
} encode_plan;

/* After a failure or Ctrl-C, what was emitted is a stream without gaps. */
bool encode_in_workers(const encode_plan *plan);

#endif
