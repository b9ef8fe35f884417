/* A frame that is being simplified into labels by what the viewer sees. A change is made if it
 * lowers rendered error + lambda * bits. */
#ifndef TRC_SYNTHESIS_REGIONS_H
#define TRC_SYNTHESIS_REGIONS_H

#include "common/labels.h"
#include "encoder/synthesis/costs.h"

typedef struct {
    const trc_synthesis *model;
    trc_cost_table table;
    const trc_cost_kernels *kernels;
    int width, height;
    trc_levels_in_use levels;
    float disparities[TRC_MAX_LEVELS_IN_USE];
    trc_ramp ramps[TRC_LABELS]; /* a level's is flat */
    float lambda;
    float saved, quota; /* the bits that a round has saved, and those at which it stops */

    int16_t *labels; /* with a margin one pixel wide, which holds -1 */
    ptrdiff_t pitch;
    int16_t *kept_labels; /* with these ramps, a state to return to */
    trc_ramp kept_ramps[TRC_LABELS];
    float *predicted; /* the disparity of TRC_COPY at each pixel, or NULL without a prediction */
    float *row;       /* of disparities, for a change */
    trc_buffer memory, runs, regions, borders;
} trc_region_map;

static inline trc_change trc_relabelling(const trc_region_map *map, int x, int y, int count,
                                         int label) {
    if (label == TRC_COPY)
        return (trc_change){x, y, count, map->predicted + (size_t)y * (size_t)map->width + x};
    const trc_ramp *ramp = &map->ramps[label];
    int64_t value = trc_ramp_at(ramp, x, y), slope = ramp->slopes[0], top = map->levels.count - 1;
    float *restrict row = map->row,
                    first = map->disparities[trc_clamp(value >> TRC_RAMP_BITS, 0, top)];
    for (int i = 0; !slope && i < count; i++)
        row[i] = first;
    for (int i = 0; slope && i < count; i++, value += slope)
        row[i] = map->disparities[trc_clamp(value >> TRC_RAMP_BITS, 0, top)];
    return (trc_change){x, y, count, row};
}

/* How much the error would rise if pixels of a row had this label. */
static inline float trc_try_label(const trc_region_map *map, int x, int y, int count, int label) {
    trc_change change = trc_relabelling(map, x, y, count, label);
    return map->kernels->try_change(&map->table, &change);
}

static inline void trc_set_label(trc_region_map *map, int x, int y, int count, int label) {
    trc_change change = trc_relabelling(map, x, y, count, label);
    map->kernels->make_change(&map->table, &change);
    for (int i = 0; i < count; i++)
        map->labels[y * map->pitch + x + i] = (int16_t)label;
}

static inline bool trc_met_quota(const trc_region_map *map) {
    return map->saved >= map->quota;
}

/* About the bits of the top left corner of pixel (x, y), given what tells apart the four pixels
 * round it in raster order. Each end of a straight crack pays for half of its position. */
static inline float trc_corner_bits(int x, int y, int32_t a, int32_t b, int32_t c, int32_t d) {
    const float CRACK = 0.06F, END = 2.2F, ALIGNED = 0.3F, FORK = 4.5F;
    if ((a | b | c | d) < 0)
        return ((a != b && (a | b) >= 0) || (c != d && (c | d) >= 0) || (a != c && (a | c) >= 0) ||
                (b != d && (b | d) >= 0))
                   ? END + FORK / 2
                   : 0;
    int up = a != b, left = a != c, right = b != d, down = c != d, count = up + left + right + down;
    float bits = (float)count * (CRACK / 2) + (count > 2 ? FORK * (float)(count - 2) : 0);
    bits += up != down ? END - ALIGNED * (float)trc_alignment(x) : 0;
    return bits + (left != right ? END - ALIGNED * (float)trc_alignment(y) : 0);
}

/* Gives each region its best label, and joins neighbours whose border is not worth its bits.
 * Returns the share of the regions that were joined, or a negative number for lack of memory. */
double trc_merge_regions(trc_region_map *map, bool relabels);

/* Makes regions copy the prediction where that pays. Returns false for lack of memory. */
bool trc_expand_copies(trc_region_map *map);

/* Moves each straight piece of a border to where it costs least. */
void trc_move_borders(trc_region_map *map);

#endif
