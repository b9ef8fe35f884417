/* The sample encoders' vectorised loops, which estimate what skipping would cost. */
#ifndef TRC_ENCODER_SAMPLES_KERNELS_H
#define TRC_ENCODER_SAMPLES_KERNELS_H

#include "common/dsp/cpu.h"
#include "common/wavelet/lattice.h"

/* The cost of each column of cells in a row of tiles: if skipped, and with its large details coded.
 */
typedef struct {
    float *skipped, *coded;
} trc_column_costs;

typedef struct {
    /* For each of `count` full cells of the pyramid, sets four times the largest error of a detail,
     * scaled to one pixel, and returns the maximum. The arrays start at the first child. */
    int32_t (*measure_cells)(const int32_t *targets, int shift, const int32_t *values,
                             ptrdiff_t width, int count, int32_t *errors);
    /* Sets the wavelet's costs, in squared steps. `reference` is NULL for intra tiles. */
    void (*measure_tiles)(const trc_tile_row *row, const int32_t *targets, const int32_t *reference,
                          trc_column_costs costs);
} trc_samples_kernels;
TRC_DECLARE_KERNELS(trc_samples_kernels)

#endif
