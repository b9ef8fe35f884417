/* terrace encode: depth frames in, a stream out. */
#include "tools/camera/camera.h"
#include "tools/camera/geometry.h"
#include "tools/camera/target.h"
#include "tools/cli/frame_info.h"
#include "tools/io/container/container.h"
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
#include <stdlib.h>
#include <string.h>

typedef struct {
    camera_options camera;
    trajectory *poses;
    terrace_frame_tags first_tags;
} encode_view;

typedef struct {
    encode_options options;
    source_set sources;
    frame_source *source; /* the first view's */
    encode_view views[TERRACE_MAX_VIEWS];
    terrace_stream_info targets[MAX_TARGETS];
    stream_part part;
    const char *path; /* of the part's first frame */
    io_output output;
    matroska_writer *matroska; /* once a frame is written, if the output is that */
    progress meter;
    encode_totals totals;
} encode_job;

/* ---- Starting a part ---- */

static bool tag_frame(const encode_view *view, const source_frame *frame,
                      terrace_frame_tags *tags) {
    *tags = frame->tags;
    return !view->poses || trajectory_tag(view->poses, frame->number, tags);
}

static bool read_targets(encode_job *job, const source_frame *first) {
    terrace_settings *settings = &job->part.settings;
    const target_files *specs = &job->options.targets;
    terrace_frame_tags tags;
    if (settings->tune != TERRACE_TUNE_SYNTHESIS || settings->shift != 0 || !specs->count)
        return true;
    if (!tag_frame(job->views, first, &tags))
        return false;
    terrace_stream_info posed = camera_at_frame(job->part.infos, &tags);
    for (int i = 0; i < specs->count; i++) {
        job->targets[i] = (terrace_stream_info){.format = posed.format};
        if (!camera_read_target(specs->files[i], &posed, &job->targets[i].camera))
            return false;
    }
    settings->targets = job->targets;
    settings->target_count = specs->count;
    /* One view that is rendered only for its own camera has no error to tune for. */
    double shift;
    return job->sources.count > 1 || specs->count > 1 ||
           camera_typical_shift(specs->files[0], &posed, &job->targets->camera, &first->depth,
                                &shift);
}

/* One view is predicted from another through their cameras. */
static bool check_camera(const encode_job *job, int view, const source_frame *first) {
    const terrace_stream_info *info = &job->part.infos[view];
    terrace_camera camera = info->camera;
    camera.has_intrinsics |= camera_is_equirectangular(info);
    if (!camera.has_intrinsics)
        return cli_usage("%s: view %d has no camera; after each view's depth give its --camera, "
                         "and --poses if that file has no pose",
                         first->path, view);
    if (!camera.has_pose && !first->tags.has_pose && !job->views[view].poses)
        return cli_usage("%s: view %d has no pose; give it a --camera that has one, or --poses "
                         "with a camera-to-world matrix",
                         first->path, view);
    return camera_can_project(first->path, &camera);
}

/* A later part continues the frame numbers, and has what the earlier ones left of a --bpp. */
static void continue_counts(const encode_job *job, terrace_settings *settings) {
    const terrace_format *format = &job->part.infos->format;
    int64_t total = source_count(job->source), done = job->totals.frames;
    settings->first_frame = done;
    settings->frame_count = total > done ? total - done : 0;
    if (settings->bpp > 0 && done && settings->frame_count) {
        double spent =
            8 * (double)job->totals.bytes / format->width / format->height / job->sources.count;
        settings->bpp =
            fmax((settings->bpp * (double)total - spent) / (double)settings->frame_count, FLT_MIN);
    }
}

static bool start_part(void *context, const frame_set *frames) {
    encode_job *job = context;
    const encode_options *options = &job->options;
    const source_frame *first = frames->views[0];
    stream_part *part = &job->part;
    bool keeps_peak = job->totals.frames && same_meaning(part->stated, &first->info);
    job->path = first->path;
    for (int view = 0; view < job->sources.count; view++) {
        part->stated[view] = part->infos[view] = frames->views[view]->info;
        if (!apply_camera_and_holes(&job->views[view].camera, &options->input,
                                    &part->infos[view]) ||
            (job->sources.count > 1 && !check_camera(job, view, frames->views[view])))
            return false;
    }
    if (!encode_options_resolve(options, part->infos, first->path, &part->settings))
        return false;
    if (keeps_peak)
        part->settings.peak = job->totals.peak;
    if (!rounding_reserve(&part->rounding, frames, part->infos, job->sources.count,
                          options->round_to_float32, &part->settings))
        return false;
    continue_counts(job, &part->settings);
    if (part->settings.bitrate > 0 && !part->infos->fps_numerator)
        return cli_usage("%s: states no frame rate, which --bitrate needs; give --fps",
                         first->path);
    return read_targets(job, first);
}

static bool create_encoder(const void *context, const terrace_settings *settings,
                           terrace_encoder **encoder) {
    const encode_job *job = context;
    terrace_error error;
    terrace_status status = terrace_encoder_create_views(job->part.infos, job->sources.count,
                                                         settings, encoder, &error);
    if (status == TERRACE_ERROR_ARGUMENT)
        return cli_usage("%s", error.message);
    return !status || cli_fail("%s: %s", job->path, error.message);
}

/* ---- Encoding ---- */

/* A frame that a stream does not name has the stream's own name, under which nothing restores it.
 */
static bool has_own_name(const source_frame *frame) {
    const file_format *format = format_of_path(frame->tags.name);
    return frame->tags.name[0] && format != &stream_format && format != &matroska_format;
}

