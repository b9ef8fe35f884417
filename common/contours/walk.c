/* Follows a contour, and codes the cracks that leave each corner as up to three bins. A network
 * gives their probabilities, and context biases adapt those to the frame. */
#include "common/contours/walk.h"

#include <stdlib.h>

#include "common/dsp/minmax.h"
#include "common/entropy/meter.h"
#include "common/motion/flags.h"

enum { WINDOW_CORNERS = 70, ORIENTATIONS = 2 * TRC_HEADINGS };

/* Tables that rotate and mirror the window for one heading and last turn: where its corners lie,
 * and the four inputs for each value of a corner's field. */
typedef struct {
    int32_t offsets[WINDOW_CORNERS];
    int16_t cracks[16][TRC_HEADINGS], pixels[16][TRC_HEADINGS];
} orientation;

/* A crack that has been coded, and whose far corner is yet to be visited. */
typedef struct {
    int32_t x, y;
    uint8_t heading;
    bool hole_on_right;
} branch;

enum {
    FORK_MEMORY = 12, /* moves after a fork in which the history may mislead */
    BIAS_CONTEXTS = 1 << 11,
    BIAS_TABLES = 2
};

/* The rates of events at the message's corners so far, in 65536ths. */
typedef struct {
    int32_t turns, ragged, forks, predicted, recently_predicted;
    uint32_t visits;
} statistics;

struct trc_walker {
    orientation orientations[ORIENTATIONS];

    /* Adapted over the message. */
    statistics stats;
    int16_t biases[BIAS_TABLES][BIAS_CONTEXTS][TRC_WALK_BINS + 1]; /* added to log-odds */

    /* The current contour. */
    trc_history history;
    int x, y, start_x, start_y;
    uint16_t *corner;
    bool hole_on_right, began_inside;
    int since_fork;
    int branch_count;
    branch branches[TRC_MAX_BRANCHES];
};

enum { ONE = TRC_NETWORK_ONE };
enum { CRACK_CORNERS = 21, PREDICTED_CORNERS = 12, HOLE_CORNERS = 9, SETTLED_CORNERS = 5 };
enum { WARPED_CORNERS = 23 };

/* The network's window, as (ahead, aside) from the current corner. A corner holds four cracks and
 * four pixels, so half of the corners give all the cracks, and a quarter all the pixels. */
/* clang-format off */
static const int8_t WINDOW[WINDOW_CORNERS][2] = {
    /* Coded cracks. */
    {-2, -3}, {-2, -1}, {-2, 1}, {-2, 3}, {-1, -2}, {-1, 0}, {-1, 2},
    {0, -3}, {0, -1}, {0, 1}, {0, 3}, {1, -4}, {1, -2}, {1, 0}, {1, 2}, {1, 4},
    {2, -3}, {2, -1}, {2, 1}, {2, 3}, {3, 0},
    /* Predicted cracks. */
    {-2, -1}, {-2, 1}, {-1, -2}, {-1, 0}, {-1, 2}, {0, -1}, {0, 1},
    {1, -2}, {1, 0}, {1, 2}, {2, -1}, {2, 1},
    /* Holes. */
    {0, -2}, {0, 0}, {0, 2}, {2, -2}, {2, 0}, {2, 2}, {4, -2}, {4, 0}, {4, 2},
    /* Settled corners. */
    {1, -1}, {1, 1}, {2, 0}, {0, -2}, {0, 2},
    /* Further predicted cracks, if they are from another view. */
    {-4, -1}, {-4, 1}, {-3, -2}, {-3, 0}, {-3, 2}, {-2, -3}, {-2, 3}, {-1, -4}, {-1, 4},
    {0, -3}, {0, 3}, {1, -4}, {1, 4}, {2, -3}, {2, 3}, {3, -2}, {3, 0}, {3, 2},
    {4, -3}, {4, -1}, {4, 1}, {4, 3}, {5, 0}};
/* clang-format on */

static void set_orientation(orientation *p, const trc_corners *corners, int heading,
                            int last_turn) {
    for (int i = 0; i < WINDOW_CORNERS; i++)
        p->offsets[i] = (int32_t)(WINDOW[i][0] * corners->steps[heading] +
                                  WINDOW[i][1] * corners->steps[(heading + last_turn) & 3]);
    for (int field = 0; field < 16; field++)
        for (int way = 0; way < TRC_HEADINGS; way++) {
            int crack = (heading + last_turn * way) & 3, pixel = (crack - (last_turn < 0)) & 3;
            p->cracks[field][way] = (int16_t)((field >> crack & 1) * ONE);
            p->pixels[field][way] = (int16_t)((field >> pixel & 1) * ONE);
        }
}

