/* A depth image prepared for fitting planes: its inverse depth 1/z, in which a plane is affine in
 * the pixel's coordinates, a filtered copy, and the noise of each pixel. */
#ifndef TRC_SEGMENT_RANGE_IMAGE_H
#define TRC_SEGMENT_RANGE_IMAGE_H

#include "encoder/segment/cloud.h"

typedef struct {
    trc_cloud *cloud;
    int width, height;
    float *inverse_depth;   /* the cloud's z, inverted in place; NaN at holes */
    float *filtered;        /* the same without impulses, and smoothed within surfaces */
    float *noise;           /* the deviation of 1/z on a surface that faces the camera */
    bool stored_is_inverse; /* a stored unit is a fixed step in 1/z rather than in z */
    uint8_t *levels;        /* trc_estimate_noise's working memory */
} trc_range_image;

/* Free it even if this fails. */
bool trc_range_image_init(trc_range_image *range, trc_cloud *cloud);
void trc_range_image_free(trc_range_image *range);

/* Starts from the cloud's current frame, and overwrites its z. */
void trc_range_image_load(trc_range_image *range);

/* Fills the noise from the inverse depth, which lies between 2^-5 and 2^11. */
void trc_estimate_noise(trc_range_image *range);
enum { TRC_NOISE_LEVELS = 1 << 16 };

/* The change in inverse depth that one stored unit makes. */
static inline double trc_range_image_unit(const trc_range_image *range, double inverse_depth) {
    return range->cloud->unit * (range->stored_is_inverse ? 1 : inverse_depth * inverse_depth);
}

#endif
