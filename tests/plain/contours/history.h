// The features of a contour's past moves (docs/format/contours.md, "The history").
#ifndef PLAIN_CONTOURS_HISTORY_H
#define PLAIN_CONTOURS_HISTORY_H

#include "tests/plain/conventions.h"

enum { NO_MOVE = -1 };

typedef struct {
    integer heading, last_turn, length, turns, ragged, run[5];
    integer moves[32], period_runs[32], period_scores[32];
    integer span[4], gap[2][4], slope[2][4], line_error[4];
} history;

history start_history(integer h);
void move_history(history *t, integer h);

// Way 0 is straight on, 1 turns as the last turn did, 2 is back, and 3 turns the other way.
static inline integer dir(const history *t, integer w) {
    return (t->heading + t->last_turn * w) & 3;
}

// The three ways on.
static inline integer way(const history *t, integer i) {
    return dir(t, i == 2 ? 3 : i);
}

#endif
