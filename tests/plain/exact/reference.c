// The prediction as ranks, which are the reference of the large size.
#include "tests/plain/exact/neural.h"

static const displacement places[REFERENCE_TERMS] = {{0, 0},   {-1, 0}, {0, -1}, {1, -1},
                                                     {-1, -1}, {1, 0},  {0, 1},  {1, 1}};

integer *rank_prediction(const exact_part *part) {
    const plane *p = part->prediction;
    integer pixels = p->width * p->height, rank = 0;
    integer *reference = ALLOCATE(integer, pixels);
    for (integer i = 0; i < pixels; i++) {
        if (!p->hole[i])
            rank = nearest_rank(&part->levels, p->sample[i]);
        reference[i] = rank;
    }
    return reference;
}

integer reference_rank_at(const neural *m, const lane *l, integer k) {
    const plane *p = m->part->frame;
    integer x = clamp(l->x + places[k].dx, 0, p->width - 1);
    integer y = clamp(l->y + places[k].dy, 0, p->height - 1);
    return m->reference[y * p->width + x];
}

integer reference_term(const neural *m, const lane *l, integer k) {
    if (!m->reference)
        return 0;
    if (k == 0)
        return to_term(l, reference_rank_at(m, l, 0) - l->initial);
    return to_term(l, reference_rank_at(m, l, k) - reference_rank_at(m, l, 0) -
                          l->slope_x * places[k].dx - l->slope_y * places[k].dy);
}
