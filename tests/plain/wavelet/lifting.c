// The wavelet's steps along rows and columns, both ways ("Lifting").
#include "tests/plain/wavelet/parts.h"

// One row or column.
typedef struct {
    lattice *lattice;
    direction along;
    integer number;
} line;

static point *point_on(line s, integer i) {
    return s.along == ROW ? point_at(s.lattice, i, s.number) : point_at(s.lattice, s.number, i);
}

static integer v(line s, integer i) {
    return point_on(s, i)->value;
}

static bool is_open(line s, integer i) {
    if (s.along == ROW)
        return is_linked(s.lattice, ROW, i, s.number);
    return is_linked(s.lattice, COLUMN, s.number, i) && !is_isolated(s.lattice, ROW, s.number, i) &&
           !is_isolated(s.lattice, ROW, s.number, i - 1);
}

static integer update_at(line s, integer i) {
    integer u = 0;
    if (is_open(s, i))
        u += v(s, i - 1) * (is_open(s, i - 1) ? 2 : 3);
    if (is_open(s, i + 1))
        u += v(s, i + 1) * (is_open(s, i + 2) ? 2 : 3);
    return shr(u, 3);
}

static integer prediction_at(line s, integer i) {
    bool a = is_open(s, i), aa = a && is_open(s, i - 1) && is_open(s, i - 2);
    bool b = is_open(s, i + 1), bb = b && is_open(s, i + 2) && is_open(s, i + 3);
    integer near = (a ? v(s, i - 1) : 0) + (b ? v(s, i + 1) : 0);
    integer far = (aa ? v(s, i - 1) - v(s, i - 3) : 0) + (bb ? v(s, i + 1) - v(s, i + 3) : 0);
    if (a && b)
        return shr(near, 1) + (aa && bb ? shr(far, 5) : 0);
    return near + shr(far, 2);
}

typedef enum { EVEN, ODD } parity;

// Adds `times` its update to each even point, or its prediction to each odd one.
static void lifting_step(lattice *l, direction along, parity which, integer times) {
    integer lines = along == ROW ? l->height : l->width;
    integer length = along == ROW ? l->width : l->height;
    for (line s = {l, along, 0}; s.number < lines; s.number++)
        for (integer i = which; i < length; i += 2)
            point_on(s, i)->value +=
                times * (which == EVEN ? update_at(s, i) : prediction_at(s, i));
}

void lift(lattice *l, direction along) {
    lifting_step(l, along, ODD, -1);
    lifting_step(l, along, EVEN, 1);
}

void unlift(lattice *l, direction along) {
    lifting_step(l, along, EVEN, -1);
    lifting_step(l, along, ODD, 1);
}
