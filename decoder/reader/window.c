/* A source's bytes by offset. */
#include "decoder/reader/window.h"

#include <inttypes.h>
#include <string.h>

#include "common/error.h"
#include "common/steps.h"

enum {
    /* A read that goes on from the last takes at least this much, so that small packets share a
     * call. One after a jump takes only what is wanted, which is usually a header. */
    MIN_READ = 1 << 14,
    MAX_READ = 1 << 20
};

static int64_t held_end(const trc_window *window) {
    return window->start + (int64_t)window->buffer.size;
}

/* Moving the bytes only once half of them are stale keeps the cost linear. */
static void drop_before(trc_window *window, int64_t offset) {
    trc_buffer *buffer = &window->buffer;
    size_t stale = (size_t)(offset - window->start);
    if (!stale || stale < buffer->size / 2)
        return;
    buffer->size -= stale;
    memmove(buffer->data, buffer->data + stale, buffer->size);
    window->start = offset;
}

static terrace_status read_more(trc_window *window, int64_t size, terrace_error *error) {
    terrace_source *source = &window->source;
    trc_buffer *buffer = &window->buffer;
    int64_t offset = held_end(window);
    size = size < MAX_READ ? size : MAX_READ;
    size = size < source->size - offset ? size : source->size - offset;
    if (!trc_buffer_reserve(buffer, (size_t)size))
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for a packet");
    ptrdiff_t count =
        source->read(source->context, buffer->data + buffer->size, (size_t)size, offset);
    if (count < 0 || count > size)
        return trc_fail(error, TERRACE_ERROR_READ, "cannot read at byte %" PRId64, offset);
    buffer->size += (size_t)count;
    if (!count)
        source->size = offset;
    return TERRACE_OK;
}

terrace_status trc_window_get(trc_window *window, int64_t offset, size_t size, trc_bytes *bytes,
                              terrace_error *error) {
    const terrace_source *source = &window->source;
    *bytes = (trc_bytes){0};
    if (offset >= source->size)
        return TERRACE_OK;
    if (!source->read) {
        *bytes = (trc_bytes){source->data + offset, (size_t)(source->size - offset)};
        return TERRACE_OK;
    }
    bool jump = !source->sequential && (offset < window->start || offset > held_end(window));
    if (jump) {
        window->start = offset;
        window->buffer.size = 0;
    }
    int64_t end = offset + (int64_t)size;
    if (held_end(window) < end)
        drop_before(window, source->sequential ? window->keep : offset);
    while (held_end(window) < end && held_end(window) < source->size) {
        int64_t wanted = end - held_end(window);
        TRC_TRY(read_more(window, jump || wanted > MIN_READ ? wanted : MIN_READ, error));
    }
    if (offset < held_end(window))
        *bytes = (trc_bytes){window->buffer.data + (offset - window->start),
                             (size_t)(held_end(window) - offset)};
    return TERRACE_OK;
}
