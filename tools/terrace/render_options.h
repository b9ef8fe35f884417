/* The command line of terrace render. */
#ifndef TERRACE_RENDER_OPTIONS_H
#define TERRACE_RENDER_OPTIONS_H

#include "tools/cli/views.h"

typedef struct {
    int count;
    double values[MAX_TARGETS];
} position_list;

typedef struct {
    source_options input; /* the views share all of these but the files */
    camera_options camera;
    view_list views;

    /* There is a target for each position on the way to each camera. */
    target_files cameras;
    position_list positions;       /* at least one */
    double shift, offset, move[3]; /* the shift and the move are NaN when not given */
    int target_count;

    sink_options output;
    bool cloud;
    cli_words reference;
    int threads;

    view_files second; /* used while parsing */
} render_options;

bool render_options_parse(render_options *options, int argc, char **argv);

/* Settles the targets, once the number of views is known. */
bool render_options_aim(render_options *options);

#endif
