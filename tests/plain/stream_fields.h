// What a key packet says of its view (docs/format.md, "Stream fields" and "Later stream fields").
#ifndef PLAIN_STREAM_FIELDS_H
#define PLAIN_STREAM_FIELDS_H

#include "tests/plain/fields.h"
#include "tests/plain/value_map.h"

enum { FX, FY, CX, CY, SKEW, UNIT, ZNEAR, ZFAR, BASELINE, DISPARITY_OFFSET, CAMERA_VALUES };
enum { ROTATION_ENTRIES = 9, POSE_ENTRIES = 12 };

typedef struct {
    bool present;
    double entries[POSE_ENTRIES];
} pose;

typedef struct {
    integer width, height, hole_rule, maximum;
    pixel_type type;
    bool has_intrinsics, world_z;
    integer meaning;
    double camera[CAMERA_VALUES];
    pose camera_pose;
    uint64_t fps_numerator, fps_denominator;
    double peak;
} stream_fields;

pose read_optional_pose(fields *f);
stream_fields read_stream_fields(fields *f, integer version);

// `first` has the first view's fields, with its present peak. The camera is not judged.
stream_fields read_later_stream_fields(fields *f, stream_fields first);

// Refuses an impossible camera.
void judge_camera(const stream_fields *s);

#endif
