/* Imitates a second view of a recorded frame, and the ways in which real views disagree. */
#ifndef TRAIN_VIEWS_H
#define TRAIN_VIEWS_H

#include "common/motion/views.h"

/* These return false if memory ran out. */

/* Gives a picture the arrays of a prediction of this plane. */
bool allocate_canvas(trc_picture *canvas, const trc_plane *like);

/* Shakes the edges of `other` by up to about a pixel, and may fill the holes of both. `linear` says
 * that small samples are near. */
bool imitate_disagreement(trc_plane *other, trc_plane *own, bool linear, unsigned short random[3]);

/* Moves `other`, which starts as about the same as `own`, to a viewpoint beside that, and does the
 * above. `back` is the map to `own`. */
bool imitate_view(trc_plane *other, trc_plane *own, trc_view_warp *back, unsigned short random[3]);

#endif
