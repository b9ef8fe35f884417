/* Makes the pyramid's reference from a prediction that comes from another view. */
#ifndef TRC_PYRAMID_WARPED_H
#define TRC_PYRAMID_WARPED_H

#include "common/pyramid/field.h"

/* Flags above a value's bits, while the reference is being made. */
enum {
    TRC_GUESSED = TRC_VALUE_LIMIT, /* nothing in the node is known from the other view */
    TRC_HAS_GUESSED_CHILD = TRC_GUESSED << 1,
    TRC_VALUE_MASK = TRC_VALUE_LIMIT - 1
};

/* Fills level 0 of `reference`, which is side->reference. It uses the other levels and the frame's
 * samples as scratch. */
void trc_make_warped_reference(const trc_shape *shape, const trc_field *reference,
                               const trc_plane *frame, const trc_side_info *side);

/* Replaces each pixel that is TRC_GUESSED with a smooth continuation of the known pixels of its
 * region, if that has any, and clears the flags. `scratch` has room for a word for each pixel. */
void trc_inpaint(const trc_shape *shape, const trc_field *field, int32_t *scratch);

#endif
