/* terrace segment: label maps, and on request a picture, JSON and a score against the truth. */
#include "tools/cli/frame_info.h"
#include "tools/io/text.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"
#include "tools/terrace/commands.h"
#include "tools/terrace/segment_report.h"
#include "tools/terrace/segment_score.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    source_options input, truth;
    sink_options output, picture;
    camera_options camera;
    terrace_segment_settings settings;
    bool json;
} segment_options;

typedef struct {
    segment_options options;
    frame_info info;
    frame_source *input, *truth;
    io_image true_labels; /* as 16 bits */
    frame_sink *output, *pictures;
    segmented_frame segmented;
    io_image picture;
    hoover_score score;
    int64_t frames, regions;
} segment_job;

static bool parse_method(const cli_option *option, const char *text, void *field) {
    int place;
    if (!cli_choice(option, text, &place))
        return false;
    *(terrace_method *)field = (terrace_method)(TERRACE_METHOD_JOINT + place);
    return true;
}

static bool is_standard_output(const char *path) {
    return path && !strcmp(path, "-");
}

static bool check_options(const segment_options *options) {
    const char *output = options->output.path, *picture = options->picture.path;
    bool prints = options->json || options->truth.depth.count;
    if (!options->input.depth.count)
        return cli_usage("no depth to segment; name a file, a folder or a pattern");
    if (!output && !picture && !prints)
        return cli_usage("nothing to write; give -o LABELS.png, --picture, --json or --truth");
    if (prints + is_standard_output(output) + is_standard_output(picture) > 1)
        return cli_usage(
            "two results would share standard output; give -o and --picture file names");
    if (output && picture && !strcmp(output, picture))
        return cli_usage("%s: named for both the labels and the picture; give each its own",
                         output);
    if (options->settings.method == TERRACE_METHOD_COLOR && !options->input.color.count)
        return cli_usage("--method color needs a colour image; give --color");
    return true;
}

static bool parse(int argc, char **argv, segment_options *options) {
    static const cli_option own[] = {
        {"method", "joint|color|depth|planes|z",
         "k-means on colour and geometry (default) or on either alone, planar faces, or k-means on "
         "z alone",
         parse_method, .offset = offsetof(segment_options, settings.method)},
        {"picture", "FILE", "draw the regions over the colour or the shaded depth", cli_text,
         .offset = offsetof(segment_options, picture.path)},
        {"json", NULL, "print each region's size, box and plane", cli_flag,
         .offset = offsetof(segment_options, json)},
        {"truth", "LABELS...", "print Hoover's counts against these true labels", cli_list,
         .offset = offsetof(segment_options, truth.depth)},
        {"format", "NAME", "of the labels, if OUT does not say: png, pgm, npy, tiff, y4m or raw",
         cli_text, .offset = offsetof(segment_options, output.format)},
        {0}};
    terrace_segment_defaults(&options->settings);
    cli_group groups[] = {{"Options", own, options},
                          cli_segmentation_group(&options->settings),
                          cli_input_group(&options->input),
                          cli_color_group(&options->input),
                          cli_limits_group(&options->input.limits),
                          cli_camera_group(&options->camera),
                          cli_output_group(&options->output),
                          {0}};
    cli_command command = {
        "terrace segment DEPTH... [--color COLOR...] -o LABELS.png",
        "Splits depth into regions, and writes them as 16-bit labels; 0 is no region.", groups,
        "  terrace segment depth.png --color color.jpg -o labels.png --picture look.png\n"
        "  terrace segment depth.png --method planes --unit 0.001 --json\n"
        "  terrace segment depth/ --method planes -o labels_%04d.png --truth truth/"};
    if (!cli_parse(&command, argc, argv, &options->input.depth))
        return false;
    options->input.find_nodata = options->input.allow_changes = true;
    memcpy(options->input.fps, options->camera.fps, sizeof options->input.fps);
    options->picture.force = options->output.force;
    options->truth.frames = options->input.frames;
    options->truth.limits = options->input.limits;
    return check_options(options);
}

static bool open_truth(segment_job *job) {
    job->truth = source_open(&job->options.truth);
    if (!job->truth)
        return false;
    const char *name = job->options.truth.depth.items[0];
    const terrace_format *truth = &source_info(job->truth)->format,
                         *depth = &job->info.applied.format;
    if (truth->type == TERRACE_F32)
        return cli_fail("%s: holds floats; true labels are integers", name);
    if (truth->width != depth->width || truth->height != depth->height)
        return cli_fail("%s: is %dx%d, but the depth is %dx%d; give labels of the depth's size",
                        name, truth->width, truth->height, depth->width, depth->height);
    int64_t truths = source_count(job->truth), frames = source_count(job->input);
    if (truths && frames && truths != frames)
        return cli_fail("%s: %" PRId64 " label map%s for %" PRId64
                        " depth frame%s; give one for each",
                        name, truths, plural(truths), frames, plural(frames));
    return true;
}

