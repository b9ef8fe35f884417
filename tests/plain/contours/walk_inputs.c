// The walk network's inputs. The functions append their parts in turn.
#include "tests/plain/contours/walks.h"

typedef struct {
    integer u, v;
} place;

static const place list_a[21] = {{-2, -3}, {-2, -1}, {-2, 1}, {-2, 3}, {-1, -2}, {-1, 0}, {-1, 2},
                                 {0, -3},  {0, -1},  {0, 1},  {0, 3},  {1, -4},  {1, -2}, {1, 0},
                                 {1, 2},   {1, 4},   {2, -3}, {2, -1}, {2, 1},   {2, 3},  {3, 0}};
static const place list_b[12] = {{-2, -1}, {-2, 1}, {-1, -2}, {-1, 0}, {-1, 2}, {0, -1},
                                 {0, 1},   {1, -2}, {1, 0},   {1, 2},  {2, -1}, {2, 1}};
static const place list_c[9] = {{0, -2}, {0, 0},  {0, 2}, {2, -2}, {2, 0},
                                {2, 2},  {4, -2}, {4, 0}, {4, 2}};
static const place list_d[5] = {{1, -1}, {1, 1}, {2, 0}, {0, -2}, {0, 2}};
static const place list_e[23] = {{-4, -1}, {-4, 1},  {-3, -2}, {-3, 0}, {-3, 2}, {-2, -3},
                                 {-2, 3},  {-1, -4}, {-1, 4},  {0, -3}, {0, 3},  {1, -4},
                                 {1, 4},   {2, -3},  {2, 3},   {3, -2}, {3, 0},  {3, 2},
                                 {4, -3},  {4, -1},  {4, 1},   {4, 3},  {5, 0}};

static integer best(const history *t, const integer *scores, integer h) {
    integer greatest = 0;
    for (int i = 0; i < 32; i++)
        if (t->moves[i] == h)
            greatest = max(greatest, scores[i]);
    return greatest;
}

static integer *put_moves(const history *t, integer *in) {
    static const integer codes[4][2] = {{0, 0}, {128, 256}, {256, 0}, {128, -256}};
    for (int i = 1; i <= 12; i++) {
        integer w = 0;
        while (t->moves[i] != NO_MOVE && t->moves[i] != dir(t, w))
            w++;
        *in++ = codes[w][0];
        *in++ = codes[w][1];
    }
    for (int i = 0; i < 3; i++) {
        *in++ = 2 * lg(best(t, t->period_runs, way(t, i)));
        *in++ = 2 * best(t, t->period_scores, way(t, i));
    }
    return in;
}

static integer *put_lines(const history *t, integer *in) {
    integer k = t->heading & 1, on = 1 - (t->heading & 2), aside = 1 - (dir(t, 1) & 2);
    for (int l = 0; l < 4; l++) {
        in[l] = on * shr(t->gap[k][l], 7);
        in[4 + l] = aside * shr(t->gap[1 - k][l], 7);
        in[8 + l] = on * shr(t->slope[k][l], 8);
        in[12 + l] = aside * shr(t->slope[1 - k][l], 7);
        in[16 + l] = shr(t->line_error[l], 7);
    }
    in += 20;
    *in++ = lg(t->span[2]);
    *in++ = lg(t->span[3]);
    for (int i = 0; i < 5; i++)
        *in++ = 2 * lg(t->run[i]);
    *in++ = 128 * clamp(t->run[0] - t->run[2], -3, 3);
    *in++ = lg(t->length);
    *in++ = shr(t->ragged, 2);
    point step = ahead((point){0, 0}, t->heading, 256);
    *in++ = step.x;
    *in++ = step.y;
    *in++ = 256 * k;
    *in++ = 128 * aside;
    return in;
}

static point corner_at(const walker *w, place p) {
    return ahead(ahead(w->corner, dir(&w->history, 0), p.u), dir(&w->history, 1), p.v);
}

static integer *put_set(const history *t, integer set, integer turn, integer *in) {
    for (int w = 0; w < 4; w++)
        *in++ = 256 * includes(set, dir(t, w) + turn);
    return in;
}

static integer *put_window(const walker *w, integer *in) {
    const history *t = &w->history;
    for (int i = 0; i < 21; i++)
        in = put_set(t, cracks_at(w->c, corner_at(w, list_a[i])), 0, in);
    for (int i = 0; i < 12; i++)
        in = put_set(t, predicted_at(w->c, corner_at(w, list_b[i])), 0, in);
    for (int i = 0; i < 9; i++)
        in = put_set(t, masked_at(w->c, corner_at(w, list_c[i])), -(t->last_turn < 0), in);
    for (int i = 0; i < 5; i++)
        *in++ = 256 * is_settled(w->c, corner_at(w, list_d[i]));
    return in;
}

static integer *put_start(const walker *w, integer *in) {
    integer dx = w->start_corner.x - w->corner.x, dy = w->start_corner.y - w->corner.y;
    integer far = absolute(dx) + absolute(dy);
    for (int i = 0; i < 2; i++) {
        point step = ahead((point){0, 0}, dir(&w->history, i), 1);
        integer g = dx * step.x + dy * step.y;
        *in++ = 512 * g / (far + 2);
        *in++ = 256 * (g == 0);
    }
    *in++ = 2 * lg(far);
    return in;
}

static void put_state(const walker *w, integer *in) {
    for (int i = 0; i < 3; i++)
        *in++ = 256 * !is_open(w->c, w->corner, way(&w->history, i));
    *in++ = shr(w->turn_rate, 7);
    *in++ = shr(w->ragged_rate, 5);
    *in++ = lg(shr(w->fork_rate, 6));
    *in++ = lg(min(w->visits, 1000));
    *in++ = shr(w->predicted_rate, 7);
    *in++ = shr(w->recent_rate, 7);
    *in++ = 256 * w->c->predicted;
    *in++ = 32 * (12 - w->since_fork);
    *in++ = 256 * (w->history.length == 0);
    *in++ = 256 * (w->c->outline && w->hole_on_right == (w->history.last_turn > 0));
    *in++ = 256 * w->began_inside;
}

bool is_warped(const corners *c) {
    return c->predicted_map && c->predicted_map->unseen;
}

static void put_warped(const walker *w, integer *in) {
    const corners *c = w->c;
    for (int i = 0; i < 23; i++)
        in = put_set(&w->history, predicted_at(c, corner_at(w, list_e[i])), 0, in);
    for (int i = 0; i < 4; i++) {
        point p = ahead(w->corner, dir(&w->history, i), 4);
        integer x = clamp(p.x, 0, c->width - 1), y = clamp(p.y, 0, c->height - 1);
        *in++ = 256 * c->predicted_map->unseen[y * c->width + x];
    }
}

void make_walk_inputs(const walker *w, integer in[WARPED_WALK_INPUTS]) {
    integer *next = put_moves(&w->history, in);
    next = put_lines(&w->history, next);
    next = put_window(w, next);
    next = put_start(w, next);
    put_state(w, next);
    if (is_warped(w->c))
        put_warped(w, in + WALK_INPUTS);
}
