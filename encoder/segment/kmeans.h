/* k-means on colour, geometry or both: the segmenter of Dal Mutto, Zanuttigh and Cortelazzo. */
#ifndef TRC_SEGMENT_KMEANS_H
#define TRC_SEGMENT_KMEANS_H

#include "common/dsp/cpu.h"
#include "encoder/segment/cloud.h"

typedef struct trc_kmeans trc_kmeans;

/* For up to `clusters` clusters. Returns NULL when memory runs out. */
trc_kmeans *trc_kmeans_create(int clusters, trc_simd simd);
void trc_kmeans_destroy(trc_kmeans *kmeans); /* takes NULL */

/* Labels each valid pixel with its cluster, and returns how many there are. The colour is used if
 * the image has any and the method is neither TERRACE_METHOD_DEPTH nor TERRACE_METHOD_Z. */
int trc_kmeans_segment(trc_kmeans *kmeans, const terrace_segment_settings *settings,
                       trc_cloud *cloud, const terrace_image *image, uint16_t *labels);

/* The inner loops work on blocks of points. */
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
    void (*assign)(trc_point_block *block, const trc_centre *centres, int first, int end);
} trc_kmeans_kernels;
TRC_DECLARE_KERNELS(trc_kmeans_kernels)

/* Fills the table from 8-bit sRGB to linear light. */
void trc_srgb_table(float linear[256]);

#endif
