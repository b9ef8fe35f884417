// The values of whole regions ("Roots").
#include "tests/plain/pyramid/parts.h"

static integer nearest_stored(const pyramid *p, position centre) {
    integer stored = p->predicted ? 0 : (p->low + p->high) / 2;
    integer nearest = INT64_MAX;
    for (integer i = max(0, p->root_count - REMEMBERED_ROOTS); i < p->root_count; i++) {
        past_root r = p->roots[i % REMEMBERED_ROOTS];
        integer distance = absolute(r.centre.x - centre.x) + absolute(r.centre.y - centre.y);
        if (distance <= nearest) {
            nearest = distance;
            stored = r.stored;
        }
    }
    return stored;
}

static void decode_root(pyramid *p, node *root, position centre) {
    integer base = p->predicted ? root->reference : 0;
    integer size = step_for(p, shl(root->mass, 8));
    integer g = (log256(shl(1, 19)) - log256(size)) / 2;
    integer log_odds[6] = {g + 384, 0, g + 256, g + 256, 128, 0};
    integer i = read_index(p->message, log_odds, &p->root_bias, 3);
    root->value = in_range(p, base + nearest_stored(p, centre) + dequantise(i, size, 0));
    p->roots[p->root_count++ % REMEMBERED_ROOTS] = (past_root){centre, root->value - base};
}

void decode_roots(pyramid *p, integer k) {
    const level *l = &p->levels[k];
    integer half = shl(1, k) / 2;
    for (integer y = 0; y < l->rows; y++)
        for (integer x = 0; x < l->columns; x++)
            for (node *n = cell_at(l, (position){x, y})->nodes; n; n = n->next)
                if (is_root(n) && has_mass(n))
                    decode_root(p, n, (position){shl(x, k) + half, shl(y, k) + half});
}
