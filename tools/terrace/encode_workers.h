/* Runs encoders over the views' sources: one after another, or several on key-frame groups side by
 * side. The bytes are the same either way.
 *
 * A part is a run of frames with one description. Most inputs are one part; streams that were
 * joined may have several, and each starts a new encoder. */
#ifndef TERRACE_ENCODE_WORKERS_H
#define TERRACE_ENCODE_WORKERS_H

#include "tools/terrace/encode_rounding.h"

typedef struct {
    terrace_stream_info stated[TERRACE_MAX_VIEWS]; /* as the sources give it for each frame */
    terrace_stream_info infos[TERRACE_MAX_VIEWS];  /* as the encoder takes it */
    terrace_settings settings;
    rounding_budget rounding;
} stream_part;

typedef struct {
    terrace_packet packet; /* the views' packets end to end, with their measures pooled */
    terrace_stream_info
        markers; /* those that the encoder found in any view; has no other field set */
    view_position positions[TERRACE_MAX_VIEWS];
    double rounding;  /* the most that a double moved before it was coded */
    bool was_dropped; /* in the stream that it was read from */
} coded_frame;

typedef struct {
    const source_set *sources; /* of which nothing has been read */
    const stream_part *part;
    void *context;

    /* Any thread may call these two, so they leave the context alone. Without packets, the
     * second only previews the frame. */
    bool (*create)(const void *context, const terrace_settings *settings,
                   terrace_encoder **encoder);
    bool (*encode)(const void *context, terrace_encoder *encoder, const frame_set *frames,
                   terrace_packet *packets);

    /* These are called in order, on the caller's thread. The first updates *part. */
    bool (*start_part)(void *context, const frame_set *first);
    bool (*emit)(void *context, const coded_frame *frame);
} encode_plan;

/* The first part has been started. After a failure or Ctrl-C, what was emitted has no gaps. */
bool encode_in_workers(const encode_plan *plan);

#endif
