/* The pyramid's shape: which pixels share a node at each level, and which nodes are
 * neighbours. It follows from the hole mask and the region map alone. */
#ifndef TRC_PYRAMID_SHAPE_H
#define TRC_PYRAMID_SHAPE_H

#include "common/dsp/cpu.h"
#include "common/plane.h"
#include "common/pyramid/level.h"

enum { TRC_MAX_LEVELS = 31 };

/* How the pixels of a level 1 cell fall into pieces. */
typedef struct {
    uint8_t count;
    uint8_t slots[4];   /* each pixel's piece */
    uint8_t members[4]; /* each piece's pixels, as bits */
} trc_quad;

typedef struct {
    trc_simd simd; /* the level of the kernels that work on this shape */
    int top;       /* the level that has one cell */
    bool bridged;
    trc_level levels[TRC_MAX_LEVELS];

    /* Working memory. */
    trc_buffer members;
    trc_quad quads[256];
    uint8_t *patterns; /* each level 1 cell's place in quads */
} trc_shape;

/* Both return false for lack of memory; trc_shape_free is then still due. */
bool trc_shape_init(trc_shape *shape, trc_simd simd, int width, int height);
/* Holes separate their neighbours, unless bridged: then they connect them, and have no mass. */
bool trc_shape_build(trc_shape *shape, const uint8_t *holes, const uint8_t *cracks, bool bridged);
void trc_shape_free(trc_shape *shape);

#endif
