/* The region map of a prediction from another view holds more than cracks. These flags lie in the
 * same bytes, so that they reach every slice and every tool that is given the map. */
#ifndef TRC_MOTION_FLAGS_H
#define TRC_MOTION_FLAGS_H

#include "common/plane.h"

enum {
    TRC_BOTH_CRACKS = TRC_CRACK_LEFT | TRC_CRACK_UP,
    TRC_STEP_LEFT = 4, /* the pixel to the left is on another surface, with or without a crack */
    TRC_STEP_UP = 8,   /* and so is the pixel above */
    TRC_ANY_EDGE = TRC_BOTH_CRACKS | TRC_STEP_LEFT | TRC_STEP_UP,
    TRC_UNSEEN = 16, /* the other view does not see this pixel, so its sample is only a guess */
    TRC_WARPED = 32  /* on every pixel: the prediction is from another view */
};

/* The map may be NULL. */
static inline bool trc_is_warped(const uint8_t *predicted_cracks) {
    return predicted_cracks && *predicted_cracks & TRC_WARPED;
}

#endif
