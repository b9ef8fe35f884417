/* terrace render: virtual views and point clouds. */
#include "tools/camera/geometry.h"
#include "tools/camera/target.h"
#include "tools/io/names.h"
#include "tools/io/yuv.h"
#include "tools/runtime/clock.h"
#include "tools/runtime/heap.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/terrace/commands.h"
#include "tools/terrace/render_target.h"
#include "tools/terrace/render_views.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* Mean squared errors as shares of the peak's square, summed over the frames. */
typedef struct {
    double all, luma;
    bool has_luma;
} view_score;

typedef struct {
    render_options options;
    /* The source views and then the reference, whose colour is the real picture from the target. */
    render_input inputs[MAX_VIEWS + 1];
    int input_count;
    render_view views[MAX_VIEWS]; /* of the current frame */
    render_target targets[MAX_TARGETS];
    renderer *renderer;

    int64_t frames, concealed;
    double seconds;
    view_score score;
} render_job;

/* ---- Reading ---- */

static bool open_job(render_job *job) {
    render_options *options = &job->options;
    if (!render_views_open(options, job->inputs) || !render_options_aim(options))
        return false;
    job->input_count = options->views.count;
    const view_files *first = options->views.files;
    view_files reference = {
        first->depth, options->reference,
        .choice = {true, .number = first->choice.number, .track = first->choice.track}};
    if (options->reference.count &&
        !render_input_open(&job->inputs[job->input_count++], options, &reference, NULL))
        return false;
    bool one_sequence = source_count(job->inputs->source) > 1 && options->target_count == 1;
    for (int i = 0; i < options->target_count; i++)
        job->targets[i] =
            (render_target){options, i, .threads = one_sequence ? options->threads : 1};
    return true;
}

static read_result read_inputs(render_job *job) {
    read_result result = source_read(job->inputs->source, &job->inputs->frame);
    for (int i = 1; i < job->input_count && result != READ_FAILED; i++) {
        read_result other = source_read(job->inputs[i].source, &job->inputs[i].frame);
        if (other != result && interrupted())
            return READ_END;
        if (other != result && other != READ_FAILED)
            cli_fail("the views differ in length: one ends after %" PRId64
                     " frame%s; give --frames",
                     job->frames, plural(job->frames));
        result = other == result ? result : READ_FAILED;
    }
    return result;
}

static bool check_camera(const render_job *job, const render_input *input,
                         const terrace_stream_info *info) {
    const render_options *options = &job->options;
    const char *path = input->frame->path;
    if (!isnan(options->shift))
        return render_can_shift(path, &info->camera);
    terrace_camera camera = info->camera;
    camera.has_intrinsics |= camera_is_equirectangular(info);
    if (!camera_can_project(path, &camera))
        return false;
    if (input->pose_is_lost)
        return options->cloud || (options->views.count == 1 && !options->cameras.count) ||
               cli_fail("%s: frame %" PRId64 " has lost its pose; leave it out with --frames", path,
                        input->frame->number);
    return options->views.count == 1 || camera.has_pose ||
           cli_usage("%s: two views need poses; give each its --camera or --poses, or --shift",
                     path);
}

/* Every view's colour takes the first one's layout, or RGB for a point cloud. */
static bool make_views(render_job *job) {
    const render_options *options = &job->options;
    yuv_layout layout = options->cloud ? (yuv_layout){0} : job->inputs->frame->color.yuv;
    bool concealed = false;
    for (int i = 0; i < options->views.count; i++) {
        render_input *input = &job->inputs[i];
        concealed |= input->frame->concealed;
        if (input->frame->absent) { /* so its camera is unknown, and its colour of no use */
            job->views[i] = job->views[i - 1];
            continue;
        }
        if ((!options->cloud && !render_input_color(input)) ||
            !render_input_view(input, layout, &job->views[i]) ||
            !check_camera(job, input, &job->views[i].info))
            return false;
    }
    job->concealed += concealed;
    return true;
}

/* ---- Pictures ---- */

/* What was written is scored as it would be read back, in the reference's own layout. */
static bool score_picture(render_job *job, const io_image *written) {
    render_input *reference = &job->inputs[job->options.views.count];
    const io_image *truth = &reference->frame->color;
    if (!reference->frame->has_color)
        return render_input_color(reference);
    if (truth->width != written->width || truth->height != written->height)
        return cli_fail("%s: is %dx%d and the rendered view is %dx%d; they must have one size",
                        job->options.reference.items[0], truth->width, truth->height,
                        written->width, written->height);
    const io_image *seen = color_in_layout(written, truth->yuv, &reference->converted);
    if (!seen)
        return false;
    double peak = truth->yuv.bits ? (1 << truth->yuv.bits) - 1 : UINT8_MAX;
    view_score *score = &job->score;
    score->all += picture_squared_error(seen, truth) / (peak * peak * (double)color_samples(truth));
    score->has_luma = truth->yuv.bits;
    if (score->has_luma)
        score->luma +=
            luma_squared_error(seen, truth) / (peak * peak * (double)image_pixels(truth));
    return true;
}

