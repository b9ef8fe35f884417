/* rdcurve's options, their defaults, and the combinations that are refused. */
#include "tools/rdcurve/options.h"

#include "tools/io/names.h"
#include "tools/rdcurve/video.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_SEEDS = 3, MAX_SEEDS = 100, DEFAULT_BETWEEN = 3, MAX_BETWEEN = 15 };

#define MIN_RANGE_END 1e-9
#define MAX_RANGE_END 1e15

static bool scan_list(const char *text, number_list *list) {
    list->count = 1;
    for (const char *at = text; *at; at++)
        list->count += *at == ',';
    return list->count <= MAX_SWEEP && cli_scan_numbers(text, ',', list->values, list->count);
}

static bool parse_targets(const cli_option *option, const char *text, void *field) {
    number_list *list = field;
    bool ok = scan_list(text, list);
    for (int i = 0; ok && i < list->count; i++)
        ok = list->values[i] > 0 && list->values[i] <= 200;
    return ok ||
           cli_reject(option, text, "up to 24 numbers between 0 and 200, with commas between");
}

static bool parse_quantizers(const cli_option *option, const char *text, void *field) {
    number_list *list = field;
    bool ok = scan_list(text, list);
    for (int i = 0; ok && i < list->count; i++) {
        double value = list->values[i];
        ok = value >= 0 && value <= video_max_quantizer(VIDEO_HEVC) && value == floor(value);
    }
    return ok ||
           cli_reject(option, text, "up to 24 whole numbers from 0 to 51, with commas between");
}

/* An empty end is NaN. */
static bool scan_range_end(const char *text, size_t length, double *end) {
    char word[64];
    *end = NAN;
    snprintf(word, sizeof word, "%.*s", (int)length, text);
    return !length || (length < sizeof word && cli_scan_numbers(word, 0, end, 1) &&
                       (*end == 0 || (*end >= MIN_RANGE_END && *end <= MAX_RANGE_END)));
}

static bool parse_range(const cli_option *option, const char *text, void *field) {
    double *range = field;
    const char *colon = strchr(text, ':');
    return (colon && scan_range_end(text, colon - text, &range[0]) &&
            scan_range_end(colon + 1, strlen(colon + 1), &range[1]) &&
            !(range[1] <= fmax(range[0], 0))) ||
           cli_reject(option, text, "MIN:MAX, rising from 0 up; either may be left out");
}

#define CODEC_WORDS                                                                                \
    "terrace, terrace-psnr, terrace-jpeg2000, paper-joint, paper-depth, paper-z, jpeg2000, hevc, " \
    "av1"

static bool parse_codecs(const cli_option *option, const char *text, void *field) {
    for (const char *word = text;; word++) {
        size_t length = strcspn(word, ",");
        codec_id codec = 0;
        while (codec < CODEC_COUNT && (strlen(codec_name(codec)) != length ||
                                       strncmp(word, codec_name(codec), length) != 0))
            codec++;
        if (codec == CODEC_COUNT)
            return cli_reject(option, text, "some of " CODEC_WORDS);
        if (codec_missing(codec))
            return cli_usage("--codecs: %s needs %s; leave it out, or give its points with --add",
                             codec_name(codec), codec_missing(codec));
        *(unsigned *)field |= 1U << codec;
        word += length;
        if (!*word)
            return true;
    }
}

#define OPTION(field) offsetof(rd_options, field)

static const cli_option SWEEP_OPTIONS[] = {
    {"psnr", "DB,...", "the depth qualities to code at (default 35,40,45,50,55)", parse_targets,
     .offset = OPTION(psnrs)},
    {"bpp", "R,...", "or the rates (for synthesis, by default 0.02,0.04,0.08,0.16,0.32)",
     parse_targets, .offset = OPTION(rates)},
    {"codecs", "NAME,...",
     "some of " CODEC_WORDS ". By default terrace, jpeg2000, and the paper's three or, for "
     "synthesis, terrace-psnr",
     parse_codecs, .offset = OPTION(codecs)},
    {"seeds", "N", "average the paper's codecs over this many seeds, from --seed on (default 3)",
     cli_int, OPTION(seeds), .min = 1, .max = MAX_SEEDS},
    {0}};

