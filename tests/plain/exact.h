// An exact part (docs/format/exact.md).
#ifndef PLAIN_EXACT_H
#define PLAIN_EXACT_H

#include "tests/plain/plane.h"

// Gives every valid pixel of `frame` its sample, or refuses. Its size, range and holes are set, and
// its samples are 0. `prediction` may be NULL. A slice comes as a whole frame.
void decode_exact(bytes data, plane *frame, const plane *prediction);

// A joint part (docs/format/joint.md), which gives the holes too.
void decode_joint(bytes data, plane *frame);

#endif