trc_walker *trc_walker_create(const trc_corners *corners) {
    trc_walker *w = malloc(sizeof *w);
    for (int i = 0; w && i < ORIENTATIONS; i++)
        set_orientation(&w->orientations[i], corners, i / 2, i % 2 ? 1 : -1);
    return w;
}

void trc_walker_reset(trc_walker *walker) {
    memset(walker->biases, 0, sizeof walker->biases);
    walker->stats = (statistics){0};
}

static int16_t *window_features(const trc_walker *w, int16_t *restrict inputs) {
    const orientation *p = &w->orientations[2 * w->history.heading + (w->history.last_turn > 0)];
    const uint16_t *corner = w->corner;
    const int32_t *offset = p->offsets;
#pragma GCC unroll 32
    for (int i = 0; i < CRACK_CORNERS; i++, inputs += TRC_HEADINGS)
        memcpy(inputs, p->cracks[corner[*offset++] & 15], sizeof *p->cracks);
#pragma GCC unroll 32
    for (int i = 0; i < PREDICTED_CORNERS; i++, inputs += TRC_HEADINGS)
        memcpy(inputs, p->cracks[corner[*offset++] >> TRC_CORNER_PREDICTED_SHIFT & 15],
               sizeof *p->cracks);
#pragma GCC unroll 32
    for (int i = 0; i < HOLE_CORNERS; i++, inputs += TRC_HEADINGS)
        memcpy(inputs, p->pixels[corner[*offset++] >> TRC_CORNER_HOLES_SHIFT & 15],
               sizeof *p->pixels);
#pragma GCC unroll 32
    for (int i = 0; i < SETTLED_CORNERS; i++)
        *inputs++ = corner[*offset++] & TRC_CORNER_SETTLED ? ONE : 0;
    return inputs;
}

/* The direction and distance to the contour's start, to which a loop must return. */
static int16_t *start_features(const trc_walker *w, int16_t *inputs) {
    int x = w->start_x - w->x, y = w->start_y - w->y, distance = abs(x) + abs(y);
    for (int way = TRC_WAY_STRAIGHT; way <= TRC_WAY_SAME_TURN; way++) {
        int heading = trc_history_heading(&w->history, way);
        int along = x * trc_heading_x(heading) + y * trc_heading_y(heading);
        *inputs++ = (int16_t)(along * 2 * ONE / (distance + 2));
        *inputs++ = (int16_t)(along == 0 ? ONE : 0);
    }
    *inputs++ = (int16_t)(2 * trc_log_input((uint32_t)distance));
    return inputs;
}

static void features(const trc_walker *w, const trc_trace_job *job, unsigned open,
                     int16_t inputs[TRC_WALK_INPUTS]) {
    trc_history_kernels_for(job->corners->simd)->features(&w->history, inputs);
    inputs = start_features(w, window_features(w, inputs + TRC_HISTORY_INPUTS));
    for (int i = 0; i < TRC_WAYS; i++)
        *inputs++ = open >> trc_history_way(&w->history, i) & 1 ? 0 : ONE;
    *inputs++ = (int16_t)(w->stats.turns >> 7);
    *inputs++ = (int16_t)(w->stats.ragged >> 5);
    *inputs++ = (int16_t)(trc_log_input((uint32_t)w->stats.forks >> 6));
    *inputs++ = trc_log_input(w->stats.visits < 1000 ? w->stats.visits : 1000);
    *inputs++ = (int16_t)(w->stats.predicted >> 7);
    *inputs++ = (int16_t)(w->stats.recently_predicted >> 7);
    *inputs++ = (int16_t)(job->predicted * ONE);
    *inputs++ = (int16_t)((FORK_MEMORY - w->since_fork) * ONE / 8);
    *inputs++ = (int16_t)(w->history.length ? 0 : ONE);
    *inputs++ = (int16_t)(job->outline && w->hole_on_right == (w->history.last_turn > 0) ? ONE : 0);
    *inputs = (int16_t)(w->began_inside * ONE);
}

