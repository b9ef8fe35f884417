/* terrace render: virtual views and point clouds. */
#include "tools/render/render.h"
#include "tools/camera/camera.h"
#include "tools/camera/geometry.h"
#include "tools/camera/target.h"
#include "tools/cli/groups.h"
#include "tools/io/names.h"
#include "tools/runtime/clock.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/terrace/commands.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { RENDER_MOST_VIEWS = 2 };

typedef struct {
    source_options options;
    camera_options camera;
    frame_source *source;
    terrace_stream_info info;
    const source_frame *frame;
} input_view;

typedef struct {
    input_view inputs[RENDER_MOST_VIEWS];
    input_view reference; /* its colour is the real picture from the target */
    int count, threads;
    sink_options output;
    const char *target_file, *poses_file;
    double shift, offset, position, move[3]; /* NaN when not given */

    bool cloud;
    trajectory *poses;
    terrace_camera target;
    renderer *painter;
    frame_sink *sink;
    int64_t frames;
    double seconds, squared_error;
} render_job;

static bool parse_move(const cli_option *option, const char *text, void *field) {
    return cli_scan_numbers(text, ',', field, 3) ||
           cli_reject(option, text, "right,down,forward, such as 0.05,0,0");
}

#define JOB(field) offsetof(render_job, field)

static const cli_option SECOND_OPTIONS[] = {
    {"second", "DEPTH...", "its depth; it shares the first view's other options", cli_list,
     .offset = JOB(inputs[1].options.depth)},
    {"second-color", "COLOR...", "its colour", cli_list, .offset = JOB(inputs[1].options.color)},
    {"second-camera", "FILE[:NAME]", "its camera", cli_text, .offset = JOB(inputs[1].camera.file)},
    {0}};

static const cli_option TARGET_OPTIONS[] = {
    {"target-camera", "FILE[:NAME]", "the camera to render for", cli_text,
     .offset = JOB(target_file)},
    {"position", "T", "from 0 at the first view to 1 at the second (default 0.5) or the target",
     cli_number, .offset = JOB(position)},
    {"move", "X,Y,Z", "move the camera right, down and forward, in the depth's unit of length",
     parse_move, .offset = JOB(move)},
    {"shift", "PX",
     "rectified views: pixels that one stored unit moves a point to the left, in the second view "
     "if there is one",
     cli_number, .offset = JOB(shift)},
    {"offset", "PX", "with --shift: pixels that every point moves as well", cli_number,
     .offset = JOB(offset)},
    {"poses", "FILE", "the first view's pose in each frame", cli_text, .offset = JOB(poses_file)},
    {0}};

static const cli_option OUTPUT_OPTIONS[] = {
    {"format", "NAME", "png, ppm, y4m, raw or ply, if OUT does not say", cli_text,
     .offset = JOB(output.format)},
    {"output-pix-fmt", "NAME", "of Y4M and raw output", cli_text, .offset = JOB(output.pix_fmt)},
    {"reference", "COLOR...", "the real pictures from the target: print the PSNR against them",
     cli_list, .offset = JOB(reference.options.color)},
    {0}};

static bool parse(render_job *job, int argc, char **argv) {
    input_view *first = &job->inputs[0];
    cli_group groups[] = {cli_input_group(&first->options),
                          cli_color_group(&first->options),
                          cli_limits_group(&first->options.limits),
                          cli_threads_group(&job->threads),
                          cli_camera_group(&first->camera),
                          {"A second view", SECOND_OPTIONS, job},
                          {"The view to render", TARGET_OPTIONS, job},
                          cli_output_group(&job->output),
                          {NULL, OUTPUT_OPTIONS, job},
                          {0}};
    cli_command command = {
        "terrace render DEPTH... --color COLOR... -o OUT",
        "Renders a virtual view from one or two views with depth, or writes them as a PLY point\n"
        "cloud. DEPTH may be a stream, whose camera is then used.",
        groups,
        "terrace render depth.trc --color color.png --move 0.05,0,0 -o view.png\n"
        "terrace render l.trc --color l.png --second r.trc --second-color r.png -o middle.png\n"
        "terrace render disparity.png --color color.png --shift 0.25 -o view.png\n"
        "terrace render depth.trc --color color.png -o cloud.ply"};
    return cli_parse(&command, argc, argv, &first->options.depth);
}

