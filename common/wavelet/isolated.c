/* Codes the points that lifting cannot predict, each from a decoded point beside it. */
#include <string.h>

#include "common/wavelet/pass.h"

enum { ROW_NORM = 56, COLUMN_NORM = 72, TOP_NORM = 32 };

/* A row stray lies among all of a lattice's points, and its chain runs down. A column stray lies
 * among the even columns, which x then counts, and its chain runs to the right. */
typedef struct {
    const trc_lattice *lattice;
    bool in_row;
    int x, y;
    int32_t step;
    ptrdiff_t stored; /* its place in a transformed plane */
} stray;

typedef struct {
    trc_guess_source source; /* a chain gives one */
    int32_t values[TRC_MOST_GUESSES];
    int count;
} guesses;

static bool is_decoded(const stray *s, int dx, int dy) {
    int x = s->x + dx;
    const uint8_t *row = trc_walls_of_row(s->lattice, s->y + dy);
    uint8_t walls = s->in_row ? row[(x >> 1) + (x & 1) * s->lattice->to_odds] : row[x];
    uint8_t to_come = s->in_row ? TRC_ROW_STRAY : TRC_COLUMN_STRAY;
    return !(walls & (TRC_POINT_HOLE | (dy > 0 || (dy == 0 && dx > 0) ? to_come : 0)));
}

static bool is_linked(const stray *s, bool onward) {
    const uint8_t *even = trc_walls_of_row(s->lattice, s->y), *odd = even + s->lattice->to_odds;
    if (s->in_row)
        return !(odd[onward * s->lattice->stride + s->x / 2] & TRC_WALL_UP_ALONE);
    return !((even[s->x + onward] | odd[s->x + onward - 1]) & TRC_WALL_LEFT);
}

static void offer(guesses *g, int32_t value, int32_t step) {
    for (int i = 0; i < g->count; i++)
        if (abs(g->values[i] - value) <= 2 * step)
            return;
    g->values[g->count++] = value;
}

static void gather(guesses *g, const trc_wavelet_pass *pass, const stray *s) {
    /* Along the chain, and across it. */
    static const int AROUND[8][2] = {{-1, 0}, {1, 0}, {-1, -1}, {-1, 1},
                                     {1, -1}, {1, 1}, {0, -1},  {0, 1}};
    const int32_t *own = pass->plane + s->y * s->lattice->pitch + s->x;
    int32_t sum = 0, links = 0;
    g->count = 0;
    for (int i = 0; i < 8 && (i < 2 || !links); i++) {
        int dx = AROUND[i][s->in_row], dy = AROUND[i][!s->in_row];
        if (!is_decoded(s, dx, dy))
            continue;
        int32_t value = own[dy * s->lattice->pitch + dx];
        offer(g, value, s->step);
        if (i < 2 && is_linked(s, i)) {
            sum += value;
            links++;
        }
    }
    if (links)
        *g = (guesses){TRC_FROM_CHAIN, {sum >> (links - 1)}, 1};
    else
        offer(g, pass->strays.last_value, s->step);
}

static int32_t code_change(trc_wavelet_pass *pass, int32_t guess, int32_t target, int32_t step,
                           trc_change_odds *odds) {
    trc_wavelet_chooser *chooser = pass->chooser;
    int32_t index =
        chooser ? chooser->quantise_stray(chooser, target - guess, step, &odds->nonzero) : 0;
    if (trc_code_counted(pass->coder, index != 0, &odds->nonzero)) {
        int sign = trc_code_bit(pass->coder, index < 0, TRC_PROBABILITY_ONE / 2) ? -1 : 1;
        index = sign * trc_code_size(pass->coder, abs(index), &odds->size);
    }
    pass->strays.last_changed = index != 0;
    pass->strays.last_value = trc_liftable(guess + (int64_t)index * step);
    return pass->strays.last_value;
}

static int nearest_of(const guesses *g, int32_t target) {
    int nearest = 0;
    for (int i = 1; i < g->count; i++)
        nearest = abs(g->values[i] - target) < abs(g->values[nearest] - target) ? i : nearest;
    return nearest;
}

static void code_stray(trc_wavelet_pass *pass, const stray *s) {
    trc_stray_odds *odds = &pass->strays;
    guesses g = {.source = TRC_FROM_AROUND};
    gather(&g, pass, s);
    int32_t target = pass->chooser ? pass->chooser->targets[s->stored] : 0;
    int nearest = pass->chooser ? nearest_of(&g, target) : 0, at = 0;
    if (pass->quick->predicted) {
        /* The writer stays with its last answer unless the other is nearer by half a step. */
        int32_t past = trc_liftable(pass->quick->reference[s->stored]);
        bool leans = abs(past - target) <
                     abs(g.values[nearest] - target) + (odds->last_leaned ? s->step : -s->step) / 2;
        odds->last_leaned =
            trc_code_counted(pass->coder, leans, &odds->leans[g.source][odds->last_leaned]);
        if (odds->last_leaned)
            g = (guesses){TRC_FROM_REFERENCE, {past}, 1};
    }
    while (at + 1 < g.count &&
           trc_code_counted(pass->coder, at < nearest, &odds->later[at][g.count > 2]))
        at++;
    pass->plane[s->y * s->lattice->pitch + s->x] =
        code_change(pass, g.values[at], target, s->step,
                    &odds->changes[g.source][s->lattice->index > 0][odds->last_changed]);
}

void trc_code_strays(trc_wavelet_pass *pass, int k, int y, uint8_t kind) {
    const trc_lattice *lattice = &pass->quick->lattices.levels[k];
    bool in_row = kind == TRC_ROW_STRAY;
    stray s = {lattice, in_row, 0, y, trc_wavelet_step(pass, k, in_row ? ROW_NORM : COLUMN_NORM),
               0};
    const uint8_t *walls = trc_walls_of_row(lattice, y) + in_row * lattice->to_odds;
    for (int x = 0, count = in_row ? lattice->odds : lattice->evens; x < count; x += 8) {
        uint64_t eight;
        memcpy(&eight, walls + x, sizeof eight);
        for (eight &= kind * UINT64_C(0x0101010101010101); eight; eight &= eight - 1) {
            int at = x + __builtin_ctzll(eight) / 8;
            s.x = in_row ? 2 * at + 1 : at;
            s.stored = y * lattice->pitch + in_row * lattice->evens + at;
            code_stray(pass, &s);
        }
    }
}

void trc_code_top_point(trc_wavelet_pass *pass) {
    const trc_lattices *lattices = &pass->quick->lattices;
    pass->plane[0] = 0;
    if (!(lattices->levels[lattices->top].walls[0] & TRC_POINT_HOLE))
        pass->plane[0] =
            code_change(pass, pass->quick->predicted ? trc_liftable(pass->quick->reference[0]) : 0,
                        pass->chooser ? pass->chooser->targets[0] : 0,
                        trc_wavelet_step(pass, lattices->top, TOP_NORM),
                        &pass->strays.changes[TRC_FROM_AROUND][1][0]);
}
