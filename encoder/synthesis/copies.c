/* Chooses the regions that copy the prediction. A border goes only when both its sides copy, so
 * regions are weighed together: all start as copies, and those that lose by it leave. Each
 * connected group of the rest then copies if that gains as a whole. */
#include "encoder/synthesis/graph.h"

/* A large region's borders seldom cost more, so a greater loss need not be known exactly. */
#define MAX_BITS_PER_RUN 4.0F

static bool joins_copies(const trc_region_graph *g, const trc_border *b) {
    return b->b && g->regions[b->a].copies && g->regions[b->b].copies;
}

static void reset_gains(const trc_region_graph *g) {
    for (int32_t i = 0; i < g->region_count; i++)
        g->regions[i].gain = -g->regions[i].loss;
}

/* Returns whether any region left. */
static bool drop_losers(const trc_region_graph *g) {
    bool dropped = false;
    reset_gains(g);
    for (const trc_border *b = g->borders; b < g->borders + g->slots; b++) {
        if (joins_copies(g, b)) {
            g->regions[b->a].gain += g->map->lambda * b->bits;
            g->regions[b->b].gain += g->map->lambda * b->bits;
        }
    }
    for (trc_region *r = g->regions; r < g->regions + g->region_count; r++) {
        if (r->copies && r->gain < 0) {
            r->copies = false;
            dropped = true;
        }
    }
    return dropped;
}

static trc_region *group_of(trc_region *regions, int32_t i) {
    while (regions[i].group != i)
        i = regions[i].group = regions[regions[i].group].group;
    return &regions[i];
}

static void sum_groups(const trc_region_graph *g) {
    reset_gains(g);
    for (const trc_border *b = g->borders; b < g->borders + g->slots; b++) {
        if (joins_copies(g, b)) {
            trc_region *first = group_of(g->regions, b->a), *second = group_of(g->regions, b->b);
            first->gain += g->map->lambda * b->bits + (first != second ? second->gain : 0);
            second->group = first->group;
        }
    }
}

bool trc_expand_copies(trc_region_map *map) {
    trc_region_graph g;
    if (!trc_find_regions(&g, map))
        return false;
    for (int32_t i = 0; i < g.region_count; i++) {
        trc_region *r = &g.regions[i];
        r->copies = true;
        r->group = i;
        float max_rise = map->lambda * MAX_BITS_PER_RUN * (float)r->run_count;
        if (r->label != TRC_COPY)
            r->loss = trc_rise(&g, r, TRC_COPY, max_rise) -
                      map->lambda * (trc_own_bits(&g, r) + TRC_REGION_BITS);
    }
    while (drop_losers(&g))
        ;
    sum_groups(&g);
    for (int32_t i = 0; i < g.region_count; i++)
        if (g.regions[i].copies && group_of(g.regions, i)->gain > 0)
            trc_paint(&g, &g.regions[i], TRC_COPY);
    return true;
}
