/* rdcurve: rate-distortion curves of terrace against plain JPEG2000. */
#include "tools/camera/target.h"
#include "tools/cli/frame_info.h"
#include "tools/io/names.h"
#include "tools/rdcurve/report.h"
#include "tools/rdcurve/sweep.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { TERRACE, TERRACE_PSNR, PAPER_JOINT, PAPER_DEPTH, JPEG2000, CODEC_COUNT } codec;
static const char *const CODEC_NAMES[] = {"terrace", "terrace-psnr", "paper-joint", "paper-depth",
                                          "jpeg2000"};

enum { METRIC_DEPTH, METRIC_SYNTHESIS };

typedef struct {
    source_options input;
    camera_options camera;
    terrace_settings settings;
    sink_options output;
    rd_sweep plan;
    int metric;
    unsigned codecs; /* a bit for each */
    cli_words added;
    const char *target_file, *anchor, *title;

    char report[PATH_MAX]; /* without an extension */
    test_clip clip;
    curve_set set;
} rd_job;

static bool parse_targets(const cli_option *option, const char *text, void *field) {
    target_list *list = field;
    list->count = 1;
    for (const char *at = text; *at; at++)
        list->count += *at == ',';
    bool ok = list->count <= MAX_TARGETS && cli_scan_numbers(text, ',', list->values, list->count);
    for (int i = 0; ok && i < list->count; i++)
        ok = list->values[i] > 0 && list->values[i] <= 200;
    return ok ||
           cli_reject(option, text, "up to 24 numbers between 0 and 200, with commas between");
}

static bool parse_codecs(const cli_option *option, const char *text, void *field) {
    for (const char *word = text;; word++) {
        size_t length = strcspn(word, ",");
        int i = 0;
        while (i < CODEC_COUNT &&
               (strlen(CODEC_NAMES[i]) != length || strncmp(word, CODEC_NAMES[i], length) != 0))
            i++;
        if (i == CODEC_COUNT)
            return cli_reject(option, text,
                              "some of terrace,terrace-psnr,paper-joint,paper-depth,jpeg2000");
        *(unsigned *)field |= 1U << i;
        word += length;
        if (!*word)
            return true;
    }
}

#define JOB(field) offsetof(rd_job, field)

static const cli_option SWEEP_OPTIONS[] = {
    {"psnr", "DB,...", "the depth qualities to code at (default 35,40,45,50,55)", parse_targets,
     .offset = JOB(plan.psnrs)},
    {"bpp", "R,...", "or the rates (for synthesis, by default 0.02,0.04,0.08,0.16,0.32)",
     parse_targets, .offset = JOB(plan.rates)},
    {"codecs", "NAME,...",
     "default terrace,paper-joint,paper-depth,jpeg2000; for synthesis, "
     "terrace,terrace-psnr,jpeg2000",
     parse_codecs, .offset = JOB(codecs)},
    {"metric", "depth|synthesis", "score the depth, or a view rendered from it", cli_choice,
     .offset = JOB(metric)},
    {"target-camera", "FILE[:NAME]", "the view to render, if not given by --shift", cli_text,
     .offset = JOB(target_file)},
    {0}};

static const cli_option REPORT_OPTIONS[] = {
    {"add", "CSV...", "other codecs' points, with the columns codec, psnr, and bytes or bpp",
     cli_list, .offset = JOB(added)},
    {"anchor", "CODEC", "what BD-rate and BD-PSNR compare with (default jpeg2000)", cli_text,
     .offset = JOB(anchor)},
    {"title", "TEXT", "over the plot (default the input's name)", cli_text, .offset = JOB(title)},
    {"pictures", NULL, "for synthesis: write views and error maps at equal bytes to REPORT-N.png",
     cli_flag, .offset = JOB(plan.keep_views)},
    {0}};

