/* Where the pixels of one camera lie in another. Depth is held as inverse depth, 1/z, in which a
 * point's motion between two views is linear. */
#ifndef TRC_RENDER_PROJECTION_H
#define TRC_RENDER_PROJECTION_H

#include "common/render/geometry.h"

/* A camera at one image size. Its pixel (x, y) stands for a vector: (x, y, 1) if it is perspective,
 * and else the unit vector (cos b sin a, sin b, cos b cos a), where a = (x - cx) / fx and
 * b = (y - cy) / fy. */
typedef struct {
    int width, height;
    bool equirectangular;
    bool wraps;           /* the left and right edges meet */
    float fx, fy, cx, cy; /* the first two are pixels per radian on the optical axis */
    matrix3 rays;         /* takes a pixel's vector to its ray in the world, one unit of z long */
    double position[3];
    float *sines, *cosines; /* of a, for width + 1 columns; equirectangular only */
} trc_lens;

/* The camera of `info`, scaled from its format's size, if that is set. The tables are left NULL. */
trc_lens trc_lens_for(const terrace_stream_info *info, int width, int height);

/* Gives an equirectangular lens its tables, in room for 2 * (width + 1) floats. */
void trc_lens_fill_tables(trc_lens *lens, float *room);

/* Takes a pixel's vector and inverse depth in one view to its vector in the other, times the ratio
 * of their z. */
typedef struct {
    float x[4], y[4], z[4];
} trc_projection;

typedef enum {
    TRC_WARP_RECTIFIED, /* points stay in their rows, and keep their inverse depth */
    TRC_WARP_UPRIGHT,   /* a pixel lands on about one pixel */
    TRC_WARP_GENERAL    /* each pixel's footprint has to be measured */
} trc_warp_kind;

typedef struct {
    trc_warp_kind kind;
    trc_projection forward, backward;
    float parallax; /* pixels that a unit of inverse depth moves a point, roughly */
    float zoom;     /* target pixels per source pixel, on the optical axes */
} trc_warp;

/* `mirror` is the source's camera_mirror. */
trc_warp trc_warp_between(const trc_lens *source, const trc_lens *target, double mirror);

/* Inverse depth d moves a point d * shift + offset pixels to the left. */
trc_warp trc_warp_by_shift(double shift, double offset);

#endif
