// The five rounds of bins that find the pending lanes' ranks.
#include "tests/plain/exact/neural.h"

// What is known of a lane so far. `first` and `repeat` are offsets.
typedef struct {
    lane_pass *lane_pass;
    bool left, in_centre;
    integer first, repeat;
} lane_progress;

static bool read_bin(neural *m, lane_pass *a, integer q) {
    return read_bin_with(m, a, q, bin_probability(m, a, q));
}

static integer half_bucket(const lane *l) {
    return shl(1, l->shift) >> 1;
}

static integer offset_of(const lane_pass *a, integer rank) {
    return u32(flip(a, rank - a->lane->centre) + half_bucket(a->lane));
}

static void set_rank(neural *m, lane_progress *in, integer offset) {
    lane *l = in->lane_pass->lane;
    l->rank = s32(l->centre + flip(in->lane_pass, offset - half_bucket(l)));
    mark_in_palette(m, l);
    in->left = false;
}

// The tiny size's probability was found before any lane of the round was read.
static void read_zero(neural *m, lane_progress *in, integer tiny_p) {
    lane_pass *a = in->lane_pass;
    lane *l = a->lane;
    if (a->exception && l->shift == 0 && l->centre == l->at[W].rank)
        return;
    in->in_centre = m->size == TINY ? read_bin_with(m, a, 0, tiny_p) : read_bin(m, a, 0);
    if (in->in_centre && l->shift == 0) {
        l->rank = l->centre;
        in->left = false;
    }
}

static void read_second(neural *m, lane_progress *in) {
    lane_pass *a = in->lane_pass;
    a->switched = !a->is_second && !in->in_centre && a->second != 0 && read_bin(m, a, 1);
    in->left = !a->switched;
}

static void read_bucket(neural *m, lane_progress *in) {
    if (in->in_centre)
        return;
    lane_pass *a = in->lane_pass;
    integer shift = a->lane->shift, n = 1;
    bool negative = read_bin(m, a, 2);
    while (n <= 6 && read_bin(m, a, 3 + 6 * negative + n))
        n++;
    if (n == 7)
        n += read_number(&m->part->message,
                         &m->escapes[a->is_second ? 2 : a->second != 0][shift > 0][negative]);
    in->first = u32(shl(negative ? -n : n, shift));
    if (shift == 0)
        set_rank(m, in, in->first);
}

static void read_repeat(neural *m, lane_progress *in) {
    lane_pass *a = in->lane_pass;
    integer bucket = shl(1, a->lane->shift);
    in->repeat = u32(offset_of(a, a->lane->at[W].rank) - in->first);
    if (in->repeat >= bucket)
        in->repeat = u32(offset_of(a, a->lane->at[N].rank) - in->first);
    if (in->repeat < bucket && read_bin(m, a, 3))
        set_rank(m, in, in->first + in->repeat);
}

static integer common_zero_bits(const lane *l) {
    integer all = shl(1, l->shift), z = 0;
    for (int k = 0; k < 6; k++)
        all |= l->at[k].rank;
    while (!(all & shl(1, z)))
        z++;
    return z;
}

static void read_position(neural *m, lane_progress *in) {
    const lane *l = in->lane_pass->lane;
    message *source = &m->part->message;
    integer last = shl(1, l->shift) - 1, z = common_zero_bits(l), position;
    if (z > 0 && l->shift >= 4 && adaptive(source, &m->on_grid[z], 500)) {
        integer low = (offset_of(in->lane_pass, 0) - in->first) & (shl(1, z) - 1);
        position = uniform(source, last >> z) << z | low;
    } else {
        position = uniform(source, last - (in->repeat <= last));
        position += position >= in->repeat;
    }
    set_rank(m, in, in->first + position);
}

void read_bins(neural *m, lane_pass passes[LANES]) {
    static void (*const later_rounds[4])(neural *, lane_progress *) = {read_second, read_bucket,
                                                                       read_repeat, read_position};
    lane_progress progress[LANES];
    integer tiny_p[LANES] = {0};
    for (int i = 0; i < LANES; i++) {
        progress[i] = (lane_progress){.lane_pass = &passes[i], .left = passes[i].pending};
        if (m->size == TINY && passes[i].pending)
            tiny_p[i] = bin_probability(m, &passes[i], 0);
    }
    for (int i = 0; i < LANES; i++)
        if (progress[i].left)
            read_zero(m, &progress[i], tiny_p[i]);
    for (int round = 0; round < 4; round++)
        for (int i = 0; i < LANES; i++)
            if (progress[i].left)
                later_rounds[round](m, &progress[i]);
}
