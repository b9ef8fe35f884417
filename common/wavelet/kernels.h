/* The wavelet's vectorised loops. `work` is a scratch row of the frame's width and four margins. */
#ifndef TRC_WAVELET_KERNELS_H
#define TRC_WAVELET_KERNELS_H

#include "common/dsp/cpu.h"
#include "common/wavelet/lattice.h"

typedef struct {
    /* Sets a lattice's flags: from the frame for lattice 0, and else from lattice[-1]. */
    void (*find_flags)(const trc_lattice *lattice, const uint8_t *holes, const uint8_t *cracks,
                       uint8_t *work);
    /* Turns samples into values within the frame's range. The two may be the same array. */
    void (*load)(const trc_plane *frame, const int32_t *samples, int32_t *values);
    /* One lattice of the transform, in place: rows first, then columns. */
    void (*forward)(const trc_lattice *lattice, int32_t *plane, int32_t *work);
    /* The two halves of its inverse. The second leaves a row's points in their natural order. */
    void (*inverse_columns)(const trc_lattice *lattice, int32_t *plane);
    void (*inverse_row)(const trc_lattice *lattice, ptrdiff_t y, int32_t *row, int32_t *work);
    /* Sets the details in columns x to `end` of the cells to the reference's, or without one to 0.
     */
    void (*predict_details)(const trc_tile_row *row, const int32_t *reference, int x, int end,
                            int32_t *plane);
    /* Turns a row of the frame's values into samples, with 0 at holes. */
    void (*round_row)(const trc_plane *frame, ptrdiff_t y);
} trc_wavelet_kernels;
TRC_DECLARE_KERNELS(trc_wavelet_kernels)

#endif
