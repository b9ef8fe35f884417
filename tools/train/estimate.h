/* Gives frames the faults of depth that a network has estimated, which the recorded ones lack. */
#ifndef TRAIN_ESTIMATE_H
#define TRAIN_ESTIMATE_H

#include "common/plane.h"

/* Fills the holes, softens the edges, lets some of the picture's shading through, and spreads the
 * result over 16 bits. Returns false for lack of memory. */
bool estimate_from(trc_plane *plane, const trc_plane *shading, unsigned short random[3]);

/* Moves each layer of the scene by an amount of its own, as from one frame to the next. */
void estimate_drift(trc_plane *plane, unsigned short random[3]);

#endif
