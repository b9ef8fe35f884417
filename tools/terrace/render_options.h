/* The command line of terrace render. */
#ifndef TERRACE_RENDER_OPTIONS_H
#define TERRACE_RENDER_OPTIONS_H

#include "tools/cli/groups.h"

enum { MAX_VIEWS = 64, MAX_TARGETS = 64 };

/* What each source view has of its own. */
typedef struct {
    cli_words depth, color;
    const char *camera, *poses;
} view_files;

typedef struct {
    int count;
    const char *files[MAX_TARGETS];
} target_files;

typedef struct {
    int count;
    double values[MAX_TARGETS];
} position_list;

typedef struct {
    source_options input; /* the views share all of these but the files */
    camera_options camera;
    view_files views[MAX_VIEWS];
    int view_count;

    /* There is a target for each position on the way to each camera. */
    target_files cameras;
    position_list positions;       /* at least one */
    double shift, offset, move[3]; /* the shift and the move are NaN when not given */
    int target_count;

    sink_options output;
    bool cloud;
    cli_words reference;
    int threads;

    /* Used while parsing. */
    const char *poses;
    view_files second;
} render_options;

bool render_options_parse(render_options *options, int argc, char **argv);

#endif
