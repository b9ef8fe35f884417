/* The wavelet: a transform that stops at boundaries and holes, coded with adaptive context models
 * and no network. Writing and reading run the same code, which docs/format/wavelet.md specifies. */
#ifndef TRC_WAVELET_H
#define TRC_WAVELET_H

#include <stdlib.h>

#include "common/samples_header.h"
#include "common/wavelet/kernels.h"

enum {
    TRC_MAX_LATTICES = 17,
    TRC_INDEX_LENGTHS = 24,
    TRC_MAX_INDEX = 1 << TRC_INDEX_LENGTHS,
    TRC_LENGTH_CONTEXTS = 8
};

/* Context models for the unary prefix of an index's magnitude. */
typedef struct {
    trc_bit_model longer[TRC_LENGTH_CONTEXTS];
} trc_magnitude_model;

/* A cell's details, and the context models that their indices will be coded with. */
typedef struct {
    ptrdiff_t at; /* in the plane */
    bool present[TRC_SUBBANDS];
    trc_bit_model *any;
    trc_bit_model *nonzero[TRC_SUBBANDS]; /* pairs: the second serves after a nonzero index */
    trc_magnitude_model *magnitudes[TRC_SUBBANDS];
} trc_wavelet_cell;

/* The writer's decisions. A tile is named by its first column of cells, x. */
typedef struct trc_wavelet_chooser trc_wavelet_chooser;
struct trc_wavelet_chooser {
    const int32_t *targets; /* the source, transformed */
    void (*start_row)(trc_wavelet_chooser *self, const trc_tile_row *row);
    /* Whether a tile's details start from the reference's, and whether it has any indices. */
    bool (*is_inter)(trc_wavelet_chooser *self, int x, const trc_bit_model *model);
    bool (*is_coded)(trc_wavelet_chooser *self, int x, bool inter, const trc_bit_model *model);
    /* Sets the indices that are not zero, given the details as they stand in `plane`. */
    void (*quantise)(trc_wavelet_chooser *self, const trc_tile_row *row,
                     const trc_wavelet_cell *cell, const int32_t *plane,
                     int32_t indices[TRC_SUBBANDS]);
    int32_t (*quantise_isolated)(trc_wavelet_chooser *self, int32_t error, int32_t step,
                                 const trc_bit_model *nonzero);
};

typedef struct {
    const trc_wavelet_kernels *kernels;
    int top; /* the lattice of one point */
    trc_lattice lattices[TRC_MAX_LATTICES];
    uint8_t *flags;              /* the memory of all lattices' flags */
    size_t uncleared;            /* bytes of it that are still to be marked as outside */
    int32_t *work;               /* the kernels' scratch row */
    uint16_t *cell_summaries[2]; /* what was coded in each cell, of even and of odd lattices */
    uint8_t *tile_summaries;     /* and in each tile of the last row */
    const int32_t *reference;    /* the prediction, transformed; NULL in an intra frame */
} trc_wavelet;

/* Returns false for lack of memory; trc_wavelet_free is then still due. */
bool trc_wavelet_init(trc_wavelet *wavelet, trc_simd simd, int width, int height);
void trc_wavelet_free(trc_wavelet *wavelet);

/* Builds the lattices and the reference. side->reference is read until the last trc_code_wavelet.
 */
void trc_wavelet_prepare(trc_wavelet *wavelet, const trc_plane *frame, const trc_side_info *side);

/* Transforms samples with the prepared frame's lattices. `gaps`, unless NULL, marks the samples
 * that are missing. The coefficients may replace the samples. */
void trc_wavelet_transform(trc_wavelet *wavelet, const trc_plane *frame, const int32_t *samples,
                           const uint8_t *gaps, int32_t *coefficients);

/* Writes or, without a chooser, reads what follows the header. Fills the prepared frame. */
void trc_code_wavelet(trc_wavelet *wavelet, trc_coder *coder, const trc_samples_header *header,
                      trc_wavelet_chooser *chooser, const trc_plane *frame);

#endif
