/* The level table: the values that a plane uses. Models code a sample's rank in it. */
#ifndef TRC_EXACT_LEVELS_H
#define TRC_EXACT_LEVELS_H

#include "common/entropy/coder.h"
#include "common/plane.h"

typedef struct {
    uint32_t top;  /* the highest rank */
    int32_t first; /* the lowest level */
    uint32_t step; /* between evenly spaced levels; 0 when they are listed */
    int32_t *list; /* ascending */
} trc_levels;

/* How many levels a plane of this many pixels may list. */
static inline size_t trc_most_levels(size_t pixels) {
    return pixels + (1 << 16);
}

bool trc_levels_init(trc_levels *levels, size_t pixels);
void trc_levels_free(trc_levels *levels);

/* Codes a table whose levels lie within the plane's range. False if what was read is no such table.
 */
bool trc_levels_code(trc_coder *coder, trc_levels *levels, const trc_plane *plane);

/* The rank of each of a plane's samples, or of the nearest level. Holes repeat the rank before. */
void trc_levels_rank(const trc_levels *levels, const trc_plane *plane, int32_t *ranks);

static inline int32_t trc_level_value(const trc_levels *levels, uint32_t rank) {
    rank = rank < levels->top ? rank : levels->top;
    return levels->step ? (int32_t)((uint32_t)levels->first + rank * levels->step)
                        : levels->list[rank];
}

#endif
