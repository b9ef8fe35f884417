/* Rate-distortion curves, and the average distance between two. */
#ifndef RDCURVE_CURVE_H
#define RDCURVE_CURVE_H

#include "tools/io/image.h"

#include <math.h>

enum { MAX_POINTS = 64, MAX_CURVES = 16 };

/* What a PSNR is of. */
typedef enum { QUALITY_UNSTATED, QUALITY_DEPTH, QUALITY_RGB, QUALITY_LUMA } quality_measure;

typedef struct {
    double bytes, residual_bytes, encode_seconds, decode_seconds;
} coding_cost;

/* What a file of other codecs' points does not give is NaN. */
typedef struct {
    double bytes, bpp;
    double residual_bytes; /* of terrace's bytes, those in its residual */
    double color_bytes;    /* of a total rate's, those of the colour */
    double psnr;           /* of depth or of the view, by the metric; infinite if exact */
    double depth_psnr, worst_error;
    double encode_ms, decode_ms; /* processor time a frame */
    io_image view;               /* the first frame's, if pictures were asked for */
} rd_point;

static inline double point_depth_bytes(const rd_point *point) {
    return point->bytes - (isnan(point->color_bytes) ? 0 : point->color_bytes);
}

/* Bytes where they are known, which are more exact than a rounded bpp. */
static inline double point_size(const rd_point *point) {
    return isnan(point->bytes) ? point->bpp : point->bytes;
}

/* How far a bpp that was typed or rounded may lie from that of its bytes. */
static inline double bpp_tolerance(double bpp) {
    return 0.1 * bpp + 0.005;
}

/* What the plot shows. */
static inline double point_rate(const rd_point *point) {
    return isnan(point->bpp) ? point->bytes : point->bpp;
}

typedef struct {
    char name[96];
    rd_point points[MAX_POINTS]; /* by rising size */
    int count;
} rd_curve;

typedef struct {
    rd_curve curves[MAX_CURVES];
    int count;
    quality_measure quality;
    bool total_rate; /* the colour's bytes are counted */
    bool in_bytes;   /* no point has a bpp */
} curve_set;

/* These fail when there is no room. A point's view goes to the curve either way. */
rd_curve *curves_add(curve_set *set, const char *name);
bool curve_add_point(rd_curve *curve, rd_point point);

/* For points of an unknown input: gives all the rate that they lack, in the proportion of those
 * that have both bytes and bpp. Fails if the points are left with no rate in common. */
bool curves_complete_rates(curve_set *set);

const rd_curve *curves_find(const curve_set *set, const char *name);
void curves_free(curve_set *set);

/* Bjontegaard's deltas, or NaN where the curves do not overlap: the bytes that `curve` needs for
 * each of the anchor's at equal PSNR, and the dB that it gains at equal bytes. */
double bd_ratio(const rd_curve *curve, const rd_curve *anchor);
double bd_psnr(const rd_curve *curve, const rd_curve *anchor);

#endif
