/* terrace compare: how far decoded depth is from its original. */
#include "tools/cli/error_amount.h"
#include "tools/cli/frame_info.h"
#include "tools/cli/report.h"
#include "tools/io/description.h"
#include "tools/io/holes.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"
#include "tools/terrace/commands.h"
#include "tools/terrace/compare_errors.h"
#include "tools/terrace/compare_geometry.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    source_options options;
    cli_words operands;
    const char *decoded_pix_fmt;
    camera_options camera;
    double given_peak;
    error_amount edge_step;
    report out;

    frame_source *original, *decoded;
    frame_info original_info, decoded_info;
    terrace_stream_info info; /* of the current pair */
    double peak, first_peak;
    int64_t frames, dropped_frames;
    bool warned_of_units, warned_of_metadata;
    row_pair rows;
    error_tally tally;
    geometry_tally geometry;
} compare_job;

#define JOB(field) offsetof(compare_job, field)

static bool parse(compare_job *job, int argc, char **argv) {
    static const cli_option options[] = {
        {"peak", "P", "PSNR's peak; by default a stream's own, else as encode chooses it",
         cli_positive, .offset = JOB(given_peak)},
        {"edge-step", "E",
         "the step that makes an edge or a flying pixel, such as 50 or 5cm (default 2% of the "
         "peak)",
         cli_error_amount, .offset = JOB(edge_step)},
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
                                cli_camera_group(&job->camera),
                                {"Measures", options, job},
                                {0}};
    const cli_command command = {
        "terrace compare ORIGINAL DECODED [--json] [OPTION...]",
        "Measures errors, in stored units, over the original's valid pixels, and damage\n"
        "to shapes: flying pixels, normals and flicker. Each side is a file, a folder,\n"
        "a %d pattern, a list file, a terrace stream or -. The exit status is 0 whatever\n"
        "the errors are.",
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

/* --view is for whichever side has several views, so each is tried without it first. */
static frame_source *open_side(source_options options, bool *took_view) {
    options.view.track.unless_stream = true; /* coding gives the depth another track number */
    view_choice view = options.view;
    frame_source *source = NULL;
    struct stat file;
    const char *path = options.depth.items[0];
    if (view.given && strcmp(path, "-") != 0 &&
        (stat(path, &file) || S_ISREG(file.st_mode) || S_ISDIR(file.st_mode))) {
        cli_held messages = {0}, *before = cli_hold(&messages);
        options.view = (view_choice){.track = view.track};
        source = source_open(&options);
        cli_hold(before);
        if (source)
            cli_release(&messages);
    }
    *took_view |= !source;
    options.view = view;
    return source ? source : source_open(&options);
}

static bool open_sources(compare_job *job) {
    source_options options = job->options;
    options.depth = (cli_words){job->operands.items, 1};
    options.read_ahead = options.threads > 1;
    options.find_nodata = options.allow_changes = true;
    bool took_view = false;
    if (!(job->original = open_side(options, &took_view)))
        return false;
    options.depth.items++;
    options.find_nodata = false;
    if (job->decoded_pix_fmt)
        options.raw.pix_fmt = job->decoded_pix_fmt;
    if (!(job->decoded = open_side(options, &took_view)))
        return false;
    if (options.view.number && !took_view)
        return cli_usage("neither side has several views; leave out --view");
    const terrace_format *a = &source_info(job->original)->format,
                         *b = &source_info(job->decoded)->format;
    if (a->width != b->width || a->height != b->height ||
        (a->type == TERRACE_F32) != (b->type == TERRACE_F32))
        return cli_fail("%s is %dx%d %s, but %s is %dx%d %s; compare frames of one size and kind",
                        job->operands.items[0], a->width, a->height, sample_type_name(a->type),
                        job->operands.items[1], b->width, b->height, sample_type_name(b->type));
    job->original_info = job->decoded_info =
        (frame_info){.camera = &job->camera, .input = &job->options};
    return true;
}

/* One description serves both sides: the original's, with what only the decoded side knows. Zero is
 * a hole if both say so. */
static bool describe_pair(compare_job *job, const source_frame *original,
                          const source_frame *decoded) {
    if (!frame_info_update(&job->original_info, original) ||
        !frame_info_update(&job->decoded_info, decoded))
        return false;
    const terrace_stream_info *other = &job->decoded_info.applied;
    terrace_stream_info info = job->original_info.applied, in_other_holes = info;
    in_other_holes.format.holes = other->format.holes;
    if (info.camera.meaning && other->camera.meaning && !same_meaning(&in_other_holes, other) &&
        !job->warned_of_units) {
        cli_warn("the two sides state different units at frame %" PRId64
                 ", so equal samples are not equal depths",
                 original->number);
        job->warned_of_units = true;
    }
    if (!info.camera.meaning && (other->camera.meaning || other->camera.has_intrinsics))
        info.camera = other->camera;
    if (other->format.holes == TERRACE_HOLES_NONE)
        info.format.holes = TERRACE_HOLES_NONE;
    for (int i = 0; i < other->nodata_count; i++)
        add_marker(&info, other->nodata[i]);
    if (!same_meaning(&info, &job->info)) /* a peak holds for one unit */
        job->peak = 0;
    job->info = info;
    return true;
}

/* A blank frame gives a peak of 0, which leaves the choice to the next. */
static bool choose_peak(compare_job *job, const io_image *original, double stated_peak) {
    if (job->given_peak > 0 || stated_peak > 0)
        job->peak = job->given_peak > 0 ? job->given_peak : stated_peak;
    else if (job->peak == 0 &&
             terrace_stream_peak(&job->info, original->data, image_stride(original), &job->peak))
        return cli_out_of_memory();
    if (job->first_peak == 0)
        job->first_peak = job->peak;
    return true;
}

static void compare_metadata(compare_job *job, const source_frame *original,
                             const source_frame *decoded) {
    const metadata_meaning *difference =
        metadata_difference(metadata_of(&original->metadata), metadata_of(&decoded->metadata), "");
    if (!difference || job->warned_of_metadata)
        return;
    cli_warn("the two sides differ in their %s %s at frame %" PRId64
             "; only the samples are compared",
             difference->format, difference->what, original->number);
    job->warned_of_metadata = true;
}

static const io_image *unrounded(const source_frame *frame) {
    return frame->rounding.inexact ? &frame->stored : &frame->depth;
}

static bool measure_frame(compare_job *job, const source_frame *original,
                          const source_frame *decoded) {
    double step;
    if (!describe_pair(job, original, decoded) ||
        !choose_peak(job, &original->depth, decoded->peak) ||
        !error_amount_resolve(&job->edge_step, &job->info.camera, original->path, &step))
        return false;
    compare_metadata(job, original, decoded);
    if (step == 0)
        step = DEFAULT_EDGE_SHARE * job->peak;
    if (!row_pair_start(&job->rows, &job->info, unrounded(original), unrounded(decoded)) ||
        !tally_start_frame(&job->tally, job->rows.width) ||
        !geometry_start_frame(&job->geometry, &job->rows, source_count(job->original) != 1))
        return false;
    while (row_pair_next(&job->rows)) {
        tally_row(&job->tally, &job->rows, step);
        geometry_row(&job->geometry, &job->rows, step);
    }
    tally_end_frame(&job->tally, job->peak);
    job->frames++;
    job->dropped_frames += decoded->dropped;
    return true;
}

static bool measure(compare_job *job) {
    progress meter = progress_start("frames", source_count(job->original));
    for (;; progress_update(&meter, job->frames)) {
        const source_frame *original, *decoded;
        read_result first = source_read(job->original, &original);
        read_result second = first == READ_FAILED ? first : source_read(job->decoded, &decoded);
        if (second == READ_FAILED)
            return false;
        if (first != second)
            return cli_fail("%s ends after %" PRId64
                            " frame%s, but %s has more; choose the common ones "
                            "with --frames",
                            job->operands.items[second == READ_END], job->frames,
                            plural(job->frames), job->operands.items[first == READ_END]);
        if (first == READ_END)
            break;
        if (!measure_frame(job, original, decoded))
            return false;
    }
    progress_finish(&meter);
    return true;
}

static double mean_square(const error_sum *sum) {
    return sum->pixels ? sum->squared / (double)sum->pixels : 0;
}

/* Of a mean squared error that is relative to the peak's square. */
static double psnr_of(double mse) {
    return mse > 0 ? -10 * log10(mse) : INFINITY;
}

static void print_results(compare_job *job) {
    report *out = &job->out;
    const error_tally *tally = &job->tally;
    report_open(out, NULL);
    report_count(out, "frames", job->frames);
    report_flag(out, "identical", !tally->differs);
    report_count(out, "valid_pixels", tally->all.pixels);
    report_measure(out, "peak", job->first_peak);
    report_measure(
        out, "psnr",
        psnr_of(tally->all.pixels ? tally->squared_at_peak / (double)tally->all.pixels : 0));
    report_measure(out, "worst_frame_psnr", psnr_of(tally->worst_frame_at_peak));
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
    if (tally->new_holes && tally->kept.pixels) {
        report_measure(out, "kept_psnr", psnr_of(tally->kept_at_peak / (double)tally->kept.pixels));
        report_measure(out, "kept_rms_error", sqrt(mean_square(&tally->kept)));
        report_measure(out, "kept_max_error", tally->kept.worst);
    }
    report_count(out, "flying_pixels", job->geometry.flying_pixels);
    report_measure(out, "normal_error_degrees", mean_normal_error_degrees(&job->geometry));
    report_measure(out, "flicker", rms_flicker(&job->geometry));
    report_count(out, "dropped_frames", job->dropped_frames);
    if (job->info.nodata_count)
        report_numbers(out, "nodata", job->info.nodata, job->info.nodata_count);
    report_close(out);
}

bool compare_command(int argc, char **argv) {
    compare_job job = {0};
    bool done = parse(&job, argc, argv) && open_sources(&job) && measure(&job);
    if (done)
        print_results(&job);
    source_close(job.original);
    source_close(job.decoded);
    row_pair_free(&job.rows);
    image_free(&job.tally.rows);
    geometry_free(&job.geometry);
    return done;
}
