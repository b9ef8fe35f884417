/* Codes each view's colour with HEVC, to render from what a receiver would have. */
#include "tools/io/yuv.h"
#include "tools/rdcurve/clip.h"
#include "tools/rdcurve/video.h"

typedef struct {
    const test_clip *clip;
    clip_frame *frames;
    int coding;
    yuv_layout layout;
    io_image converted;
} color_run;

static const io_image *get_color(void *context, int index) {
    color_run *run = context;
    return color_in_layout(rendered_color(&run->frames[index].color), run->layout, &run->converted);
}

static bool put_color(void *context, int index, const io_image *planes) {
    color_run *run = context;
    return clip_set_color(run->clip, planes, &run->frames[index].coded[run->coding]);
}

bool clip_code_color(test_clip *clip, const rd_options *options) {
    /* The Main and Main 10 profiles. */
    color_run run = {clip, .layout = {clip->layout.bits > 8 ? 10 : 8, .across = 1, .down = 1,
                                      .full_range = clip->layout.full_range}};
    const terrace_format *format = &clip->infos->format;
    bool ok = true;
    for (; ok && run.coding < options->color_qps.count; run.coding++) {
        video_job job = {VIDEO_HEVC,
                         (int)options->color_qps.values[run.coding],
                         options->settings.keyint,
                         format->width,
                         format->height,
                         clip->count,
                         run.layout,
                         get_color,
                         put_color,
                         &run};
        coding_cost cost = {0};
        for (int view = 0; ok && view < clip->view_count; view++) {
            run.frames = clip->views[view].frames;
            ok = video_code(&job, &cost);
        }
        clip->color_bytes[run.coding] = cost.bytes;
    }
    image_free(&run.converted);
    return ok;
}
