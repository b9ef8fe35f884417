/* A source view on its way to the target, and the canvas on which the views are blended.
 *
 * Each row of a view is turned into inverse depth, and warped forward with a depth test. Each row
 * of the target then fetches its colours backward from every view. An inverse depth of 0 is no
 * point. */
#ifndef TRC_RENDER_LAYER_H
#define TRC_RENDER_LAYER_H

#include "common/dsp/cpu.h"
#include "common/render/projection.h"
#include "common/terrace.h"

/* The inverse depth of a point at or beyond infinity. */
#define TRC_FARTHEST 1e-12F

/* The caller's samples, which may have any alignment. */
typedef uint16_t trc_loose_u16 __attribute__((aligned(1), may_alias));

/* Unlike fminf and fmaxf these are single instructions. They give b if either is NaN. */
static inline float trc_minf(float a, float b) {
    return a < b ? a : b;
}

static inline float trc_maxf(float a, float b) {
    return a > b ? a : b;
}

/* The lowest bit of an inverse depth says whether the pixel is reliable: its depth was measured,
 * and no edge has tinged its colour. The bit thus follows the point through the depth test. */
static inline uint32_t trc_is_reliable(float inverse_depth) {
    uint32_t bits;
    memcpy(&bits, &inverse_depth, sizeof bits);
    return bits & 1;
}

static inline float trc_with_reliability(float inverse_depth, uint32_t reliable) {
    uint32_t bits;
    memcpy(&bits, &inverse_depth, sizeof bits);
    bits = (bits & ~1U) | reliable;
    memcpy(&inverse_depth, &bits, sizeof bits);
    return inverse_depth;
}

/* ---- Pictures ---- */

/* 1 where chroma has half the samples, else 0. */
static inline int trc_chroma_shift_x(terrace_layout layout) {
    return layout == TERRACE_LAYOUT_YUV420 || layout == TERRACE_LAYOUT_YUV422;
}

static inline int trc_chroma_shift_y(terrace_layout layout) {
    return layout == TERRACE_LAYOUT_YUV420;
}

static inline int trc_plane_count(terrace_layout layout) {
    return layout == TERRACE_LAYOUT_RGB || layout == TERRACE_LAYOUT_YUV400 ? 1 : 3;
}

static inline int trc_picture_bits(const terrace_picture *picture) {
    return picture->bits ? picture->bits : 8;
}

/* The row of a plane that covers row y of the picture. */
static inline void *trc_picture_row(const terrace_picture *picture, int plane, int y) {
    size_t row = (size_t)(plane ? y >> trc_chroma_shift_y(picture->layout) : y);
    return (uint8_t *)picture->planes[plane] + row * picture->strides[plane];
}

static inline uint32_t trc_picture_sample(const void *row, size_t index, bool wide) {
    return wide ? ((const trc_loose_u16 *)row)[index] : ((const uint8_t *)row)[index];
}

/* ---- Depth ---- */

/* Inverse depth is (ray . (x, y, 1)) * (a v + b) / (c v + d) for the stored value v at (x, y). */
typedef struct {
    const terrace_view *view;
    float a, b, c, d;
    double ray[3];
} trc_depth_map;

/* For a view whose camera gives its values a meaning. */
trc_depth_map trc_depth_map_for(const terrace_view *view);

/* ---- Layers ---- */

/* A pixel's three channels: the first two in the halves of one word, and the third. */
typedef struct {
    uint32_t pair, third;
} trc_texel;

/* Texels around the texture, for the interpolation's taps. */
enum { TRC_TEXTURE_MARGIN = 2 };

/* Rows of the colour's width, with a pixel to spare at both ends. */
enum { TRC_SOURCE_ROWS = 3 };

typedef struct {
    trc_depth_map depth;
    trc_lens lens; /* at the colour's size */
    const trc_lens *target;
    trc_warp warp;
    float gap;   /* the difference of inverse depth that parts two surfaces */
    float share; /* of the blend, before each pixel's own weight */

    /* A rectified layer is made a row at a time, as it is blended. Its strides are 0. */
    trc_texel *texture; /* points at pixel (0, 0) */
    float *warped;      /* inverse depth in the target view */
    ptrdiff_t texture_stride, warped_stride;

    float *source_rows[TRC_SOURCE_ROWS]; /* row y's inverse depth is at y % TRC_SOURCE_ROWS */
    float *depth_rows[2];                /* where depth has its own size: row v is at v % 2 */
    int depth_row_numbers[2];
    float *weights; /* of the target row that is being blended */
} trc_layer;

/* Positions between two pixels that interpolation tells apart. */
enum { TRC_PHASES = 32, TRC_SCRATCH_ROWS = 9 };

/* What all layers share. A row is as wide as any picture, and has a pixel to spare at both ends. */
typedef struct {
    float *rows[TRC_SCRATCH_ROWS];
    float *widened;  /* the source row that is being warped */
    float *landed_y; /* where the source row before it landed */
    int *integers[4];
    float *sums;                  /* four for each pixel of a target row */
    float taps[TRC_PHASES][4][2]; /* each twice, as a texel has two words */
} trc_render_scratch;

/* The target at full resolution in every channel. */
typedef struct {
    int width, height;
    int max_value;
    uint16_t *channels[3];
    float *inverse_depth;
} trc_canvas;

/* Row y of the inverse depth at the colour's size, where the depth has another. */
void trc_resize_depth_row(trc_layer *layer, int y, trc_simd simd, float *row);

/* Paints each pixel without a point from the background around it. Returns false if there is no
 * point at all. */
bool trc_fill_disocclusions(const trc_canvas *canvas, float gap, const trc_render_scratch *scratch);

/* ---- Kernels ---- */

typedef struct {
    /* Row y at the depth's own size. Holes get 0, and no other pixel is below `min`. */
    void (*inverse_depth_row)(const trc_depth_map *depth, int y, float min, float *row);
    /* Guesses the depth of a row's holes, and marks its other pixels as reliable. */
    void (*guess_holes)(float *row, int width);
    /* Makes `widened` from the source rows around y. */
    void (*widen_foreground)(const trc_layer *layer, int y, const trc_render_scratch *scratch);
    void (*load_texture_row)(const trc_layer *layer, int y);
} trc_view_kernels;
TRC_DECLARE_KERNELS(trc_view_kernels)

typedef struct {
    /* Adds `widened`, as source row y, to the warped depth. Rows come in order. */
    void (*warp_row)(const trc_layer *layer, int y, const trc_render_scratch *scratch);
    /* Adds the colours that target row y shows, times the layer's weights, to `sums`. The channels
     * are in the order 0, 2, 1. */
    void (*fetch_row)(const trc_layer *layer, int y, const trc_render_scratch *scratch);
} trc_warp_kernels;
TRC_DECLARE_KERNELS(trc_warp_kernels)

typedef struct {
    /* Sets the layers' weights for row y, which add up to 1, and the canvas's inverse depth. */
    void (*weigh_row)(const trc_canvas *canvas, const trc_layer *layers, int count, int y,
                      const trc_render_scratch *scratch);
    /* Rounds `sums` into row y. */
    void (*store_row)(const trc_canvas *canvas, int y, const float *sums);
    void (*soften_edges)(const trc_canvas *canvas, float gap, const trc_render_scratch *scratch);
    void (*export_picture)(const trc_canvas *canvas, const terrace_picture *picture);
} trc_canvas_kernels;
TRC_DECLARE_KERNELS(trc_canvas_kernels)

#endif
