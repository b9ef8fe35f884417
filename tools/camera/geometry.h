/* Rotations, cameras between two others, and how far depth moves a point. */
#ifndef CAMERA_GEOMETRY_H
#define CAMERA_GEOMETRY_H

#include "common/render/geometry.h"

/* A unit quaternion's rotation; the order is x, y, z, w. */
matrix3 quaternion_rotation(const double q[4]);

double depth_distance(depth_law law, double value);

/* How far the principal point is from the image's centre: its share of the width plus that of the
 * height. 0 without intrinsics. */
double camera_off_centre(const terrace_stream_info *info);

/* The intrinsics and pose `share` of the way from one camera to another. */
terrace_camera camera_between(const terrace_camera *from, const terrace_camera *to, double share);

/* How many pixels one stored unit near `value` moves the frame's centre in the target's view. */
double camera_shift(const terrace_stream_info *info, const terrace_camera *target, double value);

#endif
