/* Finds the viewpoints from the target cameras, the shift or the other views, in that order. Where
 * cameras are not rectified, a viewpoint keeps the size of its parallax and has no partner. */
#include "encoder/synthesis/rig.h"

#include <math.h>

#include "common/dsp/minmax.h"
#include "common/render/projection.h"

/* The viewpoints between two views, as MPEG's test conditions have them. */
enum { BETWEEN = 3 };

/* Pixels by which two cameras' scales and shears may disagree, across a frame. */
#define MAX_STRETCH 0.5

typedef struct {
    const trc_scene *scene;
    trc_rig rig;
} builder;

/* The motion of a unit of inverse depth, at the centre of the frame. */
typedef struct {
    bool rectified;
    trc_shift shift;
    float vertical;
} motion;

static bool has_camera(const terrace_stream_info *info) {
    return info->camera.has_intrinsics || camera_is_equirectangular(info);
}

static bool can_warp(const terrace_stream_info *info) {
    return has_camera(info) && info->camera.meaning != TERRACE_MEANING_UNKNOWN;
}

static terrace_stream_info posed(const trc_scene *scene, int view) {
    terrace_stream_info info = *scene->views[view].info;
    info.camera.has_pose = true;
    info.camera.pose = scene->views[view].pose;
    return info;
}

static depth_law inverse_depth_law(const terrace_stream_info *info) {
    depth_law law = camera_depth_law(info);
    double mirror = camera_mirror(&info->camera);
    return (depth_law){mirror * law.a, mirror * law.b, law.c, law.d};
}

static motion motion_to(const trc_scene *scene, int view, const terrace_stream_info *target) {
    terrace_stream_info info = posed(scene, view);
    int width = info.format.width, height = info.format.height;
    trc_lens from = trc_lens_for(&info, width, height), to = trc_lens_for(target, width, height);
    trc_warp warp = trc_warp_between(&from, &to, camera_mirror(&info.camera));
    const trc_projection *p = &warp.forward;
    if (warp.kind == TRC_WARP_RECTIFIED &&
        fabs(p->x[0] - 1.0) * width + fabs((double)p->x[1]) * height < MAX_STRETCH)
        return (motion){true, {p->x[3], p->x[2]}, 0};
    if (warp.kind == TRC_WARP_GENERAL)
        return (motion){false, {warp.parallax, 0}, warp.parallax / 2};
    /* Motion along the optical axis spreads points from the centre, in both directions. */
    float across = p->x[3] - p->z[3] * (float)width / 2, spread = p->z[3] * (float)width / 4;
    return (motion){false,
                    {copysignf(hypotf(across, spread), across), 0},
                    hypotf(p->y[3] - p->z[3] * (float)height / 2, spread)};
}

static motion motion_between(const trc_scene *scene, int from, int to) {
    terrace_stream_info target = posed(scene, to);
    return motion_to(scene, from, &target);
}

static void add_viewpoint(builder *b, trc_viewpoint viewpoint, float vertical) {
    b->rig.viewpoints[b->rig.viewpoint_count++] = viewpoint;
    b->rig.vertical += viewpoint.weight * vertical * vertical;
}

/* The rig's index for a view, or TRC_NO_PARTNER if it cannot be blended in. */
static int add_partner(builder *b, int view) {
    trc_rig *rig = &b->rig;
    for (int i = 0; i < rig->partner_count; i++)
        if (rig->partners[i].view == view)
            return i;
    motion back = motion_between(b->scene, view, b->scene->current);
    if (rig->partner_count == TRC_MAX_PARTNERS || !back.rectified ||
        !b->scene->views[view].frame->image.color)
        return TRC_NO_PARTNER;
    rig->partners[rig->partner_count] =
        (trc_partner){view, inverse_depth_law(b->scene->views[view].info), back.shift};
    return rig->partner_count++;
}

/* The nearest other view from which points move to the target in this direction, or -1. */
static int nearest_view(const trc_scene *scene, const terrace_stream_info *target, int direction) {
    int nearest = -1;
    float min_distance = INFINITY;
    for (int view = 0; view < scene->count; view++) {
        if (view == scene->current || !can_warp(scene->views[view].info))
            continue;
        motion m = motion_to(scene, view, target);
        float distance = hypotf(m.shift.gain, m.vertical);
        if ((m.shift.gain < 0) == (direction < 0) && distance > 0 && distance < min_distance) {
            min_distance = distance;
            nearest = view;
        }
    }
    return nearest;
}

