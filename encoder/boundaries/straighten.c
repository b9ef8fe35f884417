/* Moves a chain for rate and distortion. It keeps its ends, and a beam search finds the cheapest
 * path near it. The distortion is that of the pixels between the two, which change sides. It is
 * summed as they advance, over the area swept by an L-shaped line, the rung, that runs across from
 * the chain's corner and then up or down to the path's. */
#include <math.h>
#include <stdlib.h>

#include "encoder/boundaries/chain.h"

/* The squared error that a bit is worth, in squared steps. */
static const float LAMBDA = 0.14F;
/* Paths that cost this much more than the best are dropped. */
static const float MARGIN = 5;
/* What a predicted crack adds to the base-2 log-odds, after another or after an unpredicted one. */
static const float FOLLOWING_BONUS = 2;
static const float JOINING_BONUS = 1;
/* A crack that saves this much is kept whatever it costs, so it is priced only against others. */
static const float SURE_SAVING = 3;

enum {
    MAX_SQUARED_DISTANCE = 8, /* squared pixels between a path and the chain */
    MAX_JUMP = 7,             /* cracks of the chain that one of a path may stand for */
    RING = MAX_JUMP + 1,
    RECENT_MOVES = 6, /* paths that agree in this many last moves are merged */
    TILE = 32
};

/* A path's last crack, and where the rest of it is. */
typedef struct {
    uint8_t heading, jump, slot;
    float cost;
} move;

typedef struct {
    trc_point at;
    move last;
    uint32_t recent; /* its last headings */
    float cost;
} path;

/* The paths that have come as far as one corner of the chain. Slot 0 is for the cheapest that is on
 * the chain, so that some path always reaches the end. */
typedef struct {
    int count;
    float min;
    path paths[MAX_BEAM];
    trc_history histories[MAX_BEAM];
} beam;

/* How much more a pixel costs on the left than on the right. */
typedef struct {
    trc_point at;
    uint64_t search;
    float cost;
} pixel_cost;

struct trc_straightener {
    trc_graph *graph;
    const trc_chain *chain;
    float bits_per_error;
    int width;
    int index; /* of the corner whose paths are being extended */
    uint64_t search;
    /* A cost is kept from its first use, so that sweeping a pixel and sweeping it back cancel. */
    pixel_cost tile[TILE][TILE];
    beam beams[RING];
    move moves[MAX_CHAIN + 1][MAX_BEAM];
};

trc_straightener *trc_straightener_create(void) {
    return calloc(1, sizeof(trc_straightener));
}

static bool same_point(trc_point a, trc_point b) {
    return a.x == b.x && a.y == b.y;
}

static beam *beam_at(trc_straightener *s, int index) {
    return &s->beams[(unsigned)index % RING];
}

static float cost_of(trc_straightener *s, trc_point at) {
    pixel_cost *kept = &s->tile[(unsigned)at.y % TILE][(unsigned)at.x % TILE];
    if (kept->search != s->search || !same_point(kept->at, at)) {
        const trc_graph *graph = s->graph;
        const trc_link *link = &s->chain->links[s->index];
        ptrdiff_t pixel = graph_pixel(graph, at);
        float depth = (float)graph->source.samples[pixel];
        float error = (link->right - link->left) * (2 * depth - link->left - link->right);
        float weight = graph->source.holes[pixel] ? 0 : graph->weights ? graph->weights[pixel] : 1;
        *kept = (pixel_cost){at, s->search, error * weight * s->bits_per_error};
    }
    return kept->cost;
}

/* The cost of moving the path's end of a rung. */
static float sweep_path(trc_straightener *s, trc_point chain, trc_point at, int heading) {
    if (heading & 1)
        return 0;
    int x = at.x - (heading == TRC_WEST);
    float sum = 0;
    for (int y = chain.y; y < at.y; y++)
        sum += cost_of(s, (trc_point){x, y});
    for (int y = at.y; y < chain.y; y++)
        sum -= cost_of(s, (trc_point){x, y});
    return heading == TRC_EAST ? sum : -sum;
}

/* The cost of moving the chain's end of a rung. */
static float sweep_chain(trc_straightener *s, trc_point chain, trc_point at, int heading) {
    if (!(heading & 1))
        return 0;
    int y = chain.y - (heading == TRC_NORTH);
    float sum = 0;
    for (int x = at.x; x < chain.x; x++)
        sum += cost_of(s, (trc_point){x, y});
    for (int x = chain.x; x < at.x; x++)
        sum -= cost_of(s, (trc_point){x, y});
    return heading == TRC_SOUTH ? sum : -sum;
}

