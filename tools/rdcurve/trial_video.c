/* The clip's depth through HEVC or AV1 and back, as monochrome video with a stream for each view.
 */
#include "tools/io/yuv.h"
#include "tools/rdcurve/fill.h"
#include "tools/rdcurve/trial.h"
#include "tools/rdcurve/video.h"
#include "tools/runtime/message.h"

#include <stdlib.h>

enum { DEEP_BITS = 12 }; /* the most that both codecs take */

typedef struct {
    const test_clip *clip;
    int view;
    sample_scale scale;
    io_image filled, planes;
    io_image *decoded; /* each frame's, for each view */
} depth_video;

/* Eight bits are coded as they are. Deeper samples are stretched over the codec's range. */
static sample_scale find_scale(const test_clip *clip) {
    if (clip->infos->format.type == TERRACE_U8)
        return (sample_scale){0, UINT8_MAX, 1, 8};
    sample_scale scale = EMPTY_SCALE;
    for (int view = 0; view < clip->view_count; view++)
        for (int i = 0; i < clip->count; i++)
            scale_add_frame(&scale, &clip->infos[view], &clip->views[view].frames[i].depth);
    scale.bits = DEEP_BITS;
    if (scale.max > scale.min)
        scale.step = (scale.max - scale.min) / ((1 << DEEP_BITS) - 1);
    return scale;
}

static const io_image *get_depth(void *context, int index) {
    depth_video *video = context;
    const io_image *depth = &video->clip->views[video->view].frames[index].depth;
    if (!fill_frame(&video->clip->infos[video->view], depth, video->scale, &video->filled))
        return NULL;
    float *samples = video->filled.data;
    for (size_t i = 0; i < image_pixels(depth); i++)
        samples[i] = roundf(samples[i]);
    image_set_floats(&video->planes, 0, image_pixels(depth), samples);
    return &video->planes;
}

static bool put_depth(void *context, int index, const io_image *planes) {
    depth_video *video = context;
    const test_clip *clip = video->clip;
    const io_image *depth = &clip->views[video->view].frames[index].depth;
    io_image *decoded = &video->decoded[index * clip->view_count + video->view];
    if (!image_copy(decoded, depth))
        return false;
    for (size_t i = 0; i < image_pixels(depth); i++)
        restore_sample(&clip->infos[video->view], depth, video->scale, i, image_sample(planes, i),
                       decoded);
    return true;
}

static bool code_views(video_job *job, int quantizer, coding_cost *cost) {
    depth_video *video = job->context;
    job->quantizer = quantizer;
    *cost = (coding_cost){0};
    for (video->view = 0; video->view < video->clip->view_count; video->view++)
        if (!video_code(job, cost))
            return false;
    return true;
}

/* Bisects for the quantiser whose size is nearest, and leaves the clip coded at it. */
static bool code_to_size(video_job *job, double bytes, coding_cost *cost) {
    int best = 0;
    double best_miss = INFINITY;
    for (int min = 1, max = video_max_quantizer(job->codec); min <= max;) {
        if (!code_views(job, (min + max) / 2, cost))
            return false;
        double miss = fabs(log(cost->bytes / bytes));
        best = miss < best_miss ? job->quantizer : best;
        best_miss = fmin(miss, best_miss);
        if (cost->bytes > bytes)
            min = job->quantizer + 1;
        else
            max = job->quantizer - 1;
    }
    return best == job->quantizer || code_views(job, best, cost);
}

trial_result trial_video(trial *run) {
    const trial_plan *plan = run->plan;
    const test_clip *clip = run->clip;
    int images = clip->count * clip->view_count;
    depth_video video = {clip, .scale = find_scale(clip),
                         .decoded = calloc(images, sizeof *video.decoded)};
    if (!video.decoded) {
        cli_out_of_memory();
        return TRIAL_FAILED;
    }
    video_job job = {.codec = plan->codec == CODEC_HEVC ? VIDEO_HEVC : VIDEO_AV1,
                     .keyint = plan->options->settings.keyint,
                     .width = clip->infos->format.width,
                     .height = clip->infos->format.height,
                     .count = clip->count,
                     .layout = {video.scale.bits, .full_range = true, .luma_only = true},
                     .get = get_depth,
                     .put = put_depth,
                     .context = &video};
    bool ok = color_allocate(&video.planes, job.width, job.height, job.layout) &&
              (plan->bytes > 0 ? code_to_size(&job, plan->bytes, &run->cost)
                               : code_views(&job, plan->quantizer, &run->cost));
    for (int i = 0; ok && i < clip->count; i++)
        ok = trial_add_frame(run, i, &video.decoded[(size_t)i * clip->view_count]);
    for (int i = 0; i < images; i++)
        image_free(&video.decoded[i]);
    free(video.decoded);
    image_free(&video.filled);
    image_free(&video.planes);
    return ok ? TRIAL_POINT : TRIAL_FAILED;
}