static bool write_picture(render_job *job, render_target *target) {
    const render_options *options = &job->options;
    render_view *views = job->views;
    terrace_stream_info camera;
    bool shifted = !isnan(options->shift);
    if (!shifted && !render_target_aim(target, views, &camera))
        return false;
    for (int i = 0; shifted && i < options->views.count; i++) {
        views[i].shift = options->shift * (render_target_position(target) - i);
        views[i].offset = options->offset * (render_target_position(target) - i);
    }
    if (!job->renderer)
        job->renderer =
            renderer_create(views->color->width, views->color->height, options->views.count);
    if (!job->renderer)
        return false;
    double start = processor_seconds();
    const io_image *picture = render_for(job->renderer, views, shifted ? NULL : &camera);
    job->seconds += processor_seconds() - start;
    if (picture)
        picture = render_target_write(target, picture, job->inputs->frame, &views->info);
    return picture && (!options->reference.count || score_picture(job, picture));
}

/* ---- Point clouds ---- */

static bool write_cloud(render_job *job) {
    const render_options *options = &job->options;
    const char *path = options->output.path;
    char numbered[PATH_MAX];
    name_pattern pattern;
    if (pattern_parse(&pattern, path)) {
        if (!pattern_fill_number(&pattern, job->inputs->frame->number, numbered, sizeof numbered))
            return cli_fail("%s: the name is too long", path);
        path = numbered;
    } else if (job->frames || source_count(job->inputs->source) > 1) {
        return cli_usage("%s: holds one frame; put a %%d in its name, or pick one with --frames",
                         path);
    }
    int count = 0;
    for (int i = 0; i < options->views.count; i++)
        if (!job->inputs[i].pose_is_lost)
            job->views[count++] = job->views[i];
    if (count < options->views.count)
        cli_warn("%s: a view has lost its pose, so its points are left out", path);
    io_output output = {0};
    return output_open(&output, path, options->output.force) &&
           output_close(&output, write_point_cloud(&output, job->views, count));
}

/* ---- The run ---- */

static bool render_frames(render_job *job) {
    progress meter = progress_start("frames", source_count(job->inputs->source));
    read_result result;
    while ((result = read_inputs(job)) == READ_FRAME) {
        if (!make_views(job) || (job->options.cloud && !write_cloud(job)))
            return false;
        for (int i = 0; i < job->options.target_count; i++)
            if (!write_picture(job, &job->targets[i]))
                return false;
        progress_update(&meter, ++job->frames);
    }
    progress_finish(&meter);
    return result == READ_END;
}

static void summarize(const render_job *job) {
    const render_options *options = &job->options;
    const char *path = options->output.path;
    int64_t pictures = job->frames * options->target_count;
    if (options->cloud)
        cli_note("%s: %" PRId64 " point cloud%s", path, job->frames, plural(job->frames));
    else
        cli_note("%s: %" PRId64 " picture%s, rendered in %.1f ms each", path, pictures,
                 plural(pictures), 1000 * job->seconds / (double)pictures);
    if (!options->reference.count)
        return;
    FILE *report = strcmp(path, "-") == 0 ? stderr : stdout;
    fprintf(report, "PSNR %.2f dB", 10 * log10((double)job->frames / job->score.all));
    if (job->score.has_luma)
        fprintf(report, ", luma %.2f dB", 10 * log10((double)job->frames / job->score.luma));
    fputc('\n', report);
}

static bool run(render_job *job) {
    heap_use_huge_pages();
    bool ok = open_job(job);
    interrupt_catch();
    ok = ok && render_frames(job);
    bool cut_short = ok && source_is_cut_short(job->inputs->source, job->frames);
    run_outcome outcome = !ok                           ? RUN_FAILED
                          : cut_short || job->concealed ? RUN_INCOMPLETE
                                                        : RUN_DONE;
    for (int i = 0; i < job->options.target_count; i++)
        ok &= render_target_close(&job->targets[i], outcome);
    if (ok && job->frames)
        summarize(job);
    if (ok && job->concealed)
        ok = cli_fail("%s: the depth of %" PRId64 " of %" PRId64 " frames was lost and concealed",
                      job->options.output.path, job->concealed, job->frames);
    bool unfinished = cut_short && !(ok && source_is_live(job->inputs->source));
    for (int i = 0; i <= MAX_VIEWS; i++)
        render_input_close(&job->inputs[i]);
    renderer_destroy(job->renderer);
    if (unfinished)
        interrupt_pass_on();
    return ok;
}

bool render_command(int argc, char **argv) {
    render_job *job = calloc(1, sizeof *job);
    bool ok =
        job ? render_options_parse(&job->options, argc, argv) && run(job) : cli_out_of_memory();
    free(job);
    return ok;
}
