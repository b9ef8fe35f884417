// Fits a prediction from another view to this frame's shape ("The reference from another view").
#include "tests/plain/pyramid/parts.h"

// NULL for a pixel that is outside the frame or a hole.
static node *valid_pixel(const pyramid *p, position at) {
    return is_valid(p->frame, at.x, at.y) ? cell_at(&p->levels[0], at)->nodes : NULL;
}

static bool is_open(const pyramid *p, position at, side s) {
    return valid_pixel(p, at) && !is_closed(p, at, s);
}

static void drop(const pyramid *p, position from, side s) {
    position at = from;
    integer n = 1;
    for (; n <= 4 && is_open(p, at, s); n++)
        at = next_to(at, s);
    for (integer i = 0; n <= 4 && i < n; i++, from = next_to(from, s))
        if (valid_pixel(p, from))
            valid_pixel(p, from)->guessed = true;
}

static void start_pixels(const pyramid *p, const plane *prediction, const region_map *predicted) {
    integer width = p->frame->width, count = width * p->frame->height, sample = p->frame->lowest;
    bool cracked = false;
    for (integer i = 0; i < count; i++)
        cracked |= p->regions->left[i] || p->regions->up[i];
    for (integer i = 0; i < count; i++) {
        node *n = valid_pixel(p, (position){i % width, i / width});
        if (!prediction->hole[i])
            sample = clamp(prediction->sample[i], p->frame->lowest, p->frame->highest);
        if (n) {
            n->reference = shl(sample, p->shift);
            n->guessed = prediction->hole[i] || (cracked && predicted->unseen[i]);
        }
    }
    for (integer i = 0; cracked && i < count; i++) {
        position at = {i % width, i / width};
        if (is_open(p, at, LEFT) && (predicted->left[i] || predicted->step_left[i])) {
            drop(p, at, RIGHT);
            drop(p, next_to(at, LEFT), LEFT);
        }
        if (is_open(p, at, UP) && (predicted->up[i] || predicted->step_up[i])) {
            drop(p, at, DOWN);
            drop(p, next_to(at, UP), UP);
        }
    }
}

static void pull(node *n) {
    n->guessed = true;
    for (const node *child = n->children; child; child = child->sibling)
        n->guessed &= !has_mass(child) || child->guessed;
    integer sum = 0, mass = 0;
    for (const node *child = n->children; child; child = child->sibling) {
        if (child->guessed == n->guessed) {
            sum += child->mass * child->reference;
            mass += child->mass;
        }
    }
    n->reference = mass ? sum / mass : 0;
}

static void relax(node *n) {
    integer sum = 0, mass = 0;
    for (side s = LEFT; s <= DOWN; s++) {
        if (n->link[s]) {
            sum += n->link[s]->mass * n->link[s]->reference;
            mass += n->link[s]->mass;
        }
    }
    if (mass > 0)
        n->reference = sum / mass;
}

// Round 0 takes the parents' references. Rounds 1 to 4 relax the even and the odd cells in turn.
static void push(const level *l, integer round) {
    for (integer i = 0; i < l->columns * l->rows; i++) {
        for (node *n = l->cells[i].nodes; n; n = n->next) {
            if (!has_mass(n) || !n->guessed || is_root(n))
                continue;
            if (round == 0)
                n->reference = n->parent->reference;
            else if ((i % l->columns + i / l->columns) % 2 != round % 2)
                relax(n);
        }
    }
}

static integer box(const pyramid *p, const integer *values, position at, side back) {
    position a = next_to(at, back), b = next_to(at, opposite(back));
    integer width = p->frame->width, own = values[at.y * width + at.x];
    if (!is_open(p, at, back) || !is_open(p, at, opposite(back)) || !valid_pixel(p, a) ||
        !valid_pixel(p, b))
        return own;
    return (values[a.y * width + a.x] + own + values[b.y * width + b.x]) / 3;
}

void make_warped_reference(pyramid *p, const plane *prediction, const region_map *predicted,
                           integer *pixels) {
    start_pixels(p, prediction, predicted);
    for (integer k = 1; k <= p->top; k++)
        for (integer i = 0; i < p->levels[k].columns * p->levels[k].rows; i++)
            for (node *n = p->levels[k].cells[i].nodes; n; n = n->next)
                pull(n);
    for (integer k = p->top - 1; k >= 0; k--)
        for (integer round = 0; round <= 4; round++)
            push(&p->levels[k], round);

    integer width = p->frame->width, count = width * p->frame->height, half = shl(1, p->shift) / 2;
    integer *across = ALLOCATE(integer, count);
    for (integer i = 0; i < count; i++) {
        const node *n = valid_pixel(p, (position){i % width, i / width});
        pixels[i] = n ? n->reference : 0;
    }
    for (integer i = 0; i < count; i++)
        across[i] = box(p, pixels, (position){i % width, i / width}, LEFT);
    for (integer i = width; i < count - width; i++)
        pixels[i] +=
            clamp(box(p, across, (position){i % width, i / width}, UP) - pixels[i], -half, half);
}