static void warped_features(const trc_walker *w, const trc_trace_job *job, int16_t *inputs) {
    enum { UNSEEN_DISTANCE = 4 }; /* pixels */
    const trc_history *history = &w->history;
    const orientation *p = &w->orientations[2 * history->heading + (history->last_turn > 0)];
    for (int i = WINDOW_CORNERS - WARPED_CORNERS; i < WINDOW_CORNERS; i++, inputs += TRC_HEADINGS)
        memcpy(inputs, p->cracks[w->corner[p->offsets[i]] >> TRC_CORNER_PREDICTED_SHIFT & 15],
               sizeof *p->cracks);
    int width = job->corners->width, height = job->corners->height;
    for (int way = 0; way < TRC_HEADINGS; way++) {
        int heading = trc_history_heading(history, way);
        int64_t x = trc_clamp(w->x + UNSEEN_DISTANCE * trc_heading_x(heading), 0, width - 1),
                y = trc_clamp(w->y + UNSEEN_DISTANCE * trc_heading_y(heading), 0, height - 1);
        inputs[way] = job->warped[y * width + x] & TRC_UNSEEN ? ONE : 0;
    }
}

static void update_rate(int32_t *rate, bool happened, int shift) {
    *rate += (happened * 65536 - *rate) >> shift;
}

/* Each rate starts as about a running mean, and becomes an exponential average. */
static void update_statistics(trc_walker *w, unsigned found) {
    enum { MAX_SHIFT = 9, RECENT_SHIFT = 3 };
    w->stats.visits++;
    int shift = trc_min(31 - __builtin_clz(w->stats.visits), MAX_SHIFT);
    unsigned predicted = *w->corner >> TRC_CORNER_PREDICTED_SHIFT & 15U;
    unsigned same_turn = found >> trc_history_heading(&w->history, TRC_WAY_SAME_TURN) & 1;
    update_rate(&w->stats.turns, !(found >> w->history.heading & 1), shift);
    update_rate(&w->stats.ragged, same_turn && w->history.runs[0] <= 2, shift);
    update_rate(&w->stats.forks, !found || found & (found - 1), shift);
    update_rate(&w->stats.predicted, found & predicted, shift);
    update_rate(&w->stats.recently_predicted, found & predicted, RECENT_SHIFT);
}

/* A smaller divisor adapts sooner to an unfamiliar frame, and adds noise on a familiar one. */
enum { BIAS_BITS = 12, MAX_BIAS = 6 << BIAS_BITS, BIAS_DIVISOR = 256 };

/* The network's estimate at the current corner, and the biases of its two contexts. */
typedef struct {
    _Alignas(64) int16_t inputs[TRC_WARPED_WALK_INPUTS];
    int16_t log_odds[TRC_NETWORK_LANES];
    int16_t *biases[BIAS_TABLES];
} estimate;

static void run_network(trc_walker *w, const trc_trace_job *job, unsigned open, estimate *e) {
    const trc_history *history = &w->history;
    uint32_t turns = history->turns, heading = history->heading;
    uint32_t mirrored = history->last_turn > 0 ? turns : turns ^ (turns & 0x55555555) << 1;
    uint32_t along = (uint32_t)(heading & 1 ? w->y : w->x);
    /* The position's parity lets the biases learn the doubled steps of an upscaled mask. */
    e->biases[0] = w->biases[0][(turns & 0x3F) << 3 | heading << 1 | (along & 1)];
    e->biases[1] = w->biases[1][(mirrored & 0xFFFFF) * UINT32_C(0x9E3779B1) /
                                (UINT32_MAX / BIAS_CONTEXTS + 1)];
    features(w, job, open, e->inputs);
    if (job->warped)
        warped_features(w, job, e->inputs + TRC_WALK_INPUTS);
    trc_network_run(job->walk_network, job->corners->simd, e->inputs, e->log_odds);
}

static int code_bin(trc_coder *coder, const estimate *e, int bin, int value) {
    int32_t bias = e->biases[0][bin] + e->biases[1][bin];
    uint32_t probability =
        trc_logistic(e->log_odds[bin] + (bias >> (BIAS_BITS - TRC_NETWORK_BITS)));
    value = trc_code_bit(coder, value, probability);
    int32_t step = (value * TRC_PROBABILITY_ONE - (int32_t)probability) / BIAS_DIVISOR;
    for (int t = 0; t < BIAS_TABLES; t++)
        e->biases[t][bin] = (int16_t)trc_clamp32(e->biases[t][bin] + step, -MAX_BIAS, MAX_BIAS);
    return value;
}

/* Codes which open headings have cracks, and returns them. The last is inferred in an outline,
 * whose corners have an even number of cracks, and at a start that has no other. */
