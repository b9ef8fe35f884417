/* Searches for each region's best level or ramp, by rendered error. */
#include <math.h>

#include "encoder/synthesis/graph.h"

/* What a level costs less for each doubling of the regions that have it. */
#define FAMILIAR_BITS 0.7F

/* The best ramp so far for a region, and its cost less that of the region's own label. */
typedef struct {
    trc_ramp ramp;
    float cost;
    const float *level_bits;
} choice;

static bool improves(const trc_region_graph *g, const trc_region *r, trc_ramp ramp, choice *best) {
    int label = trc_propose(g, ramp);
    float bits = label == TRC_TRIAL ? trc_ramp_bits(&ramp) : best->level_bits[label];
    float cost = bits * g->map->lambda;
    cost += trc_rise(g, r, label, best->cost - cost);
    if (cost >= best->cost)
        return false;
    best->ramp = ramp;
    best->cost = cost;
    return true;
}

/* Walks from a level in each direction, until some levels in a row bring nothing. */
static void walk_levels(const trc_region_graph *g, const trc_region *r, int start, choice *best) {
    enum { PATIENCE = 2 };
    for (int way = -1; way <= 1; way += 2)
        for (int level = start + (way > 0), misses = 0;
             level >= 0 && level < g->map->levels.count && misses < PATIENCE + (way < 0);
             level += way)
            misses = improves(g, r, trc_flat_ramp(level), best) ? 0 : misses + 1;
}

/* Moves the ramp's origin and slopes, each by its last digit. */
static void refine_ramp(const trc_region_graph *g, const trc_region *r, choice *best) {
    enum { MAX_MOVES = 4 };
    for (int part = 0; part < 3; part++) {
        for (int way = -1, moved = 0; way <= 1 && !moved; way += 2) {
            for (;; moved++) {
                trc_ramp ramp = best->ramp;
                int32_t slope = part ? ramp.slopes[part - 1] : 0;
                if (part)
                    ramp =
                        trc_tilt_ramp(&r->sums, ramp, part - 1, way * ((slope & -slope) + 1) / 2);
                else
                    ramp.origin += way * (1 << (TRC_RAMP_BITS - TRC_PHASE_BITS));
                if ((part && !slope) || moved == MAX_MOVES || !improves(g, r, ramp, best))
                    break;
            }
        }
    }
}

static void relabel(trc_region_graph *g, trc_region *r, const float *level_bits) {
    trc_region_map *map = g->map;
    float own = map->lambda * (r->label > TRC_COPY ? trc_own_bits(g, r) : level_bits[r->label]);
    choice best = {map->ramps[r->label], own, level_bits};
    int mean = (int)fmin(fmax(r->sums.t / r->sums.weight + 0.5, 0), map->levels.count - 1);
    if (r->label <= TRC_COPY)
        walk_levels(g, r, r->label == TRC_COPY ? mean : r->label, &best);
    if (r->area > TRC_SMALL_REGION) {
        trc_ramp fit = trc_fit_ramp(&r->sums, map->lambda);
        if (r->label > TRC_COPY || !trc_is_flat(&fit))
            improves(g, r, fit, &best);
    }
    if (r->label > TRC_COPY)
        improves(g, r, trc_flat_ramp(mean), &best);
    if (!trc_is_flat(&best.ramp))
        refine_ramp(g, r, &best);
    int label = TRC_NONE;
    float max_rise = best.cost - level_bits[TRC_COPY] * map->lambda;
    if (map->predicted && trc_rise(g, r, TRC_COPY, max_rise) < max_rise)
        label = TRC_COPY;
    else if (best.cost < own)
        label = trc_adopt(g, best.ramp);
    if (label != TRC_NONE)
        trc_paint(g, r, label);
}

void trc_relabel_regions(trc_region_graph *g) {
    float bits[TRC_COPY + 1];
    for (int label = 0; label <= TRC_COPY; label++)
        bits[label] = -FAMILIAR_BITS * log2f((float)g->users[label] + 0.5F);
    for (int32_t i = 0; i < g->region_count; i++)
        relabel(g, &g->regions[i], bits);
}
