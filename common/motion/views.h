/* Inter-view prediction: one view's picture as another view's camera sees it. */
#ifndef TRC_MOTION_VIEWS_H
#define TRC_MOTION_VIEWS_H

#include "common/picture.h"

typedef struct {
    const terrace_stream_info *info;
    terrace_pose pose; /* in this frame */
} trc_view_camera;

/* Reads the motion section of a packet that is predicted from another view, and makes its
 * prediction. Any bytes make some prediction. */
void trc_decode_view_motion(const uint8_t *data, size_t size, const trc_view_camera *from, const trc_view_camera *to,
                            const trc_picture *reference, trc_picture *prediction);

#endif
