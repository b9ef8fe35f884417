// What all the methods of an exact part share, in the order of docs/format/exact.md.
#ifndef PLAIN_EXACT_PARTS_H
#define PLAIN_EXACT_PARTS_H

#include "tests/plain/arithmetic.h"
#include "tests/plain/plane.h"

static inline integer s16(integer v) {
    return wrap(v, 16);
}

static inline integer s32(integer v) {
    return wrap(v, 32);
}

static inline integer u16(integer v) {
    return v & 0xFFFF;
}

static inline integer u32(integer v) {
    return v & 0xFFFFFFFF;
}

static inline integer lim(integer v, integer m) {
    return clamp(v, -m, m);
}

static inline integer floor_log2(integer v) {
    return bitlength(v) - 1;
}

static inline integer unfold(integer f) {
    return s32(f & 1 ? (f + 1) / 2 : -(f / 2));
}

static inline integer minmod(integer a, integer b, integer c) {
    return max(min(a, min(b, c)), min(max(a, max(b, c)), 0));
}

static inline integer median(integer a, integer b, integer c) {
    return clamp(c, min(a, b), max(a, b));
}

// numbers.c
typedef struct {
    model longer[32], leading[33][3];
} number_model;

// A value in 0..top.
integer uniform(message *m, integer top);
integer read_number(message *m, number_model *models);

// levels.c
typedef struct {
    integer top;
    integer first, spacing; // if evenly spaced
    integer *list;          // otherwise
} level_table;

level_table read_levels(message *m, integer lo, integer hi, integer pixels);
integer level_of(const level_table *levels, integer rank);

// The lower of two that are as near.
integer nearest_rank(const level_table *levels, integer sample);

typedef struct {
    const plane *frame, *prediction;
    integer training;
    bool residual;
    message message;
    level_table levels;
    integer *ranks; // the method's result, for each valid pixel
} exact_part;

// fast.c
void decode_fast_ranks(exact_part *part, bytes body);

// joint.c
void decode_joint_plane(plane *frame, const level_table *levels, message *m, bytes body);

// neural.c
typedef enum { TINY, SMALL, LARGE } neural_size;

void decode_neural_ranks(exact_part *part, neural_size size);

#endif
