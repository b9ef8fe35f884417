/* One target of terrace render: where its camera stands in each frame, and its output. */
#ifndef TERRACE_RENDER_TARGET_H
#define TERRACE_RENDER_TARGET_H

#include "tools/terrace/render_input.h"

/* All zeros, with the first three filled in, is ready. */
typedef struct {
    const render_options *options;
    int number;  /* among the targets */
    int threads; /* that compress its pictures */

    bool camera_is_read;
    terrace_stream_info camera; /* as its file gives it, with the size of its pictures */
    char *path;
    frame_sink *sink;
    io_image converted;
} render_target;

/* The number of --position that it takes. */
double render_target_position(const render_target *target);

/* Its camera and its picture's size, for one frame's views. */
bool render_target_aim(render_target *target, const render_view *views,
                       terrace_stream_info *camera);

/* Returns the picture as it was written, or NULL on failure. `info` gives the frame rate. */
const io_image *render_target_write(render_target *target, const io_image *picture,
                                    const source_frame *frame, const terrace_stream_info *info);

typedef enum {
    RUN_FAILED,
    RUN_INCOMPLETE, /* frames were concealed or left unread, so no older file is replaced */
    RUN_DONE
} run_outcome;

/* Returns whether the output is in place. */
bool render_target_close(render_target *target, run_outcome outcome);

#endif
