/* The camera that a view is rendered for. */
#ifndef CAMERA_TARGET_H
#define CAMERA_TARGET_H

#include "tools/io/image.h"

/* The stream's description, with the frame's own pose if it has one. */
terrace_stream_info camera_at_frame(const terrace_stream_info *info,
                                    const terrace_frame_tags *tags);

/* Fails, saying what to add, unless the camera can place its pixels in space. */
bool camera_can_project(const char *path, const terrace_camera *camera);

/* Reads FILE[:NAME] as a target for depth that `info` describes. One without a pose stands where
 * the depth's camera does. */
bool camera_read_target(const char *spec, const terrace_stream_info *info, terrace_camera *target);

/* Pixels that one stored unit moves a point at the frame's mean depth. Fails if that is none. */
bool camera_typical_shift(const char *spec, const terrace_stream_info *info,
                          const terrace_camera *target, const io_image *depth, double *shift);

#endif