static bool check_options(render_job *job) {
    const input_view *first = &job->inputs[0], *second = &job->inputs[1];
    bool shifted = !isnan(job->shift), aimed = job->target_file || !isnan(job->move[0]);
    job->count = second->options.depth.count ? 2 : 1;
    if (!first->options.depth.count || !job->output.path)
        return cli_usage("give the depth, and the output with -o");
    const char *format = job->output.format ? job->output.format : path_extension(job->output.path);
    job->cloud = word_is_among(format, "ply");
    if (job->count == 1 && (second->options.color.count || second->camera.file))
        return cli_usage("--second-color and --second-camera need --second");
    if (!shifted && job->offset != 0)
        return cli_usage("--offset needs --shift");
    if (job->cloud)
        return !(shifted || aimed || !isnan(job->position) || job->reference.options.color.count) ||
               cli_usage("a point cloud has no viewpoint; leave out the view to render");
    if (!first->options.color.count || (job->count == 2 && !second->options.color.count))
        return cli_usage("each view needs its colour; give --color, and --second-color with "
                         "--second");
    if (shifted && aimed)
        return cli_usage("--shift uses no cameras; leave out --target-camera and --move");
    if (job->count == 1 && !shifted && !job->target_file && !(aimed && isnan(job->position)))
        return cli_usage("say which view to render: --target-camera, --move, --shift or --second");
    if (isnan(job->position))
        job->position = job->count == 2 && !job->target_file ? 0.5 : 1;
    return true;
}

/* A further input is read as the first is, but has its own files. */
static bool open_input(const render_job *job, input_view *input) {
    const input_view *first = job->inputs;
    source_options options = first->options;
    camera_options camera = first->camera;
    options.threads = job->threads;
    options.read_ahead = job->threads > 1;
    options.color = input->options.color;
    camera.file = input->camera.file;
    if (input->options.depth.count)
        options.depth = input->options.depth;
    input->source = source_open(&options);
    if (!input->source)
        return false;
    input->info = *source_info(input->source);
    const terrace_format *ours = &input->info.format, *theirs = &first->info.format;
    if (ours->width != theirs->width || ours->height != theirs->height)
        return cli_fail("%s: is %dx%d and the first view is %dx%d; the views must have one size",
                        options.depth.items[0], ours->width, ours->height, theirs->width,
                        theirs->height);
    if (!camera_options_apply(&camera, &input->info))
        return false;
    if (camera.file && !options.holes_given && camera_zero_is_far(camera.file, ours))
        input->info.format.holes = TERRACE_HOLES_NONE;
    return true;
}

static bool open_job(render_job *job) {
    for (int i = 0; i < job->count; i++)
        if (!open_input(job, &job->inputs[i]))
            return false;
    if (job->reference.options.color.count && !open_input(job, &job->reference))
        return false;
    if (job->poses_file) {
        job->poses = trajectory_read(job->poses_file);
        if (!job->poses)
            return false;
    }
    if (job->cloud)
        return true;
    const terrace_stream_info *info = &job->inputs[0].info;
    job->output.threads = source_count(job->inputs[0].source) > 1 ? job->threads : 1;
    job->output.fps_numerator = info->fps_numerator;
    job->output.fps_denominator = info->fps_denominator;
    job->painter = renderer_create(info->format.width, info->format.height, job->count);
    return job->painter;
}

static read_result read_inputs(render_job *job) {
    input_view *first = &job->inputs[0], *others[] = {&job->inputs[1], &job->reference};
    read_result result = source_read(first->source, &first->frame);
    for (int i = 0; i < 2 && result != READ_FAILED; i++) {
        read_result other =
            others[i]->source ? source_read(others[i]->source, &others[i]->frame) : result;
        if (other != result && interrupted())
            return READ_END;
        if (other != result && other != READ_FAILED)
            cli_fail("the views differ in length: one ends after %lld frame%s; give --frames",
                     (long long)job->frames, plural(job->frames));
        result = other == result ? result : READ_FAILED;
    }
    return result;
}

static bool has_color(const source_frame *frame) {
    return frame->has_color ||
           cli_fail("%s: no colour frame lies near it in time; raise --max-time-gap", frame->path);
}

