// How rough and how curved the prediction is, for coding a residual.
#include "tests/plain/exact/neural.h"

integer activity_at(const neural *m, const lane *l) {
    static const displacement sides[4] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    const plane *p = m->part->prediction;
    if (!m->part->residual)
        return 0;
    if (!is_valid(p, l->x, l->y))
        return 7;
    integer drop[4], laplacian = 0, rough = 0;
    for (int k = 0; k < 4; k++) {
        integer x = clamp(l->x + sides[k].dx, 0, p->width - 1);
        integer y = clamp(l->y + sides[k].dy, 0, p->height - 1);
        if (!is_valid(p, x, y))
            return 7;
        drop[k] = sample_at(p, l->x, l->y) - sample_at(p, x, y);
        laplacian += drop[k];
        rough += absolute(drop[k]);
    }
    rough += 2 * absolute(drop[0] + drop[1]) + 2 * absolute(drop[2] + drop[3]);
    integer s = floor_log2(level_of(&m->part->levels, 1) - level_of(&m->part->levels, 0));
    integer curve = shr(4 * absolute(laplacian), s) == 0 ? 0 : laplacian > 0 ? 8 : 16;
    return clamp(floor_log2(shr(8 * rough, s) | 1) - 2, 0, 6) + curve;
}