static bool make_frame(const encode_job *job, int view, const source_frame *from,
                       terrace_frame *frame) {
    bool has_coded_color = from->has_color && from->has_coded_color;
    *frame = (terrace_frame){.image = source_image(from),
                             .metadata = from->metadata.data,
                             .metadata_size = from->metadata.size,
                             .coded_color = has_coded_color ? from->coded_color.data : NULL};
    if (!tag_frame(&job->views[view], from, &frame->tags))
        return false;
    if (!job->options.input.keep_names)
        memset(frame->tags.name, 0, sizeof frame->tags.name);
    else if (!has_own_name(from))
        return cli_usage("%s: has no name to keep; leave out --keep-names", from->path);
    return true;
}

static bool encode_frame(const void *context, terrace_encoder *encoder, const frame_set *views,
                         terrace_packet *packets) {
    const encode_job *job = context;
    const source_frame *from = views->views[0];
    terrace_frame frames[TERRACE_MAX_VIEWS];
    for (int view = 0; view < job->sources.count; view++)
        if (!make_frame(job, view, views->views[view], &frames[view]))
            return false;
    terrace_error error;
    terrace_status status = packets ? terrace_encode_views(encoder, frames, packets, &error)
                                    : terrace_encoder_preview(encoder, frames, &error);
    if (status)
        return cli_fail(
            "%s: frame %" PRId64 ": %s%s", from->path, from->number, error.message,
            status != TERRACE_ERROR_RATE ? ""
            : job->part.infos->format.holes == TERRACE_HOLES_ZERO && job->part.settings.bpp > 0
                ? "; raise the ceiling, or give --holes none if zeros need not stay exact"
                : "; raise the ceiling");
    return true;
}

static bool write_matroska(encode_job *job, const coded_frame *frame) {
    const terrace_stream_info *info = job->part.infos;
    matroska_plan plan = {job->sources.count,
                          info->format.width,
                          info->format.height,
                          {info->fps_numerator, info->fps_denominator},
                          job->options.input.frames.first > 0,
                          frame->positions};
    return matroska_write(&job->matroska, &job->output, &plan,
                          (byte_span){frame->packet.data, frame->packet.size});
}

static bool write_packet(void *context, const coded_frame *frame) {
    encode_job *job = context;
    totals_add(&job->totals, frame);
    progress_update(&job->meter, job->totals.frames);
    return (job->options.matroska
                ? write_matroska(job, frame)
                : output_write(&job->output, frame->packet.data, frame->packet.size)) &&
           output_end_frame(&job->output);
}

static bool open_view(encode_job *job, const view_files *files, encode_view *view) {
    source_options input = job->options.input;
    view->camera = job->options.camera;
    view_files_apply(files, &input, &view->camera);
    if (!source_set_add(&job->sources, &input))
        return false;
    const frame_source *source = job->sources.sources[job->sources.count - 1];
    view->first_tags = source_first(source)->tags;
    if (job->options.matroska && files->color.count && !source_first(source)->position.color.path)
        cli_warn("%s: is not stored, since only colour that is one video file is copied; code it "
                 "with ffmpeg first",
                 input_name(files->color.items[0]));
    return !files->poses ||
           ((view->poses = trajectory_read(files->poses)) &&
            trajectory_check_count(view->poses, &view->first_tags, source_total(source)));
}

static bool open_files(encode_job *job) {
    const encode_options *options = &job->options;
    if (options->matroska && !matroska_can_write(options->target.path))
        return false;
    for (int view = 0; view < options->views.count; view++)
        if (!open_view(job, &options->views.files[view], &job->views[view]))
            return false;
    job->source = job->sources.sources[0];
    interrupt_catch();
    frame_set first = source_set_first(&job->sources);
    return start_part(job, &first) &&
           output_open(&job->output, options->target.path, options->target.force);
}

/* A pipe's frames are counted only once it has ended by itself. */
static bool check_piped_pose_counts(const encode_job *job) {
    frame_range range = job->options.input.frames;
    for (int i = 0; i < job->sources.count && !range.end && !interrupted(); i++) {
        const encode_view *view = &job->views[i];
        if (view->poses && !source_total(job->sources.sources[i]) &&
            !trajectory_check_count(view->poses, &view->first_tags,
                                    range.first + job->totals.frames))
            return false;
    }
    return true;
}

static bool encode_all(encode_job *job) {
    job->meter = progress_start("frames", 0);
    if (!open_files(job))
        return false;
    job->meter.total = source_count(job->source);
    encode_plan plan = {&job->sources, &job->part, job,         create_encoder,
                        encode_frame,  start_part, write_packet};
    bool done = encode_in_workers(&plan) && check_piped_pose_counts(job);
    if (done && job->matroska)
        done = matroska_finish(job->matroska, !job->options.input.frames.end && !interrupted());
    bool cut_short = done && source_is_cut_short(job->source, job->totals.frames);
    done = cut_short ? output_close_incomplete(&job->output) : output_close(&job->output, done);
    if (done)
        totals_report(&job->totals, job->output.name, job->part.infos, job->sources.count,
                      &job->part.settings, progress_finish(&job->meter));
    if (cut_short && !(done && source_is_live(job->source)))
        interrupt_pass_on();
    return done;
}

bool encode_command(int argc, char **argv) {
    encode_job *job = calloc(1, sizeof *job);
    if (!job)
        return cli_out_of_memory();
    bool done = encode_options_parse(&job->options, argc, argv) && encode_all(job);
    for (int view = 0; view < job->sources.count; view++)
        trajectory_free(job->views[view].poses);
    matroska_free(job->matroska);
    source_set_close(&job->sources);
    free(job);
    return done;
}
