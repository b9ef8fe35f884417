// Following a traced contour.
#include "tests/plain/contours/walks.h"

#include "tests/plain/network.h"

extern const trc_network trc_region_walk, trc_outline_walk, trc_warped_walk;

static bool read_bin(walker *w, integer log_odds, integer q) {
    const history *t = &w->history;
    integer parity = (t->heading & 1 ? w->corner.y : w->corner.x) & 1;
    integer shape = t->last_turn > 0 ? t->turns : t->turns ^ (t->turns & 0x55555) << 1;
    integer *a = w->biases[0][(t->turns & 63) << 3 | t->heading << 1 | parity];
    integer *b = w->biases[1][hash(shape, 11)];
    integer p = logistic(log_odds + shr(a[q] + b[q], 4));
    bool yes = bit(w->m, p);
    integer d = (65536 * yes - p) / 256;
    a[q] = clamp(a[q] + d, -24576, 24576);
    b[q] = clamp(b[q] + d, -24576, 24576);
    return yes;
}

// The headings of the new cracks at the walker's corner.
static integer visit(walker *w) {
    integer in[WARPED_WALK_INPUTS], out[16];
    make_walk_inputs(w, in);
    run_network(w->c->outline     ? &trc_outline_walk
                : is_warped(w->c) ? &trc_warped_walk
                                  : &trc_region_walk,
                in, out);

    integer open = 0;
    for (int i = 0; i < 3; i++)
        open += is_open(w->c, w->corner, way(&w->history, i)) << i;
    integer n = ones(cracks_at(w->c, w->corner)), e = 0, found = 0;
    for (int i = 0; i < 3; i++) {
        if (!(open >> i & 1))
            continue;
        integer q = shl(1, i) - 1 + e;
        bool implied = open >> (i + 1) == 0 && (w->c->outline || n == 0);
        if (implied ? n == 0 || n % 2 == 1 : read_bin(w, out[q], q)) {
            found |= only(way(&w->history, i));
            n++;
            e += shl(1, i);
        }
    }
    return found;
}

static void update_rate(integer *rate, bool event, integer s) {
    *rate += shr(65536 * event - *rate, s);
}

static void update_statistics(walker *w, integer found) {
    const history *t = &w->history;
    integer s = min(bitlength(++w->visits) - 1, 9);
    bool predicted_bits = found & predicted_at(w->c, w->corner);
    update_rate(&w->turn_rate, !includes(found, dir(t, 0)), s);
    update_rate(&w->ragged_rate, includes(found, dir(t, 1)) && t->run[0] <= 2, s);
    update_rate(&w->fork_rate, ones(found) != 1, s);
    update_rate(&w->predicted_rate, predicted_bits, s);
    update_rate(&w->recent_rate, predicted_bits, 3);
}

// Pushes all of the new cracks but one, and returns that one's heading.
static integer choose(walker *w, integer found) {
    integer heading = w->history.heading;
    integer h = !w->c->outline && includes(found, heading) ? heading : lowest_in(found);
    bool crossing = cracks_at(w->c, w->corner) == 15;
    for (integer g = 0; g < 4; g++) {
        bool swaps = w->history.length == 0 || (crossing && g == heading);
        if (g != h && includes(found, g))
            push(&w->stack, (branch){w->corner, g, w->hole_on_right != swaps});
    }
    if (ones(found) > 1 && w->history.length != 0)
        w->since_fork = 0;
    if (crossing && h == heading)
        w->hole_on_right = !w->hole_on_right;
    return h;
}

static void go_to(walker *w, branch b) {
    w->corner = b.corner;
    w->hole_on_right = b.hole_on_right;
    w->since_fork = 12;
    w->history = start_history(b.heading);
}

void walk(walker *w, point start) {
    w->start_corner = start;
    w->began_inside = lies_inside(w->c, start);
    go_to(w, (branch){start, EAST, !w->began_inside});
    for (;;) {
        integer found = visit(w), h;
        update_statistics(w, found);
        end_visit(w->c, w->corner, found);
        if (found) {
            h = choose(w, found);
        } else {
            branch b;
            if (!pop_open(&w->stack, w->c, &b))
                return;
            go_to(w, b);
            h = b.heading;
        }
        w->since_fork = min(w->since_fork + 1, 12);
        w->corner = ahead(w->corner, h, 1);
        move_history(&w->history, h);
    }
}
