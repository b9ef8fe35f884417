/* Bytes from a file or a pipe, with a look ahead. Ctrl-C, once caught, ends every input. */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { INPUT_BUFFER_SIZE = 4096, INPUT_END = -1 };

typedef struct io_input {
    int descriptor;
    const char *path; /* as it was given */
    const char *name; /* for messages */
    int64_t size;     /* of a regular file, or -1 */
    int64_t position; /* of the next byte to be handed out */
    bool failed;      /* a failure has been reported */
    size_t start, end;
    uint8_t buffer[INPUT_BUFFER_SIZE];

    bool outlasts_signal; /* input_at goes on reading a regular file after Ctrl-C */
    const uint8_t *lent;  /* as input_lend says, or NULL */
    size_t lent_size;
    struct shared_pipe *shared; /* or NULL */
    struct io_input *next_reader;
    int64_t shared_offset;
} io_input;

/* "-" is standard input. Keeps the pointer. After a failure there is nothing to close. */
bool input_open(io_input *input, const char *path);
void input_close(io_input *input);
const char *input_name(const char *path);

/* Reports "NAME: text", unless the input has failed before or was cut short by Ctrl-C. */
__attribute__((format(printf, 2, 3))) bool input_fail(io_input *input, const char *format, ...);
bool input_fail_truncated(io_input *input);

/* Waits for one byte only, and returns how many came: 0 at the end or on failure. */
size_t input_some(io_input *input, void *data, size_t size);

/* These fail, as truncated, unless there are that many bytes. */
bool input_read(io_input *input, void *data, size_t size);
bool input_skip(io_input *input, uint64_t size);

/* Points at the next bytes without taking them, and returns how many of `size` there are. */
size_t input_peek(io_input *input, size_t size, const uint8_t **data);
int input_next(io_input *input); /* the next byte, left in place, or INPUT_END */
int input_get(io_input *input);

/* ---- For containers ---- */

/* Lets an unread pipe be opened again by its name, and read from its start, for as long as that is
 * kept. The input must not move afterwards. A regular file needs nothing. */
bool input_share(io_input *input);

/* Says that no further input will want the pipe's start, which saves the memory for it. */
void input_forget_start(io_input *input);

/* As input_some, but `offset` bytes after the input's position, which stays. A pipe must be shared,
 * and goes back only to its start. */
size_t input_at(io_input *input, void *data, size_t size, int64_t offset);

/* Makes input_read take these bytes in place of the file's, until it is given NULL. */
void input_lend(io_input *input, const uint8_t *data, size_t size);

#endif
