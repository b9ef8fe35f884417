/* A map's regions and the borders between them, as they were at the start of a pass. */
#ifndef TRC_SYNTHESIS_GRAPH_H
#define TRC_SYNTHESIS_GRAPH_H

#include "encoder/synthesis/ramps.h"

/* What a region costs besides its corners. */
#define TRC_REGION_BITS 4.0F

enum {
    TRC_NONE = -1,
    TRC_SMALL_REGION = 32, /* pixels, up to which no ramp is fitted */
    TRC_REMEMBERED = 4,
    TRC_TRIAL = TRC_LABELS - 1 /* no pixel has this label: it is the ramp that is being tried */
};

typedef struct {
    int32_t x, y, count;
    int32_t region; /* while regions are being found, an earlier run of the same one */
    int32_t next;   /* in its trc_region */
} trc_run;

typedef struct {
    int32_t first, run_count, area;
    int16_t label;
    bool changed, kept; /* in this pass: it has a new label, or another region took its label */
    trc_ramp_sums sums; /* of the quadratic model */
    int16_t known[TRC_REMEMBERED], tried;
    float known_costs[TRC_REMEMBERED];
    /* While copies are expanded. */
    bool copies;
    int32_t group;
    float loss, gain;
} trc_region;

typedef struct {
    int32_t a, b; /* a < b; both are 0 in an empty slot */
    float bits, gain;
    int32_t label;
} trc_border;

typedef struct {
    trc_region_map *map;
    trc_run *runs;
    trc_region *regions;
    trc_border *borders;
    int32_t run_count, region_count;
    uint32_t slots;
    int32_t users[TRC_LABELS]; /* the regions that have each label */
} trc_region_graph;

/* The graph works in the map's buffers. Returns false for lack of memory. */
bool trc_find_regions(trc_region_graph *graph, trc_region_map *map);

/* How much the error rises if the region takes this label. Where a sample of its runs shows that to
 * be over `max`, it is an estimate. */
float trc_rise(const trc_region_graph *graph, const trc_region *region, int label, float max);
void trc_paint(const trc_region_graph *graph, trc_region *region, int label);

/* The bits of its ramp that a region would save by taking another label. */
float trc_own_bits(const trc_region_graph *graph, const trc_region *region);

/* The label by which to try a ramp, and that by which to paint it. The second is TRC_NONE if there
 * are too many ramps. */
int trc_propose(const trc_region_graph *graph, trc_ramp ramp);
int trc_adopt(trc_region_graph *graph, trc_ramp ramp);

/* Gives each region its best level or ramp. */
void trc_relabel_regions(trc_region_graph *graph);

#endif
