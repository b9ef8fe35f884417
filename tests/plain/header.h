// A packet's header and sections (docs/format.md, "Header").
#ifndef PLAIN_HEADER_H
#define PLAIN_HEADER_H

#include "tests/plain/stream_fields.h"

enum { TOOL_SURFACE, TOOL_EXACT, TOOL_REPEAT, TOOL_RAW, TOOL_JOINT, TOOL_LABELS };
enum { MOTION, HOLES, FILLS, REGIONS, SAMPLES, RESIDUAL, EXACT, SECTIONS };
enum { MAX_VIEWS = 32, MAX_AVOIDED = 7 };

typedef struct {
    bool has_timestamp;
    integer timestamp;
    pose frame_pose;
    uint8_t name[256]; // ends with a zero byte
    fields annex;
} frame_tags;

typedef struct {
    integer version, tool, views, view;
    bool key;
    uint64_t number;
    integer reference;
    stream_fields stream;
    frame_tags tags;

    bool predicted, mapped, mixed_fills, corrected, sparse;
    value_map map;
    integer base, fill, avoided_count, avoided[MAX_AVOIDED];
    integer slices;
    bool sliced_holes, sliced_surface, sliced_exact;

    bool present[SECTIONS];
    bytes section[SECTIONS];
} header;

// A later view's key packet takes what it does not state from `first`.
header read_header(bytes body, stream_fields first);

#endif
