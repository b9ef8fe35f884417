/* The fast coder of region maps: a chain code with adaptive context models, and no networks. */
#ifndef TRC_CHAIN_CODE_H
#define TRC_CHAIN_CODE_H

#include "common/contours/corners.h"
#include "common/entropy/coder.h"

/* Writes the grid's source cracks, or reads cracks into it. */
void trc_code_chains(const trc_corners *corners, trc_coder *coder);

#endif
