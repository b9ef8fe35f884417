// The points that lifting leaves alone ("Strays").
#include "tests/plain/wavelet/parts.h"

typedef struct {
    integer dx, dy;
} place;

// The first two lie along the chain, before the stray and after it.
static const place places[2][8] = {
    [ROW] = {{0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}, {-1, 0}, {1, 0}},
    [COLUMN] = {{-2, 0}, {2, 0}, {-2, -1}, {-2, 1}, {2, -1}, {2, 1}, {0, -1}, {0, 1}},
};

typedef struct {
    const lattice *lattice;
    direction kind;
    integer x, y;
} stray;

typedef struct {
    integer source, count, values[MAX_GUESSES];
} guesses;

static integer change(quick *q, integer guess, integer s, change_model *m) {
    integer n = 0;
    if (quick_flag(q, &m->nonzero)) {
        bool negative = bits(q->message, 1);
        n = quick_size(q, &m->size);
        if (negative)
            n = -n;
    }
    q->last_changed = n != 0;
    q->last_value = limit(guess + n * s);
    return q->last_value;
}

void decode_top_point(quick *q) {
    point *p = point_at(&q->lattices[q->top], 0, 0);
    integer guess = q->predicted ? limited_reference(q, q->top, 0, 0) : 0;
    if (!p->hole)
        p->value = change(q, guess, quick_step(q, q->top, 32), &q->changes[1][1][0]);
}

static integer value_at(stray t, int i) {
    place p = places[t.kind][i];
    return point_at(t.lattice, t.x + p.dx, t.y + p.dy)->value;
}

static bool is_known(stray t, int i) {
    place p = places[t.kind][i];
    bool comes_later = p.dy > 0 || (p.dy == 0 && p.dx > 0);
    return is_valid_point(t.lattice, t.x + p.dx, t.y + p.dy) &&
           !(comes_later && is_stray(t.lattice, t.kind, t.x + p.dx, t.y + p.dy));
}

// i is 0 or 1. A link is kept by the later of its two points.
static bool is_joined(stray t, int i) {
    if (!is_known(t, i))
        return false;
    if (t.kind == ROW)
        return is_linked(t.lattice, COLUMN, t.x, t.y + i);
    integer x = i == 0 ? t.x : t.x + 2;
    return is_linked(t.lattice, ROW, x - 1, t.y) && is_linked(t.lattice, ROW, x, t.y);
}

static void append_if_new(guesses *g, integer v, integer s) {
    for (integer i = 0; i < g->count; i++)
        if (absolute(v - g->values[i]) <= 2 * s)
            return;
    g->values[g->count++] = v;
}

static guesses guess_from_places(stray t, integer s, integer last_value) {
    bool before = is_joined(t, 0), after = is_joined(t, 1);
    if (before && after)
        return (guesses){0, 1, {shr(value_at(t, 0) + value_at(t, 1), 1)}};
    if (before || after)
        return (guesses){0, 1, {value_at(t, before ? 0 : 1)}};
    guesses g = {.source = 1};
    for (int i = 0; i < 8; i++)
        if (is_known(t, i))
            append_if_new(&g, value_at(t, i), s);
    append_if_new(&g, last_value, s);
    return g;
}

static integer decode_stray(quick *q, integer k, stray t) {
    integer s = quick_step(q, k, t.kind == ROW ? 56 : 72);
    guesses g = guess_from_places(t, s, q->last_value);
    if (q->predicted) {
        q->last_leaned = quick_flag(q, &q->stray_leaning[g.source][q->last_leaned]);
        if (q->last_leaned)
            g = (guesses){2, 1, {limited_reference(q, k, t.x, t.y)}};
    }
    integer i = 0;
    while (i + 1 < g.count && quick_flag(q, &q->later[i][g.count > 2]))
        i++;
    return change(q, g.values[i], s, &q->changes[g.source][k > 0][q->last_changed]);
}

void decode_strays(quick *q, integer k, direction kind) {
    lattice *l = &q->lattices[k];
    for (integer y = 0; y < l->height; y++)
        for (integer x = 0; x < l->width; x++)
            if (is_stray(l, kind, x, y))
                point_at(l, x, y)->value = decode_stray(q, k, (stray){l, kind, x, y});
}
