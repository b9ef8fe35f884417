/* The level table: the sample values that a plane uses. A sample's rank is its index there. */
#ifndef TRC_EXACT_LEVELS_H
#define TRC_EXACT_LEVELS_H

#include "common/dsp/cpu.h"
#include "common/entropy/coder.h"
#include "common/plane.h"

typedef struct trc_levels {
    uint32_t max_rank;
    int32_t first;    /* the lowest level */
    uint32_t spacing; /* of evenly spaced levels; 0 when they are listed */
    int32_t *list;    /* ascending, with room for trc_max_levels */
} trc_levels;

/* How many levels a plane of this many pixels may list. */
static inline size_t trc_max_levels(size_t pixels) {
    return pixels + (1 << 16);
}

/* Codes a table within the plane's range. Returns false if what was read is no such table. */
bool trc_levels_code(trc_coder *coder, trc_levels *levels, const trc_plane *plane);

/* Finds the rank of the level nearest each of a plane's samples. A hole repeats the rank before. */
void trc_levels_rank(const trc_levels *levels, const trc_plane *plane, int32_t *ranks);

/* A rank past the table, which only a damaged stream has, stands for the last level. */
static inline int32_t trc_level_value(const trc_levels *levels, uint32_t rank) {
    rank = rank < levels->max_rank ? rank : levels->max_rank;
    return levels->spacing ? (int32_t)((uint32_t)levels->first + rank * levels->spacing)
                           : levels->list[rank];
}

static inline uint32_t trc_levels_span(const trc_levels *levels) {
    return (uint32_t)trc_level_value(levels, levels->max_rank) - (uint32_t)levels->first;
}

typedef struct {
    /* Replaces each of a plane's ranks by its level, or by 0 at a hole. */
    void (*look_up)(const trc_levels *levels, trc_plane *plane);
} trc_levels_kernels;
TRC_DECLARE_KERNELS(trc_levels_kernels)

#endif
