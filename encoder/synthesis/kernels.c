/* The loops of the encoder's row renderer. */
#include "encoder/synthesis/kernels.h"

/* From luma in 1/64. */
static inline trc_subpixel subpixel_of(int16_t sum) {
    int16_t luma = (int16_t)((int16_t)(sum + 16) >> 5);
    return (trc_subpixel)(luma < 0 ? 0 : luma > TRC_MAX_LUMA ? TRC_MAX_LUMA : luma);
}

/* Catmull-Rom taps at 1/8 and 3/8 of a pixel. */
static inline trc_subpixel eighth(int16_t a, int16_t b, int16_t c, int16_t d) {
    return subpixel_of((int16_t)(-3 * a + 62 * b + 6 * c - d));
}

static inline trc_subpixel three_eighths(int16_t a, int16_t b, int16_t c, int16_t d) {
    return subpixel_of((int16_t)(-5 * a + 47 * b + 25 * c - 3 * d));
}

static void upsample(const uint8_t *restrict luma, int width, trc_subpixel *restrict fine) {
    for (ptrdiff_t x = 0; x < width; x++) {
        fine[4 * x] = three_eighths(luma[x + 1], luma[x], luma[x - 1], luma[x - 2]);
        fine[4 * x + 1] = eighth(luma[x + 1], luma[x], luma[x - 1], luma[x - 2]);
        fine[4 * x + 2] = eighth(luma[x - 1], luma[x], luma[x + 1], luma[x + 2]);
        fine[4 * x + 3] = three_eighths(luma[x - 1], luma[x], luma[x + 1], luma[x + 2]);
    }
}

static void set_order(const float *restrict disparity, int width, trc_shift scale,
                      uint8_t *restrict orders) {
    for (int x = 0; x < width; x++)
        orders[x] = trc_order_of(scale, disparity[x]);
}

static void warp(const trc_subpixel *fine, const float *disparity, const uint8_t *orders, int width,
                 trc_shift shift, int16_t *restrict moves, trc_subpixel *subpixels) {
    for (int x = 0; x < width; x++)
        moves[x] = trc_subpixels_moved(shift, disparity[x]);
    trc_warped_span layer = trc_empty_layer(subpixels, 0, width);
    trc_pixels row = {0, width, fine, orders, moves};
    if (shift.gain < 0)
        trc_splat(&layer, row, 1);
    else
        trc_splat(&layer, row, -1);
}

static void compose(const trc_subpixel *own, const trc_subpixel *other, trc_blend blend, int width,
                    trc_blended_row work, int16_t *restrict pixels) {
    if (trc_blend_layers(own, other, blend, width, work.luma, work.orders))
        trc_fill_gaps(work, width);
    for (ptrdiff_t x = 0; x < width; x++)
        pixels[x] = trc_pixel_at(work.luma, x);
}

static int64_t squared_error(const int16_t *a, const int16_t *b, int width) {
    int64_t sum = 0;
    for (int x = 0; x < width; x++) {
        int32_t difference = a[x] - b[x];
        sum += (uint32_t)(difference * difference);
    }
    return sum;
}

const trc_synthesis_kernels TRC_KERNEL(trc_synthesis_kernels) = {upsample, set_order, warp, compose,
                                                                 squared_error};
