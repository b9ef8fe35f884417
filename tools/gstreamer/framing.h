/* Cuts a byte stream into packets and gives each a time. Playing and indexing both use it, so that
 * they agree on every frame's time. */
#ifndef TRC_GSTREAMER_FRAMING_H
#define TRC_GSTREAMER_FRAMING_H

#include "tools/gstreamer/plugin.h"

/* Describes the last frame. All zeros starts a stream at time 0; `time` may be set to another. */
typedef struct {
    bool started; /* a key frame has passed */
    GstClockTime time;
    uint64_t frame_number;
    int view; /* of its latest packet */
    bool has_timestamp;
    int64_t timestamp;
    terrace_stream_info stream;
} framer;

typedef enum {
    PIECE_FRAME,     /* a packet, which the framer now describes */
    PIECE_UNUSABLE,  /* a sound packet that cannot decode: a repeat, or one before any key frame */
    PIECE_DAMAGE,    /* bytes that are no packet */
    PIECE_INCOMPLETE /* call again with `size` bytes, or with all that there are */
} piece_kind;

typedef struct {
    piece_kind kind;
    size_t size;
    bool key, dropped; /* only a key frame's first view counts as a key, where decoding may start */
    terrace_error error; /* of damage */
} piece;

/* Says what starts at data. `size` is above 0, and `at_end` means that no more bytes will come. */
piece next_piece(framer *state, const uint8_t *data, size_t size, bool at_end);

GstClockTime framer_period(const framer *state);

#endif
