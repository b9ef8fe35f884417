// A packet's header and sections (docs/format.md, "Header").
#ifndef PLAIN_HEADER_H
#define PLAIN_HEADER_H

#include "tests/plain/floats.h"

enum { TOOL_SURFACE, TOOL_EXACT, TOOL_REPEAT, TOOL_RAW };
enum { TYPE_8, TYPE_16, TYPE_FLOAT };
enum { FX, FY, CX, CY, SKEW, UNIT, ZNEAR, ZFAR, BASELINE, DISPARITY_OFFSET, CAMERA_VALUES };
enum { MOTION, HOLES, FILLS, REGIONS, SAMPLES, RESIDUAL, EXACT, SECTIONS };

typedef struct {
    bool present;
    double entries[12];
} pose;

typedef struct {
    integer width, height, type, hole_rule, maximum;
    bool has_intrinsics, world_z;
    integer meaning;
    double camera[CAMERA_VALUES];
    pose camera_pose;
    uint64_t fps_numerator, fps_denominator;
    double peak;
} stream_fields;

typedef struct {
    bool has_timestamp;
    integer timestamp;
    pose frame_pose;
    uint8_t name[256]; // ends with a zero byte
} frame_tags;

typedef struct {
    integer tool;
    bool key;
    uint64_t number;
    integer reference;
    stream_fields stream;
    frame_tags tags;

    bool predicted, floats, mixed_fills, corrected, sparse_residual;
    float_map map;
    uint32_t fill;
    integer slices;
    bool sliced_holes, sliced_surface, sliced_exact;

    bool present[SECTIONS];
    bytes section[SECTIONS];
} header;

header read_header(bytes body);

#endif
