/* The stages that build the pyramid's shape. False means a lack of memory. */
#ifndef TRC_PYRAMID_BUILD_H
#define TRC_PYRAMID_BUILD_H

#include "common/pyramid/shape.h"

bool trc_reserve_pieces(trc_level *level, int32_t more);

/* quads.c: level 1. */
void trc_tabulate_quads(trc_quad_tables *tables);
bool trc_build_small_pieces(trc_shape *shape);

/* pieces.c: a level above that, from the one below. */
bool trc_build_pieces(trc_shape *shape, trc_level *level);

#endif
