// The hole mask and the region map (docs/format/contours.md). A slice comes as a whole frame.
#ifndef PLAIN_CONTOURS_H
#define PLAIN_CONTOURS_H

#include "tests/plain/plane.h"

// Sets the holes of `frame`, which has none yet. `predicted` may be NULL.
void decode_hole_mask(bytes part, plane *frame, const plane *predicted);

// Sets the cracks of `map`, which has none yet. `predicted` may be NULL.
void decode_region_map(bytes part, region_map *map, const plane *holes,
                       const region_map *predicted);

#endif
