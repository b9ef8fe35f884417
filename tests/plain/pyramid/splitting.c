// Gives values to the children of a level's nodes ("Splitting a level").
#include <string.h>

#include "tests/plain/pyramid/parts.h"

enum { LONGEST_RUN = 65 };

static integer grade(const pyramid *p, site at, integer roughness) {
    integer s = p->full.steps[0];
    integer g = (roughness > s / 4) + (roughness > s / 2);
    for (integer times = 1; times <= 16; times *= 2)
        g += roughness > times * s;

    static const position causal[4] = {{-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    for (int i = 0; i < 4; i++) {
        position other = {at.cell.x + causal[i].x, at.cell.y + causal[i].y};
        const cell *c = cell_at(&p->levels[at.k], other);
        if (c && c->significant)
            return min(g + 2, 7);
    }
    return g;
}

// How many of `count` nodes are skipped before the first that is flagged.
static integer flag(pyramid *p, integer count, integer g) {
    if (!p->coded)
        return count;
    integer chance = (2 * p->flagged[g] + 1) * count * 32768 / (p->seen[g] + shr(512, g));
    if (!bit(p->message, clamp(chance, 1, 49152))) {
        p->seen[g] += count;
        return count;
    }
    integer at = 0;
    while (at + 1 < count && !bit(p->message, 65536 / (count - at)))
        at++;
    p->seen[g] += at + 1;
    p->flagged[g]++;
    return at;
}

static void twins(pyramid *p, const node *n) {
    static const integer log_odds[6] = {-256, 0, 0, 0, 64, 0};
    for (int q = 0; q < 4; q++) {
        integer rest = quadrant_mass(n, q), moved = 0;
        for (node *child = n->first_in[q]; child && child->quadrant == q; child = child->sibling) {
            rest -= child->mass;
            pair halves = pair_of(shl(rest, 8), shl(child->mass, 8));
            integer d = 0;
            if (child->mass > 0 && rest > 0) {
                integer i = read_index(p->message, log_odds, &p->twin_bias, 3);
                d = dequantise(i, step_for(p, halves.weight), 0);
            }
            moved -= part(d, halves.share);
            child->value = saturate(child->value + moved + d);
        }
    }
}

static void lower_children(const pyramid *p, const node *n, integer excess) {
    for (node *child = n->children; child; child = child->sibling)
        child->value = in_range(p, child->value - excess);
}

static void restore_mean(const pyramid *p, const node *n, integer target) {
    lower_children(p, n, mean(n, VALUE) - target);
}

// A node of a cell that is not interior.
static void split_node(pyramid *p, site at) {
    integer g = grade(p, at, predict(p, at, cross_fit).roughness);
    integer target = at.node->value;
    if (g > p->threshold)
        target = details(p, at, false);
    else if (flag(p, 1, g) == 0)
        target = details(p, at, true);
    if (p->coded)
        twins(p, at.node);
    restore_mean(p, at.node, target);
}

// The first node of the cell that lies `ahead` cells further along the row.
static site further(const pyramid *p, site from, integer ahead) {
    position at = {from.cell.x + ahead, from.cell.y};
    return (site){cell_at(&p->levels[from.k], at)->nodes, from.k, at};
}

static integer interior_grade(const pyramid *p, site at) {
    return grade(p, at, choose_plane(p, at, window_fit).roughness);
}

// An interior cell always has another after it.
static integer run_length(const pyramid *p, site first) {
    integer length = 1;
    for (; length < LONGEST_RUN; length++) {
        site at = further(p, first, length);
        if (!is_interior(&p->levels[at.k], at.cell) || interior_grade(p, at) != 0)
            break;
    }
    return length;
}

// Splits an interior cell, and maybe some after it. Returns how many in all.
static integer split_run(pyramid *p, site first) {
    integer g = interior_grade(p, first);
    if (g > p->threshold) {
        restore_mean(p, first.node, details(p, first, false));
        return 1;
    }
    integer length = g == 0 ? run_length(p, first) : 1;
    integer unflagged = flag(p, length, g);
    for (integer i = 0; i < unflagged; i++) {
        site at = further(p, first, i);
        predict(p, at, window_fit);
        lower_children(p, at.node, 0);
    }
    if (unflagged == length)
        return length;
    site at = further(p, first, unflagged);
    restore_mean(p, at.node, details(p, at, true));
    return unflagged + 1;
}

// Returns how many cells it has split.
static integer split_from(pyramid *p, integer k, position where) {
    site at = {cell_at(&p->levels[k], where)->nodes, k, where};
    if (is_interior(&p->levels[k], where))
        return split_run(p, at);
    for (; at.node; at.node = at.node->next)
        if (has_mass(at.node))
            split_node(p, at);
    return 1;
}

void split_level(pyramid *p, integer k) {
    integer full = shl(1, 2 * min(k - 1, 14));
    p->coded = k > p->finest;
    p->threshold = k == 1 ? p->skip_grade : p->skip_grade - k;
    p->full = split_of(p, (integer[4]){full, full, full, full});
    memset(p->seen, 0, sizeof p->seen);
    memset(p->flagged, 0, sizeof p->flagged);

    for (integer y = 0; y < p->levels[k].rows; y++)
        for (integer x = 0; x < p->levels[k].columns;)
            x += split_from(p, k, (position){x, y});
}
