/* The steps that render a row, or a span of it, for a rectified viewpoint: forward warping at
 * quarter-pixel precision, blending, and filling from the background. They are inline so that each
 * file of kernels compiles them for its SIMD level. */
#ifndef TRC_SYNTHESIS_ROW_H
#define TRC_SYNTHESIS_ROW_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "common/dsp/minmax.h"
#include "encoder/synthesis/rig.h"

#define TRC_ROW_STEP static inline __attribute__((always_inline))

/* A subpixel has twice its luma in the low bits, and above them its depth order: larger is nearer,
 * and 0 says that nothing has landed. */
typedef uint16_t trc_subpixel;

enum {
    TRC_SUBPIXELS = 4,
    TRC_LUMA_BITS = 9,
    TRC_MAX_LUMA = (1 << TRC_LUMA_BITS) - 1,
    TRC_MAX_ORDER = 127,
    TRC_SHARE_ONE = 16,
    TRC_PIXEL_SCALE = 2 * TRC_SHARE_ONE * TRC_SUBPIXELS, /* of a rendered pixel's luma */
    TRC_MAX_CRACK = 3, /* subpixels that may open between two pixels of one surface */
    TRC_CHUNK = 8,     /* pixels that are blended at once; a row needs room for a last whole one */
    TRC_ROW_MARGIN = TRC_SUBPIXELS * TRC_CHUNK /* subpixels before and after a layer */
};

/* The disparity of a hole. That of any point is at least 0. */
#define TRC_NO_DISPARITY (-1.0F)

TRC_ROW_STEP int16_t trc_subpixels_moved(trc_shift shift, float disparity) {
    enum { MAX = 32000 };
    float moved = TRC_SUBPIXELS * (shift.gain * disparity + shift.offset);
    moved = moved > -MAX ? trc_minf(moved, MAX) : -MAX;
    int32_t whole = (int32_t)(moved + 0.5F);
    return (int16_t)(whole - ((float)whole > moved + 0.5F));
}

/* `scale` takes the scene's disparities to the range of orders. */
TRC_ROW_STEP uint8_t trc_order_of(trc_shift scale, float disparity) {
    float order = trc_minf(scale.gain * disparity + scale.offset, TRC_MAX_ORDER);
    return (uint8_t)(int32_t)(disparity < 0 ? 0 : order > 1 ? order : 1);
}

/* Source pixels from column x on. */
typedef struct {
    int x, count;
    const trc_subpixel *fine; /* their luma alone */
    const uint8_t *orders;
    const int16_t *moves; /* in subpixels */
} trc_pixels;

/* A span of a viewpoint's row, on which one view's pixels land. */
typedef struct {
    trc_subpixel *subpixels;
    int x, count; /* in pixels */
    int32_t next; /* where a pixel would land that moved as the last one did */
} trc_warped_span;

TRC_ROW_STEP trc_warped_span trc_empty_layer(trc_subpixel *subpixels, int x, int count) {
    for (ptrdiff_t i = 0; i < count; i += TRC_CHUNK)
        memset(subpixels + TRC_SUBPIXELS * i, 0, TRC_ROW_MARGIN * sizeof *subpixels);
    return (trc_warped_span){subpixels, x, count, INT32_MIN / 2};
}

TRC_ROW_STEP void trc_put(const trc_warped_span *layer, int32_t place, uint64_t pixel) {
    uint32_t at = (uint32_t)(place + TRC_SUBPIXELS), end = TRC_SUBPIXELS * (layer->count + 1U);
    memcpy(layer->subpixels - TRC_SUBPIXELS + (at < end ? at : end), &pixel, sizeof pixel);
}

/* `way` is 1 to take pixels from left to right, and else -1. Against the direction of motion,
 * nearer ones overwrite those that they hide and no depth test is needed. */
TRC_ROW_STEP void trc_splat(trc_warped_span *layer, trc_pixels from, int way) {
    static const uint64_t EACH_ORDER = UINT64_C(0x0001000100010001) << TRC_LUMA_BITS;
    int32_t origin = TRC_SUBPIXELS * (from.x - layer->x);
    for (ptrdiff_t i = way > 0 ? 0 : from.count - 1; way > 0 ? i < from.count : i >= 0; i += way) {
        uint64_t pixel;
        if (!from.orders[i])
            continue;
        memcpy(&pixel, from.fine + TRC_SUBPIXELS * i, sizeof pixel);
        pixel |= from.orders[i] * EACH_ORDER;
        int32_t place = origin + TRC_SUBPIXELS * (int32_t)i + from.moves[i];
        if ((uint32_t)((place - layer->next) * way - 1) < TRC_MAX_CRACK)
            trc_put(layer, layer->next, pixel);
        trc_put(layer, place, pixel);
        layer->next = place + way * TRC_SUBPIXELS;
    }
}

/* How two views are blended. Where orders differ by more than `occlusion`, the nearer shows. */
typedef struct {
    int16_t share; /* the second view's, of TRC_SHARE_ONE */
    int16_t occlusion;
} trc_blend;

/* Both views together, by subpixel. */
typedef struct {
    int16_t *luma, *orders;
} trc_blended_row;

/* Returns whether there may be subpixels that neither view sees. */
TRC_ROW_STEP bool trc_blend_layers(const trc_subpixel *restrict own,
                                   const trc_subpixel *restrict other, trc_blend blend, int count,
                                   int16_t *restrict luma, int16_t *restrict orders) {
    int16_t unseen = 0;
    for (ptrdiff_t i = 0, end = (count + TRC_CHUNK - 1) / TRC_CHUNK * (ptrdiff_t)TRC_ROW_MARGIN;
         i < end; i++) {
        int16_t a = (int16_t)(own[i] >> TRC_LUMA_BITS), b = (int16_t)(other[i] >> TRC_LUMA_BITS);
        int16_t near = a > b ? a : b, far = a > b ? b : a;
        int16_t first = own[i] & TRC_MAX_LUMA, second = other[i] & TRC_MAX_LUMA;
        int16_t alone = a > b ? 0 : TRC_SHARE_ONE;
        int16_t share =
            ((far == 0) | ((int16_t)(near - far) > blend.occlusion)) ? alone : blend.share;
        luma[i] = (int16_t)(first * TRC_SHARE_ONE + (second - first) * share);
        orders[i] = near;
        unseen |= (int16_t)(near - 1);
    }
    return unseen < 0;
}

/* A gap takes the luma of its farther end. */
TRC_ROW_STEP void trc_fill_gaps(trc_blended_row row, int pixels) {
    for (int i = 0, count = TRC_SUBPIXELS * pixels; i < count;) {
        while (i < count && row.orders[i])
            i++;
        int end = i;
        while (end < count && !row.orders[end])
            end++;
        bool left = i > 0 && (end == count || row.orders[i - 1] < row.orders[end]);
        int16_t fill = (int16_t)(left ? row.luma[i - 1] : end < count ? row.luma[end] : 0);
        for (; i < end; i++)
            row.luma[i] = fill;
    }
}

TRC_ROW_STEP int16_t trc_pixel_at(const int16_t *luma, ptrdiff_t x) {
    uint64_t four;
    memcpy(&four, luma + TRC_SUBPIXELS * x, sizeof four);
    uint32_t two = (uint32_t)(four + (four >> 32));
    return (int16_t)(two + (two >> 16));
}

#endif
