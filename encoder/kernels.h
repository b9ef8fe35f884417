/* The loops over a whole frame that analysis and measurement need. */
#ifndef TRC_ENCODER_KERNELS_H
#define TRC_ENCODER_KERNELS_H

#include <stdatomic.h>

#include "common/dsp/cpu.h"
#include "encoder/bounds.h"
#include "encoder/distortion.h"

/* Of valid samples. The minimum is above the maximum if there are none. */
typedef struct {
    int32_t min, max;
} trc_extent;

enum { TRC_DIGIT_BITS = 8, TRC_DIGITS = 1 << TRC_DIGIT_BITS };

/* Counts the valid magnitudes under `limit` whose bits from `shift` up are `base` plus a digit. */
typedef struct {
    const trc_plane *plane;
    uint32_t limit, base;
    bool biased; /* the ranks are those of uint32_t */
    int shift;
    atomic_size_t counts[TRC_DIGITS + 1]; /* the last is of all other pixels */
} trc_histogram;

typedef struct {
    trc_errors (*measure)(const trc_plane *source, const int32_t *decoded); /* but not weighted */
    size_t (*count_valid)(const trc_plane *plane);
    /* These two look only at the valid samples that lie in `range`. */
    size_t (*count_in)(const trc_plane *plane, trc_extent range);
    trc_extent (*extent_in)(const trc_plane *plane, trc_extent range);
    void (*count_digits)(void *histogram, int first_row, int end_row);
    uint64_t (*sum_widths)(const trc_bounds *bounds, const trc_plane *source);
    void (*find_intervals)(trc_plane source, double origin, trc_quality quality, int32_t *min,
                           int32_t *max);
    /* Turns ranks into samples of the picture's map, as trc_apply_float_map describes. */
    void (*map_floats)(trc_picture *picture, const trc_quality *quality, int32_t *min,
                       int32_t *max);
} trc_frame_kernels;

TRC_DECLARE_KERNELS(trc_frame_kernels)

static inline const trc_frame_kernels *trc_frame_kernels_best(void) {
    return trc_frame_kernels_for(trc_simd_best());
}

#endif
