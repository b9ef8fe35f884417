/* The map between two views that their cameras imply, in real numbers, and its rounding. */
#ifndef TRC_MOTION_RIG_H
#define TRC_MOTION_RIG_H

#include "common/motion/views.h"
#include "common/terrace.h"

typedef struct {
    const terrace_stream_info *info;
    terrace_pose pose; /* in this frame */
} trc_view_camera;

/* Pixels that one step of a coefficient moves a point. Finer costs a bit for each coefficient and
 * halving, and coarser misplaces edges. */
#define TRC_WARP_STEP 0.125

/* The map from the reference's view to the other. One step of a coefficient moves no point by much
 * more than `step` pixels. It is the identity if the cameras do not give a projective map. */
trc_view_warp trc_warp_of_rig(const trc_view_camera *from, const trc_view_camera *to,
                              const trc_picture *reference, double step);

/* The multiple of 2^precision that is nearest to a coefficient in its fixed point. NaN gives 0. */
int32_t trc_round_coefficient(double value, int precision);

#endif
