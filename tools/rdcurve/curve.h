/* Rate-distortion curves, and the average distance between two. */
#ifndef RDCURVE_CURVE_H
#define RDCURVE_CURVE_H

#include "tools/io/image.h"

enum { MAX_POINTS = 64, MAX_CURVES = 16 };

/* What a file of other codecs' points does not give is NaN. */
typedef struct {
    double bytes, bpp;
    double psnr; /* of depth or of the view, by the metric; infinite if exact */
    double depth_psnr, worst_error;
    double encode_ms, decode_ms; /* processor time a frame */
    io_image view;               /* the first frame's, if pictures were asked for */
} rd_point;

typedef struct {
    char name[96];
    rd_point points[MAX_POINTS]; /* by rising size */
    int count;
} rd_curve;

typedef struct {
    rd_curve curves[MAX_CURVES];
    int count;
} curve_set;

/* These fail when there is no room. A point's view goes to the curve either way. */
rd_curve *curves_add(curve_set *set, const char *name);
bool curve_add_point(rd_curve *curve, rd_point point);

const rd_curve *curves_find(const curve_set *set, const char *name);
void curves_free(curve_set *set);

/* Bjontegaard's deltas, or NaN where the curves do not overlap: the bytes that `curve` needs for
 * each of the anchor's at equal PSNR, and the dB that it gains at equal bytes. */
double bd_ratio(const rd_curve *curve, const rd_curve *anchor);
double bd_psnr(const rd_curve *curve, const rd_curve *anchor);

#endif