/* How far on the chain's corner nearest to a point is, or 0 if none is near. Both take one crack
 * at least, and a grid's corners alternate in parity, so the answer is odd. */
static int find_jump(const trc_straightener *s, trc_point to) {
    int jump = 0, nearest = MAX_SQUARED_DISTANCE + 1;
    for (int j = 1; nearest && j <= MAX_JUMP && s->index + j <= s->chain->length; j += 2) {
        int x = to.x - s->chain->points[s->index + j].x,
            y = to.y - s->chain->points[s->index + j].y;
        jump = x * x + y * y < nearest ? j : jump;
        nearest = x * x + y * y < nearest ? x * x + y * y : nearest;
    }
    return nearest && s->index + jump == s->chain->length ? 0 : jump;
}

/* A path may not touch a hole, the border or any crack, but where the chain near by does. */
static bool is_free(const trc_straightener *s, trc_point from, int heading) {
    const trc_graph *graph = s->graph;
    trc_point to = step_from(from, heading);
    uint8_t here = graph->corners[graph_corner(graph, from)];
    uint8_t there = graph->corners[graph_corner(graph, to)];
    if (here & there & CORNER_ANCHOR && !(here >> heading & 1))
        return false;
    bool free = !(there & (CORNER_CRACKS | CORNER_ANCHOR));
    int last = trc_min(s->index + MAX_JUMP, s->chain->length);
    for (int j = trc_max(s->index - 3, 1); !free && j <= last; j++)
        free = same_point(to, s->chain->points[j]);
    return free;
}

/* Takes a path one crack on, if it may go there at little enough error. */
static bool extend(trc_straightener *s, path *p, int heading, bool follows) {
    trc_point to = step_from(p->at, heading);
    int jump = follows ? 1 : find_jump(s, to);
    if (!jump)
        return false;
    float error = sweep_path(s, s->chain->points[s->index], p->at, heading);
    for (int j = s->index; j < s->index + jump; j++)
        error += sweep_chain(s, s->chain->points[j], to, s->chain->links[j].heading);
    if (!follows &&
        (p->cost + error > beam_at(s, s->index)->min + MARGIN || !is_free(s, p->at, heading)))
        return false;
    p->at = to;
    p->recent = (p->recent << 2 | (uint32_t)heading) % (1U << 2 * RECENT_MOVES);
    p->last = (move){(uint8_t)heading, (uint8_t)jump, p->last.slot, error};
    return true;
}

/* Keeps the cheapest paths whose recent moves differ. */
static void insert_path(trc_straightener *s, int index, path p) {
    beam *b = beam_at(s, index);
    b->min = p.cost < b->min ? p.cost : b->min;
    if (same_point(p.at, s->chain->points[index]) && !(p.cost >= b->paths[0].cost)) {
        path displaced = b->paths[0];
        b->paths[0] = p;
        p = displaced;
    }
    if (p.cost > b->min + MARGIN)
        return;
    int replaced = 0;
    bool duplicate = false;
    for (int i = 0; !duplicate && i < b->count; i++) {
        duplicate = b->paths[i].recent == p.recent && same_point(b->paths[i].at, p.at);
        replaced =
            duplicate || !replaced || b->paths[i].cost > b->paths[replaced].cost ? i : replaced;
    }
    if (!duplicate && b->count < s->width)
        b->paths[b->count++] = p;
    else if (replaced && p.cost < b->paths[replaced].cost)
        b->paths[replaced] = p;
}

/* The bits of each next move, by heading. */
static void estimate_bits(const trc_graph *graph, const trc_history *history, trc_point at,
                          float *bits) {
    _Alignas(64) int16_t inputs[TRC_HISTORY_INPUTS], outputs[TRC_NETWORK_LANES];
    trc_history_kernels_for(graph->simd)->features(history, inputs);
    trc_network_run(&trc_boundary_rate, graph->simd, inputs, outputs);
    const uint8_t *predicted = graph->trial.predicted;
    bool follows = graph_look_up(graph, predicted, at, trc_opposite(history->heading));
    float log_odds[TRC_WAYS], total = 0;
    for (int i = 0; i < TRC_WAYS; i++) {
        log_odds[i] = (float)outputs[i] / TRC_NETWORK_ONE;
        if (graph_look_up(graph, predicted, at, trc_history_way(history, i)))
            log_odds[i] += follows ? FOLLOWING_BONUS : JOINING_BONUS;
        total += exp2f(log_odds[i]);
    }
    total = log2f(total);
    for (int i = 0; i < TRC_WAYS; i++)
        bits[trc_history_way(history, i)] = total - log_odds[i];
}