static const cli_option SCORE_OPTIONS[] = {
    {"metric", "depth|synthesis",
     "score the depth, or views rendered from it, which is the default for several views with "
     "colour",
     cli_choice, .offset = OPTION(metric)},
    {"target-camera", "FILE[:NAME]", "the view to render, if not given by --shift", cli_text,
     .offset = OPTION(target_file)},
    {"between", "N", "of several views, render this many between each two (default 3)", cli_int,
     OPTION(between), .min = 1, .max = MAX_BETWEEN},
    {"color-qp", "QP,...", "render from colour that HEVC coded: at one QP, or one for each --bpp",
     parse_quantizers, .offset = OPTION(color_qps)},
    {"coded-color", "COLOR...", "or from this colour, as the receiver decodes it", cli_list,
     .offset = OPTION(input.coded_color)},
    {"color-bytes", "N", "what all of --coded-color took, for --total-rate", cli_number,
     OPTION(color_bytes), .min = 1, .max = 1e14},
    {"total-rate", NULL, "count the coded colour's bytes with the depth's", cli_flag,
     .offset = OPTION(total_rate)},
    {0}};

static const cli_option REPORT_OPTIONS[] = {
    {"add", "CSV...",
     "other points, with the columns codec, psnr, and bytes or bpp; without DEPTH, only these are "
     "drawn",
     cli_list, .offset = OPTION(added)},
    {"anchor", "CODEC", "what BD-rate and BD-PSNR compare with (default jpeg2000)", cli_text,
     .offset = OPTION(anchor)},
    {"title", "TEXT", "over the plot (default the input's name)", cli_text,
     .offset = OPTION(plot.title)},
    {"rate-axis", "log|linear", "the scale of the plot's rates (default log)", cli_choice,
     .offset = OPTION(plot.rate_axis)},
    {"bpp-range", "MIN:MAX", "the rates that the plot shows", parse_range,
     .offset = OPTION(plot.rate_range)},
    {"psnr-range", "MIN:MAX", "the qualities that it shows", parse_range,
     .offset = OPTION(plot.psnr_range)},
    {"pictures", NULL, "for synthesis: write views and error maps at equal bytes to REPORT-N.png",
     cli_flag, .offset = OPTION(pictures)},
    {0}};

static bool check_report(rd_options *options) {
    const char *path = options->output.path;
    if (!path || (options->redraws && !options->added.count))
        return cli_usage("give the depth, and the report's name with -o; --help says more");
    if (!*path_name(path) || strcmp(path, "-") == 0 || strlen(path) + 16 > sizeof options->report)
        return cli_usage("%s: give the report a name, to which .csv and .svg are added", path);
    int length = (int)strlen(path) - (word_is_among(path_extension(path), "svg csv pdf") ? 4 : 0);
    snprintf(options->report, sizeof options->report, "%.*s", length, path);
    bool pdf = word_is_among(path_extension(path), "pdf");
    options->extension = pdf ? "pdf" : "svg";
    if (!(options->plot.format = pdf ? canvas_pdf() : canvas_svg()))
        return cli_usage("%s: PDF needs a build with cairo; name an SVG instead", path);
    return options->plot.rate_axis == AXIS_LINEAR || options->plot.rate_range[0] != 0 ||
           cli_usage("--bpp-range: a logarithmic axis cannot start at 0; give --rate-axis linear");
}

static bool check_redrawing(const rd_options *options) {
    if (options->codecs || options->psnrs.count || options->rates.count || options->pictures ||
        options->color_qps.count || options->total_rate || options->views.files->color.count)
        return cli_usage("without DEPTH nothing is coded, and the points of --add are drawn as "
                         "they are; give the depth, or only the report's options");
    return true;
}

static bool check_metric(rd_options *options) {
    const view_list *views = &options->views;
    int colors = 0;
    if (views->count > TERRACE_MAX_VIEWS)
        return cli_usage("at most %d views are coded together", TERRACE_MAX_VIEWS);
    for (int i = 0; i < views->count; i++) {
        if (!views->files[i].depth.count)
            return cli_usage("give each view's depth, before and after --next-view");
        colors += views->files[i].color.count > 0;
    }
    bool several = views->count > 1, has_shift = options->settings.shift != 0;
    if (options->metric == METRIC_DEFAULT)
        options->metric = several && colors ? METRIC_SYNTHESIS : METRIC_DEPTH;
    if (options->metric == METRIC_DEPTH) {
        options->quality = QUALITY_DEPTH;
        return true;
    }
    options->quality = several ? QUALITY_LUMA : QUALITY_RGB;
    if (several)
        return (colors == views->count && !has_shift) ||
               cli_usage("to score the views between them, give each view --color and --camera, "
                         "and no --shift; or give --metric depth");
    return (colors && !options->target_file == has_shift) ||
           cli_usage("--metric synthesis needs --color, and one of --shift and --target-camera");
}

