// Points, their links, and which are isolated ("Lattices").
#include "tests/plain/wavelet/parts.h"

static bool lies_in(const lattice *l, integer x, integer y) {
    return x >= 0 && x < l->width && y >= 0 && y < l->height;
}

point *point_at(const lattice *l, integer x, integer y) {
    return &l->points[y * l->width + x];
}

bool is_valid_point(const lattice *l, integer x, integer y) {
    return lies_in(l, x, y) && !point_at(l, x, y)->hole;
}

bool is_linked(const lattice *l, direction along, integer x, integer y) {
    return lies_in(l, x, y) && point_at(l, x, y)->linked[along];
}

bool is_isolated(const lattice *l, direction kind, integer x, integer y) {
    if (!is_valid_point(l, x, y) || is_linked(l, kind, x, y))
        return false;
    if (kind == ROW)
        return x % 2 == 1 && !is_linked(l, ROW, x + 1, y);
    return x % 2 == 0 && y % 2 == 1 && !is_linked(l, COLUMN, x, y + 1);
}

void limit_points(lattice *l) {
    for (integer i = 0; i < l->width * l->height; i++)
        l->points[i].value = limit(l->points[i].value);
}

static lattice new_lattice(integer width, integer height) {
    integer cells = (width + 1) / 2 * ((height + 1) / 2);
    return (lattice){width, height, ALLOCATE(point, (width * height)),
                     ALLOCATE(detail_cell, cells)};
}

static lattice pixel_lattice(const plane *frame, const region_map *regions) {
    lattice l = new_lattice(frame->width, frame->height);
    for (integer y = 0; y < l.height; y++) {
        for (integer x = 0; x < l.width; x++) {
            integer i = y * l.width + x;
            point *p = &l.points[i];
            p->hole = frame->hole[i];
            p->linked[ROW] = !p->hole && is_valid(frame, x - 1, y) && !regions->left[i];
            p->linked[COLUMN] = !p->hole && is_valid(frame, x, y - 1) && !regions->up[i];
        }
    }
    return l;
}

// The run of pixels between two points is two runs of the lattice below.
static lattice lattice_above(const lattice *below) {
    lattice l = new_lattice((below->width + 1) / 2, (below->height + 1) / 2);
    for (integer y = 0; y < l.height; y++) {
        for (integer x = 0; x < l.width; x++) {
            point *p = point_at(&l, x, y);
            *p = *point_at(below, 2 * x, 2 * y);
            p->linked[ROW] &= is_linked(below, ROW, 2 * x - 1, 2 * y);
            p->linked[COLUMN] &= is_linked(below, COLUMN, 2 * x, 2 * y - 1);
        }
    }
    return l;
}

integer build_lattices(lattice *lattices, const plane *frame, const region_map *regions) {
    integer k = 0;
    lattices[0] = pixel_lattice(frame, regions);
    for (; lattices[k].width * lattices[k].height > 1; k++)
        lattices[k + 1] = lattice_above(&lattices[k]);
    return k;
}
