/* Finds blocks that moved on their own. */
#ifndef TRC_MOTION_BLOCK_SEARCH_H
#define TRC_MOTION_BLOCK_SEARCH_H

#include "common/motion/motion.h"

typedef struct {
    const trc_plane *source, *reference;
    const trc_plane *prediction; /* without block motion */
    double noise;                /* differences under this cost nothing */
} trc_block_search;

/* Whether this block is much better taken from elsewhere in the reference. `last` is the block
 * that was moved before it. */
bool trc_search_block(const trc_block_search *search, int index, const trc_block_motion *last,
                      trc_block_motion *found);

#endif
