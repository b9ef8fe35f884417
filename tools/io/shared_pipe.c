/* A pipe that several inputs read. It keeps the bytes from its slowest reader on. */
#include "tools/io/shared_pipe.h"

#include "common/buffer.h"
#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_START_MEGABYTES = 64,   /* how far the first reader can get before the last one joins */
    MAX_SPREAD_MEGABYTES = 512, /* between the slowest reader and the fastest */
    FETCH_SIZE = 1 << 16
};

typedef struct shared_pipe {
    struct shared_pipe *next;
    io_input *readers;
    trc_buffer bytes;
    int64_t start; /* the offset of the first of them */
    bool keeps_start;
} shared_pipe;

static shared_pipe *pipes;

bool shared_pipe_start(io_input *input) {
    shared_pipe *pipe = calloc(1, sizeof *pipe);
    if (!pipe)
        return cli_out_of_memory();
    *pipe = (shared_pipe){.next = pipes, .readers = input, .keeps_start = true};
    pipes = input->shared = pipe;
    trc_buffer_append(&pipe->bytes, input->buffer, input->end);
    input->shared_offset = (int64_t)input->end;
    return !pipe->bytes.failed || cli_out_of_memory();
}

shared_pipe *shared_pipe_find(const char *path) {
    shared_pipe *pipe = pipes;
    while (pipe && !same_file(pipe->readers->path, path))
        pipe = pipe->next;
    return pipe;
}

bool shared_pipe_join(shared_pipe *pipe, io_input *input) {
    if (!pipe->keeps_start)
        return cli_fail("%s: its other tracks are needed from the start, and over %d MB of the "
                        "pipe have passed; save it as a file",
                        input->name, MAX_START_MEGABYTES);
    input->descriptor = fcntl(pipe->readers->descriptor, F_DUPFD_CLOEXEC, 0);
    if (input->descriptor < 0)
        return cli_fail("%s: cannot open: %s", input->name, strerror(errno));
    input->size = -1;
    input->shared = pipe;
    input->next_reader = pipe->readers;
    pipe->readers = input;
    return true;
}

void shared_pipe_leave(io_input *input) {
    shared_pipe *pipe = input->shared, **link = &pipes;
    io_input **reader = &pipe->readers;
    while (*reader != input)
        reader = &(*reader)->next_reader;
    *reader = input->next_reader;
    if (pipe->readers)
        return;
    while (*link != pipe)
        link = &(*link)->next;
    *link = pipe->next;
    trc_buffer_free(&pipe->bytes);
    free(pipe);
}

void input_forget_start(io_input *input) {
    if (input->shared)
        input->shared->keeps_start = false;
}

/* Moving the bytes only once half of them are stale keeps the cost linear. */
static void drop_stale(shared_pipe *pipe) {
    pipe->keeps_start &= pipe->bytes.size < (size_t)MAX_START_MEGABYTES << 20;
    size_t stale = pipe->keeps_start ? 0 : pipe->bytes.size;
    for (const io_input *reader = pipe->readers; reader; reader = reader->next_reader)
        if ((size_t)(reader->shared_offset - pipe->start) < stale)
            stale = (size_t)(reader->shared_offset - pipe->start);
    if (!stale || stale < pipe->bytes.size / 2)
        return;
    pipe->bytes.size -= stale;
    memmove(pipe->bytes.data, pipe->bytes.data + stale, pipe->bytes.size);
    pipe->start += (int64_t)stale;
}

size_t shared_pipe_read(io_input *input, void *data, size_t size,
                        size_t (*fetch)(io_input *input, void *data, size_t size)) {
    shared_pipe *pipe = input->shared;
    trc_buffer *bytes = &pipe->bytes;
    if (input->shared_offset < pipe->start)
        return input_fail(input, "cannot go back in a pipe; save it as a file");
    if (input->shared_offset == pipe->start + (int64_t)bytes->size) {
        drop_stale(pipe);
        if (bytes->size > (size_t)MAX_SPREAD_MEGABYTES << 20)
            return input_fail(input, "its tracks lie too far apart for a pipe; save it as a file");
        if (!trc_buffer_reserve(bytes, FETCH_SIZE))
            return input_fail(input, "out of memory");
        bytes->size += fetch(input, bytes->data + bytes->size, FETCH_SIZE);
    }
    size_t first = (size_t)(input->shared_offset - pipe->start);
    size = size < bytes->size - first ? size : bytes->size - first;
    memcpy(data, bytes->data + first, size);
    input->shared_offset += (int64_t)size;
    return size;
}
