// The centre: the initial estimate, corrected by the regression where that scores well.
#include "tests/plain/exact/wavefront.h"

integer thresholded(const lane *l, integer term) {
    return absolute(term) > l->threshold ? 0 : term;
}

void find_terms(lane *l) {
    for (int k = 0; k < TAPS; k++) {
        integer d = extrapolated_tap(l, k, l->initial);
        l->term[k] = l->shift > 3 ? to_term(l, d) : lim(s16(d), 2047) * (8 >> l->shift);
    }
    for (int j = 0; j < MAX_TERMS; j++)
        l->regressor[j] = thresholded(l, l->term[j]);
}

void find_centre(lane *l, const regression *r) {
    integer sum = regression_sum(r, l);
    integer up = max(l->shift - 3, 0), down = max(3 - l->shift, 0);
    integer whole = shr(sum + shl(1, 11 + down), 12 + down);
    l->fitted = s32(l->initial + shl(whole, up));
    bool use_fit = l->near_score > (l->shift > 0 ? 0 : 500);
    l->centre = use_fit ? l->fitted : l->initial;
    l->correction = use_fit ? shl(whole, down) : 0;
    l->fraction = shr(sum - shl(l->correction, 12), 7);
}
