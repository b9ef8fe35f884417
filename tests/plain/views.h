// What is kept between packets, and which packet may come next (docs/format.md, "Decoding a
// frame").
#ifndef PLAIN_VIEWS_H
#define PLAIN_VIEWS_H

#include "tests/plain/annex.h"
#include "tests/plain/frame.h"
#include "tests/plain/framing.h"

typedef struct {
    stream_fields stream;
    annex_state annex;
    camera_motion camera;
    decoded_frame last;
    uint64_t number;
    integer mark;
} view_state;

// It starts as all zeros.
typedef struct {
    integer views;
    view_state view[MAX_VIEWS];
} decoder_state;

// Makes the packet's frame the last one of its view, and returns its header; or refuses. Every
// view's frame is then in newly allocated memory.
header decode_packet(decoder_state *state, packet p);

#endif
