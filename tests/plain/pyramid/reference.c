// Fits the prediction to this frame's shape ("The reference").
#include "tests/plain/pyramid/parts.h"

enum { UNKNOWN = -1 };

typedef struct {
    const pyramid *pyramid;
    const region_map *predicted_regions;
    integer *pixels; // their references
} draft;

static integer *reference(draft d, position p) {
    return &d.pixels[p.y * d.pyramid->frame->width + p.x];
}

static bool is_open(draft d, position p, side s) {
    return is_valid(d.pyramid->frame, p.x, p.y) && !is_closed(d.pyramid, p, s);
}

static integer to_closed(draft d, position p, side s) {
    for (integer n = 1; n <= 4; n++) {
        if (!is_open(d, p, s))
            return n;
        if (has_crack_on(d.predicted_regions, p, s))
            return 0;
        p = next_to(p, s);
    }
    return 0;
}

static void extend(draft d, position p, side s, integer n) {
    integer known = *reference(d, p);
    if (known == UNKNOWN)
        return;
    position q = next_to(p, opposite(s));
    integer slope = 0;
    if (is_open(d, p, opposite(s)) && !has_crack_on(d.predicted_regions, p, opposite(s)) &&
        *reference(d, q) != UNKNOWN)
        slope = known - *reference(d, q);
    for (integer i = 1; i <= n; i++) {
        p = next_to(p, s);
        *reference(d, p) = clamp(known + i * slope, d.pyramid->low, d.pyramid->high);
    }
}

static void move_crack(draft d, position p, side back) {
    if (!is_open(d, p, back) || !has_crack_on(d.predicted_regions, p, back))
        return;
    side on = opposite(back);
    position o = next_to(p, back);
    integer ahead = to_closed(d, p, on), behind = to_closed(d, o, back);
    if (ahead > 0 && (behind == 0 || ahead <= behind))
        extend(d, o, on, ahead);
    else
        extend(d, p, back, behind);
}

static void copy_from(draft d, position p, side s) {
    if (*reference(d, p) == UNKNOWN && is_open(d, p, s))
        *reference(d, p) = *reference(d, next_to(p, s));
}

static void fill_unknown(draft d) {
    integer width = d.pyramid->frame->width, count = width * d.pyramid->frame->height;
    for (integer i = 0; i < count; i++) {
        copy_from(d, (position){i % width, i / width}, LEFT);
        copy_from(d, (position){i % width, i / width}, UP);
    }
    integer last = d.pyramid->low;
    for (integer i = count - 1; i >= 0; i--) {
        copy_from(d, (position){i % width, i / width}, RIGHT);
        copy_from(d, (position){i % width, i / width}, DOWN);
        if (d.pixels[i] == UNKNOWN)
            d.pixels[i] = last;
        last = d.pixels[i];
    }
}

static void align(draft d, const plane *prediction) {
    const pyramid *p = d.pyramid;
    integer width = p->frame->width, count = width * p->frame->height;
    for (integer i = 0; i < count; i++) {
        integer sample = clamp(prediction->sample[i], p->frame->lowest, p->frame->highest);
        d.pixels[i] = prediction->hole[i] ? UNKNOWN : shl(sample, p->shift);
    }
    if (d.predicted_regions) {
        for (integer i = 0; i < count; i++) {
            move_crack(d, (position){i % width, i / width}, LEFT);
            move_crack(d, (position){i % width, i / width}, UP);
        }
    }
    fill_unknown(d);
}

void make_reference(pyramid *p, const plane *prediction, const region_map *predicted_regions) {
    draft d = {p, predicted_regions, ALLOCATE(integer, (p->frame->width * p->frame->height))};
    p->warped = predicted_regions && predicted_regions->unseen;
    if (p->warped)
        make_warped_reference(p, prediction, predicted_regions, d.pixels);
    else
        align(d, prediction);

    for (integer k = 0; k <= p->top; k++) {
        const level *l = &p->levels[k];
        for (integer i = 0; i < l->columns * l->rows; i++)
            for (node *n = l->cells[i].nodes; n; n = n->next)
                if (has_mass(n))
                    n->reference = k == 0 ? d.pixels[i] : mean(n, REFERENCE);
    }
}
