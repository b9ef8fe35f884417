/* The sources of several views, read in step. */
#ifndef IO_SOURCE_SET_H
#define IO_SOURCE_SET_H

#include "tools/io/source.h"

/* All zeros is empty. */
typedef struct {
    int count;
    frame_source *sources[TERRACE_MAX_VIEWS];
} source_set;

/* One frame of each view. */
typedef struct {
    const source_frame *views[TERRACE_MAX_VIEWS];
} frame_set;

/* Opens a further view, which must have the first one's size, sample type and frame count. */
bool source_set_add(source_set *set, const source_options *options);
void source_set_close(source_set *set);

/* These are the source's calls of the same names. Reading fails if one view ends before another. */
frame_set source_set_first(const source_set *set);
read_result source_set_read(const source_set *set, frame_set *frames);
read_result source_set_skip(const source_set *set, int64_t count, int64_t run);

/* `reopen` is source_reopen or source_reopen_depth. After a failure, *again is empty. */
bool source_set_reopen(const source_set *set, frame_source *(*reopen)(const frame_source *),
                       source_set *again);

#endif