static void add_targets(builder *b, const terrace_settings *settings) {
    const trc_scene *scene = b->scene;
    int count = trc_min(settings->target_count, TRC_MAX_VIEWPOINTS);
    for (int i = 0; i < count; i++) {
        const terrace_stream_info *target = &settings->targets[i * settings->target_count / count];
        if (!has_camera(target))
            continue;
        motion own = motion_to(scene, scene->current, target);
        trc_viewpoint viewpoint = {own.shift, .partner = TRC_NO_PARTNER, .weight = 1};
        int view = own.rectified ? nearest_view(scene, target, own.shift.gain < 0 ? 1 : -1) : -1;
        if (view >= 0) {
            viewpoint.partner = add_partner(b, view);
            viewpoint.other = motion_to(scene, view, target).shift;
            viewpoint.share = own.shift.gain / (own.shift.gain - viewpoint.other.gain);
        }
        add_viewpoint(b, viewpoint, own.vertical);
    }
}

static void add_between(builder *b, int view) {
    motion whole = motion_between(b->scene, b->scene->current, view);
    int partner = add_partner(b, view);
    for (int i = 1; i <= BETWEEN; i++) {
        float at = (float)i / (BETWEEN + 1), rest = 1 - at;
        trc_viewpoint viewpoint = {{at * whole.shift.gain, at * whole.shift.offset},
                                   {-rest * whole.shift.gain, -rest * whole.shift.offset},
                                   partner,
                                   at,
                                   partner == TRC_NO_PARTNER ? rest * rest : 1};
        add_viewpoint(b, viewpoint, at * whole.vertical);
    }
}

/* Views to either side count alike. */
static void add_shift(builder *b, double shift, double mean_value) {
    const terrace_stream_info *info = b->scene->views[b->scene->current].info;
    bool distance = info->camera.meaning == TERRACE_MEANING_LINEAR && mean_value > 0;
    b->rig = (trc_rig){.law = distance ? (depth_law){0, mean_value * mean_value, 1, 0}
                                       : (depth_law){1, 0, 0, 1}};
    for (int side = -1; side <= 1; side += 2)
        add_viewpoint(
            b, (trc_viewpoint){{(float)(side * shift), 0}, .partner = TRC_NO_PARTNER, .weight = 1},
            0);
}

/* The most that a unit of inverse depth moves a point, or 0 if the rig is of no use. */
static double max_parallax(const trc_rig *rig) {
    double max = sqrt((double)rig->vertical / trc_max(rig->viewpoint_count, 1));
    for (int i = 0; i < rig->viewpoint_count; i++)
        max = fmax(max, fabs((double)rig->viewpoints[i].own.gain));
    return isnormal((float)max) ? max : 0;
}

static void scale_law(depth_law *law, double scale) {
    law->a *= scale;
    law->b *= scale;
}

static void scale_to_disparity(trc_rig *rig) {
    float scale = (float)max_parallax(rig);
    scale_law(&rig->law, scale);
    rig->vertical = rig->vertical / scale / scale;
    for (int i = 0; i < rig->viewpoint_count; i++) {
        rig->viewpoints[i].own.gain /= scale;
        rig->viewpoints[i].other.gain /= scale;
    }
    for (int i = 0; i < rig->partner_count; i++) {
        scale_law(&rig->partners[i].law, scale);
        rig->partners[i].to_own.gain /= scale;
    }
}

trc_rig trc_rig_for(const trc_scene *scene, const terrace_settings *settings, double mean_value) {
    /* Without any geometry, the mean value is taken to move a point so many pixels. */
    static const double USUAL_DISPARITY = 16;
    builder b = {.scene = scene};
    terrace_stream_info own = posed(scene, scene->current);
    if (can_warp(&own)) {
        b.rig.law = inverse_depth_law(&own);
        add_targets(&b, settings);
        for (int side = -1; side <= 1 && !settings->target_count && settings->shift == 0;
             side += 2) {
            int view = nearest_view(scene, &own, side);
            if (view >= 0)
                add_between(&b, view);
        }
    }
    if (max_parallax(&b.rig) == 0)
        add_shift(&b, settings->shift, mean_value);
    if (max_parallax(&b.rig) == 0)
        add_shift(&b, USUAL_DISPARITY / fmin(fmax(fabs(mean_value), 1e-20), 1e20), mean_value);
    scale_to_disparity(&b.rig);
    return b.rig;
}
