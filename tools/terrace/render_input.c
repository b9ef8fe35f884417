/* One source view of terrace render: its frames, each with its colour and its camera. */
#include "tools/terrace/render_input.h"

#include "tools/camera/geometry.h"
#include "tools/camera/target.h"
#include "tools/io/channels.h"
#include "tools/io/yuv.h"
#include "tools/runtime/message.h"

#include <stdlib.h>

/* Of camera_off_centre: real cameras, those with shifted sensors too, stay below it. */
#define USUAL_OFF_CENTRE 0.2

bool suits_color_better(const terrace_stream_info *for_depth,
                        const terrace_stream_info *for_color) {
    double misfit = camera_off_centre(for_depth);
    return misfit > USUAL_OFF_CENTRE && camera_off_centre(for_color) < misfit / 2;
}

static terrace_stream_info info_at_color_size(const source_frame *frame) {
    terrace_stream_info info = frame->info;
    info.format.width = frame->color.width;
    info.format.height = frame->color.height;
    return info;
}

static void find_calibrated_size(render_input *input, const source_frame *frame) {
    if (!frame->has_color || frame->color.width == frame->depth.width)
        return;
    terrace_stream_info for_depth = frame->info, for_color = info_at_color_size(frame);
    bool muted = cli_mute(true);
    input->calibrated_for_color = camera_options_apply(&input->camera, &for_depth) &&
                                  camera_options_apply(&input->camera, &for_color) &&
                                  suits_color_better(&for_depth, &for_color);
    cli_mute(muted);
    if (input->calibrated_for_color)
        cli_note("%s: by their principal point, the intrinsics are for the colour's %dx%d",
                 frame->path, frame->color.width, frame->color.height);
}

static bool fill_color_names(render_input *input, const view_files *files) {
    cli_words *filled = &input->filled_color;
    if (!(filled->items = (char **)calloc(files->color.count + 1, sizeof *filled->items)))
        return cli_out_of_memory();
    for (; filled->count < files->color.count; filled->count++)
        if (!(filled->items[filled->count] =
                  name_for_view(files->color.items[filled->count], files->choice.number)))
            return false;
    input->options.color = *filled;
    return true;
}

bool render_input_open(render_input *input, const render_options *options, const view_files *files,
                       const render_input *leader) {
    source_options *reading = &input->options;
    *reading = options->input;
    reading->threads = options->threads;
    reading->read_ahead = options->threads > 1;
    reading->native_color = reading->find_nodata = reading->allow_changes = true;
    memcpy(reading->fps, options->camera.fps, sizeof reading->fps);
    input->camera = options->camera;
    view_files_apply(files, reading, &input->camera);
    input->info = (frame_info){.camera = &input->camera, .input = reading};
    if (!fill_color_names(input, files))
        return false;
    input->source = leader ? source_open_view(leader->source, reading) : source_open(reading);
    if (!input->source)
        return false;
    const source_frame *first = source_first(input->source);
    find_calibrated_size(input, first);
    /* Depth without a clock of its own goes frame by frame with its colour. */
    const terrace_stream_info *color = source_color_info(input->source);
    if (!input->camera.fps[0] && !first->info.fps_numerator && !first->tags.has_timestamp) {
        input->camera.fps[0] = color->fps_numerator;
        input->camera.fps[1] = color->fps_denominator;
    }
    if (!files->poses)
        return true;
    input->poses = trajectory_read(files->poses);
    return input->poses &&
           trajectory_check_count(input->poses, &first->tags, source_total(input->source));
}

void render_input_close(render_input *input) {
    source_close(input->source);
    trajectory_free(input->poses);
    image_free(&input->converted);
    while (input->filled_color.count)
        free(input->filled_color.items[--input->filled_color.count]);
    free((void *)input->filled_color.items);
}

const io_image *render_input_color(const render_input *input) {
    const source_frame *frame = input->frame;
    const io_image *color = &frame->color, *depth = &frame->depth;
    if (!frame->has_color)
        cli_fail("%s: no colour frame lies near it in time; raise --max-time-gap", frame->path);
    else if (!same_aspect(color->width, color->height, depth->width, depth->height))
        cli_fail("%s: the colour is %dx%d and the depth %dx%d, another aspect ratio; crop the "
                 "colour to the depth's view",
                 frame->path, color->width, color->height, depth->width, depth->height);
    else
        return color;
    return NULL;
}

/* The frame's description, with intrinsics in the depth's pixels. */
static bool describe(render_input *input, terrace_stream_info *info) {
    source_frame frame = *input->frame;
    if (input->calibrated_for_color)
        frame.info = info_at_color_size(&frame);
    if (!frame_info_update(&input->info, &frame))
        return false;
    *info = input->info.applied;
    if (!input->calibrated_for_color)
        return true;
    /* Disparity stays in the colour's pixels, so its distances must not change. */
    double across = (double)frame.depth.width / frame.color.width;
    info->camera =
        camera_scaled(info->camera, across, (double)frame.depth.height / frame.color.height);
    if (info->camera.meaning == TERRACE_MEANING_DISPARITY)
        info->camera.unit *= across;
    info->format.width = frame.depth.width;
    info->format.height = frame.depth.height;
    return true;
}

bool render_input_view(render_input *input, yuv_layout layout, render_view *view) {
    const source_frame *frame = input->frame;
    terrace_frame_tags tags = frame->tags;
    *view = (render_view){.depth = &frame->depth};
    if (!describe(input, &view->info))
        return false;
    if (frame->concealed &&
        input->posed.has_pose) /* repeated depth belongs where it was seen from */
        tags = input->posed;
    else if (input->poses && !trajectory_tag(input->poses, frame->number, &tags))
        return false;
    if (tags.has_pose)
        input->posed = tags;
    input->pose_is_lost =
        !tags.has_pose && !frame->concealed && (input->poses || input->posed.has_pose);
    view->info = camera_at_frame(&view->info, &tags);
    if (!frame->has_color)
        return true;
    const io_image *color = render_input_color(input);
    view->color = color ? color_in_layout(color, layout, &input->converted) : NULL;
    return view->color;
}
