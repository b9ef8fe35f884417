/* Codes the isolated samples, which lifting cannot predict, each from a decoded point beside it. */
#include "common/dsp/scan.h"
#include "common/entropy/meter.h"
#include "common/wavelet/coefficients.h"

enum { ROW_NORM = 56, COLUMN_NORM = 72, TOP_NORM = 32 };
enum { FROM_LINE, FROM_AROUND, FROM_REFERENCE }; /* the source of a prediction */

/* Isolated samples mostly lie on a thin line. For one that is isolated in its row, x counts all the
 * lattice's points and the line runs down. For one that is isolated in its column, x counts the
 * even columns and the line runs to the right. */
typedef struct {
    const trc_lattice *lattice;
    bool in_row;
    int x, y;
    int32_t step;
    ptrdiff_t stored; /* its place in a transformed plane */
} isolated;

typedef struct {
    int source;
    int32_t values[TRC_MAX_CANDIDATES];
    int count;
} candidates;

static bool is_decoded(const isolated *s, int dx, int dy) {
    int x = s->x + dx;
    const uint8_t *row = trc_flags_of_row(s->lattice, s->y + dy);
    uint8_t flags = s->in_row ? row[(x >> 1) + (x & 1) * s->lattice->to_odds] : row[x];
    uint8_t to_come = s->in_row ? TRC_ROW_ISOLATED : TRC_COLUMN_ISOLATED;
    return !(flags & (TRC_POINT_HOLE | (dy > 0 || (dy == 0 && dx > 0) ? to_come : 0)));
}

static bool is_linked(const isolated *s, bool onward) {
    const uint8_t *even = trc_flags_of_row(s->lattice, s->y), *odd = even + s->lattice->to_odds;
    if (s->in_row)
        return !(odd[onward * s->lattice->stride + s->x / 2] & TRC_UNLINKED_UP);
    return !((even[s->x + onward] | odd[s->x + onward - 1]) & TRC_CLOSED_LEFT);
}

static void add_candidate(candidates *list, int32_t value, int32_t step) {
    for (int i = 0; i < list->count; i++)
        if (abs(list->values[i] - value) <= 2 * step)
            return;
    list->values[list->count++] = value;
}

static void gather(candidates *list, const trc_wavelet_pass *pass, const isolated *s,
                   int32_t last_value) {
    /* Offsets along the line, and across it. */
    static const int AROUND[8][2] = {{-1, 0}, {1, 0}, {-1, -1}, {-1, 1},
                                     {1, -1}, {1, 1}, {0, -1},  {0, 1}};
    const int32_t *own = pass->plane + s->y * s->lattice->pitch + s->x;
    int32_t sum = 0, links = 0;
    list->count = 0;
    for (int i = 0; i < 8 && (i < 2 || !links); i++) {
        int dx = AROUND[i][s->in_row], dy = AROUND[i][!s->in_row];
        if (!is_decoded(s, dx, dy))
            continue;
        int32_t value = own[dy * s->lattice->pitch + dx];
        add_candidate(list, value, s->step);
        if (i < 2 && is_linked(s, i)) {
            sum += value;
            links++;
        }
    }
    if (links)
        *list = (candidates){FROM_LINE, {sum >> (links - 1)}, 1};
    else
        add_candidate(list, last_value, s->step);
}

/* Codes the quantised error of a prediction, and returns the decoded value. */
static int32_t code_error(const trc_wavelet_pass *pass, trc_isolated_contexts *contexts, int source,
                          bool coarse, int32_t prediction, int32_t target, int32_t step) {
    trc_wavelet_chooser *chooser = pass->chooser;
    bool last = contexts->last_nonzero;
    trc_bit_model *nonzero = &contexts->nonzero[source][coarse][last];
    int32_t index =
        chooser ? chooser->quantise_isolated(chooser, target - prediction, step, nonzero) : 0;
    if (trc_code_wavelet_bin(pass->coder, index != 0, nonzero)) {
        int sign = trc_code_bit(pass->coder, index < 0, TRC_PROBABILITY_ONE / 2) ? -1 : 1;
        index = sign * trc_code_magnitude(pass->coder, abs(index),
                                          &contexts->magnitudes[source][coarse][last]);
    }
    contexts->last_nonzero = index != 0;
    contexts->last_value = trc_lifting_clamp(prediction + (int64_t)index * step);
    return contexts->last_value;
}

static void code_sample(const trc_wavelet_pass *pass, trc_isolated_contexts *contexts,
                        const isolated *s) {
    candidates list = {.source = FROM_AROUND};
    gather(&list, pass, s, contexts->last_value);
    int32_t target = pass->chooser ? pass->chooser->targets[s->stored] : 0;
    int nearest = 0, at = 0;
    for (int i = 1; pass->chooser && i < list.count; i++)
        nearest = abs(list.values[i] - target) < abs(list.values[nearest] - target) ? i : nearest;
    if (pass->wavelet->reference) {
        /* The writer repeats its last choice unless the other is nearer by half a step. */
        int32_t past = trc_lifting_clamp(pass->wavelet->reference[s->stored]);
        bool last = contexts->last_inter;
        bool inter = abs(past - target) <
                     abs(list.values[nearest] - target) + (last ? s->step : -s->step) / 2;
        contexts->last_inter =
            trc_code_wavelet_bin(pass->coder, inter, &contexts->inter[list.source][last]);
        if (contexts->last_inter)
            list = (candidates){FROM_REFERENCE, {past}, 1};
    }
    while (at + 1 < list.count &&
           trc_code_wavelet_bin(pass->coder, at < nearest, &contexts->later[at][list.count > 2]))
        at++;
    pass->plane[s->y * s->lattice->pitch + s->x] = code_error(
        pass, contexts, list.source, s->lattice->k > 0, list.values[at], target, s->step);
}

void trc_code_isolated(const trc_wavelet_pass *pass, trc_isolated_contexts *contexts, int k, int y,
                       uint8_t kind) {
    const trc_lattice *lattice = &pass->wavelet->lattices[k];
    bool in_row = kind == TRC_ROW_ISOLATED;
    int32_t step = trc_wavelet_step(pass, k, in_row ? ROW_NORM : COLUMN_NORM);
    const uint8_t *flags = trc_flags_of_row(lattice, y) + in_row * lattice->to_odds;
    /* The margin has no isolated samples, so the scan may run on to a whole word. */
    int end = ((in_row ? lattice->odds : lattice->evens) + 7) / 8 * 8;
    for (int x = 0; (x = (int)trc_scan(flags, x, end, kind)) < end; x++) {
        ptrdiff_t stored = y * lattice->pitch + in_row * lattice->evens + x;
        code_sample(pass, contexts,
                    &(isolated){lattice, in_row, in_row ? 2 * x + 1 : x, y, step, stored});
        trc_charge(pass->coder, (2 * x + in_row) << k, y << k, 1, 1);
    }
}

void trc_code_top_point(const trc_wavelet_pass *pass, trc_isolated_contexts *contexts) {
    const trc_wavelet *wavelet = pass->wavelet;
    int32_t prediction = wavelet->reference ? trc_lifting_clamp(wavelet->reference[0]) : 0;
    pass->plane[0] = 0;
    if (!(wavelet->lattices[wavelet->top].flags[0] & TRC_POINT_HOLE))
        pass->plane[0] = code_error(pass, contexts, FROM_AROUND, true, prediction,
                                    pass->chooser ? pass->chooser->targets[0] : 0,
                                    trc_wavelet_step(pass, wavelet->top, TOP_NORM));
}
