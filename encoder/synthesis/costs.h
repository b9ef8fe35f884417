/* The change of rendered error when a run of pixels changes its depth, quickly enough for a search.
 * The table keeps every viewpoint as it is rendered now, and a change renders again only the span
 * that the run leaves or enters. The result is exact, with occlusions and filled gaps. */
#ifndef TRC_SYNTHESIS_COSTS_H
#define TRC_SYNTHESIS_COSTS_H

#include "encoder/synthesis/model.h"

typedef struct {
    trc_subpixel *partner; /* its layer, or NULL */
    int16_t *moves;        /* of each source pixel */
    int16_t *pixels;       /* as rendered */
} trc_viewpoint_costs;

typedef struct {
    float min, max;
} trc_disparity_range;

typedef struct {
    const trc_viewer *viewer;
    const float *unseen, *silhouettes;
    const uint8_t *holes;
    trc_subpixel *fine;
    float *disparity;
    uint8_t *orders;
    trc_disparity_range *ranges; /* that each row's disparities have kept to */
    trc_viewpoint_costs viewpoints[TRC_MAX_VIEWPOINTS];
    int16_t *new_moves;
    uint8_t *new_orders;
    trc_buffer memory;
} trc_cost_table;

/* Pixels of a row, and their new disparities. */
typedef struct {
    int x, y, count;
    const float *disparities;
} trc_change;

/* Starts from the original depth. All zeros is a table that has seen no frame. Returns false for
 * lack of memory. */
bool trc_tabulate_costs(trc_cost_table *table, const trc_synthesis *synthesis);

typedef struct {
    float (*try_change)(const trc_cost_table *table, const trc_change *change);
    void (*make_change)(const trc_cost_table *table, const trc_change *change);
} trc_cost_kernels;
TRC_DECLARE_KERNELS(trc_cost_kernels)

#endif
