/* How far a reconstruction is from its source. Every search and decision measures through this. */
#ifndef TRC_DISTORTION_H
#define TRC_DISTORTION_H

#include "common/format.h"
#include "common/picture.h"
#include "encoder/synthesis/model.h"

typedef struct {
    double squared, worst; /* what the guarantees are about */
    double weighted;       /* what the encoder minimises */
} trc_errors;

typedef struct {
    const trc_plane *source;
    /* Or NULL: how much each pixel's squared distance from its target matters, 1 on average, and
     * the same beside a depth edge. */
    const float *weights, *targets, *edge_weights;
    trc_synthesis *synthesis; /* or NULL; the weighted error is then that of rendered views */
    bool learns;              /* the model corrects its weights by that error */

    /* To measure a mapped type in stored units, and not the plane's; otherwise NULL. A sample that
     * stands for a marker makes the worst error infinite. */
    const trc_float_map *map;
    const terrace_image *original;
    const trc_markers *markers;
    terrace_sample_type type;
} trc_distortion;

static inline double trc_stored_value(const terrace_image *image, terrace_sample_type type,
                                      size_t x, size_t y) {
    return trc_load_value(type, (const uint8_t *)image->depth + y * image->depth_stride, x);
}

/* `decoded` has zeros at the source's holes. */
trc_errors trc_measure(const trc_distortion *distortion, const int32_t *decoded);

static inline trc_errors trc_measure_plane(const trc_plane *source, const int32_t *decoded) {
    return trc_measure(&(trc_distortion){.source = source}, decoded);
}

/* Whether a reconstruction still shows the scene: three in four of its valid samples are within 4%
 * of their own value or, where zero is a depth and values are not distances, of the peak. */
bool trc_meets_quality_floor(const trc_picture *decoded, const terrace_format *format,
                             const terrace_image *original, double peak);

#endif
