/* Renders whole rows of a rectified viewpoint. */
#ifndef TRC_SYNTHESIS_KERNELS_H
#define TRC_SYNTHESIS_KERNELS_H

#include "common/dsp/cpu.h"
#include "encoder/synthesis/row.h"

typedef struct {
    /* Interpolates a row that has two more pixels at each end to subpixels. */
    void (*upsample)(const uint8_t *luma, int width, trc_subpixel *fine);
    void (*order)(const float *disparity, int width, trc_shift scale, uint8_t *orders);
    /* Also writes how far each pixel moves. */
    void (*warp)(const trc_subpixel *fine, const float *disparity, const uint8_t *orders, int width,
                 trc_shift shift, int16_t *moves, trc_subpixel *layer);
    /* Blends two layers in `work`, fills their gaps and writes the pixels. */
    void (*compose)(const trc_subpixel *own, const trc_subpixel *other, trc_blend blend, int width,
                    trc_blended_row work, int16_t *pixels);
    int64_t (*squared_error)(const int16_t *a, const int16_t *b, int width);
} trc_synthesis_kernels;
TRC_DECLARE_KERNELS(trc_synthesis_kernels)

#endif
