// Which ranks were lately used in each group of columns.
#include "tests/plain/exact/neural.h"

// A mark reaches one group beyond the plane on either side.
static integer entry_count(const neural *m) {
    return (m->part->frame->width / 16 + 3) * PALETTE_SIZE;
}

static integer *group_at(const neural *m, integer group) {
    return &m->palette[(group + 1) * PALETTE_SIZE];
}

void start_palette(neural *m) {
    m->palette = ALLOCATE(integer, entry_count(m));
}

void fade_palette(neural *m) {
    for (integer i = 0; i < entry_count(m); i++)
        m->palette[i] /= 2;
}

void mark_in_palette(neural *m, const lane *l) {
    for (int side = 0; side < 2; side++) {
        integer *entry = &group_at(m, shr(l->x - 8, 4) + side)[l->rank & 511];
        *entry += (255 - *entry) >> 2;
    }
}

integer palette_entry(const neural *m, const lane_pass *a, integer d) {
    const lane *l = a->lane;
    integer i = (l->centre & 511) + flip(a, d);
    return l->shift > 0 || i < 0 || i >= PALETTE_SIZE ? 0 : group_at(m, l->x >> 4)[i];
}

integer nearby_entry(const neural *m, const lane_pass *a, integer n) {
    static const integer distances[16] = {1, 2, 3, 4, -1, -2, -3, -4, 5, 6, 7, 8, -5, -6, -7, -8};
    return palette_entry(m, a, distances[n]);
}
