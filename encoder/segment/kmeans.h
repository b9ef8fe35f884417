/* k-means on colour, geometry or both: the first paper's segmenter. */
#ifndef TRC_SEGMENT_KMEANS_H
#define TRC_SEGMENT_KMEANS_H

#include "common/dsp/cpu.h"
#include "encoder/segment/cloud.h"

typedef struct trc_kmeans trc_kmeans;

/* For up to `clusters` clusters. Returns NULL when memory runs out. */
trc_kmeans *trc_kmeans_create(int clusters, trc_simd simd);
void trc_kmeans_destroy(trc_kmeans *kmeans); /* takes NULL */

/* Labels each valid pixel with its cluster, and returns how many there are. The colour is used if
 * the image has any and the method is not TERRACE_METHOD_DEPTH. */
int trc_kmeans_segment(trc_kmeans *kmeans, const terrace_segment_settings *settings,
                       trc_cloud *cloud, const terrace_image *image, uint16_t *labels);

#endif
