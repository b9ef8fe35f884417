// Builds the levels' nodes and links from the holes and cracks ("The shape").
#include "tests/plain/pyramid/parts.h"

static level new_level(integer columns, integer rows) {
    return (level){columns, rows, ALLOCATE(cell, (columns * rows))};
}

static level pixel_level(const pyramid *p) {
    level l = new_level(p->frame->width, p->frame->height);
    node *nodes = ALLOCATE(node, (l.columns * l.rows));
    for (integer i = 0; i < l.columns * l.rows; i++) {
        position pixel = {i % l.columns, i / l.columns};
        bool valid = !p->frame->hole[i];
        if (!valid && !p->bridged)
            continue;
        nodes[i].mass = valid;
        l.cells[i] = (cell){.nodes = &nodes[i], .full = valid};
        for (side s = LEFT; s <= DOWN; s++) {
            position other = next_to(pixel, s);
            if (is_closed(p, pixel, s))
                l.cells[i].full = false;
            else
                nodes[i].link[s] = &nodes[other.y * l.columns + other.x];
        }
    }
    return l;
}

static bool lies_on_side(int quadrant, side s) {
    return s == LEFT || s == RIGHT ? quadrant % 2 == (s == RIGHT) : quadrant / 2 == (s == DOWN);
}

// Step 1: the nodes of a cell's quadrants that are not roots, as a list by `sibling`.
static node *list_children(const level *below, position at, bool *full) {
    node *list = NULL, **end = &list;
    *full = true;
    for (int q = 0; q < 4; q++) {
        const cell *c = cell_at(below, (position){2 * at.x + q % 2, 2 * at.y + q / 2});
        *full &= c && c->full;
        for (node *n = c ? c->nodes : NULL; n; n = n->next) {
            if (is_root(n))
                continue;
            n->quadrant = q;
            *end = n;
            end = &n->sibling;
        }
    }
    return list;
}

// The node that stands for n's connected set. The way there is shortened for the next search.
static node *leader(node *n) {
    for (; n->joined; n = n->joined)
        if (n->joined->joined)
            n->joined = n->joined->joined;
    return n;
}

// Step 2: a link stays in the cell unless its node's quadrant lies on that side.
static void connect(node *list) {
    for (node *n = list; n; n = n->sibling) {
        for (side s = LEFT; s <= DOWN; s++) {
            if (!n->link[s] || lies_on_side(n->quadrant, s))
                continue;
            node *a = leader(n), *b = leader(n->link[s]);
            if (a != b)
                b->joined = a;
        }
    }
}

// Makes a node of each connected set, in the order of their first children, and returns the first.
static node *make_parents(node *list) {
    node *parents = NULL, **end = &parents;
    for (node *n = list; n; n = n->sibling) {
        node *set = leader(n);
        if (!set->parent) {
            *end = set->parent = ALLOCATE(node, 1);
            end = &set->parent->next;
        }
        n->parent = set->parent;
    }
    return parents;
}

// Deals the list out to its nodes' parents, keeping its order.
static void hand_to_parents(node *list) {
    node *reversed = NULL;
    while (list) {
        node *n = list;
        list = n->sibling;
        n->sibling = reversed;
        reversed = n;
    }
    while (reversed) {
        node *n = reversed;
        reversed = n->sibling;
        n->sibling = n->parent->children;
        n->parent->children = n->parent->first_in[n->quadrant] = n;
    }
}

// The node that a child links to across that side of its parent's cell, or none.
static node *outward_link(const node *child, side s) {
    return lies_on_side(child->quadrant, s) ? child->link[s] : NULL;
}

// Step 3, and on which sides the node will have links.
static void sum_children(node *n) {
    position moment = {0, 0};
    for (const node *child = n->children; child; child = child->sibling) {
        n->mass += child->mass;
        moment.x += child->mass * place_in_parent(child).x;
        moment.y += child->mass * place_in_parent(child).y;
        for (side s = LEFT; s <= DOWN; s++)
            n->has_link[s] |= outward_link(child, s) != NULL;
    }
    if (n->mass > 0) {
        n->x = moment.x / n->mass;
        n->y = moment.y / n->mass;
    }
}

static node *heavier(node *best, node *candidate) {
    return !best || candidate->mass > best->mass ? candidate : best;
}

static node *choose_link(const level *l, position at, const node *n, side s) {
    node *best = NULL;
    if (cell_at(l, at)->full) {
        for (node *other = cell_at(l, next_to(at, s))->nodes; other; other = other->next)
            if (other->has_link[opposite(s)])
                best = heavier(best, other);
    } else {
        for (const node *child = n->children; child; child = child->sibling)
            if (outward_link(child, s))
                best = heavier(best, outward_link(child, s)->parent);
    }
    return best;
}

static level level_above(const level *below) {
    level l = new_level((below->columns + 1) / 2, (below->rows + 1) / 2);
    for (integer i = 0; i < l.columns * l.rows; i++) {
        cell *c = &l.cells[i];
        node *list = list_children(below, (position){i % l.columns, i / l.columns}, &c->full);
        connect(list);
        c->nodes = make_parents(list);
        hand_to_parents(list);
        for (node *n = c->nodes; n; n = n->next)
            sum_children(n);
    }
    for (integer i = 0; i < l.columns * l.rows; i++)
        for (node *n = l.cells[i].nodes; n; n = n->next)
            for (side s = LEFT; s <= DOWN; s++)
                n->link[s] = choose_link(&l, (position){i % l.columns, i / l.columns}, n, s);
    return l;
}

void build_shape(pyramid *p) {
    level *l = p->levels;
    l[0] = pixel_level(p);
    for (p->top = 0; l[p->top].columns * l[p->top].rows > 1; p->top++)
        l[p->top + 1] = level_above(&l[p->top]);
}
