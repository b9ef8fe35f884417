// The keys that choose a lane's biases.
#include "tests/plain/exact/neural.h"

static integer hash(integer h, integer v) {
    return u16(h * 0x4C47 + v);
}

static integer pattern(const lane_pass *a, integer h, int from, int to) {
    for (int k = from; k <= to; k++)
        h = hash(h, lim(shr(centred_term(a, k), 3), k < 4 ? 4 : 2));
    return h;
}

static integer raw_tap(const lane *l, int k) {
    return lim(s16(l->at[k].rank - l->centre), 6);
}

static integer equal_pair_bits(const lane *l) {
    integer equal_pairs = 0;
    for (int n = 0; n < 8; n++)
        equal_pairs = 2 * equal_pairs + pair_equal(l, n);
    return equal_pairs;
}

static integer entry_bits(const neural *m, const lane_pass *a) {
    integer u = 0;
    for (int n = 0; n < 8; n++)
        u = 2 * u + (nearby_entry(m, a, n) >= 32);
    return u;
}

static integer steps_key(const lane *l) {
    static const int pairs[5][2] = {{0, 3}, {4, 7}, {1, 5}, {2, 8}, {3, 9}};
    integer h = 0;
    for (int n = 0; n < 5; n++)
        h = hash(h, lim(s16(l->at[pairs[n][0]].rank - l->at[pairs[n][1]].rank), 3));
    return hash(h, raw_tap(l, N));
}

static integer reference_key(const neural *m, const lane *l) {
    if (!m->reference)
        return 0;
    integer o = reference_rank_at(m, l, 0) - l->centre, key = lim(shr(s32(o), l->shift), 3);
    for (int k = 0; k < 3; k++)
        key = 7 * key +
              lim(shr(s32(o + l->at[k].rank - reference_rank_at(m, l, k + 1)), l->shift), 2);
    return key;
}

void find_bias_contexts(const neural *m, lane_pass *a) {
    const lane *l = a->lane;
    bool residual = m->part->residual;
    integer near = pattern(a, 0, 0, 3), wider = pattern(a, near, 4, 9);
    integer beside = 16 * raw_tap(l, N) + raw_tap(l, W);
    integer zeros = (l->term[0] == 0) + 2 * (l->term[1] == 0);
    integer activity_key = residual ? hash(l->centre, 4 * activity_at(m, l) + zeros) : 0;
    const integer keys[MAX_BIASES] = {
        [0] = wider,
        [1] = residual ? activity_key : equal_pair_bits(l) + 256 * beside,
        [2] = steps_key(l),
        [3] = hash(near + activity_key, shr(lim(l->fraction, 1024), 5)),
        [4] = hash(entry_bits(m, a), beside),
        [5] = hash(hash(pattern(a, wider, 10, 17), l->slope_x), l->slope_y),
        [6] = hash(l->x, zeros),
        [7] = reference_key(m, l),
    };
    integer state = 8 * min(l->shift, 2) + 2 * a->is_second + a->flipped;
    for (integer k = 0; k < m->shape->bias_count; k++)
        a->context[k] = u16((keys[k] + state * 0xF491) * 0x9E37) >> (16 - m->shape->context_bits);
}
