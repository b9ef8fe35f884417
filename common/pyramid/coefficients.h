/* Codes the pyramid's quantised coefficients: details, differences between twins, and roots. */
#ifndef TRC_PYRAMID_COEFFICIENTS_H
#define TRC_PYRAMID_COEFFICIENTS_H

#include "common/pyramid/pyramid.h"

enum { TRC_RECENT_ROOTS = 32 };

/* Context biases, which adapt during a frame and are added to an index model's log-odds. */
typedef struct {
    int32_t of[TRC_INDEX_LOG_ODDS];
} trc_index_bias;

typedef struct {
    int32_t x, y;  /* its cell's centre, in pixels */
    int32_t value; /* less any reference */
} trc_root;

/* The caller sets the first three fields, and zeros in the rest are the initial state. */
typedef struct {
    const trc_pyramid *pyramid;
    trc_coder *coder;
    trc_pyramid_chooser *chooser; /* NULL when reading */
    trc_index_bias detail_biases[TRC_DETAILS], twin_bias, root_bias;
    trc_root roots[TRC_RECENT_ROOTS]; /* a ring */
    uint32_t root_count;
} trc_coefficient_coder;

/* Predicts a node's children with the network and, if `coded`, adds the coded details. Corrects
 * parent->mean. Returns whether any index was nonzero. */
bool trc_code_details(trc_coefficient_coder *c, const trc_split *split, trc_parent *parent,
                      bool coded, bool flagged);

/* Details move the children that share a quadrant, the twins, together. This separates them. */
void trc_code_twins(trc_coefficient_coder *c, const trc_split *split, const trc_parent *parent);

/* Codes the nodes of level k that have no parent. Only the split's step and range are read. */
void trc_code_roots(trc_coefficient_coder *c, const trc_split *split, int k);

#endif
