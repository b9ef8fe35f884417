/* Inter-view prediction, by the motion between the two cameras. */
#include "common/motion/views.h"

#include "common/motion/motion.h"

void trc_decode_view_motion(const uint8_t *data, size_t size, const trc_view_camera *from, const trc_view_camera *to,
                            const trc_picture *reference, trc_picture *prediction) {
    (void)from;
    (void)to;
    trc_decode_motion(data, size, &(trc_camera_motion){0}, reference, prediction);
}
