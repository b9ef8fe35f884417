/* The shared options for inputs, outputs and resources. */
#include "tools/cli/groups.h"

#include "tools/runtime/message.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1024 };

static const char *scan_frame_number(const char *text, int64_t *number) {
    if (!isdigit((unsigned char)*text))
        return text;
    char *end;
    int64_t value = strtoll(text, &end, 10);
    if (value == INT64_MAX)
        return text;
    *number = value;
    return end;
}

bool cli_frames(const cli_option *option, const char *text, void *field) {
    int64_t first = 0, end = -1;
    const char *rest = scan_frame_number(text, &first);
    if (*rest == ':')
        rest = scan_frame_number(rest + 1, &end);
    else
        end = first + 1;
    if (*rest || !*text || (end >= 0 && end <= first))
        return cli_reject(option, text, "A:B with A below B, such as 0:100, 100: or :100");
    *(frame_range *)field = (frame_range){first, end < 0 ? 0 : end};
    return true;
}

bool cli_view(const cli_option *option, const char *text, void *field) {
    view_choice *view = field;
    cli_option bounded = *option;
    bounded.max = TERRACE_MAX_VIEWS - 1;
    view->given = true;
    return cli_int(&bounded, text, &view->number);
}

bool cli_track(const cli_option *option, const char *text, void *field) {
    track_choice *track = field;
    cli_option bounded = *option;
    bounded.max = INT_MAX;
    track->given = true;
    return cli_int(&bounded, text, &track->number);
}

static bool parse_holes(const cli_option *option, const char *text, void *field) {
    source_options *options = field;
    options->holes_given = true;
    return cli_choice(option, text, &options->holes);
}

static bool parse_nodata(const cli_option *option, const char *text, void *field) {
    nodata_options *nodata = field;
    if (!strcmp(text, "none"))
        return nodata->only_named = true;
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end)
        return cli_reject(option, text, "a sample value such as 65535 or -9999, or none");
    if (!isfinite(value)) /* which is a hole already */
        return true;
    if (nodata->count == TERRACE_MAX_NODATA)
        return cli_usage("--nodata can be given at most %d times", TERRACE_MAX_NODATA);
    nodata->values[nodata->count++] = value;
    return true;
}

static bool parse_pixels(const cli_option *option, const char *text, void *field) {
    double pixels;
    if (!cli_scan_numbers(text, 0, &pixels, 1) || pixels < 1 || pixels > 1e15)
        return cli_reject(option, text, "a number of pixels, such as 200e6");
    *(int64_t *)field = (int64_t)pixels;
    return true;
}

cli_group cli_input_group(source_options *options) {
    static const cli_option table[] = {
        {"frames", "A:B", "only the frames from A up to but not including B", cli_frames,
         .offset = offsetof(source_options, frames)},
        {"view", "N", "of a stream that has several, counted from 0", cli_view,
         .offset = offsetof(source_options, view)},
        {"track", "N", "of a container, counted from 0, where it is unclear which is the depth",
         cli_track, .offset = offsetof(source_options, view.track)},
        {"holes", "zero|none",
         "zero (default): a zero is a missing measurement. none: it is an ordinary depth",
         parse_holes, .offset = 0},
        {"nodata", "V|none",
         "V marks a hole too, and returns as V; may be repeated. none: do not look for such values",
         parse_nodata, .offset = offsetof(source_options, nodata)},
        {"size", "WxH", "of raw input, unless its name says so", cli_size,
         .offset = offsetof(source_options, raw.size)},
        {"pix-fmt", "NAME", "of raw input, as ffmpeg names it: gray16le, yuv420p, grayf32le...",
         cli_text, .offset = offsetof(source_options, raw.pix_fmt)},
        {"channel", "N|NAME", "the channel that holds depth: a number from 0, or a name in OpenEXR",
         cli_text, .offset = offsetof(source_options, channels.channel)},
        {"packing", PACKING_NAMES,
         "depth is packed in a picture's bits; decoding to PNG packs it again", cli_choice,
         .offset = offsetof(source_options, channels.packing)},
        {"bits", "N",
         "the bits that integer samples use, up to 16 or 32; a larger sample is refused", cli_int,
         offsetof(source_options, bits), .min = 1, .max = 32},
        {0}};
    *options = (source_options){0};
    return (cli_group){"Input", table, options};
}

cli_group cli_color_group(source_options *options) {
    static const cli_option table[] = {
        {"color", "COLOR...", "the colour frames, in any form that depth takes, JPEG or any video",
         cli_list, .offset = offsetof(source_options, color)},
        {"color-track", "N", "of a container, where it is unclear which is the colour", cli_track,
         .offset = offsetof(source_options, view.color_track)},
        {"color-size", "WxH", "of raw colour, if not the depth's", cli_size,
         .offset = offsetof(source_options, color_raw.size)},
        {"color-pix-fmt", "NAME", "of raw colour, if not the depth's", cli_text,
         .offset = offsetof(source_options, color_raw.pix_fmt)},
        {"max-time-gap", "SECONDS", "between timestamped depth and its colour (default 0.1)",
         cli_positive, .offset = offsetof(source_options, max_time_gap)},
        {0}};
    return (cli_group){NULL, table, options};
}

cli_group cli_limits_group(terrace_limits *limits) {
    static const cli_option table[] = {
        {"max-side", "N", "refuse frames wider or taller than this (default 16384)", cli_int,
         offsetof(terrace_limits, max_side), .min = 1, .max = INT_MAX},
        {"max-pixels", "N", "refuse frames of more pixels than this (default 128e6)", parse_pixels,
         .offset = offsetof(terrace_limits, max_pixels)},
        {0}};
    *limits = (terrace_limits){0};
    return (cli_group){NULL, table, limits};
}

cli_group cli_output_group(sink_options *options) {
    static const cli_option table[] = {{"output", "OUT", "where to write; - is standard output",
                                        cli_text, offsetof(sink_options, path), .letter = 'o'},
                                       {"force", NULL, "replace an existing output", cli_flag,
                                        offsetof(sink_options, force), .letter = 'f'},
                                       {0}};
    *options = (sink_options){0};
    return (cli_group){"Output", table, options};
}

cli_group cli_threads_group(int *threads) {
    static const cli_option table[] = {{"threads", "N",
                                        "default all cores; the result does not depend on it",
                                        cli_int, .min = 1, .max = MAX_THREADS},
                                       {0}};
    cpu_set_t cores;
    *threads = sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
    return (cli_group){NULL, table, threads};
}
