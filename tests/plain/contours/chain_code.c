// Chain-coded region maps.
#include "tests/plain/contours/modes.h"

enum { CONTEXTS = 272 };

typedef struct {
    message *m;
    corners *c;
    model more, lengths[32], single[8][CONTEXTS][3], multiple[3][8];
    branch_stack stack;
} chain_reader;

typedef struct {
    point corner;
    integer heading, last_turn, run[3], ragged;
} chain;

static chain reset(point corner, integer h) {
    return (chain){.corner = corner, .heading = h, .last_turn = 1};
}

static void step(chain *s, integer h) {
    integer turn = (h - s->heading) & 3;
    s->ragged += shr((2 - turn == s->last_turn && s->run[0] <= 2 ? 4096 : 0) - s->ragged, 5);
    if (turn != 0) {
        s->last_turn = 2 - turn;
        s->run[2] = s->run[1];
        s->run[1] = s->run[0];
        s->run[0] = 0;
    }
    s->run[0]++;
    s->heading = h;
    s->corner = ahead(s->corner, h, 1);
}

static integer shape_context(const chain *s) {
    integer c = min(s->run[0], 4) + (s->run[0] > 7) + (s->run[0] > 20);
    c = 4 * c + clamp(s->run[1] - 1, 0, 3);
    c = 4 * c + clamp(s->run[0] - s->run[2] + 2, 0, 3);
    return 2 * c + (s->ragged > 128);
}

// The headings of the new cracks at the chain's corner.
static integer visit(chain_reader *r, const chain *s) {
    integer way[3] = {s->heading, s->heading - s->last_turn, s->heading + s->last_turn};
    integer open = 0, f = 0;
    for (int i = 0; i < 3; i++) {
        open += is_open(r->c, s->corner, way[i]) << i;
        f += includes(predicted_at(r->c, s->corner), way[i]) << i;
    }
    integer known = min(ones(cracks_at(r->c, s->corner)), 2);
    bool at_hole = masked_at(r->c, s->corner) != 0;
    integer c = open == 7 && !at_hole ? shape_context(s) : 224 + 8 * (2 * known + at_hole) + open;
    for (int i = 0; i < 3; i++)
        if (open >> i & 1 && adaptive(r->m, &r->single[f][c][i], 60))
            return only(way[i]);
    integer e = 0, found = 0;
    for (int i = 0; i < 3; i++) {
        if (open >> i & 1 && adaptive(r->m, &r->multiple[known][shl(1, i) + e], 60)) {
            e += shl(1, i);
            found |= only(way[i]);
        }
    }
    return found;
}

static void follow_chain(chain_reader *r, point start) {
    chain s = reset(start, EAST);
    for (;;) {
        integer found = visit(r, &s);
        end_visit(r->c, s.corner, found);
        if (found) {
            integer h = includes(found, s.heading) ? s.heading : lowest_in(found);
            for (integer g = 0; g < 4; g++)
                if (g != h && includes(found, g))
                    push(&r->stack, (branch){.corner = s.corner, .heading = g});
            step(&s, h);
            continue;
        }
        branch b;
        if (!pop_open(&r->stack, r->c, &b))
            return;
        s = reset(b.corner, b.heading);
        step(&s, b.heading);
    }
}

void read_chain_code(message *m, corners *c) {
    chain_reader *r = ALLOCATE(chain_reader, 1);
    r->m = m;
    r->c = c;
    for (int f = 0; f < 8; f++) {
        for (int i = 0; i < CONTEXTS; i++) {
            r->single[f][i][0] = (model){0, 1};
            r->single[f][i][1] = (model){20000, 2};
            r->single[f][i][2] = (model){10000, 1};
        }
    }
    integer across = c->width + 1, end = across * (c->height + 1), settled = 0;
    for (integer place = 0; place < end && adaptive(m, &r->more, 60); place++) {
        integer node = 1;
        for (int i = 0; i < 5; i++)
            node = 2 * node + adaptive(m, &r->lengths[node], 60);
        integer n = node - 32;
        if (n > 0)
            place += shl(1, n - 1) + bits(m, n - 1);
        if (place >= end)
            return;
        for (; settled < place; settled++)
            settle(c, (point){settled % across, settled / across});
        point start = {place % across, place / across};
        if (!is_settled(c, start))
            follow_chain(r, start);
    }
}
