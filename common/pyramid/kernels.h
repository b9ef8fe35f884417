/* The pyramid's vectorised loops. */
#ifndef TRC_PYRAMID_KERNELS_H
#define TRC_PYRAMID_KERNELS_H

#include "common/pyramid/features.h"

/* Sets every input but `flagged`, and completes `around` with its outer ring. */
typedef void trc_features_kernel(trc_features *features, const trc_split *split,
                                 trc_neighbourhood *around, const trc_haar *haar,
                                 const int32_t *history);
trc_features_kernel TRC_KERNEL(trc_gather_features);

/* Grades with their flags: of one row's cells, and of the level's pieces. */
typedef struct {
    uint8_t *cells, *pieces;
} trc_grades;

/* Completes a row after predict_row: its TRC_NEAR cells, and its pieces from `piece` on. Returns
 * the next row's first piece. */
typedef int32_t trc_cross_kernel(const trc_split *split, int y, int32_t piece, trc_grades grades);
trc_cross_kernel TRC_KERNEL(trc_predict_near_boundaries);

typedef struct {
    /* Sets `closed` at every level, and `first` as if no cell had pieces. */
    void (*find_closed_sides)(trc_shape *shape, const uint8_t *holes, const uint8_t *cracks);
    /* Sets each full cell's value to the mean of its four children's `fine << shift`. */
    void (*average_cells)(const trc_level *level, const int32_t *fine, int shift, int32_t *values);
    /* Grades a row's interior cells, whose eight neighbours are full, and predicts their children.
     * The others get only a flag. */
    void (*predict_row)(const trc_split *split, ptrdiff_t y, uint8_t *grades);
    trc_cross_kernel *predict_near_boundaries;
    trc_features_kernel *gather_features;
    /* Turns the frame's values into samples, with 0 at holes. */
    void (*round_to_samples)(const trc_plane *frame, int shift);
    /* Sets each full cell to the mean of its known children or, if it has none, of all of them,
     * with the flags of warped.h. A partial cell becomes 0. */
    void (*pull_cells)(const trc_level *level, const int32_t *fine, int32_t *values);
    /* Box-filters each region's pixels, and changes none by more than `max_change`. */
    void (*smooth)(const trc_level *pixels, int32_t *values, int32_t max_change, int32_t *scratch);
} trc_pyramid_kernels;
TRC_DECLARE_KERNELS(trc_pyramid_kernels)

#endif
