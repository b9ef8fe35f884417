// The points that lifting leaves alone ("Isolated samples").
#include "tests/plain/wavelet/parts.h"

typedef struct {
    integer dx, dy;
} place;

// The first two lie along the line, before the sample and after it.
static const place places[2][8] = {
    [ROW] = {{0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}, {-1, 0}, {1, 0}},
    [COLUMN] = {{-2, 0}, {2, 0}, {-2, -1}, {-2, 1}, {2, -1}, {2, 1}, {0, -1}, {0, 1}},
};

typedef struct {
    const lattice *lattice;
    direction kind;
    integer x, y;
} isolated;

typedef struct {
    integer source, count, values[MAX_CANDIDATES];
} candidates;

static integer correct(wavelet *w, integer base, integer s, error_model *m) {
    integer n = 0;
    if (wavelet_flag(w, &m->nonzero)) {
        bool negative = bits(w->message, 1);
        n = read_magnitude(w, &m->magnitude);
        if (negative)
            n = -n;
    }
    w->last_nonzero = n != 0;
    w->last_value = limit(base + n * s);
    return w->last_value;
}

void decode_top_point(wavelet *w) {
    point *p = point_at(&w->lattices[w->top], 0, 0);
    integer base = w->predicted ? limited_reference(w, w->top, 0, 0) : 0;
    if (!p->hole)
        p->value = correct(w, base, wavelet_step(w, w->top, 32), &w->errors[1][1][0]);
}

static integer value_at(isolated t, int i) {
    place p = places[t.kind][i];
    return point_at(t.lattice, t.x + p.dx, t.y + p.dy)->value;
}

static bool is_known(isolated t, int i) {
    place p = places[t.kind][i];
    bool comes_later = p.dy > 0 || (p.dy == 0 && p.dx > 0);
    return is_valid_point(t.lattice, t.x + p.dx, t.y + p.dy) &&
           !(comes_later && is_isolated(t.lattice, t.kind, t.x + p.dx, t.y + p.dy));
}

// i is 0 or 1. A link is kept by the later of its two points.
static bool is_joined(isolated t, int i) {
    if (!is_known(t, i))
        return false;
    if (t.kind == ROW)
        return is_linked(t.lattice, COLUMN, t.x, t.y + i);
    integer x = i == 0 ? t.x : t.x + 2;
    return is_linked(t.lattice, ROW, x - 1, t.y) && is_linked(t.lattice, ROW, x, t.y);
}

static void append_if_new(candidates *g, integer v, integer s) {
    for (integer i = 0; i < g->count; i++)
        if (absolute(v - g->values[i]) <= 2 * s)
            return;
    g->values[g->count++] = v;
}

static candidates candidates_from_places(isolated t, integer s, integer last_value) {
    bool before = is_joined(t, 0), after = is_joined(t, 1);
    if (before && after)
        return (candidates){0, 1, {shr(value_at(t, 0) + value_at(t, 1), 1)}};
    if (before || after)
        return (candidates){0, 1, {value_at(t, before ? 0 : 1)}};
    candidates g = {.source = 1};
    for (int i = 0; i < 8; i++)
        if (is_known(t, i))
            append_if_new(&g, value_at(t, i), s);
    append_if_new(&g, last_value, s);
    return g;
}

static integer decode_sample(wavelet *w, integer k, isolated t) {
    integer s = wavelet_step(w, k, t.kind == ROW ? 56 : 72);
    candidates g = candidates_from_places(t, s, w->last_value);
    if (w->predicted) {
        w->last_inter = wavelet_flag(w, &w->isolated_inter_flags[g.source][w->last_inter]);
        if (w->last_inter)
            g = (candidates){2, 1, {limited_reference(w, k, t.x, t.y)}};
    }
    integer i = 0;
    while (i + 1 < g.count && wavelet_flag(w, &w->later[i][g.count > 2]))
        i++;
    return correct(w, g.values[i], s, &w->errors[g.source][k > 0][w->last_nonzero]);
}

void decode_isolated(wavelet *w, integer k, direction kind) {
    lattice *l = &w->lattices[k];
    for (integer y = 0; y < l->height; y++)
        for (integer x = 0; x < l->width; x++)
            if (is_isolated(l, kind, x, y))
                point_at(l, x, y)->value = decode_sample(w, k, (isolated){l, kind, x, y});
}
