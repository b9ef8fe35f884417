/* A frame's description with the command line's camera laid over it. */
#ifndef CLI_FRAME_INFO_H
#define CLI_FRAME_INFO_H

#include "tools/cli/groups.h"

/* As camera_options_apply. Unless --holes was given, a camera file whose convention has no holes
 * also makes zero a depth. */
bool apply_camera_and_holes(const camera_options *camera, const source_options *input,
                            terrace_stream_info *info);

/* Follows a source's frames, and reads the camera file again only when their description changes.
 * All zeros, with the first two filled in, is ready. */
typedef struct {
    const camera_options *camera;
    const source_options *input;
    terrace_stream_info stated, applied; /* of the latest frame */
} frame_info;

bool frame_info_update(frame_info *info, const source_frame *frame);

/* Fills in what the camera lacks for measuring shapes: a 60 degree view, and linear depth. */
void assume_unknown_camera(terrace_stream_info *info);

#endif
