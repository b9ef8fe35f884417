/* Works out the map between two views from their cameras and from what their samples mean. */
#include "encoder/motion/rig.h"

#include <math.h>

#include "common/render/geometry.h"

enum {
    MEAN_POINTS = 4000,
    RANGE_STEP_BITS = 10 /* gain and bias are rounded to this fraction of the range, or finer */
};

/* z or 1/z is gain * (sample + offset), where z is positive in front of the camera. */
typedef struct {
    bool linear;
    double gain, offset;
} sample_law;

static sample_law law_of(const terrace_stream_info *info, const trc_float_map *map) {
    depth_law law = camera_depth_law(info);
    bool linear = info->camera.meaning == TERRACE_MEANING_LINEAR;
    double gain = linear ? law.c / law.b : law.a / law.d;
    double offset = linear ? law.d / law.c : law.b / law.a;
    if (map->linear) {
        gain *= trc_float_map_spacing(map);
        offset = offset / trc_float_map_spacing(map) + (double)map->origin + 0.5;
    }
    return (sample_law){linear, gain * camera_mirror(&info->camera), offset};
}

/* Takes (u, v, 1) to its ray in the world's axes, one unit of the camera's z long. */
static matrix3 rays_of(const trc_view_camera *view, const trc_plane *plane) {
    terrace_camera camera = view->info->camera;
    camera.has_pose = true;
    camera.pose = view->pose;
    double side = ldexp(1, trc_warp_side_bits(plane));
    matrix3 to_pixels = {
        {side, 0, (plane->width - 1) / 2.0, 0, side, (plane->height - 1) / 2.0, 0, 0, 1}};
    return matrix_product(camera_rays(&camera), to_pixels);
}

/* The depth_bits that keep most of the reference's q under 1. */
static int depth_bits_for(const trc_plane *plane, bool linear, double offset) {
    double sum = 0, count = 0;
    size_t pixels = trc_plane_pixels(plane);
    for (size_t i = 0; i < pixels; i += pixels / MEAN_POINTS | 1)
        if (!plane->holes[i]) {
            sum += log2(fmax(plane->samples[i] + offset, 1));
            count++;
        }
    double typical = sum / fmax(count, 1);
    double bits = linear ? typical - 1 : fmin(typical + 3, log2(plane->highest + offset));
    return (int)fmin(fmax(round(bits), 0), TRC_MAX_DEPTH_BITS);
}

int32_t trc_round_coefficient(double value, int precision) {
    double rounded = ldexp(round(ldexp(value, -precision)), precision);
    return isnan(rounded) ? 0
                          : (int32_t)fmin(fmax(rounded, -TRC_MAX_COEFFICIENT), TRC_MAX_COEFFICIENT);
}

static int32_t to_coefficient(double value, int precision) {
    return trc_round_coefficient(value * TRC_WARP_ONE, precision);
}

static bool is_pinhole_camera(const terrace_stream_info *info) {
    return info->camera.has_intrinsics && !camera_is_equirectangular(info) &&
           info->camera.meaning != TERRACE_MEANING_UNKNOWN;
}

/* Between the two views' ranges of depth. */
static void set_value_map(trc_view_warp *warp, sample_law from, sample_law to,
                          const trc_plane *plane) {
    int range_bits = trc_warp_range_bits(plane);
    double gain = from.gain / to.gain;
    warp->value_precision = TRC_WARP_BITS - trc_max(range_bits + 2, RANGE_STEP_BITS);
    warp->gain = to_coefficient(gain - 1, warp->value_precision);
    warp->bias =
        to_coefficient(ldexp(gain * from.offset - to.offset, -range_bits), warp->value_precision);
}

trc_view_warp trc_warp_of_rig(const trc_view_camera *from, const trc_view_camera *to,
                              const trc_picture *reference, double step) {
    const trc_plane *plane = &reference->plane;
    const terrace_camera *camera = &from->info->camera;
    trc_view_warp warp = {.linear = camera->meaning == TERRACE_MEANING_LINEAR,
                          .precision =
                              trc_max(TRC_WARP_BITS - trc_warp_side_bits(plane) + ilogb(step), 0)};
    warp.depth_bits = depth_bits_for(plane, warp.linear, 0);
    if (!is_pinhole_camera(from->info) || !is_pinhole_camera(to->info))
        return warp;
    sample_law law = law_of(from->info, &reference->map),
               new_law = law_of(to->info, &reference->map);
    if (law.linear != new_law.linear)
        return warp;
    set_value_map(&warp, law, new_law, plane);

    matrix3 rays = rays_of(from, plane), from_world = matrix_inverse(rays_of(to, plane));
    matrix3 turn = matrix_product(from_world, rays);
    double move[3];
    for (int i = 0; i < 3; i++)
        move[i] = camera_mirror(camera) * (from->pose.position[i] - to->pose.position[i]);
    matrix_apply(from_world, move, move);

    /* Along the world's axis, 1/z is the ray's Z over the point's height above the camera. */
    warp.world = camera_measures_world_z(camera);
    double ray[3] = {0, 0, 1}, camera_z = warp.world ? from->pose.position[2] : 0;
    if (warp.world)
        memcpy(ray, rays.m + 6, sizeof ray);
    double offset = law.linear ? law.offset - camera_z / law.gain : law.offset;

    /* Where z does not change, an offset of 1/z only shifts the view, and the matrix can hold it.
     */
    double z_change = fabs(turn.m[6]) + fabs(turn.m[7]) + fabs(turn.m[8] - 1) +
                      fabs(move[2] * law.gain * (plane->highest + offset));
    bool shifts = !law.linear && !warp.world && !to_coefficient(z_change, warp.precision);
    warp.offset = shifts ? 0 : trc_round_coefficient(offset, 0);
    warp.depth_bits = depth_bits_for(plane, warp.linear, warp.offset);
    double unit = law.gain * ldexp(1, warp.depth_bits), per_q = law.linear ? 1 / unit : unit;
    double left_over = law.linear ? 0 : law.gain * (offset - warp.offset);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            warp.matrix[i][j] = to_coefficient(
                turn.m[3 * i + j] - (i == j) + move[i] * left_over * ray[j], warp.precision);
        warp.matrix[i][3] = to_coefficient(move[i] * per_q * ray[2], warp.precision);
    }
    for (int i = 0; i < 2; i++)
        warp.tilt[i] = to_coefficient(ray[i] / ray[2], warp.precision);
    warp.bend = law.linear ? 0 : to_coefficient(-camera_z * per_q, warp.precision);
    return warp;
}
