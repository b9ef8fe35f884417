// Planes and region maps (docs/format.md, "Conventions"). Pixel (x, y) is at y * width + x.
#ifndef PLAIN_PLANE_H
#define PLAIN_PLANE_H

#include "tests/plain/conventions.h"

typedef struct {
    integer width, height;
    integer lowest, highest;
    bool *hole;
    integer *sample; // 0 at a hole
} plane;

typedef struct {
    integer width, height;
    bool *left, *up; // a crack between the pixel and the one to its left, or above it
    // Only a prediction from another view has these. Otherwise they are NULL.
    bool *step_left, *step_up, *unseen;
} region_map;

// All pixels are valid, and all samples 0.
plane *new_plane(integer width, integer height, integer lowest, integer highest);
plane *copy_plane(const plane *from);

// It has no cracks.
region_map *new_region_map(integer width, integer height);
region_map *copy_region_map(const region_map *from);

// Views of `count` rows from `first`, which share the whole's memory. NULL gives NULL.
plane *plane_rows(const plane *whole, integer first, integer count);
region_map *region_map_rows(const region_map *whole, integer first, integer count);

static inline bool is_inside(const plane *p, integer x, integer y) {
    return x >= 0 && x < p->width && y >= 0 && y < p->height;
}

// Inside the plane, and no hole.
static inline bool is_valid(const plane *p, integer x, integer y) {
    return is_inside(p, x, y) && !p->hole[y * p->width + x];
}

// The pixel must be inside.
static inline integer sample_at(const plane *p, integer x, integer y) {
    return p->sample[y * p->width + x];
}

#endif
