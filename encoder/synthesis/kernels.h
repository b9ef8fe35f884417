/* Renders one row of a rectified viewpoint: forward warping at quarter-pixel precision, blending,
 * and filling from the background. */
#ifndef TRC_SYNTHESIS_KERNELS_H
#define TRC_SYNTHESIS_KERNELS_H

#include "common/dsp/cpu.h"
#include "common/dsp/minmax.h"
#include "encoder/synthesis/rig.h"

enum {
    TRC_SUBPIXELS = 4,
    TRC_MAX_CRACK = 3,     /* subpixels that may open between two pixels of one surface */
    TRC_ROW_MARGIN = 32,   /* subpixels before and after a layer, where points outside it land */
    TRC_LUMA_SCALE = 16,   /* of a subpixel; a rendered pixel is the sum of its subpixels */
    TRC_MAX_ORDER = 16000, /* of the nearest point */
};

/* The disparity of a hole. That of any point is at least 0. */
#define TRC_NO_DISPARITY (-1.0F)

static inline int32_t trc_subpixels_moved(trc_shift shift, float disparity) {
    enum { MAX = 1 << 19 }; /* twice the widest row */
    float moved = TRC_SUBPIXELS * (shift.gain * disparity + shift.offset);
    moved = moved > -MAX ? trc_minf(moved, MAX) : -MAX;
    int32_t whole = (int32_t)(moved + 0.5F);
    return whole - ((float)whole > moved + 0.5F);
}

/* One source view's row as a viewpoint sees it. */
typedef struct {
    int16_t *luma;
    int16_t *order;  /* larger is nearer; 0 where nothing landed */
    int32_t *places; /* the first subpixel of each source pixel */
} trc_warped_row;

typedef struct {
    /* Interpolates a row that has two more pixels at each end to subpixels. */
    void (*upsample)(const uint8_t *luma, int width, int16_t *fine);
    /* Sets each pixel's depth order, which is 0 at a hole. */
    void (*order)(const float *disparity, int width, float scale, int16_t *order);
    void (*warp)(const int16_t *fine, const float *disparity, const int16_t *order, int width,
                 trc_shift shift, const trc_warped_row *layer);
    /* Blends two layers, of which the second may be NULL, into `view`, fills its gaps and writes
     * its pixels. Where orders differ by more than `occlusion`, the nearer layer is shown alone. */
    void (*compose)(const trc_warped_row *own, const trc_warped_row *other, float share,
                    int occlusion, int width, const trc_warped_row *view, int16_t *pixels);
    int64_t (*squared_error)(const int16_t *a, const int16_t *b, int width);
} trc_synthesis_kernels;
TRC_DECLARE_KERNELS(trc_synthesis_kernels)

#endif
