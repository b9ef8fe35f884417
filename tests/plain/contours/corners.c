// The corners between pixels, and the cracks that join them.
#include "tests/plain/contours/corners.h"

static corners new_corners(integer width, integer height) {
    integer count = (width + 1) * (height + 1);
    return (corners){.width = width,
                     .height = height,
                     .cracks = ALLOCATE(uint8_t, count),
                     .settled = ALLOCATE(bool, count),
                     .visited = ALLOCATE(bool, count),
                     .marked = ALLOCATE(bool, count)};
}

corners outline_corners(integer width, integer height, const plane *predicted) {
    corners c = new_corners(width, height);
    c.outline = true;
    c.predicted = predicted;
    c.holes = predicted;
    return c;
}

corners region_corners(const plane *holes, const region_map *predicted) {
    corners c = new_corners(holes->width, holes->height);
    c.predicted = predicted;
    c.holes = holes;
    c.predicted_map = predicted;
    return c;
}

point ahead(point p, integer h, integer n) {
    static const integer sx[4] = {1, 0, -1, 0}, sy[4] = {0, 1, 0, -1};
    return (point){p.x + n * sx[h & 3], p.y + n * sy[h & 3]};
}

integer only(integer h) {
    return shl(1, h & 3);
}

bool includes(integer set, integer h) {
    return set & only(h);
}

integer lowest_in(integer set) {
    return bitlength(set & -set) - 1;
}

integer ones(integer v) {
    integer n = 0;
    for (; v > 0; v /= 2)
        n += v % 2;
    return n;
}

static bool in_frame(const corners *c, point p) {
    return p.x >= 0 && p.x <= c->width && p.y >= 0 && p.y <= c->height;
}

static integer number_of(const corners *c, point p) {
    return p.y * (c->width + 1) + p.x;
}

integer cracks_at(const corners *c, point p) {
    return in_frame(c, p) ? c->cracks[number_of(c, p)] : 0;
}

bool has_crack(const corners *c, point p, integer h) {
    return includes(cracks_at(c, p), h);
}

static bool is_masked(const corners *c, integer x, integer y) {
    if (!c->outline)
        return !is_valid(c->holes, x, y);
    return c->holes && is_inside(c->holes, x, y) && !is_valid(c->holes, x, y);
}

integer masked_at(const corners *c, point p) {
    return is_masked(c, p.x, p.y) << EAST | is_masked(c, p.x - 1, p.y) << SOUTH |
           is_masked(c, p.x - 1, p.y - 1) << WEST | is_masked(c, p.x, p.y - 1) << NORTH;
}

static bool map_has(const corners *c, const bool *cracks, integer x, integer y) {
    return is_inside(c->holes, x, y) && cracks[y * c->width + x];
}

integer predicted_at(const corners *c, point p) {
    if (c->outline) {
        integer masked = masked_at(c, p), set = 0;
        for (integer h = 0; h < 4; h++)
            if (includes(masked, h) != includes(masked, h - 1))
                set |= only(h);
        return set;
    }
    const region_map *map = c->predicted_map;
    if (!map)
        return 0;
    return map_has(c, map->up, p.x, p.y) << EAST | map_has(c, map->left, p.x, p.y) << SOUTH |
           map_has(c, map->up, p.x - 1, p.y) << WEST | map_has(c, map->left, p.x, p.y - 1) << NORTH;
}

bool lies_inside(const corners *c, point p) {
    if (!c->outline)
        return includes(masked_at(c, p), WEST);
    bool odd = false;
    for (integer y = 0; y < p.y; y++)
        odd ^= has_crack(c, (point){p.x - 1, y}, EAST);
    return odd;
}

bool is_rim(const corners *c, point p) {
    integer masked = masked_at(c, p);
    return masked != 0 && masked != 15;
}

bool is_settled(const corners *c, point p) {
    return !in_frame(c, p) || c->settled[number_of(c, p)];
}

bool is_visited(const corners *c, point p) {
    return in_frame(c, p) && c->visited[number_of(c, p)];
}

bool is_open(const corners *c, point p, integer h) {
    return !is_settled(c, ahead(p, h, 1));
}

void settle(corners *c, point p) {
    if (in_frame(c, p))
        c->settled[number_of(c, p)] = true;
}

static integer cell_of(const corners *c, point p) {
    return number_of(c, (point){p.x / 4 * 4, p.y / 4 * 4});
}

bool is_marked(const corners *c, point p) {
    return in_frame(c, p) && c->marked[cell_of(c, p)];
}

void mark_cell(corners *c, point p) {
    c->marked[cell_of(c, p)] = true;
}

void end_visit(corners *c, point p, integer found) {
    for (integer h = 0; h < 4; h++) {
        if (includes(found, h)) {
            c->cracks[number_of(c, p)] |= only(h);
            c->cracks[number_of(c, ahead(p, h, 1))] |= only(h + 2);
        }
    }
    c->visited[number_of(c, p)] = true;
    mark_cell(c, p);
    settle(c, p);
}

void push(branch_stack *stack, branch b) {
    if (stack->count < 4096)
        stack->entries[stack->count++] = b;
}

bool pop_open(branch_stack *stack, const corners *c, branch *b) {
    while (stack->count > 0) {
        *b = stack->entries[--stack->count];
        if (is_open(c, b->corner, b->heading))
            return true;
    }
    return false;
}
