// What a contour's past says of its next move (docs/format/contours.md, "The trail").
#ifndef PLAIN_CONTOURS_HISTORY_H
#define PLAIN_CONTOURS_HISTORY_H

#include "tests/plain/conventions.h"

enum { NO_MOVE = -1 };

typedef struct {
    integer heading, hand, length, turns, ragged, run[5];
    integer moves[32], repeats[32], echoes[32];
    integer span[4], gap[2][4], slope[2][4], misfit[4];
} trail;

trail start_trail(integer h);
void move_trail(trail *t, integer h);

// Way 0 is straight on, 1 turns as the last turn did, 2 is back, and 3 turns the other way.
static inline integer dir(const trail *t, integer w) {
    return (t->heading + t->hand * w) & 3;
}

// The three ways on.
static inline integer way(const trail *t, integer i) {
    return dir(t, i == 2 ? 3 : i);
}

#endif
