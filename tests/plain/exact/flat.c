// Lanes whose neighbours are all alike, and the exceptions among them.
#include "tests/plain/exact/neural.h"

void start_flat_models(flat_models *models) {
    for (int rough = 0; rough < 8; rough++)
        for (int error_class = 0; error_class < 4; error_class++)
            models->single[rough][error_class] = (rare_model){shl(1, 23), 128};
    for (int i = 0; i < 2; i++) {
        models->group[0][i] = models->group[1][i] = (rare_model){shl(1, 25), 32};
        models->member[0][i] = (rare_model){shl(1, 29), 16};
        models->member[1][i] = (rare_model){shl(1, 26), 16};
    }
    models->recent = 0;
}

static bool rare(neural *m, rare_model *r) {
    bool b = bit(&m->part->message, r->probability >> 16 | 1);
    integer s = floor_log2(r->count);
    r->probability += (b ? shr(UINT32_MAX, s) : 0) - shr(r->probability, s);
    if (r->count < 8192)
        r->count++;
    return b;
}

static bool is_flat(const neural *m, const lane *l) {
    for (integer k = 1; k < m->shape->flat; k++)
        if (u16(l->at[k].rank) != u16(l->at[0].rank))
            return false;
    return l->valid && l->at[W].age == 0 && l->at[N].age == 0;
}

static integer error_class_of(const lane *l) {
    return (l->near_error > 0) + (l->near_error > 2) + (l->near_error > 6);
}

static integer rough_of(const neural *m, const lane *l) {
    return activity_at(m, l) & 7;
}

static void decode_skip_group(neural *m, const lane lanes[LANES], const bool skippable[LANES],
                              integer count, bool exception[LANES]) {
    flat_models *models = &m->flat;
    bool any = rare(m, &models->group[count > 12][models->recent > 0]), found = false;
    models->recent = any ? 32 : max(models->recent - 1, 0);
    for (int i = 0; any && i < LANES; i++) {
        if (!skippable[i])
            continue;
        bool last = --count == 0;
        exception[i] = (last && !found) || rare(m, &models->member[found][rough_of(m, &lanes[i])]);
        found |= exception[i];
    }
}

void decode_flat_lanes(neural *m, const lane lanes[LANES], bool flat[LANES],
                       bool exception[LANES]) {
    bool skippable[LANES];
    integer count = 0;
    for (int i = 0; i < LANES; i++) {
        flat[i] = is_flat(m, &lanes[i]);
        skippable[i] = flat[i] && error_class_of(&lanes[i]) == 0 && rough_of(m, &lanes[i]) < 2;
        count += skippable[i];
        exception[i] = false;
    }
    bool grouped = count >= 6;
    if (grouped)
        decode_skip_group(m, lanes, skippable, count, exception);
    for (int i = 0; i < LANES; i++)
        if (flat[i] && !(grouped && skippable[i]))
            exception[i] =
                rare(m, &m->flat.single[rough_of(m, &lanes[i])][error_class_of(&lanes[i])]);
}
