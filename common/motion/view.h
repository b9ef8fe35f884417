/* The moved camera's view while it is being drawn: a z-buffer in the prediction's arrays. */
#ifndef TRC_MOTION_VIEW_H
#define TRC_MOTION_VIEW_H

#include <stdlib.h>

#include "common/motion/flags.h"
#include "common/picture.h"

enum {
    TRC_EMPTY = 2, /* in the hole mask, until filling: no point was drawn here */
    TRC_CRACK_RIGHT = TRC_CRACK_LEFT << 2, /* until filling, a pixel holds all four of its cracks */
    TRC_CRACK_DOWN = TRC_CRACK_UP << 2,
    TRC_SAME_SURFACE = 32 /* depths that differ by at most one part in this many */
};

typedef struct {
    trc_plane plane;
    uint8_t *cracks;
    bool has_cracks;
    int32_t near_sign; /* 1 if nearer samples are larger, else -1 */
    int32_t offset;    /* as in trc_camera_motion */
} trc_view;

static inline bool trc_is_nearer(const trc_view *view, int32_t a, int32_t b) {
    return (a - b) * view->near_sign > 0;
}

static inline bool trc_is_same_surface(const trc_view *view, int32_t a, int32_t b) {
    return (abs(a - b) - 1) * TRC_SAME_SURFACE <= a + view->offset;
}

/* Fills the empty pixels from the background, and leaves a legal mask and region map. */
void trc_fill_view(const trc_view *view);

/* The same for a view from another camera, whose gaps are of any length along the parallax. Their
 * pixels become TRC_UNSEEN. */
void trc_fill_warped_view(const trc_view *view, bool vertical);

#endif
