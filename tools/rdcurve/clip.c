/* Holds the frames, and scores every codec's output by the same rule. */
#include "tools/rdcurve/clip.h"

#include "tools/camera/target.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every point codes the whole clip again, so a longer one would take hours as well. */
#define MAX_PIXELS 4e8
enum { MAX_FRAMES = 100000 };

static bool check_length(const char *path, int64_t frames, const terrace_format *format) {
    int64_t limit = (int64_t)fmin(MAX_FRAMES, MAX_PIXELS / format->width / format->height);
    return frames <= limit ||
           cli_fail("%s: at most %lld frames of this size are held in memory; pick some with "
                    "--frames A:B",
                    path, (long long)limit);
}

static bool add_frame(test_clip *clip, const source_frame *frame) {
    if (!(clip->count & (clip->count - 1))) {
        clip_frame *grown = reallocarray(clip->frames, 2 * clip->count + 1, sizeof *grown);
        if (!grown)
            return cli_out_of_memory();
        clip->frames = grown;
    }
    if (!clip->count)
        snprintf(clip->name, sizeof clip->name, "%s", basename(frame->path));
    for (int i = 0; i < frame->info.nodata_count; i++)
        if (!add_marker(&clip->info, frame->info.nodata[i]))
            return cli_fail("%s: the frames have over %d no-data markers; pick some with --frames",
                            frame->path, TERRACE_MAX_NODATA);
    clip_frame *next = &clip->frames[clip->count++];
    *next = (clip_frame){0};
    next->tags.has_pose = frame->tags.has_pose;
    next->tags.pose = frame->tags.pose;
    return image_copy(&next->depth, &frame->depth) &&
           (!frame->has_color || image_copy(&next->color, &frame->color));
}

bool clip_load(test_clip *clip, const source_options *options) {
    frame_source *source = source_open(options);
    if (!source)
        return false;
    clip->info = *source_info(source);
    const char *path = options->depth.items[0];
    bool ok = check_length(path, source_count(source), &clip->info.format);
    const source_frame *frame;
    read_result result = READ_FAILED;
    while (ok && (result = source_read(source, &frame)) == READ_FRAME)
        ok = check_length(path, clip->count + 1, &clip->info.format) && add_frame(clip, frame);
    source_close(source);
    return ok && result == READ_END && !interrupted();
}

bool clip_find_peak(test_clip *clip) {
    for (int i = 0; clip->peak == 0 && i < clip->count; i++) {
        const io_image *depth = &clip->frames[i].depth;
        terrace_status status =
            terrace_stream_peak(&clip->info, depth->data, image_stride(depth), &clip->peak);
        if (status)
            return cli_fail("%s: %s", clip->name, terrace_status_text(status));
    }
    return clip->peak > 0 ||
           cli_fail("%s: every frame is blank; there is nothing to score", clip->name);
}

void clip_free(test_clip *clip) {
    for (int i = 0; i < clip->count; i++) {
        image_free(&clip->frames[i].depth);
        image_free(&clip->frames[i].color);
        image_free(&clip->frames[i].view);
    }
    free(clip->frames);
}

static const io_image *render_frame(const test_clip *clip, renderer *viewer, int index,
                                    const io_image *depth) {
    const clip_frame *frame = &clip->frames[index];
    render_view view = {depth, &frame->color, camera_at_frame(&clip->info, &frame->tags),
                        .shift = clip->shift};
    return render(viewer, &view, clip->target.has_intrinsics ? &clip->target : NULL);
}

renderer *clip_viewer(const test_clip *clip) {
    return renderer_create(clip->info.format.width, clip->info.format.height, 1);
}

bool clip_render_originals(test_clip *clip) {
    renderer *viewer = clip_viewer(clip);
    bool ok = viewer;
    for (int i = 0; ok && i < clip->count; i++) {
        clip_frame *frame = &clip->frames[i];
        const io_image *view =
            frame->color.data ? render_frame(clip, viewer, i, &frame->depth) : NULL;
        if (!frame->color.data)
            cli_fail("%s: frame %d has no colour to render; leave it out with --frames", clip->name,
                     i);
        ok = view && image_copy(&frame->view, view);
    }
    renderer_destroy(viewer);
    return clip->has_views = ok;
}

const io_image *clip_score(const test_clip *clip, renderer *viewer, int index,
                           const io_image *decoded, error_sums *sums) {
    const clip_frame *frame = &clip->frames[index];
    for (size_t i = 0; i < image_pixels(decoded); i++) {
        float original = image_sample(&frame->depth, i);
        if (is_hole(&clip->info, original))
            continue;
        double error = fabs((double)image_sample(decoded, i) - original);
        sums->depth_error += error * error;
        sums->worst_error = error > sums->worst_error ? error : sums->worst_error;
        sums->valid_pixels++;
    }
    if (!viewer)
        return NULL;
    const io_image *view = render_frame(clip, viewer, index, decoded);
    if (!view)
        return NULL;
    sums->view_error += picture_squared_error(view, &frame->view);
    sums->view_samples += (double)image_bytes(view);
    return view;
}