static bool make_view(const render_job *job, int index, render_view *view) {
    const input_view *input = &job->inputs[index];
    const source_frame *frame = input->frame;
    terrace_frame_tags tags = frame->tags;
    if (index == 0 && job->poses && !trajectory_tag(job->poses, frame->number, &tags))
        return false;
    *view = (render_view){.depth = &frame->depth,
                          .color = frame->has_color ? &frame->color : NULL,
                          .info = camera_at_frame(&input->info, &tags)};
    if (!job->cloud && !has_color(frame))
        return false;
    if (!isnan(job->shift)) {
        view->shift = job->shift * (job->position - index);
        view->offset = job->offset * (job->position - index);
        return render_can_shift(frame->path, &view->info.camera);
    }
    return camera_can_project(frame->path, &view->info.camera) &&
           (job->count == 1 || view->info.camera.has_pose ||
            cli_usage("%s: two views need poses; give --camera and --second-camera, or --shift",
                      frame->path));
}

static bool aim(render_job *job, const render_view *views, terrace_camera *camera) {
    if (job->target_file && !job->frames &&
        !camera_read_target(job->target_file, &views->info, &job->target))
        return false;
    const terrace_camera *end =
        job->target_file ? &job->target : &views[job->count - 1].info.camera;
    *camera = camera_between(&views->info.camera, end, job->position);
    if (!isnan(job->move[0])) {
        double step[3];
        matrix_apply(matrix_from(camera->pose.rotation), job->move, step);
        for (int i = 0; i < 3; i++)
            camera->pose.position[i] += camera_mirror(camera) * step[i];
    }
    return true;
}

static bool write_picture(render_job *job, const render_view *views) {
    terrace_camera camera;
    bool shifted = !isnan(job->shift);
    if (!shifted && !aim(job, views, &camera))
        return false;
    if (!job->sink)
        job->sink = sink_open(&job->output);
    if (!job->sink)
        return false;
    double start = processor_seconds();
    const io_image *picture = render(job->painter, views, shifted ? NULL : &camera);
    job->seconds += processor_seconds() - start;
    if (job->reference.source) {
        if (!has_color(job->reference.frame))
            return false;
        job->squared_error += picture_squared_error(picture, &job->reference.frame->color) /
                              (double)image_bytes(picture);
    }
    return sink_write(job->sink, picture, job->inputs[0].frame->number, NULL);
}

static bool write_cloud(const render_job *job, const render_view *views) {
    const char *path = job->output.path;
    char numbered[PATH_MAX];
    name_pattern pattern;
    if (pattern_parse(&pattern, path)) {
        if (!pattern_fill_number(&pattern, job->inputs[0].frame->number, numbered, sizeof numbered))
            return cli_fail("%s: the name is too long", path);
        path = numbered;
    } else if (job->frames || source_count(job->inputs[0].source) > 1) {
        return cli_usage("%s: holds one frame; put a %%d in its name, or pick one with --frames",
                         path);
    }
    io_output output = {0};
    return output_open(&output, path, job->output.force) &&
           output_close(&output, write_point_cloud(&output, views, job->count));
}

static bool render_frames(render_job *job) {
    progress meter = progress_start("frames", source_count(job->inputs[0].source));
    read_result result;
    while ((result = read_inputs(job)) == READ_FRAME) {
        render_view views[RENDER_MOST_VIEWS];
        if (!make_view(job, 0, &views[0]) || (job->count == 2 && !make_view(job, 1, &views[1])) ||
            !(job->cloud ? write_cloud(job, views) : write_picture(job, views)))
            return false;
        progress_update(&meter, ++job->frames);
    }
    progress_finish(&meter);
    return result == READ_END;
}

static void summarize(const render_job *job) {
    double frames = (double)job->frames;
    if (job->cloud)
        cli_note("%s: %.0f point cloud%s", job->output.path, frames, plural(job->frames));
    else
        cli_note("%s: %.0f view%s, rendered in %.1f ms each", job->output.path, frames,
                 plural(job->frames), 1000 * job->seconds / frames);
    if (job->reference.source)
        fprintf(strcmp(job->output.path, "-") == 0 ? stderr : stdout, "PSNR %.2f dB\n",
                10 * log10(UINT8_MAX * UINT8_MAX * frames / job->squared_error));
}

bool render_command(int argc, char **argv) {
    render_job job = {.shift = NAN, .position = NAN, .move = {NAN}};
    bool ok = parse(&job, argc, argv) && check_options(&job) && open_job(&job);
    interrupt_catch();
    ok = ok && render_frames(&job);
    if (job.sink)
        ok = sink_close(job.sink, ok);
    if (ok && job.frames)
        summarize(&job);
    for (int i = 0; i < RENDER_MOST_VIEWS; i++)
        source_close(job.inputs[i].source);
    source_close(job.reference.source);
    trajectory_free(job.poses);
    renderer_destroy(job.painter);
    return ok;
}
