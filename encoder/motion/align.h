/* Estimates a camera's motion from two depth maps alone, by aligning them from coarse to fine. */
#ifndef TRC_MOTION_ALIGN_H
#define TRC_MOTION_ALIGN_H

#include "encoder/motion/mipmaps.h"

/* The parameters of trc_camera_motion as real numbers. */
enum {
    TRC_ROTATION = 0,    /* three: the axis times the tangent of half the angle */
    TRC_TRANSLATION = 3, /* three: in the units of z, where z or 1/z is sample + offset */
    TRC_LOG_FOCAL = 6,   /* the natural logarithm of the focal length in pixels */
    TRC_OFFSET,
    TRC_MOTION_PARAMETERS
};

typedef struct {
    bool inverse;
    double values[TRC_MOTION_PARAMETERS];
} trc_rigid_motion;

/* About the bits a sample that remain to code after this motion, at the finest or coarsest level.
 */
double trc_alignment_cost(const trc_mipmaps *maps, const trc_rigid_motion *motion, bool fine);

/* Improves the motion. The focal length and an inverse offset move only if they are unknown. */
void trc_align(const trc_mipmaps *maps, trc_rigid_motion *motion, bool knows_focal,
               bool knows_offset);

#endif
