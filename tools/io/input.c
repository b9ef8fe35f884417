/* Bytes from a file or a pipe, with a look ahead. */
#include "tools/io/input.h"

#include "tools/io/shared_pipe.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The longest that an idle pipe hides a signal which came just before the wait. */
enum { POLL_MILLISECONDS = 100 };

const char *input_name(const char *path) {
    return strcmp(path, "-") ? path : "standard input";
}

bool input_open(io_input *input, const char *path) {
    bool standard = !strcmp(path, "-");
    *input = (io_input){.path = path, .name = input_name(path)};
    struct shared_pipe *shared = shared_pipe_find(path);
    if (shared)
        return shared_pipe_join(shared, input);
    if (standard && isatty(STDIN_FILENO))
        return cli_usage("standard input is a terminal; pipe the data in, or name a file");
    input->descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status))
        return cli_fail("%s: cannot open: %s", input->name, strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        input_close(input);
        return cli_fail("%s: is a folder; name a file", input->name);
    }
    input->size = S_ISREG(status.st_mode) ? status.st_size : -1;
    input->position = standard && input->size >= 0 ? lseek(input->descriptor, 0, SEEK_CUR) : 0;
    return true;
}

void input_close(io_input *input) {
    if (input->shared)
        shared_pipe_leave(input);
    close(input->descriptor);
}

bool input_fail(io_input *input, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!input->failed && !interrupted())
        cli_fail("%s: %s", input->name, text);
    input->failed = true;
    return false;
}

bool input_fail_truncated(io_input *input) {
    return input_fail(input, "ends in the middle of a frame; it was cut short, or its stated size "
                             "or format is wrong");
}

static size_t read_descriptor(io_input *input, void *data, size_t size) {
    struct pollfd waiting = {.fd = input->descriptor, .events = POLLIN};
    while (!input->failed && !interrupted()) {
        if (input->size < 0 && poll(&waiting, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t count = read(input->descriptor, data, size);
        if (count >= 0)
            return (size_t)count;
        if (errno != EINTR && errno != EAGAIN)
            input_fail(input, "cannot read: %s", strerror(errno));
    }
    return 0;
}

static size_t read_once(io_input *input, void *data, size_t size) {
    return input->shared ? shared_pipe_read(input, data, size, read_descriptor)
                         : read_descriptor(input, data, size);
}

size_t input_peek(io_input *input, size_t size, const uint8_t **data) {
    for (size_t count = 1; count && input->end - input->start < size;) {
        input->end -= input->start;
        memmove(input->buffer, input->buffer + input->start, input->end);
        input->start = 0;
        count = read_once(input, input->buffer + input->end, INPUT_BUFFER_SIZE - input->end);
        input->end += count;
    }
    *data = input->buffer + input->start;
    return input->end - input->start < size ? input->end - input->start : size;
}

size_t input_some(io_input *input, void *data, size_t size) {
    const uint8_t *held;
    size_t count = 0;
    if (input->start == input->end && size >= INPUT_BUFFER_SIZE) {
        count = read_once(input, data, size);
    } else if (input_peek(input, 1, &held)) {
        count = input->end - input->start < size ? input->end - input->start : size;
        memcpy(data, held, count);
        input->start += count;
    }
    input->position += (int64_t)count;
    return count;
}

static bool read_lent(io_input *input, void *data, size_t size) {
    if (size > input->lent_size)
        return input_fail_truncated(input);
    memcpy(data, input->lent, size);
    input_lend(input, input->lent + size, input->lent_size - size);
    return true;
}

bool input_read(io_input *input, void *data, size_t size) {
    if (input->lent)
        return read_lent(input, data, size);
    for (size_t done = 0, count; done < size; done += count)
        if (!(count = input_some(input, (uint8_t *)data + done, size - done)))
            return input_fail_truncated(input);
    return true;
}

bool input_skip(io_input *input, uint64_t size) {
    if (input->size >= 0 && size > input->end - input->start) {
        if (input->position > input->size || size > (uint64_t)(input->size - input->position))
            return input_fail_truncated(input);
        input->position += (int64_t)size;
        input->start = input->end = 0;
        return lseek(input->descriptor, input->position, SEEK_SET) >= 0 ||
               input_fail(input, "cannot seek: %s", strerror(errno));
    }
    uint8_t dropped[16 * INPUT_BUFFER_SIZE];
    for (size_t count; size; size -= count)
        if (!(count = input_some(input, dropped, size < sizeof dropped ? size : sizeof dropped)))
            return input_fail_truncated(input);
    return true;
}

int input_next(io_input *input) {
    const uint8_t *byte;
    return input_peek(input, 1, &byte) ? *byte : INPUT_END;
}

int input_get(io_input *input) {
    uint8_t byte;
    return input_some(input, &byte, 1) ? byte : INPUT_END;
}

bool input_share(io_input *input) {
    return input->size >= 0 || input->shared || shared_pipe_start(input);
}

size_t input_at(io_input *input, void *data, size_t size, int64_t offset) {
    if (input->shared) {
        input->shared_offset = offset;
        return read_once(input, data, size);
    }
    if ((interrupted() && !input->outlasts_signal) || offset >= input->size)
        return 0;
    ssize_t count = pread(input->descriptor, data, size, input->position + offset);
    if (count < 0)
        input_fail(input, "cannot read: %s", strerror(errno));
    return count < 0 ? 0 : (size_t)count;
}

void input_lend(io_input *input, const uint8_t *data, size_t size) {
    input->lent = data;
    input->lent_size = size;
}
