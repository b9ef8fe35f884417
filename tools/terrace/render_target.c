/* One target of terrace render: where its camera stands in each frame, and its output. */
#include "tools/terrace/render_target.h"

#include "tools/camera/geometry.h"
#include "tools/io/channels.h"
#include "tools/io/yuv.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>

double render_target_position(const render_target *target) {
    const position_list *positions = &target->options->positions;
    return positions->values[target->number % positions->count];
}

/* ---- The camera ---- */

/* A camera that states no size is taken to be for the given one. */
static bool read_for_size(const char *spec, const io_image *image, terrace_stream_info *info,
                          bool *states_size) {
    camera_entry entry = {0};
    *info = (terrace_stream_info){.format = {image->width, .height = image->height}};
    if (!camera_read_entry(spec, &info->format, &entry))
        return false;
    camera_entry_apply(&entry, info);
    *states_size = entry.width;
    if (entry.width)
        info->format = (terrace_format){entry.width, .height = entry.height};
    return true;
}

static terrace_stream_info resized(terrace_stream_info info, const io_image *image) {
    if (info.format.width != image->width || info.format.height != image->height)
        info.camera = camera_scaled(info.camera, (double)image->width / info.format.width,
                                    (double)image->height / info.format.height);
    info.format.width = image->width;
    info.format.height = image->height;
    return info;
}

/* A camera like the view's renders at the size of the view's colour, and any other at its own. */
static bool read_camera(render_target *target, const char *spec, const render_view *view) {
    terrace_stream_info *camera = &target->camera, for_color;
    const terrace_format *size = &camera->format;
    const terrace_limits *limits = &target->options->input.limits;
    bool states_size;
    if (!read_for_size(spec, view->depth, camera, &states_size))
        return false;
    bool muted = cli_mute(true);
    if (!states_size && read_for_size(spec, view->color, &for_color, &states_size) &&
        suits_color_better(camera, &for_color))
        *camera = for_color;
    cli_mute(muted);
    if (camera->projection == view->info.projection &&
        same_aspect(size->width, size->height, view->color->width, view->color->height))
        *camera = resized(*camera, view->color);
    int max_side = limits->max_side ? limits->max_side : TERRACE_DEFAULT_MAX_SIDE;
    if (size->width > max_side || size->height > max_side ||
        (int64_t)size->width * size->height >
            (limits->max_pixels ? limits->max_pixels : TERRACE_DEFAULT_MAX_PIXELS))
        return cli_fail("%s: %dx%d is over the limits; --max-side and --max-pixels raise them",
                        spec, size->width, size->height);
    target->camera_is_read = true;
    return !camera->camera.has_pose || view->info.camera.has_pose ||
           cli_usage("%s: has a pose and the depth has none; give the depth's --camera", spec);
}

/* The lens is that of `end`, unless both are perspective: then it changes on the way too. */
static terrace_stream_info between(const terrace_stream_info *start, const terrace_stream_info *end,
                                   double share) {
    terrace_stream_info out = *end;
    terrace_camera from =
        resized(*start, &(io_image){end->format.width, .height = end->format.height}).camera;
    if (start->projection != end->projection) {
        from = end->camera;
        from.pose = camera_pose(&start->camera);
        from.has_pose = true;
    }
    out.camera = camera_between(&from, &end->camera, share);
    return out;
}

bool render_target_aim(render_target *target, const render_view *views,
                       terrace_stream_info *camera) {
    const render_options *options = target->options;
    double position = render_target_position(target);
    if (options->cameras.count) {
        const char *spec = options->cameras.files[target->number / options->positions.count];
        if (!target->camera_is_read && !read_camera(target, spec, views))
            return false;
        terrace_stream_info end = target->camera;
        if (!end.camera.has_pose) /* it goes along with the view */
            end.camera.pose = camera_pose(&views->info.camera);
        end.camera.has_pose = true;
        *camera = between(&views->info, &end, position);
    } else {
        int last = options->views.count - 1, first = (int)fmax(fmin(position, last - 1), 0);
        terrace_stream_info end = resized(views[last ? first + 1 : 0].info, views->color);
        *camera = between(&views[first].info, &end, position - first);
    }
    if (!isnan(options->move[0])) {
        double step[3];
        terrace_pose *pose = &camera->camera.pose;
        matrix_apply(matrix_from(pose->rotation), options->move, step);
        for (int i = 0; i < 3; i++)
            pose->position[i] += camera_mirror(&views->info.camera) * step[i];
    }
    return true;
}

/* ---- The output ---- */

static bool open_sink(render_target *target, const terrace_stream_info *info) {
    sink_options output = target->options->output;
    if (!(output.path = target->path = name_for_view(output.path, target->number)))
        return false;
    output.threads = target->threads;
    output.fps_numerator = info->fps_numerator;
    output.fps_denominator = info->fps_denominator;
    target->sink = sink_open(&output);
    return target->sink;
}

const io_image *render_target_write(render_target *target, const io_image *picture,
                                    const source_frame *frame, const terrace_stream_info *info) {
    yuv_layout layout;
    if ((!target->sink && !open_sink(target, info)) ||
        !sink_color_layout(target->sink, picture, &layout))
        return NULL;
    picture = color_in_layout(picture, layout, &target->converted);
    terrace_frame_tags time = {.has_timestamp = frame->tags.has_timestamp,
                               .timestamp = frame->tags.timestamp};
    return picture && sink_write(target->sink, picture, frame->number, &time) ? picture : NULL;
}

bool render_target_close(render_target *target, run_outcome outcome) {
    bool done = outcome != RUN_FAILED;
    if (target->sink)
        done = outcome == RUN_INCOMPLETE ? sink_close_incomplete(target->sink)
                                         : sink_close(target->sink, done);
    free(target->path);
    image_free(&target->converted);
    return done;
}
