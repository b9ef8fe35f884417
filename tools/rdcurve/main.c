/* rdcurve: rate-distortion curves of terrace against JPEG2000, HEVC and AV1. */
#include "tools/io/names.h"
#include "tools/rdcurve/report.h"
#include "tools/rdcurve/sweep.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <string.h>

typedef struct {
    rd_options options;
    test_clip clip;
    score_rule rule;
    curve_set set;
} rd_job;

/* Adds the curves to be measured, still empty, and then those of --add. This comes before the long
 * sweep, so that a bad file or name is refused at once. */
static bool prepare_curves(rd_job *job) {
    const rd_options *options = &job->options;
    curve_set *set = &job->set;
    set->quality = options->quality;
    set->total_rate = options->total_rate;
    for (codec_id codec = 0; codec < CODEC_COUNT; codec++)
        if (options_have_codec(options, codec))
            curves_add(set, codec_name(codec));
    for (int i = 0; i < options->added.count; i++)
        if (!read_csv(options->added.items[i], clip_pixels(&job->clip), set))
            return false;
    if (!set->quality && options->metric == METRIC_SYNTHESIS)
        set->quality = QUALITY_RGB;
    if (options->redraws && !curves_complete_rates(set))
        return false;
    if (options_have_codec(options, CODEC_PAPER_JOINT) && !options->views.files->color.count)
        cli_note("without --color, paper-joint segments by geometry alone, as paper-depth does");
    return !options->anchor || curves_find(set, options->anchor) ||
           cli_usage("--anchor: no codec of this report is named '%s'", options->anchor);
}

static bool open_part(const rd_options *options, const char *extension, io_output *output) {
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s.%s", options->report, extension);
    return output_open(output, path, options->output.force);
}

static bool write_report(const rd_job *job, FILE *csv, FILE *figure) {
    const rd_options *options = &job->options;
    plot_options plot = options->plot;
    if (!plot.title)
        plot.title = options->redraws ? path_name(options->added.items[0]) : job->clip.name;
    if (!options->redraws) {
        print_heading(stdout, &job->clip);
        write_csv(csv, &job->set);
    }
    const char *anchor = options->anchor ? options->anchor : codec_name(CODEC_JPEG2000);
    print_table(stdout, &job->set, curves_find(&job->set, anchor));
    return write_plot(figure, &job->set, &plot);
}

static bool run(rd_job *job) {
    const rd_options *options = &job->options;
    io_output csv = {0}, figure = {0};
    interrupt_catch();
    bool ok = open_part(options, options->extension, &figure) &&
              (options->redraws ||
               (open_part(options, "csv", &csv) && clip_code_color(&job->clip, options) &&
                sweep(options, &job->rule, job->set.curves))) &&
              write_report(job, csv.file, figure.file);
    ok = output_close(&figure, options->redraws ? ok : output_close(&csv, ok));
    if (ok && options->redraws)
        cli_note("wrote %s.%s", options->report, options->extension);
    else if (ok)
        cli_note("wrote %s.csv and %s.%s", options->report, options->report, options->extension);
    return ok && (!options->pictures || write_pictures(options, &job->rule, &job->set));
}

int main(int argc, char **argv) {
    static rd_job job;
    cli_start();
    if (argc == 2 && !strcmp(argv[1], "--version")) {
        printf("rdcurve %s\n", terrace_version());
        return cli_exit_status(true);
    }
    const rd_options *options = &job.options;
    bool ok = options_parse(&job.options, argc, argv) &&
              (options->redraws ||
               (clip_load(&job.clip, options) && rule_prepare(&job.rule, &job.clip, options))) &&
              prepare_curves(&job) && run(&job);
    curves_free(&job.set);
    rule_free(&job.rule);
    clip_free(&job.clip);
    interrupt_pass_on();
    return cli_exit_status(ok);
}
