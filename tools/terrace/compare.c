/* terrace compare: how far decoded depth is from its original. */
#include "tools/cli/groups.h"
#include "tools/cli/report.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"
#include "tools/terrace/commands.h"
#include "tools/terrace/compare_errors.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Of the peak: above a sensor's noise, and below the step at an object's outline. */
static const double DEFAULT_EDGE_SHARE = 0.02;

typedef struct {
    source_options options;
    cli_words operands;
    const char *decoded_pix_fmt;
    double peak;
    report out;

    frame_source *original, *decoded;
    error_tally tally;
} compare_job;

#define JOB(field) offsetof(compare_job, field)

static bool parse(compare_job *job, int argc, char **argv) {
    static const cli_option options[] = {
        {"peak", "P", "PSNR's peak; by default a stream's own, else as encode chooses it",
         cli_positive, .offset = JOB(peak)},
        {"edge-step", "UNITS",
         "a pixel this far from one of its 8 neighbours is near an edge "
         "(default 2% of the peak)",
         cli_positive, .offset = JOB(tally.edge_step)},
        {"json", NULL, "print JSON", cli_flag, .offset = JOB(out.json)},
        {0}};
    static const cli_option decoded_options[] = {{"decoded-pix-fmt", "NAME",
                                                  "of raw DECODED, if not the original's", cli_text,
                                                  .offset = JOB(decoded_pix_fmt)},
                                                 {0}};
    cli_group input = cli_input_group(&job->options);
    const cli_group groups[] = {input,
                                {NULL, decoded_options, job},
                                cli_limits_group(&job->options.limits),
                                cli_threads_group(&job->options.threads),
                                {"Measures", options, job},
                                {0}};
    const cli_command command = {
        "terrace compare ORIGINAL DECODED [--json] [OPTION...]",
        "Measures errors, in stored units, over the original's valid pixels. Each side is\n"
        "a file, a folder, a %d pattern, a list file, a terrace stream or -.\n"
        "The exit status is 0 whatever the errors are.",
        groups,
        "  terrace compare depth/ scan.trc\n"
        "  terrace compare 'depth_*.png' out_%03d.png --json"};
    if (!cli_parse(&command, argc, argv, &job->operands))
        return false;
    if (job->operands.count != 2)
        return cli_usage("name two inputs, ORIGINAL and DECODED; for a sequence give a folder, a "
                         "%%d pattern or a quoted wildcard");
    return strcmp(job->operands.items[0], "-") != 0 || strcmp(job->operands.items[1], "-") != 0 ||
           cli_usage("only one side can be standard input");
}

/* ---- The run ---- */

static bool open_sources(compare_job *job) {
    source_options options = job->options;
    options.depth = (cli_words){job->operands.items, 1};
    options.read_ahead = options.threads > 1;
    if (!(job->original = source_open(&options)))
        return false;
    options.depth.items++;
    if (job->decoded_pix_fmt)
        options.raw.pix_fmt = job->decoded_pix_fmt;
    if (!(job->decoded = source_open(&options)))
        return false;
    const terrace_format *a = &source_info(job->original)->format,
                         *b = &source_info(job->decoded)->format;
    if (a->width != b->width || a->height != b->height ||
        (a->type == TERRACE_F32) != (b->type == TERRACE_F32))
        return cli_fail("%s is %dx%d %s, but %s is %dx%d %s; compare frames of one size and kind",
                        job->operands.items[0], a->width, a->height, sample_type_name(a->type),
                        job->operands.items[1], b->width, b->height, sample_type_name(b->type));
    job->tally.zero_is_hole = a->holes == TERRACE_HOLES_ZERO && b->holes == TERRACE_HOLES_ZERO;
    if (job->peak == 0)
        job->peak = source_peak(job->decoded);
    return true;
}

/* Frames with nothing valid in them set no scale. */
static bool choose_scale(compare_job *job, const io_image *depth) {
    terrace_format format = source_info(job->original)->format;
    format.holes = job->tally.zero_is_hole ? TERRACE_HOLES_ZERO : TERRACE_HOLES_NONE;
    if (job->peak == 0 &&
        terrace_default_peak(&format, depth->data, image_stride(depth), &job->peak))
        return cli_out_of_memory();
    if (job->tally.edge_step == 0)
        job->tally.edge_step = DEFAULT_EDGE_SHARE * job->peak;
    return true;
}

static bool measure(compare_job *job) {
    progress meter = progress_start("frames", source_count(job->original));
    for (;; progress_update(&meter, job->tally.frames)) {
        const source_frame *original, *decoded;
        read_result first = source_read(job->original, &original);
        read_result second = first == READ_FAILED ? first : source_read(job->decoded, &decoded);
        if (second == READ_FAILED)
            return false;
        if (first != second)
            return cli_fail("%s ends after %" PRId64
                            " frame%s, but %s has more; choose the common ones "
                            "with --frames",
                            job->operands.items[second == READ_END], job->tally.frames,
                            plural(job->tally.frames), job->operands.items[first == READ_END]);
        if (first == READ_END)
            break;
        if (!choose_scale(job, &original->depth) ||
            !tally_frame(&job->tally, &original->depth, &decoded->depth))
            return false;
    }
    progress_finish(&meter);
    return true;
}

static double mean_square(const error_sum *sum) {
    return sum->pixels ? sum->squared / (double)sum->pixels : 0;
}

static double psnr_of(const compare_job *job, double mse) {
    return mse > 0 ? 10 * log10(job->peak * job->peak / mse) : INFINITY;
}

static void print_results(compare_job *job) {
    report *out = &job->out;
    const error_tally *tally = &job->tally;
    report_open(out, NULL);
    report_count(out, "frames", tally->frames);
    report_flag(out, "identical", !tally->changed_frames);
    report_count(out, "valid_pixels", tally->all.pixels);
    report_measure(out, "peak", job->peak);
    report_measure(out, "psnr", psnr_of(job, mean_square(&tally->all)));
    report_measure(out, "worst_frame_psnr", psnr_of(job, tally->worst_frame_mse));
    report_measure(out, "rms_error", sqrt(mean_square(&tally->all)));
    report_measure(out, "max_error", tally->all.worst);
    report_measure(out, "max_error_percent", 100 * tally->worst_share);
    report_count(out, "edge_pixels", tally->edges.pixels);
    report_measure(out, "edge_rms_error", sqrt(mean_square(&tally->edges)));
    report_measure(out, "edge_max_error", tally->edges.worst);
    report_count(out, "changed_holes",
                 tally->filled_holes + tally->new_holes + tally->changed_kinds);
    report_count(out, "filled_holes", tally->filled_holes);
    report_count(out, "new_holes", tally->new_holes);
    report_close(out);
}

bool compare_command(int argc, char **argv) {
    compare_job job = {0};
    bool done = parse(&job, argc, argv) && open_sources(&job) && measure(&job);
    if (done)
        print_results(&job);
    source_close(job.original);
    source_close(job.decoded);
    image_free(&job.tally.rows);
    return done;
}
