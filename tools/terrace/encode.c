/* terrace encode: depth frames in, a stream out. */
#include "tools/camera/camera.h"
#include "tools/camera/target.h"
#include "tools/cli/frame_info.h"
#include "tools/io/description.h"
#include "tools/io/output.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"
#include "tools/terrace/commands.h"
#include "tools/terrace/encode_options.h"
#include "tools/terrace/encode_summary.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    encode_options options;
    frame_source *source;
    trajectory *poses;
    terrace_frame_tags first_tags;
    stream_part part;
    const char *path; /* of the part's first frame */
    io_output output;
    progress meter;
    encode_totals totals;
} encode_job;

/* ---- Starting a part ---- */

static bool find_shift(encode_job *job, const source_frame *first) {
    terrace_settings *settings = &job->part.settings;
    const char *spec = job->options.target_camera;
    bool used = settings->tune == TERRACE_TUNE_SYNTHESIS;
    if (!used && (spec || settings->shift != 0) && !job->totals.frames)
        cli_note("--shift and --target-camera take effect only with --tune synthesis");
    if (!used || settings->shift != 0 || !spec)
        return true;
    terrace_frame_tags tags = first->tags;
    if (job->poses && !trajectory_tag(job->poses, first->number, &tags))
        return false;
    terrace_stream_info posed = camera_at_frame(&job->part.info, &tags);
    terrace_camera target;
    return camera_read_target(spec, &posed, &target) &&
           camera_typical_shift(spec, &posed, &target, &first->depth, &settings->shift);
}

/* A later part continues the frame numbers, and has what the earlier ones left of a --bpp. */
static void continue_counts(const encode_job *job, terrace_settings *settings) {
    const terrace_format *format = &job->part.info.format;
    int64_t total = source_count(job->source), done = job->totals.frames;
    settings->first_frame = done;
    settings->frame_count = total > done ? total - done : 0;
    if (settings->bpp > 0 && done && settings->frame_count) {
        double spent = 8 * (double)job->totals.bytes / format->width / format->height;
        settings->bpp =
            fmax((settings->bpp * (double)total - spent) / (double)settings->frame_count, FLT_MIN);
    }
}

static bool start_part(void *context, const source_frame *first) {
    encode_job *job = context;
    const encode_options *options = &job->options;
    stream_part *part = &job->part;
    bool keeps_peak = job->totals.frames && same_meaning(&part->stated, &first->info);
    job->path = first->path;
    part->stated = part->info = first->info;
    if (!apply_camera_and_holes(&options->camera, &options->input, &part->info) ||
        !encode_options_resolve(options, &part->info.camera, first->path, &part->settings))
        return false;
    if (keeps_peak)
        part->settings.peak = job->totals.peak;
    continue_counts(job, &part->settings);
    if (part->settings.bitrate > 0 && !part->info.fps_numerator)
        return cli_usage("%s: states no frame rate, which --bitrate needs; give --fps",
                         first->path);
    return find_shift(job, first);
}

static bool create_encoder(const void *context, const terrace_settings *settings,
                           terrace_encoder **encoder) {
    const encode_job *job = context;
    terrace_error error;
    terrace_status status = terrace_encoder_create(&job->part.info, settings, encoder, &error);
    if (status == TERRACE_ERROR_ARGUMENT)
        return cli_usage("%s", error.message);
    return !status || cli_fail("%s: %s", job->path, error.message);
}

/* ---- Encoding ---- */

/* A frame that a stream does not name has the stream's own name, under which nothing restores it.
 */
static bool has_own_name(const source_frame *frame) {
    return frame->tags.name[0] && format_of_path(frame->tags.name) != &stream_format;
}

static bool encode_frame(const void *context, terrace_encoder *encoder, const source_frame *from,
                         terrace_packet *packet) {
    const encode_job *job = context;
    terrace_frame frame = {.image = source_image(from),
                           .tags = from->tags,
                           .metadata = from->metadata.data,
                           .metadata_size = from->metadata.size};
    if (!job->options.input.keep_names)
        memset(frame.tags.name, 0, sizeof frame.tags.name);
    else if (!has_own_name(from))
        return cli_usage("%s: has no name to keep; leave out --keep-names", from->path);
    if (job->poses && !trajectory_tag(job->poses, from->number, &frame.tags))
        return false;
    terrace_error error;
    terrace_status status = packet ? terrace_encode(encoder, &frame, packet, &error)
                                   : terrace_encoder_preview(encoder, &frame, &error);
    if (status)
        return cli_fail(
            "%s: frame %" PRId64 ": %s%s", from->path, from->number, error.message,
            status != TERRACE_ERROR_RATE ? ""
            : job->part.info.format.holes == TERRACE_HOLES_ZERO && job->part.settings.bpp > 0
                ? "; raise the ceiling, or give --holes none if zeros need not stay exact"
                : "; raise the ceiling");
    return true;
}

static bool write_packet(void *context, const coded_frame *frame) {
    encode_job *job = context;
    totals_add(&job->totals, frame);
    progress_update(&job->meter, job->totals.frames);
    return output_write(&job->output, frame->packet.data, frame->packet.size) &&
           output_end_frame(&job->output);
}

static bool open_files(encode_job *job) {
    const encode_options *options = &job->options;
    if (!(job->source = source_open(&options->input)))
        return false;
    interrupt_catch();
    const source_frame *first = source_first(job->source);
    job->first_tags = first->tags;
    if (options->poses_path &&
        (!(job->poses = trajectory_read(options->poses_path)) ||
         !trajectory_check_count(job->poses, &first->tags, source_total(job->source))))
        return false;
    return start_part(job, first) &&
           output_open(&job->output, options->target.path, options->target.force);
}

/* A pipe's frames are counted only once it has ended by itself. */
static bool check_piped_pose_count(const encode_job *job) {
    frame_range range = job->options.input.frames;
    return !job->poses || source_total(job->source) || range.end || interrupted() ||
           trajectory_check_count(job->poses, &job->first_tags, range.first + job->totals.frames);
}

static bool encode_all(encode_job *job) {
    job->meter = progress_start("frames", 0);
    if (!open_files(job))
        return false;
    job->meter.total = source_count(job->source);
    encode_plan plan = {job->source,  &job->part, job,         create_encoder,
                        encode_frame, start_part, write_packet};
    bool done = encode_in_workers(&plan) && check_piped_pose_count(job);
    bool cut_short = done && source_is_cut_short(job->source, job->totals.frames);
    done = cut_short ? output_close_incomplete(&job->output) : output_close(&job->output, done);
    if (done)
        totals_report(&job->totals, job->output.name, &job->part.info, &job->part.settings,
                      progress_finish(&job->meter));
    if (cut_short)
        interrupt_pass_on();
    return done;
}

bool encode_command(int argc, char **argv) {
    encode_job job = {0};
    bool done = encode_options_parse(&job.options, argc, argv) && encode_all(&job);
    trajectory_free(job.poses);
    source_close(job.source);
    return done;
}
