/* Inter-view prediction: one view's picture as another view's camera sees it. The packet holds a
 * projective map of pixels and samples, so a decoder needs neither camera. It is all in integers,
 * for samples of up to TRC_SURFACE_BITS. */
#ifndef TRC_MOTION_VIEWS_H
#define TRC_MOTION_VIEWS_H

#include "common/bitstream/bits.h"
#include "common/dsp/minmax.h"
#include "common/motion/reproject.h"

enum {
    TRC_WARP_BITS = 24, /* fractional bits of a coefficient */
    TRC_WARP_ONE = 1 << TRC_WARP_BITS,
    TRC_MAX_COEFFICIENT = 1 << 30,
    TRC_MAX_WARP_PRECISION = 31,
    TRC_MAX_DEPTH_BITS = 31
};

/* The matrix takes (u, v, 1, q) to a point in the new view, times the ratio of the two views' z.
 * Here u and v count from the frame's centre in units of 2^trc_warp_side_bits pixels, and q is
 * proportional to 1/z. All zeros is the identity. */
typedef struct {
    bool linear;    /* sample + offset is proportional to z, and not to 1/z */
    bool world;     /* z is along an axis that both views share, so a point keeps its sample */
    int32_t offset; /* in samples */
    int depth_bits; /* q is 1 where sample + offset is 2^this */
    int32_t matrix[3][4]; /* minus the identity */
    /* With `world`, q is multiplied by (1 + tilt[0] u + tilt[1] v) / (1 + bend q). */
    int32_t tilt[2], bend;
    /* The new sample grows by `gain` times itself, and by `bias` times 2^trc_warp_range_bits. */
    int32_t gain, bias;
    /* Those two are multiples of 2^value_precision, and the other coefficients of 2^precision. */
    int precision, value_precision;
} trc_view_warp;

static inline int trc_warp_side_bits(const trc_plane *plane) {
    return trc_bit_length((uint64_t)trc_max(plane->width, plane->height));
}

static inline int trc_warp_range_bits(const trc_plane *plane) {
    return trc_bit_length((uint64_t)plane->highest);
}

/* Whether the map only moves pixels along their rows, by an amount that depends on q alone. */
bool trc_warp_is_rectified(const trc_view_warp *warp);

/* Writes *warp, or reads into it if it is all zeros. */
void trc_code_view_warp(trc_coder *coder, trc_view_warp *warp);

/* Draws the reference, with its holes and cracks, in the new view. The prediction always has a
 * region map, which also carries the flags TRC_WARPED and TRC_UNSEEN. */
void trc_warp_view(const trc_view_warp *warp, const trc_picture *reference, trc_picture *prediction,
                   trc_simd simd);

/* Reads the motion section of a packet that is predicted from another view, and makes its
 * prediction. Any bytes make some prediction. */
void trc_decode_view_warp(const uint8_t *data, size_t size, const trc_picture *reference,
                          trc_picture *prediction);

typedef struct {
    /* The projection stage of reprojection, for a run of pixels of this plane. */
    void (*project)(const trc_view_warp *warp, const trc_plane *plane, trc_point_run *run);
    /* Covers the pixels where the background shows through a surface that was stretched. */
    void (*close_pinholes)(const trc_view *view);
    /* Flags the steps, and sets TRC_WARPED everywhere. */
    void (*finish_map)(const trc_view *view);
} trc_view_warp_kernels;
TRC_DECLARE_KERNELS(trc_view_warp_kernels)

#endif
