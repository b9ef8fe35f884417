/* Rotations, cameras between two others, and how far depth moves a point. */
#include "tools/camera/geometry.h"

#include <math.h>
#include <string.h>

matrix3 quaternion_rotation(const double q[4]) {
    double x = q[0], y = q[1], z = q[2], w = q[3];
    double s = 2 / (x * x + y * y + z * z + w * w);
    return (matrix3){{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w),
                      s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w),
                      s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)}};
}

double depth_distance(depth_law law, double value) {
    return (law.c * value + law.d) / (law.a * value + law.b);
}

double camera_off_centre(const terrace_stream_info *info) {
    const terrace_camera *camera = &info->camera;
    return camera->has_intrinsics ? fabs((camera->cx + 0.5) / info->format.width - 0.5) +
                                        fabs((camera->cy + 0.5) / info->format.height - 0.5)
                                  : 0;
}

/* The same axis, and `share` of the angle. */
static matrix3 part_of_rotation(matrix3 whole, double share) {
    const double *m = whole.m;
    double trace = m[0] + m[4] + m[8];
    /* Each row is the quaternion times one of its own terms; the largest is the most exact. */
    double rows[4][4] = {{1 + 2 * m[0] - trace, m[1] + m[3], m[2] + m[6], m[7] - m[5]},
                         {m[1] + m[3], 1 + 2 * m[4] - trace, m[5] + m[7], m[2] - m[6]},
                         {m[2] + m[6], m[5] + m[7], 1 + 2 * m[8] - trace, m[3] - m[1]},
                         {m[7] - m[5], m[2] - m[6], m[3] - m[1], 1 + trace}};
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    const double *q = rows[best];
    double sine = hypot(hypot(q[0], q[1]), q[2]);
    double angle = share * atan2(sine, fabs(q[3]));
    double scale = sine > 0 ? sin(angle) / copysign(sine, q[3]) : 0;
    return quaternion_rotation((double[]){q[0] * scale, q[1] * scale, q[2] * scale, cos(angle)});
}

terrace_camera camera_between(const terrace_camera *from, const terrace_camera *to, double share) {
    terrace_camera out = *from;
    out.fx += share * (to->fx - from->fx);
    out.fy += share * (to->fy - from->fy);
    out.cx += share * (to->cx - from->cx);
    out.cy += share * (to->cy - from->cy);
    out.skew += share * (to->skew - from->skew);
    terrace_pose start = camera_pose(from), end = camera_pose(to);
    matrix3 first = matrix_from(start.rotation);
    matrix3 turn = matrix_product(matrix_inverse(first), matrix_from(end.rotation));
    matrix3 rotation = matrix_product(first, part_of_rotation(turn, share));
    out.has_pose = true;
    memcpy(out.pose.rotation, rotation.m, sizeof rotation.m);
    for (int i = 0; i < 3; i++)
        out.pose.position[i] = start.position[i] + share * (end.position[i] - start.position[i]);
    return out;
}

static void project_centre(const terrace_stream_info *info, const terrace_camera *target,
                           double value, double pixel[3]) {
    terrace_pose from = camera_pose(&info->camera), to = camera_pose(target);
    double point[3] = {info->format.width / 2.0, info->format.height / 2.0, 1};
    matrix_apply(camera_rays(&info->camera), point, point);
    double z = depth_distance(camera_depth_law(info), value);
    if (camera_measures_world_z(&info->camera))
        z = (z - from.position[2]) / point[2];
    for (int i = 0; i < 3; i++)
        point[i] += (from.position[i] - to.position[i]) / z;
    matrix_apply(matrix_inverse(camera_rays(target)), point, pixel);
}

double camera_shift(const terrace_stream_info *info, const terrace_camera *target, double value) {
    double step = 1e-3 * fabs(value) + 1e-6, a[3], b[3];
    project_centre(info, target, value, a);
    project_centre(info, target, value + step, b);
    return hypot(a[0] / a[2] - b[0] / b[2], a[1] / a[2] - b[1] / b[2]) / step;
}