/* Extends one path of the beam by each move. If it is `alone`, it has no competitor and its crack
 * is sure to be kept, so a forced move needs no estimate of its bits. */
static void expand(trc_straightener *s, int slot, bool alone) {
    beam *b = beam_at(s, s->index);
    const trc_link *link = &s->chain->links[s->index];
    const path *from = &b->paths[slot];
    trc_history *history = &b->histories[slot];
    if (s->index) {
        *history = beam_at(s, s->index - from->last.jump)->histories[from->last.slot];
        trc_history_kernels_for(s->graph->simd)->move(history, from->last.heading);
    }
    path next[TRC_HEADINGS];
    int count = 0;
    for (int heading = 0; heading < TRC_HEADINGS; heading++) {
        bool follows = slot == 0 && heading == link->heading;
        next[count] = *from;
        next[count].last.slot = (uint8_t)slot;
        if (follows || (heading != trc_opposite(history->heading) && !link->pinned))
            count += extend(s, &next[count], heading, follows);
    }
    float bits[TRC_HEADINGS] = {1, 1, 1, 1};
    bits[trc_opposite(history->heading)] = 4 * MARGIN;
    if (count > alone)
        estimate_bits(s->graph, history, from->at, bits);
    for (path *p = next; p < next + count; p++) {
        p->last.cost += bits[p->last.heading];
        p->cost += p->last.cost;
        insert_path(s, s->index + p->last.jump, *p);
    }
}

static void empty(beam *b) {
    b->count = 1;
    b->min = b->paths[0].cost = INFINITY;
}

static void search(trc_straightener *s) {
    const trc_chain *chain = s->chain;
    s->search++;
    for (int i = 0; i < RING; i++)
        empty(&s->beams[i]);
    insert_path(s, 0, (path){.at = chain->points[0]});
    trc_history_start(&s->beams[0].histories[0], chain->links[0].heading);
    for (s->index = 0; s->index < chain->length; s->index++) {
        beam *b = beam_at(s, s->index);
        bool alone = b->count == 1 && chain->links[s->index].saving > SURE_SAVING;
        for (int i = 1; alone && i < RING; i++)
            alone = beam_at(s, s->index + i)->min == INFINITY;
        for (int slot = 0; slot < b->count; slot++) {
            s->moves[s->index][slot] = b->paths[slot].last;
            if (slot == 0 || b->paths[slot].cost <= b->min + MARGIN)
                expand(s, slot, alone);
        }
        empty(b);
    }
    s->moves[chain->length][0] = beam_at(s, chain->length)->paths[0].last;
}

static void replace_chain(trc_straightener *s) {
    trc_graph *graph = s->graph;
    const trc_chain *chain = s->chain;
    for (int i = 0; i < chain->length; i++)
        graph_remove(graph, graph_corner(graph, chain->points[i]), chain->links[i].heading);
    ptrdiff_t corner = graph_corner(graph, chain->points[chain->length]);
    for (int index = chain->length, slot = 0; index > 0;) {
        move m = s->moves[index][slot];
        float net_gain = -m.cost;
        for (int j = 0; j < m.jump; j++)
            net_gain += chain->links[--index].saving;
        float level = ZERO_GAIN + 0.5F + net_gain * LEVELS_PER_BIT;
        corner -= graph->steps[m.heading];
        graph_add(graph, corner, m.heading);
        graph->corners[corner] |= CORNER_PLACED;
        graph->net_gains[graph_crack(graph, corner, m.heading)] =
            (uint8_t)(level >= LEVELS ? LEVELS - 1
                      : level > 1     ? level
                                      : 1);
        slot = m.slot;
    }
}

void trc_straighten(trc_straightener *straightener, trc_graph *graph, const trc_chain *chain,
                    int beam_width) {
    straightener->graph = graph;
    straightener->chain = chain;
    straightener->bits_per_error = (float)(1 / (LAMBDA * graph->trial.step * graph->trial.step));
    straightener->width = beam_width;
    search(straightener);
    replace_chain(straightener);
}