static bool parse(rd_job *job, int argc, char **argv) {
    cli_group coding = cli_encoder_group(&job->settings);
    cli_group groups[] = {{"Sweep", SWEEP_OPTIONS, job},
                          cli_input_group(&job->input),
                          cli_color_group(&job->input),
                          cli_limits_group(&job->input.limits),
                          cli_camera_group(&job->camera),
                          coding,
                          cli_threads_group(&job->settings.threads),
                          cli_segmentation_group(&job->settings.segmentation),
                          cli_output_group(&job->output),
                          {NULL, REPORT_OPTIONS, job},
                          {0}};
    cli_command command = {
        "rdcurve DEPTH... [--color COLOR...] -o REPORT",
        "Encodes and decodes the depth at several rates with terrace, the published profile and\n"
        "plain JPEG2000. Prints a table, and writes REPORT.csv and REPORT.svg.",
        groups,
        "rdcurve depth.png --color color.png -o report\n"
        "rdcurve depth/ --frames 0:8 --codecs terrace,jpeg2000 --add hevc.csv -o report\n"
        "rdcurve disparity.png --color color.png --metric synthesis --shift 0.25 --pictures -o "
        "views"};
    return cli_parse(&command, argc, argv, &job->input.depth);
}

static bool check_options(rd_job *job) {
    bool views = job->metric == METRIC_SYNTHESIS;
    rd_sweep *plan = &job->plan;
    if (!job->input.depth.count || !job->output.path)
        return cli_usage("give the depth, and the report's name with -o; --help says more");
    if (!*path_name(job->output.path) || strcmp(job->output.path, "-") == 0 ||
        strlen(job->output.path) + 16 > sizeof job->report)
        return cli_usage("%s: give the report a name, to which .csv and .svg are added",
                         job->output.path);
    if (plan->psnrs.count && plan->rates.count)
        return cli_usage("give --psnr or --bpp, not both");
    if (views && (!job->input.color.count || !job->target_file == (job->settings.shift == 0)))
        return cli_usage(
            "--metric synthesis needs --color, and one of --shift and --target-camera");
    if (!job->codecs)
        job->codecs = 1U << TERRACE | 1U << JPEG2000 |
                      (views ? 1U << TERRACE_PSNR : 1U << PAPER_JOINT | 1U << PAPER_DEPTH);
    if (plan->keep_views && (!views || job->codecs <= 1U << JPEG2000))
        return cli_usage("--pictures needs --metric synthesis, and jpeg2000 beside another codec");
    if (!plan->psnrs.count && !plan->rates.count && views)
        plan->rates = (target_list){{0.02, 0.04, 0.08, 0.16, 0.32}, 5};
    else if (!plan->psnrs.count && !plan->rates.count)
        plan->psnrs = (target_list){{35, 40, 45, 50, 55}, 5};
    int length = (int)strlen(job->output.path);
    length -= word_is_among(path_extension(job->output.path), "svg csv") ? 4 : 0;
    snprintf(job->report, sizeof job->report, "%.*s", length, job->output.path);
    job->settings.limits = job->input.limits;
    /* The source finds the markers, so that every codec is scored on the same pixels. */
    job->input.find_nodata = job->settings.only_named_nodata = true;
    memcpy(job->input.fps, job->camera.fps, sizeof job->input.fps);
    return true;
}

static bool prepare_clip(rd_job *job) {
    test_clip *clip = &job->clip;
    clip->peak = job->settings.peak;
    if (!clip_load(clip, &job->input) ||
        !apply_camera_and_holes(&job->camera, &job->input, &clip->info) || !clip_find_peak(clip))
        return false;
    job->settings.peak = clip->peak;
    terrace_stream_info posed = camera_at_frame(&clip->info, &clip->frames[0].tags);
    if (job->target_file && (!camera_read_target(job->target_file, &posed, &clip->target) ||
                             !camera_typical_shift(job->target_file, &posed, &clip->target,
                                                   &clip->frames[0].depth, &job->settings.shift)))
        return false;
    clip->shift = job->settings.shift;
    return job->metric != METRIC_SYNTHESIS ||
           ((job->target_file || render_can_shift(clip->name, &clip->info.camera)) &&
            clip_render_originals(clip));
}