static bool check_sweep(rd_options *options) {
    bool views = options->metric == METRIC_SYNTHESIS;
    if (options->psnrs.count && options->rates.count)
        return cli_usage("give --psnr or --bpp, not both");
    if (!options->psnrs.count && !options->rates.count && views)
        options->rates = (number_list){{0.02, 0.04, 0.08, 0.16, 0.32}, 5};
    else if (!options->psnrs.count && !options->rates.count)
        options->psnrs = (number_list){{35, 40, 45, 50, 55}, 5};
    if (!options->codecs)
        options->codecs =
            1U << CODEC_TERRACE | 1U << CODEC_JPEG2000 |
            (views ? 1U << CODEC_TERRACE_PSNR
                   : 1U << CODEC_PAPER_JOINT | 1U << CODEC_PAPER_DEPTH | 1U << CODEC_PAPER_Z);
    return !options->pictures || (views && __builtin_popcount(options->codecs) > 1) ||
           cli_usage("--pictures needs --metric synthesis, and two codecs or more");
}

static bool check_coded_color(const rd_options *options) {
    int given = 0, qps = options->color_qps.count;
    for (int i = 0; i < options->views.count; i++)
        given += options->views.files[i].coded_color.count > 0;
    if ((given || qps) && options->metric != METRIC_SYNTHESIS)
        return cli_usage("coded colour is for rendering; give --metric synthesis");
    if (given && (qps || given < options->views.count))
        return cli_usage("give --coded-color for every view, or else --color-qp");
    if (qps > 1 && qps != options->rates.count)
        return cli_usage("--color-qp has %d values; give one, or as many rates with --bpp", qps);
    if (qps && codec_missing(CODEC_HEVC))
        return cli_usage("--color-qp needs %s; give --coded-color", codec_missing(CODEC_HEVC));
    if (options->color_bytes > 0 && !(given && options->total_rate))
        return cli_usage("--color-bytes goes with --coded-color and --total-rate");
    return !options->total_rate || qps || options->color_bytes > 0 ||
           cli_usage("--total-rate needs --color-qp, or --coded-color and --color-bytes");
}

static void complete_options(rd_options *options) {
    options->settings.limits = options->input.limits;
    /* The source finds the markers, so that every codec is scored on the same pixels. */
    options->input.find_nodata = options->settings.only_named_nodata = true;
    memcpy(options->input.fps, options->camera.fps, sizeof options->input.fps);
    options->camera.shared = options->views.count > 1;
}

bool options_parse(rd_options *options, int argc, char **argv) {
    *options = (rd_options){.seeds = DEFAULT_SEEDS,
                            .metric = METRIC_DEFAULT,
                            .between = DEFAULT_BETWEEN,
                            .plot = {.rate_range = {NAN, NAN}, .psnr_range = {NAN, NAN}}};
    cli_group coding = cli_encoder_group(&options->settings);
    cli_group groups[] = {{"Sweep", SWEEP_OPTIONS, options},
                          {"Score", SCORE_OPTIONS, options},
                          cli_input_group(&options->input),
                          cli_color_group(&options->input),
                          cli_limits_group(&options->input.limits),
                          cli_camera_group(&options->camera),
                          cli_views_group(&options->views, &options->input, &options->camera),
                          coding,
                          cli_threads_group(&options->settings.threads),
                          cli_segmentation_group(&options->settings.segmentation),
                          cli_output_group(&options->output),
                          {NULL, REPORT_OPTIONS, options},
                          {0}};
    cli_command command = {
        "rdcurve DEPTH... [--color COLOR...] -o REPORT",
        "Encodes and decodes the depth at several rates with terrace, the published profile,\n"
        "JPEG2000, HEVC or AV1. Prints a table, and writes REPORT.csv and REPORT.svg, or a PDF if\n"
        "REPORT ends in .pdf.",
        groups,
        "rdcurve depth.png --color color.png -o report\n"
        "rdcurve depth/ --frames 0:8 --codecs terrace,jpeg2000,hevc,av1 -o figure.pdf\n"
        "rdcurve --add report.csv --bpp-range 0.02:0.3 -o figure.pdf\n"
        "rdcurve disparity.png --color color.png --metric synthesis --shift 0.25 --pictures -o "
        "views"};
    if (!cli_parse(&command, argc, argv, &options->input.depth) || !view_list_end(&options->views))
        return false;
    options->redraws = options->views.count == 1 && !options->views.files->depth.count;
    complete_options(options);
    return check_report(options) &&
           (options->redraws
                ? check_redrawing(options)
                : check_metric(options) && check_sweep(options) && check_coded_color(options));
}
