/* Reads the views' frames into memory, and checks that they belong together. */
#include "tools/rdcurve/clip.h"

#include "tools/camera/camera.h"
#include "tools/cli/frame_info.h"
#include "tools/io/holes.h"
#include "tools/io/yuv.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every point codes the whole clip again, so a longer one would take hours as well. */
#define MAX_PIXELS 4e8
enum { MAX_FRAMES = 100000 };

/* For the luma of colour that comes as RGB. */
static const yuv_layout DEFAULT_YUV = {.bits = 8, .across = 1, .down = 1};

static bool check_length(const test_clip *clip, const char *path, int64_t frames) {
    const terrace_format *format = &clip->infos->format;
    double copies = clip->view_count * (1.0 + clip->color_codings);
    int64_t limit = (int64_t)fmin(MAX_FRAMES, MAX_PIXELS / copies / format->width / format->height);
    return frames <= limit ||
           cli_fail("%s: at most %lld frames of this size are held in memory; pick some with "
                    "--frames A:B",
                    path, (long long)limit);
}

bool copy_in_layout(const io_image *picture, yuv_layout layout, io_image *to) {
    const io_image *converted = color_in_layout(picture, layout, to);
    return converted == to || (converted && image_copy(to, converted));
}

bool clip_set_color(const test_clip *clip, const io_image *picture, clip_color *color) {
    return copy_in_layout(picture, (yuv_layout){0}, &color->rgb) &&
           (!clip->layout.bits || copy_in_layout(picture, clip->layout, &color->yuv));
}

static bool has_size_of(const io_image *color, const io_image *depth) {
    return color->width == depth->width && color->height == depth->height;
}

static bool colors_fit(const source_frame *frame) {
    return (!frame->has_color || has_size_of(&frame->color, &frame->depth)) &&
           (!frame->has_coded_color || has_size_of(&frame->coded_color, &frame->depth));
}

/* With `native`, YUV colour of the depth's size is read as it is stored. */
static frame_source *open_source(source_options *options, bool native) {
    options->native_color = native;
    frame_source *source = source_open(options);
    if (!source || colors_fit(source_first(source)))
        return source;
    source_close(source);
    options->native_color = false;
    return source_open(options);
}

static bool add_frame(test_clip *clip, int index, const source_frame *frame,
                      const trajectory *poses) {
    clip_view *view = &clip->views[index];
    if (!(view->count & (view->count - 1))) {
        clip_frame *grown = reallocarray(view->frames, 2 * view->count + 1, sizeof *grown);
        if (!grown)
            return cli_out_of_memory();
        view->frames = grown;
    }
    for (int i = 0; i < frame->info.nodata_count; i++)
        if (!add_marker(&clip->infos[index], frame->info.nodata[i]))
            return cli_fail("%s: the frames have over %d no-data markers; pick some with --frames",
                            frame->path, TERRACE_MAX_NODATA);
    clip_frame *next = &view->frames[view->count++];
    *next = (clip_frame){0};
    if (clip->color_codings && !(next->coded = calloc(clip->color_codings, sizeof *next->coded)))
        return cli_out_of_memory();
    terrace_frame_tags tags = frame->tags;
    if (poses && !trajectory_tag(poses, frame->number, &tags))
        return false;
    next->tags.has_pose = tags.has_pose;
    next->tags.pose = tags.pose;
    if (!colors_fit(frame))
        return cli_fail("%s: its colour changes size; pick frames with --frames", frame->path);
    return image_copy(&next->depth, &frame->depth) &&
           (!frame->has_color || clip_set_color(clip, &frame->color, &next->color)) &&
           (!frame->has_coded_color || clip_set_color(clip, &frame->coded_color, next->coded));
}

static bool start_view(test_clip *clip, int index, const source_frame *first, bool luma) {
    const terrace_format *format = &first->info.format, *wanted = &clip->infos->format;
    clip->infos[index] = first->info;
    if (index == 0) {
        snprintf(clip->name, sizeof clip->name, "%s", basename(first->path));
        if (luma)
            clip->layout = first->color.yuv.bits ? first->color.yuv : DEFAULT_YUV;
    }
    return (format->width == wanted->width && format->height == wanted->height &&
            format->type == wanted->type) ||
           cli_fail("%s: is %dx%d %s, and the first view %dx%d %s; the views need one format",
                    first->path, format->width, format->height, sample_type_name(format->type),
                    wanted->width, wanted->height, sample_type_name(wanted->type));
}

static bool load_view(test_clip *clip, int index, const rd_options *options) {
    const view_files *view = &options->views.files[index];
    source_options input = options->input;
    camera_options camera = options->camera;
    view_files_apply(view, &input, &camera);
    bool luma = options->quality == QUALITY_LUMA;
    const char *path = input.depth.items[0];
    frame_source *source = open_source(&input, luma);
    trajectory *poses = NULL;
    bool ok = source && start_view(clip, index, source_first(source), luma) &&
              check_length(clip, path, source_count(source));
    if (ok && view->poses)
        ok = (poses = trajectory_read(view->poses)) &&
             trajectory_check_count(poses, &source_first(source)->tags, source_total(source));
    const source_frame *frame;
    read_result result = READ_FAILED;
    while (ok && (result = source_read(source, &frame)) == READ_FRAME)
        ok = check_length(clip, path, clip->views[index].count + 1) &&
             add_frame(clip, index, frame, poses);
    source_close(source);
    trajectory_free(poses);
    clip->count = clip->views->count;
    return ok && result == READ_END && !interrupted() &&
           apply_camera_and_holes(&camera, &input, &clip->infos[index]) &&
           (clip->views[index].count == clip->count ||
            cli_fail("%s: has %d frame%s, and the first view %d; pick some with --frames", path,
                     clip->views[index].count, plural(clip->views[index].count), clip->count));
}

/* The peak that the encoder would choose. */
static bool find_peak(test_clip *clip) {
    for (int i = 0; clip->peak == 0 && i < clip->count * clip->view_count; i++) {
        int view = i % clip->view_count;
        const io_image *depth = &clip->views[view].frames[i / clip->view_count].depth;
        terrace_status status =
            terrace_stream_peak(&clip->infos[view], depth->data, image_stride(depth), &clip->peak);
        if (status)
            return cli_fail("%s: %s", clip->name, terrace_status_text(status));
    }
    return clip->peak > 0 ||
           cli_fail("%s: every frame is blank; there is nothing to score", clip->name);
}

bool clip_load(test_clip *clip, const rd_options *options) {
    bool given = options->views.files->coded_color.count;
    clip->view_count = options->views.count;
    clip->peak = options->settings.peak;
    clip->color_codings = given ? 1 : options->color_qps.count;
    clip->color_bytes[0] = options->color_bytes;
    for (int i = 0; i < clip->view_count; i++)
        if (!load_view(clip, i, options))
            return false;
    return find_peak(clip);
}

static void free_color(clip_color *color) {
    image_free(&color->rgb);
    image_free(&color->yuv);
}

void clip_free(test_clip *clip) {
    for (clip_view *view = clip->views; view < clip->views + clip->view_count; view++) {
        for (int i = 0; i < view->count; i++) {
            clip_frame *frame = &view->frames[i];
            image_free(&frame->depth);
            free_color(&frame->color);
            for (int coding = 0; frame->coded && coding < clip->color_codings; coding++)
                free_color(&frame->coded[coding]);
            free(frame->coded);
        }
        free(view->frames);
    }
}
