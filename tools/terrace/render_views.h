/* Opens the source views of terrace render, so that a stream of several is decoded once. */
#ifndef TERRACE_RENDER_VIEWS_H
#define TERRACE_RENDER_VIEWS_H

#include "tools/terrace/render_input.h"

/* Opens an input for each view, and adds to options->views those that a stream has and the command
 * line implies. All MAX_VIEWS inputs are to be closed, after a failure too. */
bool render_views_open(render_options *options, render_input *inputs);

#endif
