// Following a traced contour (docs/format/contours.md, "Walks").
#ifndef PLAIN_CONTOURS_WALKS_H
#define PLAIN_CONTOURS_WALKS_H

#include "tests/plain/contours/history.h"
#include "tests/plain/contours/modes.h"

typedef struct {
    message *m;
    corners *c;

    // These last for the whole message.
    integer visits, turn_rate, ragged_rate, fork_rate, predicted_rate, recent_rate;
    integer biases[2][2048][7];

    point corner, start_corner;
    bool began_inside, hole_on_right;
    integer since_fork;
    history history;
    branch_stack stack;
} walker;

void walk(walker *w, point start);

// Whether this is a region map whose prediction is from another view.
bool is_warped(const corners *c);

enum { WALK_INPUTS = 256, WARPED_WALK_INPUTS = 352 };
void make_walk_inputs(const walker *w, integer in[WARPED_WALK_INPUTS]);

#endif
