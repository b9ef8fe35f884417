/* A source's bytes by offset: in place if they are in memory, and else through a buffer. */
#ifndef TRC_READER_WINDOW_H
#define TRC_READER_WINDOW_H

#include "common/bitstream/packet.h"
#include "common/terrace.h"

/* All zeros, with the source filled in, is ready. */
typedef struct {
    terrace_source source; /* a sequential one's size is INT64_MAX until it ends */
    int64_t keep;          /* no byte before this offset will be wanted from a sequential source */
    int64_t start;         /* the offset of the buffer's first byte */
    trc_buffer buffer;
} trc_window;

/* Gives the bytes from `offset` on: at least `size` unless the source ends first, and any more that
 * are at hand. They are valid until the next call. Memory follows what came, not `size`. */
terrace_status trc_window_get(trc_window *window, int64_t offset, size_t size, trc_bytes *bytes,
                              terrace_error *error);

#endif
