/* rdcurve's command line. */
#ifndef RDCURVE_OPTIONS_H
#define RDCURVE_OPTIONS_H

#include "tools/cli/views.h"
#include "tools/rdcurve/codecs.h"
#include "tools/rdcurve/plot.h"

#include <limits.h>

enum { MAX_SWEEP = 24 };

typedef struct {
    double values[MAX_SWEEP];
    int count;
} number_list;

typedef enum { METRIC_DEFAULT = -1, METRIC_DEPTH, METRIC_SYNTHESIS } metric_choice;

typedef struct {
    source_options input; /* these two hold what all views share */
    camera_options camera;
    view_list views;
    bool redraws; /* there is no depth, only the points of --add */

    terrace_settings settings;
    unsigned codecs;          /* a bit for each codec_id */
    number_list psnrs, rates; /* one of the two is empty */
    int seeds;

    metric_choice metric;
    quality_measure quality;
    const char *target_file;
    int between;
    number_list color_qps; /* none, one for all points, or one for each rate */
    double color_bytes;    /* of --coded-color */
    bool total_rate;

    sink_options output;
    char report[PATH_MAX]; /* the output's path without an extension */
    const char *extension; /* of the plot */
    plot_options plot;
    cli_words added;
    const char *anchor;
    bool pictures;
} rd_options;

/* Parses and checks the line, and fills in the defaults. */
bool options_parse(rd_options *options, int argc, char **argv);

static inline bool options_have_codec(const rd_options *options, codec_id codec) {
    return options->codecs >> codec & 1;
}

#endif
