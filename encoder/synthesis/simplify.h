/* Simplifies a frame into labels, for the least rendered error in their bits. */
#ifndef TRC_SYNTHESIS_SIMPLIFY_H
#define TRC_SYNTHESIS_SIMPLIFY_H

#include "encoder/synthesis/regions.h"

/* Labels each pixel with the level nearest to its target. All zeros is a map that has seen no
 * frame. `prediction` may be NULL. These return false for lack of memory. */
bool trc_start_regions(trc_region_map *map, trc_synthesis *model, const trc_plane *prediction);

/* A round moves borders and merges regions. Lambda should rise from round to round. */
typedef struct {
    double lambda;
    bool relabels; /* it also looks for a better level for each region */
    double quota;  /* it stops after saving so many bits */
} trc_round;

bool trc_simplify_regions(trc_region_map *map, trc_round round);

/* The second undoes all rounds since the first was called, or since the start. */
void trc_keep_regions(trc_region_map *map);
void trc_restore_regions(trc_region_map *map);

/* Whether labels may suit the frame in so many bytes, at a fair cost in time and memory. */
bool trc_regions_suit(const trc_synthesis *model, size_t bytes);

void trc_free_regions(trc_region_map *map);

#endif
