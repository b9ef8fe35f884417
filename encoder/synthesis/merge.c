/* Region merging by rendered error. The merges that gain most are made first. */
#include <math.h>
#include <stdlib.h>

#include "encoder/synthesis/graph.h"

/* A large region's true cost is not looked up where the quadratic model puts it so many times over
 * what could be saved: with its neighbour's label, and with a label fitted to both. */
#define HOPELESS 8.0F
#define HOPELESS_FIT 2.0F

/* A large region does not change for the sake of one that is so many times smaller. */
enum { MAX_AREA_RATIO = 8 };

static float modelled_rise(const trc_region_graph *g, const trc_region *r, int label) {
    if (label == TRC_COPY || r->label == TRC_COPY || r->area <= TRC_SMALL_REGION)
        return 0;
    const trc_ramp *ramps = g->map->ramps;
    return (float)(trc_ramp_error(&r->sums, &ramps[label]) -
                   trc_ramp_error(&r->sums, &ramps[r->label]));
}

/* The rise as it was when this pass first asked. */
static float remembered_rise(const trc_region_graph *g, trc_region *r, int label, float max) {
    for (int i = 0; i < TRC_REMEMBERED; i++)
        if (r->known[i] == label)
            return r->known_costs[i];
    r->tried = (r->tried + 1) % TRC_REMEMBERED;
    r->known[r->tried] = (int16_t)label;
    return r->known_costs[r->tried] = trc_rise(g, r, label, max);
}

/* The bits that go if both regions take this label. */
static float bits_saved(const trc_region_graph *g, const trc_border *b, int label) {
    const trc_region *pair[2] = {&g->regions[b->a], &g->regions[b->b]};
    float bits = b->bits + TRC_REGION_BITS -
                 (label == TRC_TRIAL ? trc_ramp_bits(&g->map->ramps[TRC_TRIAL]) : 0);
    for (int i = 0; i < 2; i++)
        bits += pair[i]->label == label ? 0 : trc_own_bits(g, pair[i]);
    return bits;
}

static bool dwarfs(const trc_region *a, const trc_region *b) {
    return a->area > TRC_SMALL_REGION && a->area > (int64_t)MAX_AREA_RATIO * b->area;
}

static int propose_for_both(const trc_region_graph *g, const trc_border *b) {
    trc_ramp_sums sums = trc_add_sums(g->regions[b->a].sums, &g->regions[b->b].sums);
    return trc_propose(g, trc_fit_ramp(&sums, g->map->lambda));
}

/* Tries each region with the other's label, and both with a new one. */
static void weigh_border(const trc_region_graph *g, trc_border *b) {
    trc_region *pair[2] = {&g->regions[b->a], &g->regions[b->b]};
    for (int i = 0; i < 2; i++) {
        int label = pair[!i]->label;
        float saving = g->map->lambda * bits_saved(g, b, label);
        if (dwarfs(pair[i], pair[!i]) || modelled_rise(g, pair[i], label) > HOPELESS * saving)
            continue;
        float gain = saving - remembered_rise(g, pair[i], label, saving);
        b->label = gain > b->gain ? label : b->label;
        b->gain = fmaxf(gain, b->gain);
    }
    if (pair[0]->area + pair[1]->area <= 2 * TRC_SMALL_REGION || dwarfs(pair[0], pair[1]) ||
        dwarfs(pair[1], pair[0]) || pair[0]->label == TRC_COPY || pair[1]->label == TRC_COPY)
        return;
    int label = propose_for_both(g, b);
    float saving = g->map->lambda * bits_saved(g, b, label);
    if (label == pair[0]->label || label == pair[1]->label ||
        modelled_rise(g, pair[0], label) + modelled_rise(g, pair[1], label) >
            HOPELESS_FIT * (saving - b->gain))
        return;
    float gain = saving - trc_rise(g, pair[0], label, saving);
    gain -= trc_rise(g, pair[1], label, gain - b->gain);
    b->label = gain > b->gain ? label : b->label;
    b->gain = fmaxf(gain, b->gain);
}

static int by_falling_gain(const void *left, const void *right) {
    const trc_border *a = left, *b = right;
    return a->gain != b->gain ? (a->gain < b->gain) - (a->gain > b->gain)
           : a->a != b->a     ? a->a - b->a
                              : a->b - b->b;
}

static bool may_take(const trc_region *r, int label) {
    return !r->changed && (label == r->label || !r->kept);
}

double trc_merge_regions(trc_region_map *map, bool relabels) {
    trc_region_graph g;
    if (!trc_find_regions(&g, map))
        return -1;
    if (relabels)
        trc_relabel_regions(&g);
    size_t count = 0, merges = 0;
    for (uint32_t slot = 0; slot < g.slots; slot++) {
        if (!g.borders[slot].b)
            continue;
        weigh_border(&g, &g.borders[slot]);
        if (g.borders[slot].gain > 0)
            g.borders[count++] = g.borders[slot];
    }
    qsort(g.borders, count, sizeof *g.borders, by_falling_gain);
    for (const trc_border *b = g.borders; b < g.borders + count && !trc_met_quota(map); b++) {
        trc_region *pair[2] = {&g.regions[b->a], &g.regions[b->b]};
        if (!may_take(pair[0], b->label) || !may_take(pair[1], b->label))
            continue;
        int label = b->label == TRC_TRIAL ? propose_for_both(&g, b) : b->label;
        float bits = bits_saved(&g, b, label);
        float rise =
            trc_rise(&g, pair[0], label, INFINITY) + trc_rise(&g, pair[1], label, INFINITY);
        if (rise > map->lambda * bits ||
            (label == TRC_TRIAL && (label = trc_adopt(&g, map->ramps[TRC_TRIAL])) == TRC_NONE))
            continue;
        for (int i = 0; i < 2; i++) {
            *(pair[i]->label == label ? &pair[i]->kept : &pair[i]->changed) = true;
            trc_paint(&g, pair[i], label);
        }
        merges++;
        map->saved += bits;
    }
    return (double)merges / g.region_count;
}
