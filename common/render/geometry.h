/* What stored values mean, and where a camera's pixels lie in the world. Everything is inline, so
 * that the tools share it without linking to the library's inner functions. */
#ifndef TRC_RENDER_GEOMETRY_H
#define TRC_RENDER_GEOMETRY_H

#include "common/sample_type.h"

#include <string.h>

typedef struct {
    double m[9]; /* row-major */
} matrix3;

static inline matrix3 matrix_from(const double m[9]) {
    matrix3 out;
    memcpy(out.m, m, sizeof out.m);
    return out;
}

static inline matrix3 matrix_product(matrix3 a, matrix3 b) {
    matrix3 out = {{0}};
    for (int i = 0; i < 9; i++)
        for (int k = 0; k < 3; k++)
            out.m[i] += a.m[i / 3 * 3 + k] * b.m[3 * k + i % 3];
    return out;
}

static inline matrix3 matrix_transpose(matrix3 a) {
    return (matrix3){{a.m[0], a.m[3], a.m[6], a.m[1], a.m[4], a.m[7], a.m[2], a.m[5], a.m[8]}};
}

static inline matrix3 matrix_inverse(matrix3 a) {
    matrix3 cofactors;
    for (int i = 0; i < 9; i++) {
        int up = (i / 3 + 1) % 3 * 3, down = (i / 3 + 2) % 3 * 3;
        int left = (i + 1) % 3, right = (i + 2) % 3;
        cofactors.m[i] = a.m[up + left] * a.m[down + right] - a.m[up + right] * a.m[down + left];
    }
    double determinant =
        a.m[0] * cofactors.m[0] + a.m[1] * cofactors.m[1] + a.m[2] * cofactors.m[2];
    for (int i = 0; i < 9; i++)
        cofactors.m[i] /= determinant;
    return matrix_transpose(cofactors);
}

static inline void matrix_apply(matrix3 a, const double in[3], double out[3]) {
    double x = in[0], y = in[1], z = in[2];
    for (int i = 0; i < 3; i++)
        out[i] = a.m[3 * i] * x + a.m[3 * i + 1] * y + a.m[3 * i + 2] * z;
}

/* Every meaning is 1/z = (a v + b) / (c v + d) for the stored value v. */
typedef struct {
    double a, b, c, d;
} depth_law;

/* The stream's meaning must be known. */
static inline depth_law camera_depth_law(const terrace_stream_info *info) {
    const terrace_camera *camera = &info->camera;
    if (camera->meaning == TERRACE_MEANING_LINEAR)
        return (depth_law){0, 1, camera->unit, 0};
    if (camera->meaning == TERRACE_MEANING_DISPARITY)
        return (depth_law){camera->unit, camera->disparity_offset, 0,
                           camera->baseline * camera->fx};
    double maximum = trc_full_scale(&info->format);
    return (depth_law){(1 / camera->znear - 1 / camera->zfar) / maximum, 1 / camera->zfar, 0, 1};
}

/* Some MPEG sequences have a negative depth range: their scene is described mirrored through the
 * origin, behind the cameras. Returns -1 for such depth, by which its z and all cameras' positions
 * are to be multiplied, and else 1. */
static inline double camera_mirror(const terrace_camera *camera) {
    bool negative =
        camera->meaning == TERRACE_MEANING_INVERSE && camera->znear < 0 && camera->zfar < 0;
    return negative && (!camera->world_z || camera->pose.position[2] == 0) ? -1 : 1;
}

/* Whether z is the world's Z and not the camera's. */
static inline bool camera_measures_world_z(const terrace_camera *camera) {
    return camera->world_z && camera_mirror(camera) > 0;
}

/* A camera without a pose stands at the origin. */
static inline terrace_pose camera_pose(const terrace_camera *camera) {
    return camera->has_pose ? camera->pose : (terrace_pose){{1, 0, 0, 0, 1, 0, 0, 0, 1}, {0}};
}

/* Takes a pixel (x, y, 1) to its ray in the world's axes, one unit of the camera's z long. */
static inline matrix3 camera_rays(const terrace_camera *camera) {
    matrix3 intrinsics = {
        {camera->fx, camera->skew, camera->cx, 0, camera->fy, camera->cy, 0, 0, 1}};
    terrace_pose pose = camera_pose(camera);
    return matrix_product(matrix_from(pose.rotation), matrix_inverse(intrinsics));
}

static inline bool camera_is_equirectangular(const terrace_stream_info *info) {
    return info->projection == TERRACE_PROJECTION_EQUIRECTANGULAR;
}

/* The same camera for an image of another size. Its edges stay where they are. */
static inline terrace_camera camera_scaled(terrace_camera camera, double across, double down) {
    camera.fx *= across;
    camera.skew *= across;
    camera.disparity_offset *= across;
    camera.fy *= down;
    camera.cx = (camera.cx + 0.5) * across - 0.5;
    camera.cy = (camera.cy + 0.5) * down - 0.5;
    return camera;
}

#endif
