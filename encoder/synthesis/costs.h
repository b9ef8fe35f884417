/* The change of rendered error when a run of pixels changes its depth, quickly enough for a search.
 * Each viewpoint's error is kept as a sum over the source pixels: a pixel pays for the part of it
 * that shows, and for the gap beside it. A change then touches only the run and what it hides. */
#ifndef TRC_SYNTHESIS_COSTS_H
#define TRC_SYNTHESIS_COSTS_H

#include "encoder/synthesis/model.h"

/* A spot is a subpixel of a viewpoint. Its low bits are running sums along the row, so that the
 * difference of two spots up to a pixel apart holds three totals for the subpixels between: the
 * reference's luma, the partner's, and how many the partner does not see. Its high bits are the
 * partner's coarse depth order. Luma is scaled by 4. */
enum { TRC_SPOT_LUMA_BITS = 12, TRC_SPOT_UNSEEN_SHIFT = 24, TRC_SPOT_ORDER_SHIFT = 27 };
enum { TRC_SPOT_ORDERS = 32, TRC_SHARE_ONE = 64 };

/* A source pixel in one viewpoint. Rows are mirrored where needed for points to move left, so that
 * each pixel is hidden only by later ones. */
typedef struct {
    uint32_t cost;
    int32_t place;         /* its first subpixel, or INT32_MAX at a hole */
    int32_t frontier;      /* the first subpixel that later pixels cover */
    int16_t frontier_luma; /* of the pixel there, which fills a gap; negative if there is none */
    int16_t order;
} trc_landing;

typedef struct {
    bool mirrored;
    int32_t share;   /* the view's own in the blend, of TRC_SHARE_ONE */
    uint32_t *spots; /* each row has a pixel more than the frame */
    int16_t *luma;   /* the sum of each source pixel's subpixels */
    trc_landing *landings;
} trc_viewpoint_costs;

typedef struct {
    const trc_viewer *viewer;
    const float *unseen;
    const uint8_t *holes;
    float *disparity;                /* of each pixel now */
    float order_scale, order_offset; /* from disparity to coarse depth order */
    int32_t occlusion;
    trc_viewpoint_costs viewpoints[TRC_MAX_VIEWPOINTS];
    trc_buffer memory;
} trc_cost_table;

/* Pixels of a row, and their new disparity. */
typedef struct {
    int x, y, count;
    float disparity;
    const float *disparities; /* unless NULL, one for each pixel instead */
} trc_change;

/* Leaves the table with no pixels, so the first change to each row must be to all of it. All zeros
 * is a table that has seen no frame. Returns false for lack of memory. */
bool trc_tabulate_costs(trc_cost_table *table, const trc_synthesis *synthesis);

typedef struct {
    float (*try_change)(const trc_cost_table *table, const trc_change *change);
    void (*make_change)(const trc_cost_table *table, const trc_change *change);
} trc_cost_kernels;
TRC_DECLARE_KERNELS(trc_cost_kernels)

#endif
