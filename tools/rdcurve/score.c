/* Renders the scored views, and sums the errors. */
#include "tools/rdcurve/score.h"

#include "tools/camera/geometry.h"
#include "tools/camera/target.h"
#include "tools/io/holes.h"
#include "tools/io/yuv.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static terrace_stream_info view_at(const test_clip *clip, int view, int index) {
    return camera_at_frame(&clip->infos[view], &clip->views[view].frames[index].tags);
}

/* Renders from the originals if `decoded` is NULL. The picture is the scorer's until the next. */
static const io_image *render_target(scorer *self, int index, int target, const io_image *decoded) {
    const score_rule *rule = self->rule;
    const test_clip *clip = rule->clip;
    int first = rule->between ? target / rule->between : 0;
    int count = rule->between ? 2 : clip->view_count;
    if (!self->viewer && !(self->viewer = renderer_create(clip->infos->format.width,
                                                          clip->infos->format.height, count)))
        return NULL;
    render_view views[TERRACE_MAX_VIEWS];
    for (int i = 0; i < count; i++) {
        const clip_frame *frame = &clip->views[first + i].frames[index];
        bool coded = decoded && clip->color_codings;
        views[i] =
            (render_view){decoded ? &decoded[first + i] : &frame->depth,
                          rendered_color(coded ? &frame->coded[self->color_coding] : &frame->color),
                          view_at(clip, first + i, index), .shift = rule->shift};
    }
    terrace_camera camera = rule->target;
    if (rule->between)
        camera = camera_between(&views[0].info.camera, &views[1].info.camera,
                                (target % rule->between + 1.0) / (rule->between + 1));
    return render(self->viewer, views, camera.has_intrinsics ? &camera : NULL);
}

static bool check_views(const test_clip *clip, const rd_options *options) {
    for (int view = 0; view < clip->view_count; view++) {
        const char *path = options->views.files[view].depth.items[0];
        bool several = clip->view_count > 1;
        if (several && !camera_can_project(path, &clip->infos[view].camera))
            return false;
        for (int i = 0; i < clip->count; i++) {
            const clip_frame *frame = &clip->views[view].frames[i];
            if (!frame->color.rgb.data ||
                (options->views.files->coded_color.count && !frame->coded->rgb.data))
                return cli_fail("%s: frame %d has no colour to render; leave it out with --frames",
                                path, i);
            if (several && !view_at(clip, view, i).camera.has_pose)
                return cli_usage("%s: frame %d has no pose; give each view its --camera", path, i);
        }
    }
    return true;
}

static bool find_targets(score_rule *rule, const rd_options *options) {
    const test_clip *clip = rule->clip;
    const char *file = options->target_file;
    terrace_stream_info first = view_at(clip, 0, 0);
    if (file)
        return camera_read_target(file, &first, &rule->target) &&
               camera_typical_shift(file, &first, &rule->target, &clip->views->frames->depth,
                                    &rule->shift);
    if (rule->quality == QUALITY_LUMA)
        rule->between = options->between;
    return rule->quality != QUALITY_RGB || render_can_shift(clip->name, &first.camera);
}

bool rule_prepare(score_rule *rule, const test_clip *clip, const rd_options *options) {
    *rule = (score_rule){clip, options->quality, .shift = options->settings.shift};
    if (!find_targets(rule, options))
        return false;
    if (rule->quality == QUALITY_DEPTH)
        return true;
    if (!check_views(clip, options))
        return false;
    int targets = rule->between ? rule->between * (clip->view_count - 1) : 1;
    assert(targets > 0 && clip->count > 0);
    if (!(rule->references = calloc((size_t)targets * clip->count, sizeof *rule->references)))
        return cli_out_of_memory();
    rule->target_count = targets;
    scorer originals = {.rule = rule};
    bool ok = true;
    for (int i = 0; ok && i < targets * clip->count; i++) {
        const io_image *view = render_target(&originals, i / targets, i % targets, NULL);
        ok = view && image_copy(&rule->references[i], view) && !interrupted();
    }
    scorer_free(&originals);
    return ok;
}

void rule_free(score_rule *rule) {
    for (int i = 0; rule->references && i < rule->target_count * rule->clip->count; i++)
        image_free(&rule->references[i]);
    free(rule->references);
}

void scorer_free(scorer *self) {
    renderer_destroy(self->viewer);
    image_free(&self->view);
}

static void add_depth_errors(const terrace_stream_info *info, const io_image *depth,
                             const io_image *decoded, error_sums *sums) {
    for (size_t i = 0; i < image_pixels(decoded); i++) {
        double original = image_sample(depth, i);
        if (is_hole(info, original))
            continue;
        double error = fabs(image_sample(decoded, i) - original);
        sums->depth_error += error * error;
        sums->worst_error = error > sums->worst_error ? error : sums->worst_error;
        sums->valid_pixels++;
    }
}

bool score_frame(scorer *self, int index, const io_image *decoded, error_sums *sums) {
    const score_rule *rule = self->rule;
    const test_clip *clip = rule->clip;
    for (int view = 0; view < clip->view_count; view++)
        add_depth_errors(&clip->infos[view], &clip->views[view].frames[index].depth, &decoded[view],
                         sums);
    for (int target = 0; target < rule->target_count; target++) {
        const io_image *view = render_target(self, index, target, decoded);
        const io_image *reference = &rule->references[index * rule->target_count + target];
        if (!view)
            return false;
        bool luma = rule->quality == QUALITY_LUMA;
        sums->view_error += (luma ? luma_squared_error : picture_squared_error)(view, reference);
        sums->view_samples += (double)(luma ? image_pixels(view) : color_samples(view));
        if (self->keep_view && index == 0 && target == rule_pictured_target(rule) &&
            !copy_in_layout(view, (yuv_layout){0}, &self->view))
            return false;
    }
    return true;
}

static double decibels(double peak, double squared_error, double count) {
    return squared_error > 0 ? 10 * log10(peak * peak * count / squared_error) : INFINITY;
}

double depth_psnr(const score_rule *rule, const error_sums *sums) {
    return decibels(rule->clip->peak, sums->depth_error, sums->valid_pixels);
}

double scored_psnr(const score_rule *rule, const error_sums *sums) {
    int bits = rule->quality == QUALITY_LUMA ? rule->clip->layout.bits : 8;
    return rule->target_count ? decibels(exp2(bits) - 1, sums->view_error, sums->view_samples)
                              : depth_psnr(rule, sums);
}
