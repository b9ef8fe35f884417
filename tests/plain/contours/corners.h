// The corners between pixels, and the cracks that join them (docs/format/contours.md, "Corners").
#ifndef PLAIN_CONTOURS_CORNERS_H
#define PLAIN_CONTOURS_CORNERS_H

#include "tests/plain/plane.h"

// Any integer is a heading, modulo 4. A set of headings has bit h for heading h.
enum { EAST, SOUTH, WEST, NORTH };

typedef struct {
    integer x, y;
} point;

typedef struct {
    integer width, height;
    bool outline, predicted;
    const plane *holes;              // for an outline the predicted ones, or NULL
    const region_map *predicted_map; // may be NULL
    uint8_t *cracks;                 // a set of headings for each corner
    bool *settled, *visited;
    bool *marked; // at corner 0 of each cell that tracing calls marked
} corners;

typedef struct {
    point corner;
    integer heading;
    bool hole_on_right;
} branch;

typedef struct {
    integer count;
    branch entries[4096];
} branch_stack;

corners outline_corners(integer width, integer height, const plane *predicted);
corners region_corners(const plane *holes, const region_map *predicted);

// The corner n steps from p in heading h.
point ahead(point p, integer h, integer n);

integer only(integer h);
bool includes(integer set, integer h);
integer lowest_in(integer set);

// These hold for any corner, inside the frame or not. The first three give sets of headings.
integer cracks_at(const corners *c, point p);
integer masked_at(const corners *c, point p);
integer predicted_at(const corners *c, point p);
bool has_crack(const corners *c, point p, integer h);
bool lies_inside(const corners *c, point p);
bool is_rim(const corners *c, point p);
bool is_settled(const corners *c, point p);
bool is_visited(const corners *c, point p);
bool is_open(const corners *c, point p, integer h);

void settle(corners *c, point p);

// These are about the cell of 4x4 corners that holds p. A visit marks it.
bool is_marked(const corners *c, point p);
void mark_cell(corners *c, point p);

// Ends a visit: adds the cracks that were found, and settles the corner.
void end_visit(corners *c, point p, integer found);

// It is skipped if the stack is full.
void push(branch_stack *stack, branch b);

// Pops branches until one is open. Returns false if the stack runs out.
bool pop_open(branch_stack *stack, const corners *c, branch *b);

// How many bits are set.
integer ones(integer v);

#endif