static unsigned code_headings(trc_walker *w, const trc_trace_job *job, unsigned open) {
    estimate e;
    unsigned source = trc_source_headings(job->corners, w->corner),
             known = *w->corner & TRC_CORNER_CRACKS;
    unsigned found = 0, rest = open, used = 0, ones = 0;
    for (int i = 0, earlier = 0; rest && i < TRC_WAYS; i++) {
        unsigned heading = 1U << trc_history_way(&w->history, i);
        if (!(rest & heading))
            continue;
        rest ^= heading;
        if (!rest && (job->outline || !(known | found))) {
            found |= __builtin_parity(known | found) || !(known | found) ? heading : 0;
            break;
        }
        if (!used)
            run_network(w, job, open, &e);
        int bin = (1 << i) - 1 + earlier, value = (source & heading) != 0;
        value = code_bin(job->coder, &e, bin, value);
        found |= value ? heading : 0;
        earlier |= value << i;
        used |= 1U << bin;
        ones |= (unsigned)value << bin;
    }
    if (used && job->observer.see)
        job->observer.see(job->observer.self, job->walk_network, e.inputs, used, ones);
    return found;
}

/* Settles the current corner, and returns the headings of its new cracks. */
static unsigned visit(trc_walker *w, const trc_trace_job *job) {
    unsigned found = code_headings(w, job, trc_open_headings(job->corners, w->corner));
    trc_charge(job->coder, w->x, w->y, 1, 1);
    update_statistics(w, found);
    trc_settle_corner(job->corners, w->corner, found);
    trc_cells_visit(job->cells, w->x, w->y);
    return found;
}

static void move(trc_walker *w, const trc_trace_job *job, int heading) {
    w->since_fork += w->since_fork < FORK_MEMORY;
    w->x += trc_heading_x(heading);
    w->y += trc_heading_y(heading);
    w->corner += job->corners->steps[heading];
    trc_history_kernels_for(job->corners->simd)->move(&w->history, heading);
}

/* Takes one of the new cracks and leaves the others for later. */
static void take_branch(trc_walker *w, const trc_trace_job *job, unsigned found) {
    int straight = w->history.heading,
        taken = found >> straight & 1 && !job->outline ? straight : __builtin_ctz(found);
    /* Going straight through a crossing of outlines puts the hole on the other side. */
    bool crossing = (*w->corner & TRC_CORNER_CRACKS) == TRC_CORNER_CRACKS;
    bool starts = w->history.length == 0;
    for (unsigned rest = found ^ 1U << taken; rest; rest &= rest - 1) {
        int heading = __builtin_ctz(rest);
        bool swaps = starts || (crossing && heading == straight);
        if (w->branch_count < TRC_MAX_BRANCHES)
            w->branches[w->branch_count++] =
                (branch){w->x, w->y, (uint8_t)heading, w->hole_on_right != swaps};
    }
    w->since_fork = found != 1U << taken && !starts ? 0 : w->since_fork;
    w->hole_on_right ^= crossing && taken == straight;
    move(w, job, taken);
}

static void go_to(trc_walker *w, const trc_trace_job *job, int x, int y) {
    w->x = x;
    w->y = y;
    w->corner = job->corners->origin + y * job->corners->stride + x;
}

/* Moves to the latest branch that still leads to an unsettled corner. */
static bool resume(trc_walker *w, const trc_trace_job *job) {
    while (w->branch_count > 0) {
        branch b = w->branches[--w->branch_count];
        go_to(w, job, b.x, b.y);
        if (w->corner[job->corners->steps[b.heading]] & TRC_CORNER_SETTLED)
            continue;
        w->hole_on_right = b.hole_on_right;
        trc_history_start(&w->history, b.heading);
        w->since_fork = FORK_MEMORY;
        move(w, job, b.heading);
        return true;
    }
    return false;
}

void trc_walk(trc_walker *w, const trc_trace_job *job, int x, int y, bool inside) {

    go_to(w, job, x, y);
    w->start_x = x;
    w->start_y = y;
    w->began_inside = inside;
    w->hole_on_right = !inside;
    w->branch_count = 0;
    w->since_fork = FORK_MEMORY;
    trc_history_start(&w->history, TRC_EAST);
    for (;;) {
        unsigned found = visit(w, job);
        if (found)
            take_branch(w, job, found);
        else if (!resume(w, job))
            return;
    }
}
