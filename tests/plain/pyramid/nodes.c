// The properties of cells and nodes ("The shape").
#include "tests/plain/pyramid/parts.h"

cell *cell_at(const level *l, position at) {
    if (at.x < 0 || at.x >= l->columns || at.y < 0 || at.y >= l->rows)
        return NULL;
    return &l->cells[at.y * l->columns + at.x];
}

bool is_interior(const level *l, position at) {
    for (integer dy = -1; dy <= 1; dy++) {
        for (integer dx = -1; dx <= 1; dx++) {
            const cell *c = cell_at(l, (position){at.x + dx, at.y + dy});
            if (!c || !c->full)
                return false;
        }
    }
    return true;
}

bool is_root(const node *n) {
    return !n->link[LEFT] && !n->link[RIGHT] && !n->link[UP] && !n->link[DOWN];
}

integer quadrant_mass(const node *n, int q) {
    integer mass = 0;
    for (const node *child = n->first_in[q]; child && child->quadrant == q; child = child->sibling)
        mass += child->mass;
    return mass;
}

position place_in_parent(const node *child) {
    return (position){(child->x + (child->quadrant % 2 ? 512 : -512)) / 2,
                      (child->y + (child->quadrant / 2 ? 512 : -512)) / 2};
}

integer field_of(const node *n, field f) {
    return f == VALUE ? n->value : f == REFERENCE ? n->reference : n->value - n->reference;
}

integer mean(const node *n, field f) {
    integer sum = n->mass / 2;
    for (const node *child = n->children; child; child = child->sibling)
        sum += child->mass * field_of(child, f);
    return floor_divide(sum, n->mass);
}

integer deficit_of(integer mass, integer k) {
    return mass > 0 ? 192 - shr(192 * mass, 2 * k) : 256;
}
