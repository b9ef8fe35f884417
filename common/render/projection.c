/* Sets up the projections between a source view and the target. */
#include "common/render/projection.h"

#include <math.h>

/* Pixels that a point may leave its row, anywhere in the frame, in views that count as rectified.
 */
#define MAX_RECTIFIED_DRIFT 0.01

/* Beyond this zoom, or this angle in radians between the cameras, pixels change their shape. */
#define MAX_UPRIGHT_ZOOM 1.25
#define MAX_UPRIGHT_ANGLE 0.25

#define RADIANS_PER_DEGREE (M_PI / 180)

static void set_equirectangular(trc_lens *lens, const terrace_stream_info *info) {
    const double *longitude = info->longitude_range, *latitude = info->latitude_range;
    double fy = lens->height / ((latitude[1] - latitude[0]) * RADIANS_PER_DEGREE);
    lens->equirectangular = true;
    lens->wraps = longitude[1] - longitude[0] > 360 - 180.0 / lens->width;
    lens->fx = (float)(lens->width / ((longitude[1] - longitude[0]) * RADIANS_PER_DEGREE));
    lens->fy = (float)fy;
    lens->cx = (float)(lens->width - 1) / 2;
    lens->cy = (float)(latitude[1] * RADIANS_PER_DEGREE * fy - 0.5);
    /* The middle longitude goes into the rays, so that the seam of atan2 is the image's edge. */
    double middle = (longitude[0] + longitude[1]) / 2 * RADIANS_PER_DEGREE;
    matrix3 yaw = {{cos(middle), 0, -sin(middle), 0, 1, 0, sin(middle), 0, cos(middle)}};
    terrace_pose pose = camera_pose(&info->camera);
    lens->rays = matrix_product(matrix_from(pose.rotation), yaw);
}

trc_lens trc_lens_for(const terrace_stream_info *info, int width, int height) {
    trc_lens lens = {.width = width, .height = height};
    terrace_pose pose = camera_pose(&info->camera);
    memcpy(lens.position, pose.position, sizeof lens.position);
    if (camera_is_equirectangular(info)) {
        set_equirectangular(&lens, info);
        return lens;
    }
    const terrace_format *format = &info->format;
    terrace_camera camera =
        camera_scaled(info->camera, format->width ? (double)width / format->width : 1,
                      format->height ? (double)height / format->height : 1);
    lens.fx = (float)fabs(camera.fx);
    lens.fy = (float)fabs(camera.fy);
    lens.rays = camera_rays(&camera);
    return lens;
}

void trc_lens_fill_tables(trc_lens *lens, float *room) {
    lens->sines = room;
    lens->cosines = room + lens->width + 1;
    for (int x = 0; lens->equirectangular && x <= lens->width; x++) {
        double angle = ((double)x - lens->cx) / lens->fx;
        lens->sines[x] = (float)sin(angle);
        lens->cosines[x] = (float)cos(angle);
    }
}

static trc_projection make_projection(matrix3 turn, const double move[3]) {
    const double *m = turn.m;
    return (trc_projection){{(float)m[0], (float)m[1], (float)m[2], (float)move[0]},
                            {(float)m[3], (float)m[4], (float)m[5], (float)move[1]},
                            {(float)m[6], (float)m[7], (float)m[8], (float)move[2]}};
}

static void set_projections(trc_warp *warp, matrix3 turn, const double move[3]) {
    double back[3] = {-move[0], -move[1], -move[2]};
    matrix3 inverse = matrix_inverse(turn);
    matrix_apply(inverse, back, back);
    warp->forward = make_projection(turn, move);
    warp->backward = make_projection(inverse, back);
}

static trc_warp_kind perspective_kind(const trc_lens *source, const trc_lens *target, matrix3 turn,
                                      const double move[3]) {
    const double *m = turn.m;
    double width = source->width, height = source->height;
    double drift = fabs(m[3]) * width + fabs(m[4] - 1) * height + fabs(m[5]) +
                   (fabs(m[6]) * width + fabs(m[7]) * height + fabs(m[8] - 1)) * width;
    if (!(m[0] > 0 && m[4] > 0 && target->fx < MAX_UPRIGHT_ZOOM * source->fx &&
          target->fy < MAX_UPRIGHT_ZOOM * source->fy))
        return TRC_WARP_GENERAL;
    if (source->height == target->height && drift < MAX_RECTIFIED_DRIFT &&
        fabs(move[1]) + fabs(move[2]) * width <= 1e-5 * fabs(move[0]))
        return TRC_WARP_RECTIFIED;
    double roll = fabs(m[1]) + fabs(m[3]), turned = hypot(m[6] * source->fx, m[7] * source->fy);
    return fmax(roll, turned) < MAX_UPRIGHT_ANGLE ? TRC_WARP_UPRIGHT : TRC_WARP_GENERAL;
}

trc_warp trc_warp_between(const trc_lens *source, const trc_lens *target, double mirror) {
    matrix3 from_world = matrix_inverse(target->rays);
    matrix3 turn = matrix_product(from_world, source->rays);
    double step[3], move[3];
    for (int i = 0; i < 3; i++)
        step[i] = mirror * (source->position[i] - target->position[i]);
    matrix_apply(from_world, step, move);

    trc_warp warp = {.kind = TRC_WARP_GENERAL,
                     .zoom = fmaxf(target->fx / source->fx, target->fy / source->fy)};
    set_projections(&warp, turn, move);
    double width = target->width, height = target->height;
    warp.parallax =
        (float)(target->equirectangular
                    ? target->fx * hypot(hypot(step[0], step[1]), step[2])
                    : hypot(move[0] - move[2] * width / 2, move[1] - move[2] * height / 2) +
                          fabs(move[2]) * width / 4);
    if (!source->equirectangular && !target->equirectangular)
        warp.kind = perspective_kind(source, target, turn, move);
    return warp;
}

trc_warp trc_warp_by_shift(double shift, double offset) {
    trc_warp warp = {.kind = TRC_WARP_RECTIFIED, .parallax = (float)fabs(shift), .zoom = 1};
    set_projections(&warp, (matrix3){{1, 0, -offset, 0, 1, 0, 0, 0, 1}}, (double[]){-shift, 0, 0});
    return warp;
}
