/* A file that is written as NAME.part and renamed once it is whole, so that a failure never touches
 * an older NAME. "-", pipes and devices are written directly. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* All zeros is a closed output. */
typedef struct {
    FILE *file;       /* print to it freely: errors are caught when a frame or the file ends */
    const char *name; /* for messages */
    char *path, *part_path; /* NULL when written directly */
    int64_t whole_frames, whole_size;
    bool force; /* a file that has the name at the end may be replaced */
    bool failed;
} io_output;

/* Refuses an input of this run and, without force, an existing NAME or NAME.part. */
bool output_open(io_output *output, const char *path, bool force);
bool output_write(io_output *output, const void *data, size_t size);
bool output_flush(io_output *output);

/* Hands what was written to the system, where it survives a crash or a later failure. */
bool output_end_frame(io_output *output);

/* If `done`, gives the file its name. Without force, a file that has taken the name meanwhile
 * stays; with it, the data reaches the disk before it replaces one. If the file is not whole,
 * NAME.part is cut back to its whole frames, or removed if it has none. Returns whether the file is
 * in place. */
bool output_close(io_output *output, bool done);

/* For a run that left input unread or lost frames. The file takes its name only if no older one has
 * it; else the older one stays, and NAME.part keeps the new frames. Returns as output_close. */
bool output_close_incomplete(io_output *output);

/* Marks a file as an input of this run. Sources and text_read do so themselves. */
bool output_protect(const char *path);

/* Makes a folder and any missing ones above it. */
bool output_make_folder(const char *path);

#endif
