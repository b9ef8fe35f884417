// Fits a plane through a node, and predicts its children from it ("Planes").
#include "tests/plain/pyramid/parts.h"

static integer rise(const fit *slope, position to) {
    return shr(slope->sx * to.x + slope->sy * to.y + 512, 10);
}

integer rise_to(const fit *slope, const node *n, const node *child) {
    position place = place_in_parent(child);
    return rise(slope, (position){place.x - n->x, place.y - n->y});
}

fit choose_plane(const pyramid *p, site at, fitter *method) {
    fit of_value = method(p, at, VALUE);
    if (!p->predicted)
        return of_value;
    fit of_difference = method(p, at, DIFFERENCE);
    return of_difference.roughness <= of_value.roughness ? of_difference : of_value;
}

fit predict(const pyramid *p, site at, fitter *method) {
    fit signal = choose_plane(p, at, method);
    for (node *child = at.node->children; child; child = child->sibling)
        child->value = field_of(at.node, signal.field) + rise_to(&signal, at.node, child) +
                       (signal.field == DIFFERENCE ? child->reference : 0);
    return signal;
}

// Returns the slope along one axis, and adds to the roughness.
static integer cross_fit_along(const node *n, field f, side back, integer *roughness) {
    const node *before = n->link[back], *after = n->link[opposite(back)];
    integer a = has_mass(before) ? field_of(n, f) - field_of(before, f) : 0;
    integer b = has_mass(after) ? field_of(after, f) - field_of(n, f) : 0;
    if (!has_mass(before) || !has_mass(after))
        return a + b;
    *roughness += 3 * absolute(a - b);
    return shr(a + b, 1);
}

fit cross_fit(const pyramid *p, site at, field f) {
    (void)p;
    fit result = {.field = f};
    result.sx = cross_fit_along(at.node, f, LEFT, &result.roughness);
    result.sy = cross_fit_along(at.node, f, UP, &result.roughness);
    return result;
}

// Each comes after the nearer ones from which it is found.
static const position window[WINDOW] = {
    {-1, 0},  {1, 0},  {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1},
    {-2, 0},  {2, 0},  {0, -2}, {0, 2}, {-2, -1}, {2, -1}, {-2, 1}, {2, 1},
    {-1, -2}, {1, -2}, {-1, 2}, {1, 2}, {-2, -2}, {2, -2}, {-2, 2}, {2, 2},
};

static const node *follow(const node *n, side s) {
    return n ? n->link[s] : NULL;
}

static void find_neighbours(const node *centre, const node *neighbours[WINDOW]) {
    const node *found[5][5] = {[2][2] = centre};
    for (int i = 0; i < WINDOW; i++) {
        integer dx = window[i].x, dy = window[i].y;
        const node *n = NULL;
        if (dx != 0)
            n = follow(found[2 + dy][2 + dx - sign(dx)], dx < 0 ? LEFT : RIGHT);
        if (!n && dy != 0)
            n = follow(found[2 + dy - sign(dy)][2 + dx], dy < 0 ? UP : DOWN);
        neighbours[i] = found[2 + dy][2 + dx] = n;
    }
}

// Sets the slopes. `to` and `r` are the neighbours' places and fields, less the node's.
static void least_squares(fit *result, const position *to, const integer *r) {
    integer xx = 0, xy = 0, yy = 0, xr = 0, yr = 0;
    for (int i = 0; i < INNER; i++) {
        if (!has_mass(result->neighbours[i]))
            continue;
        integer w = (4 - result->deficit[i] / 64) * (i < 4 ? 4 : 1);
        xx += w * to[i].x * to[i].x;
        xy += w * to[i].x * to[i].y;
        yy += w * to[i].y * to[i].y;
        xr += w * to[i].x * r[i];
        yr += w * to[i].y * r[i];
    }
    integer a = shr(xx, 8) + 512, b = shr(xy, 8), c = shr(yy, 8) + 512;
    integer u = shr(xr, 14), v = shr(yr, 14);
    integer t = shl(1, 60) / (a * c - b * b);
    integer at = shr(a * t, 24), bt = shr(b * t, 24), ct = shr(c * t, 24);
    result->sx = clamp(shr(ct * u - bt * v, 20), -shl(1, 25), shl(1, 25));
    result->sy = clamp(shr(at * v - bt * u, 20), -shl(1, 25), shl(1, 25));
}

fit window_fit(const pyramid *p, site at, field f) {
    fit result = {.field = f};
    find_neighbours(at.node, result.neighbours);

    // Both stay 0 for a neighbour that is not present, which makes its offset 0.
    position to[WINDOW] = {0};
    integer r[WINDOW] = {0};
    for (int i = 0; i < WINDOW; i++) {
        const node *n = result.neighbours[i];
        result.deficit[i] = deficit_of(n ? n->mass : 0, at.k);
        if (has_mass(n)) {
            to[i].x = 1024 * window[i].x + n->x - at.node->x;
            to[i].y = 1024 * window[i].y + n->y - at.node->y;
            r[i] = field_of(n, f) - field_of(at.node, f);
        }
    }

    if (is_interior(&p->levels[at.k], at.cell)) {
        result.sx = shr(r[1] - r[0], 1);
        result.sy = shr(r[3] - r[2], 1);
    } else {
        least_squares(&result, to, r);
    }

    for (int i = 0; i < WINDOW; i++)
        result.offset[i] = r[i] - rise(&result, to[i]);
    for (int i = 0; i < INNER; i++)
        result.roughness += absolute(result.offset[i]);
    return result;
}