static bool open_files(segment_job *job) {
    const segment_options *options = &job->options;
    job->input = source_open(&options->input);
    if (!job->input)
        return false;
    job->info = (frame_info){.camera = &options->camera, .input = &options->input};
    const terrace_format *format = &job->info.applied.format;
    if (!frame_info_update(&job->info, source_first(job->input)) ||
        (options->truth.depth.count && !open_truth(job)))
        return false;
    if (options->output.path) {
        job->output = sink_open(&options->output);
        if (!job->output)
            return false;
    }
    if (options->picture.path) {
        job->pictures = sink_open(&options->picture);
        if (!job->pictures)
            return false;
    }
    return image_allocate(&job->segmented.labels, format->width, format->height, 1, TERRACE_U16);
}

static bool print_frame_json(const segment_job *job) {
    const segmented_frame *segmented = &job->segmented;
    if (job->frames == 0)
        printf("{\n  \"width\": %d, \"height\": %d, \"stored_units\": %s,\n  \"frames\": [",
               job->info.applied.format.width, job->info.applied.format.height,
               job->info.applied.camera.meaning == TERRACE_MEANING_UNKNOWN ? "true" : "false");
    printf("%s\n    {\"frame\": %" PRId64 ", \"name\": ", job->frames ? "," : "",
           segmented->frame->number);
    text_print_json(stdout, segmented->frame->tags.name);
    fputs(", \"regions\": ", stdout);
    bool printed = print_regions_json(stdout, segmented);
    putchar('}');
    return printed;
}

static bool score_frame(segment_job *job) {
    const source_frame *truth;
    read_result result = source_read(job->truth, &truth);
    if (result == READ_END && !interrupted())
        return cli_fail("%s: has no true labels; give one label map for each frame",
                        job->segmented.frame->path);
    return result == READ_END ||
           (result == READ_FRAME &&
            image_convert(truth->path, &truth->depth, TERRACE_U16,
                          "number the labels from 0 to 65535", &job->true_labels) &&
            hoover_add(&job->score, &job->true_labels, &job->segmented.labels));
}

static bool segment_frame(segment_job *job, const source_frame *frame) {
    segmented_frame *segmented = &job->segmented;
    terrace_image image = source_image(frame);
    terrace_error error;
    segmented->frame = frame;
    if (!frame_info_update(&job->info, frame))
        return false;
    terrace_status status =
        terrace_segment(&job->options.settings, &job->info.applied, &image, segmented->labels.data,
                        &segmented->region_count, &error);
    if (status == TERRACE_ERROR_ARGUMENT && job->frames == 0)
        return cli_usage("%s", error.message);
    if (status != TERRACE_OK)
        return cli_fail("%s: %s", frame->path, error.message);
    if (job->output && !sink_write(job->output, &segmented->labels, frame->number, &frame->tags))
        return false;
    if ((job->pictures || job->options.json) &&
        !segmented_frame_measure(segmented, &job->info.applied))
        return false;
    if (job->pictures && !(draw_regions(segmented, &job->picture) &&
                           sink_write(job->pictures, &job->picture, frame->number, &frame->tags)))
        return false;
    return (!job->truth || score_frame(job)) && (!job->options.json || print_frame_json(job));
}

static bool segment_frames(segment_job *job) {
    progress meter = progress_start("frames", source_count(job->input));
    const source_frame *frame;
    read_result result;
    interrupt_catch();
    while ((result = source_read(job->input, &frame)) == READ_FRAME && segment_frame(job, frame)) {
        job->regions += job->segmented.region_count;
        progress_update(&meter, ++job->frames);
    }
    progress_finish(&meter);
    return result == READ_END;
}

static void print_totals(const segment_job *job) {
    if (job->options.json && job->frames) {
        fputs("\n  ]", stdout);
        if (job->truth) {
            fputs(",\n  \"scores\": ", stdout);
            hoover_print_json(stdout, &job->score);
        }
        fputs("\n}\n", stdout);
    } else if (job->truth) {
        hoover_print_table(stdout, &job->score);
    }
    cli_note("%" PRId64 " region%s in %" PRId64 " frame%s", job->regions, plural(job->regions),
             job->frames, plural(job->frames));
}

/* An unfinished run does not replace an older file. */
static bool close_sink(frame_sink *sink, bool done, bool unfinished) {
    return !sink ? done : done && unfinished ? sink_close_incomplete(sink) : sink_close(sink, done);
}

bool segment_command(int argc, char **argv) {
    segment_job job = {0};
    bool done = parse(argc, argv, &job.options) && open_files(&job) && segment_frames(&job);
    bool cut_short = done && source_is_cut_short(job.input, job.frames);
    done = close_sink(job.output, close_sink(job.pictures, done, cut_short), cut_short);
    bool unfinished = cut_short && !(done && source_is_live(job.input));
    if (done)
        print_totals(&job);
    source_close(job.input);
    source_close(job.truth);
    image_free(&job.true_labels);
    image_free(&job.segmented.labels);
    image_free(&job.segmented.distance);
    image_free(&job.picture);
    if (unfinished)
        interrupt_pass_on();
    return done;
}
