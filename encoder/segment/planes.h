/* Planar faces, by region growing and Bayesian relabelling: the segmenter of Mazouzi and Batouche.
 */
#ifndef TRC_SEGMENT_PLANES_H
#define TRC_SEGMENT_PLANES_H

#include "encoder/segment/faces.h"

/* For the frames of one cloud, which must outlive it. Returns NULL when memory runs out. */
trc_faces *trc_planes_create(trc_cloud *cloud);
void trc_planes_destroy(trc_faces *map); /* takes NULL */

/* Labels the faces of the cloud's current frame, and returns their number. It inverts z in place.
 */
int trc_planes_segment(trc_faces *map, const terrace_segment_settings *settings, uint16_t *labels);

/* Writes the creases between the faces in the last frame's labels, as trc_segment_offer does. */
void trc_planes_creases(const trc_faces *map, const uint16_t *labels, uint8_t *cracks);

#endif
