/* The command line of terrace encode. */
#ifndef TERRACE_ENCODE_OPTIONS_H
#define TERRACE_ENCODE_OPTIONS_H

#include "tools/cli/error_amount.h"
#include "tools/cli/views.h"

typedef struct {
    source_options input; /* the views share all of these but the files */
    camera_options camera;
    sink_options target;
    terrace_settings settings; /* but for the two errors, which may depend on the unit */
    error_amount max_error, rms_error, hole_error;
    bool lossless, round_to_float32, matroska;
    view_list views;
    target_files targets;
} encode_options;

bool encode_options_parse(encode_options *options, int argc, char **argv);

/* The settings for depth from the views' cameras, with the errors in stored units. */
bool encode_options_resolve(const encode_options *options, const terrace_stream_info *infos,
                            const char *path, terrace_settings *settings);

#endif
