/* The inner loops of k-means, on blocks of points: CIELab, and the search for the nearest centre.
 */
#ifndef TRC_SEGMENT_FEATURES_H
#define TRC_SEGMENT_FEATURES_H

#include "common/dsp/cpu.h"

#include <stdint.h>

enum { TRC_FEATURE_L, TRC_FEATURE_A, TRC_FEATURE_B, TRC_FEATURE_X, TRC_FEATURE_Y, TRC_FEATURE_Z };
enum { TRC_FEATURES = 6, TRC_BLOCK_POINTS = 64 };

typedef struct {
    float feature[TRC_FEATURES][TRC_BLOCK_POINTS];
    float distance[TRC_BLOCK_POINTS]; /* squared, to the nearest centre */
    int32_t nearest[TRC_BLOCK_POINTS];
} trc_point_block;

typedef struct {
    float feature[TRC_FEATURES];
} trc_centre;

typedef struct {
    /* Turns the first three features from linear sRGB into CIELab (D65) times `weight`. */
    void (*to_lab)(trc_point_block *block, float weight);
    /* Lets centres `first` up to `end` take the points that they are nearer to than `distance`. */
    void (*claim)(trc_point_block *block, const trc_centre *centres, int first, int end);
} trc_feature_kernels;

trc_feature_kernels trc_feature_kernels_for(trc_simd simd);

/* Fills the table from 8-bit sRGB to linear light. */
void trc_srgb_table(float linear[256]);

#endif
