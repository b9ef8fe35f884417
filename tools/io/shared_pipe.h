/* A pipe that several inputs read, each at its own pace, as the tracks of one container are read.
 * Internal to input.c. Pipes are read on one thread only. */
#ifndef IO_SHARED_PIPE_H
#define IO_SHARED_PIPE_H

#include "tools/io/input.h"

/* Starts to share the input's pipe, of which no byte has been handed out. */
bool shared_pipe_start(io_input *input);

/* The shared pipe that has this name, or NULL. */
struct shared_pipe *shared_pipe_find(const char *path);

/* Opens the input at the pipe's start. Fails if that is no longer kept. */
bool shared_pipe_join(struct shared_pipe *pipe, io_input *input);
void shared_pipe_leave(io_input *input);

/* Reads on from input->shared_offset, as input_some does. `fetch` reads the pipe itself. */
size_t shared_pipe_read(io_input *input, void *data, size_t size,
                        size_t (*fetch)(io_input *input, void *data, size_t size));

#endif
