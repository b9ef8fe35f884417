/* The viewpoints that a view is tuned for, reduced to shifts along the rows. */
#ifndef TRC_SYNTHESIS_RIG_H
#define TRC_SYNTHESIS_RIG_H

#include "common/render/geometry.h"
#include "encoder/scene.h"

enum { TRC_MAX_VIEWPOINTS = 6, TRC_MAX_PARTNERS = 2, TRC_NO_PARTNER = -1 };

/* A point's disparity is its inverse depth, scaled to the pixels that it moves in the farthest
 * viewpoint. A point at column x goes to x + gain * disparity + offset. */
typedef struct {
    float gain, offset;
} trc_shift;

typedef struct {
    trc_shift own, other; /* from the view being coded, and from the partner */
    int partner;          /* an index into the rig's, or TRC_NO_PARTNER */
    float share;          /* the partner's in the blend */
    float weight;         /* of this viewpoint's squared error */
} trc_viewpoint;

/* Another view of the scene, which a renderer blends with the one being coded. */
typedef struct {
    int view;
    depth_law law; /* from its stored values to disparity */
    trc_shift to_own;
} trc_partner;

typedef struct {
    depth_law law;
    int viewpoint_count, partner_count;
    trc_viewpoint viewpoints[TRC_MAX_VIEWPOINTS];
    trc_partner partners[TRC_MAX_PARTNERS];
    /* Motion across the rows is not rendered. This is its square for a unit of disparity, summed
     * over the viewpoints by their weights. */
    float vertical;
} trc_rig;

/* `mean_value` is that of the view's valid stored values, at which a shift holds for distances. */
trc_rig trc_rig_for(const trc_scene *scene, const terrace_settings *settings, double mean_value);

#endif
