// The prediction from the frame before, or from another view (docs/format/motion.md).
#ifndef PLAIN_MOTION_H
#define PLAIN_MOTION_H

#include "tests/plain/plane.h"

typedef struct {
    bool inverse;
    integer offset, focal, rotation[3], translation[3];
    integer rotation_precision, translation_precision;
} camera_motion;

typedef struct {
    plane *values;
    region_map *regions; // may be NULL
} prediction;

prediction decode_motion(bytes section, camera_motion *camera, prediction reference);

// The reference as the moved camera sees it.
prediction reproject(const camera_motion *camera, prediction reference);

// The motion section of a packet whose base is another view. It may be empty.
prediction decode_view_motion(bytes section, prediction reference);

#endif
