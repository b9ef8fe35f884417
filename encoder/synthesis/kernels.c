/* The loops of the encoder's row renderer. */
#include "encoder/synthesis/kernels.h"

#include <stdlib.h>

#include "common/dsp/minmax.h"

/* Catmull-Rom taps at 1/8 and 3/8 of a pixel, in 1/64. */
static inline int16_t eighth(int16_t a, int16_t b, int16_t c, int16_t d) {
    return (int16_t)((int16_t)(-3 * a + 62 * b + 6 * c - d) >> 2);
}

static inline int16_t three_eighths(int16_t a, int16_t b, int16_t c, int16_t d) {
    return (int16_t)((int16_t)(-5 * a + 47 * b + 25 * c - 3 * d) >> 2);
}

static void upsample(const uint8_t *restrict luma, int width, int16_t *restrict fine) {
    for (ptrdiff_t x = 0; x < width; x++) {
        fine[4 * x] = three_eighths(luma[x + 1], luma[x], luma[x - 1], luma[x - 2]);
        fine[4 * x + 1] = eighth(luma[x + 1], luma[x], luma[x - 1], luma[x - 2]);
        fine[4 * x + 2] = eighth(luma[x - 1], luma[x], luma[x + 1], luma[x + 2]);
        fine[4 * x + 3] = three_eighths(luma[x - 1], luma[x], luma[x + 1], luma[x + 2]);
    }
}

static void set_order(const float *restrict disparity, int width, float scale,
                      int16_t *restrict order) {
    for (int x = 0; x < width; x++) {
        float value = trc_minf(disparity[x] * scale + 1, TRC_MAX_ORDER);
        order[x] = (int16_t)(disparity[x] < 0 ? 0 : value);
    }
}

static inline void put(int16_t *luma, int16_t *orders, ptrdiff_t place, const int16_t *fine,
                       uint64_t order) {
    memcpy(luma + place, fine, TRC_SUBPIXELS * sizeof *fine);
    memcpy(orders + place, &order, sizeof order);
}

/* Pixels are taken against the direction of motion, so that nearer ones overwrite those that they
 * hide and no depth test is needed. */
static inline void splat(const int16_t *fine, const int16_t *order, int width, int way,
                         const trc_warped_row *layer) {
    int16_t *luma = layer->luma, *orders = layer->order;
    const int32_t *places = layer->places;
    ptrdiff_t x = way > 0 ? 0 : width - 1;
    int32_t next = places[x];
    for (int n = 0; n < width; n++, x += way) {
        uint64_t four = (uint16_t)order[x] * UINT64_C(0x0001000100010001);
        int32_t place = places[x];
        if ((uint32_t)((place - next) * way - 1) < TRC_MAX_CRACK)
            put(luma, orders, next, fine + TRC_SUBPIXELS * x, four);
        put(luma, orders, place, fine + TRC_SUBPIXELS * x, four);
        next = place + way * TRC_SUBPIXELS;
    }
}

static void warp(const int16_t *fine, const float *disparity, const int16_t *order, int width,
                 trc_shift shift, const trc_warped_row *layer) {
    enum { OUTSIDE = 4 * TRC_SUBPIXELS };
    int32_t *restrict places = layer->places;
    for (int x = 0; x < width; x++) {
        int32_t place = TRC_SUBPIXELS * x + trc_subpixels_moved(shift, disparity[x]);
        places[x] = trc_clamp32(disparity[x] < 0 ? -OUTSIDE : place, -OUTSIDE,
                                TRC_SUBPIXELS * width + OUTSIDE);
    }
    memset(layer->order, 0, (size_t)width * TRC_SUBPIXELS * sizeof *layer->order);
    if (shift.gain < 0)
        splat(fine, order, width, 1, layer);
    else
        splat(fine, order, width, -1, layer);
}

static void blend(const int16_t *restrict luma, const int16_t *restrict order,
                  const int16_t *restrict other_luma, const int16_t *restrict other_order,
                  int16_t share, int16_t occlusion, int count, int16_t *restrict view_luma,
                  int16_t *restrict view_order) {
    for (int i = 0; i < count; i++) {
        int16_t a = order[i], b = other_order[i], own = luma[i], other = other_luma[i];
        int16_t near = a > b ? a : b, far = a > b ? b : a;
        int16_t mixed = (int16_t)(own + ((int16_t)((other - own) * 4) * share >> 16));
        int16_t nearer = a > b ? own : other;
        view_luma[i] = (far == 0) | ((int16_t)(near - far) > occlusion) ? nearer : mixed;
        view_order[i] = near;
    }
}

static bool has_gap(const int16_t *order, int count) {
    int16_t min = 1;
    for (int i = 0; i < count; i++)
        min = order[i] < min ? order[i] : min;
    return min == 0;
}

/* A gap takes the colour of its farther end. */
static void fill_gaps(int16_t *luma, const int16_t *order, int count) {
    enum { RUN = 64 };
    for (int i = 0; i < count;) {
        if (i + RUN <= count && !has_gap(order + i, RUN)) {
            i += RUN;
            continue;
        }
        for (int stop = trc_min(i + RUN, count); i < stop && order[i];)
            i++;
        int end = i;
        while (end < count && !order[end])
            end++;
        bool left = i > 0 && (end == count || order[i - 1] < order[end]);
        int16_t fill = (int16_t)(left ? luma[i - 1] : end < count ? luma[end] : 0);
        for (; i < end; i++)
            luma[i] = fill;
    }
}

static void compose(const trc_warped_row *own, const trc_warped_row *other, float share,
                    int occlusion, int width, const trc_warped_row *view,
                    int16_t *restrict pixels) {
    int count = TRC_SUBPIXELS * width;
    if (other)
        blend(own->luma, own->order, other->luma, other->order, (int16_t)(share * (1 << 14)),
              (int16_t)occlusion, count, view->luma, view->order);
    else
        view = own;
    fill_gaps(view->luma, view->order, count);
    const int16_t *restrict luma = view->luma;
    for (ptrdiff_t x = 0; x < width; x++)
        pixels[x] = (int16_t)(luma[4 * x] + luma[4 * x + 1] + luma[4 * x + 2] + luma[4 * x + 3]);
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
