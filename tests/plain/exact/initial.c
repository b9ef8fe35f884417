// A lane's initial estimate, the likely size of its error, and its buckets.
#include "tests/plain/exact/wavefront.h"

static integer rise(const lane *l, int to, int from) {
    return s32(l->at[to].rank - l->at[from].rank);
}

static integer initial_of(const lane *l) {
    const kept *at = l->at;
    integer by_row = s32(at[W].rank + l->slope_x), by_column = s32(at[N].rank + l->slope_y);
    if (at[NE].age < min(at[W].age, at[N].age))
        return at[NE].rank;
    if (at[W].age != at[N].age)
        return at[W].age < at[N].age ? by_row : by_column;
    return median(by_row, by_column, s32(at[W].rank + at[N].rank - at[NW].rank));
}

void find_initial(lane *l) {
    l->slope_x = minmod(rise(l, W, 4), rise(l, N, NW), rise(l, NE, N));
    l->slope_y = minmod(rise(l, N, 5), rise(l, W, NW), rise(l, NE, 8));
    l->initial = initial_of(l);

    l->near_error = shr(l->at[W].mean_error + l->at[NE].mean_error, 1);
    l->near_score = shr(l->at[W].score + l->at[NE].score + 1, 1);
    l->spread = shr(l->near_error, 1);
    for (int k = 0; k < 6; k++)
        l->spread += (k < 2 ? 8 : 4) * absolute(l->at[k].error);
    integer n = floor_log2(l->spread + 1);
    l->log_spread = 16 * n + (shr((l->spread + 1) * 16, n) & 15);
    l->shift = max(l->log_spread - 92, 0) >> 4;

    integer slopes = min(absolute(l->slope_x), shl(1, 24)) + min(absolute(l->slope_y), shl(1, 24));
    l->threshold = min(to_term(l, (l->spread >> 4) + 4 * slopes + 1), 2047);
}

integer to_term(const lane *l, integer d) {
    return lim(shr(s32(8 * d), l->shift), 4094);
}

integer extrapolated_tap(const lane *l, integer k, integer origin) {
    return s32(l->at[k].rank - l->slope_x * tap_places[k].dx - l->slope_y * tap_places[k].dy -
               origin);
}