/* Adds the curves to be measured, still empty, and then those of --add. This comes before the long
 * sweep, so that a bad file or name is refused at once. */
static bool prepare_curves(rd_job *job) {
    for (int i = 0; i < CODEC_COUNT; i++)
        if (job->codecs >> i & 1)
            curves_add(&job->set, CODEC_NAMES[i]);
    for (int i = 0; i < job->added.count; i++)
        if (!read_csv(job->added.items[i], clip_pixels(&job->clip), &job->set))
            return false;
    if (job->codecs >> PAPER_JOINT & 1 && !job->input.color.count)
        cli_note("without --color, paper-joint segments by geometry alone, as paper-depth does");
    return !job->anchor || curves_find(&job->set, job->anchor) ||
           cli_usage("--anchor: no codec of this report is named '%s'", job->anchor);
}

static terrace_settings settings_for(const rd_job *job, codec which) {
    terrace_settings settings = job->settings;
    if (which == TERRACE && job->metric == METRIC_SYNTHESIS)
        settings.tune = TERRACE_TUNE_SYNTHESIS;
    else if (which != TERRACE)
        settings.tune = TERRACE_TUNE_PSNR;
    if (which == PAPER_JOINT || which == PAPER_DEPTH) {
        settings.profile = TERRACE_PROFILE_PAPER;
        settings.segmentation.method =
            which == PAPER_JOINT ? TERRACE_METHOD_JOINT : TERRACE_METHOD_DEPTH;
    }
    return settings;
}

static bool sweep(rd_job *job) {
    rd_curve *curves = job->set.curves;
    rd_sweep *plan = &job->plan;
    plan->clip = &job->clip;
    int done = 0;
    bool ok = sweep_start(plan, job->settings.threads);
    for (codec which = TERRACE; ok && which < JPEG2000; which++)
        if (job->codecs >> which & 1)
            ok = sweep_terrace(plan, settings_for(job, which), &curves[done++]);
    ok = ok && sweep_finish(plan) &&
         (!(job->codecs >> JPEG2000 & 1) || sweep_baseline(plan, curves, done, &curves[done]));
    workers_stop(plan->workers);
    cli_status("");
    return ok;
}

static bool open_part(const rd_job *job, const char *extension, io_output *output) {
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s.%s", job->report, extension);
    return output_open(output, path, job->output.force);
}

static bool run(rd_job *job) {
    io_output csv = {0}, svg = {0};
    interrupt_catch();
    bool ok = open_part(job, "csv", &csv) && open_part(job, "svg", &svg) && sweep(job);
    const rd_curve *baseline = curves_find(&job->set, CODEC_NAMES[JPEG2000]);
    if (ok) {
        print_table(stdout, &job->clip, &job->set,
                    job->anchor ? curves_find(&job->set, job->anchor) : baseline);
        write_csv(csv.file, &job->set);
        write_plot(svg.file, &job->set, job->title ? job->title : job->clip.name,
                   job->clip.has_views);
    }
    ok = output_close(&svg, output_close(&csv, ok));
    if (ok)
        cli_note("wrote %s.csv and %s.svg", job->report, job->report);
    return ok && (!job->plan.keep_views ||
                  write_pictures(job->report, job->output.force, &job->clip, &job->set, baseline));
}

int main(int argc, char **argv) {
    static rd_job job;
    cli_start();
    if (argc == 2 && !strcmp(argv[1], "--version")) {
        printf("rdcurve %s\n", terrace_version());
        return cli_exit_status(true);
    }
    bool ok = parse(&job, argc, argv) && check_options(&job) && prepare_clip(&job) &&
              prepare_curves(&job) && run(&job);
    curves_free(&job.set);
    clip_free(&job.clip);
    interrupt_pass_on();
    return cli_exit_status(ok);
}
