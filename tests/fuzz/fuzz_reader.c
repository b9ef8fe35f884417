/* Any bytes as a stream for terrace_reader. Read from memory and as a pipe, they must give the same
 * items, which account for each frame once; and every call that uses the index must be safe. */
#include <stdlib.h>
#include <string.h>

#include "common/bitstream/packet.h"

/* Frames beyond MAX_PIXELS are refused at once, which leaves the time to the reader. */
enum { MAX_PIXELS = 16, MAX_SEEKS = 6, PIPE_BYTES = 37 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static ptrdiff_t read_pipe(void *context, void *data, size_t size, int64_t offset) {
    const trc_bytes *stream = context;
    size_t left = stream->size - (size_t)offset;
    size = size < left ? size : left;
    size = size < PIPE_BYTES ? size : PIPE_BYTES;
    memcpy(data, stream->data + offset, size);
    return (ptrdiff_t)size;
}

static terrace_reader *open_reader(terrace_source source, size_t choice) {
    terrace_reader_options options = {
        .limits.max_pixels = MAX_PIXELS, .view = choice % 4 == 3, .later_views = (int)(choice % 3)};
    terrace_reader *reader;
    if (terrace_reader_create(&source, &options, &reader, NULL))
        abort();
    return reader;
}

static void decode_views(terrace_reader *reader) {
    terrace_packet_info info;
    terrace_item item;
    uint32_t frame[MAX_PIXELS];
    for (int view = 0; view < 3; view++)
        if (!terrace_reader_view(reader, view, &item, NULL) &&
            !terrace_reader_decode_view(reader, view, &info, NULL) &&
            terrace_reader_view_frame(reader, view, frame,
                                      (size_t)info.stream.format.width * sizeof *frame))
            abort();
}

static void play_both(terrace_reader *file, terrace_reader *pipe, int64_t size) {
    for (int64_t next = 0;;) {
        terrace_item a, b;
        terrace_status status = terrace_reader_next(file, &a, NULL);
        if (terrace_reader_next(pipe, &b, NULL) != status)
            abort();
        if (status)
            return;
        if (a.kind != b.kind || a.number != b.number || a.count != b.count || a.offset < 0 ||
            a.size < 0 || a.offset + a.size > size)
            abort();
        if (a.kind == TERRACE_ITEM_IGNORED)
            continue;
        if (a.number != next)
            abort();
        if (a.kind == TERRACE_ITEM_END)
            return;
        next += a.count;
        if (a.kind == TERRACE_ITEM_FRAME)
            decode_views(file);
    }
}

static void seek_backwards(terrace_reader *reader) {
    int64_t count, found;
    terrace_packet_info info;
    if (terrace_reader_count(reader, &count, NULL))
        return;
    terrace_reader_find_time(reader, count, &found, NULL);
    for (int64_t number = count; number >= 0 && number > count - MAX_SEEKS; number--) {
        terrace_reader_describe(reader, number, number % 2, &info, NULL);
        if (!terrace_reader_find_key(reader, number, &found, NULL) && found > number)
            abort();
        if (!terrace_reader_read(reader, number, &info, NULL))
            decode_views(reader);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    uint8_t *copy = malloc(size);
    if (!copy)
        abort();
    memcpy(copy, data, size);
    /* Half the inputs get right checksums, so that their headers may say anything. */
    for (size_t at = 0; size % 2 && at < size; at += terrace_find_packet(copy + at, size - at)) {
        size_t length = trc_packet_seal(copy + at, size - at);
        at += length ? length : 1;
    }
    trc_bytes stream = {copy, size};
    terrace_reader *file =
        open_reader((terrace_source){.data = copy, .size = (int64_t)size}, size / 2);
    terrace_reader *pipe = open_reader(
        (terrace_source){.read = read_pipe, .context = &stream, .sequential = true}, size / 2);
    play_both(file, pipe, (int64_t)size);
    seek_backwards(file);
    terrace_reader_destroy(file);
    terrace_reader_destroy(pipe);
    free(copy);
    return 0;
}
