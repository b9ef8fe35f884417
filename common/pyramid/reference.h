/* Aligns a predicted frame with the regions of the frame being coded. */
#ifndef TRC_PYRAMID_REFERENCE_H
#define TRC_PYRAMID_REFERENCE_H

#include "common/pyramid/field.h"

/* Fills side->reference with values within the frame's range. `pixels` is level 0 of its shape. */
void trc_align_reference(const trc_level *pixels, const trc_plane *frame,
                         const trc_side_info *side);

#endif
