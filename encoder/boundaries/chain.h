/* A chain: a run of cracks between two ends or forks. */
#ifndef TRC_BOUNDARY_CHAIN_H
#define TRC_BOUNDARY_CHAIN_H

#include "encoder/boundaries/graph.h"

enum { MAX_CHAIN = 1024, MAX_BEAM = 16 };

typedef struct {
    int heading;
    float left, right; /* the depth on either side */
    float saving;      /* in the samples' cost, by having this crack */
    bool pinned;       /* a crease, which has no step to place it by, and is never moved */
} trc_link;

typedef struct {
    int length;
    trc_point points[MAX_CHAIN + 1];
    trc_link links[MAX_CHAIN];
} trc_chain;

/* What a segmenter's offer adds to a crack's saving. */
float trc_offered_gain(const trc_graph *graph, trc_point from, int heading);

trc_straightener *trc_straightener_create(void);

/* Replaces a chain in the graph with the cheapest path near it, and sets its net gains. */
void trc_straighten(trc_straightener *straightener, trc_graph *graph, const trc_chain *chain,
                    int beam_width);

#endif
