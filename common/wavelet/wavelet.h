/* The wavelet: surfaces as a wavelet transform that stops at boundaries and holes, with no
 * network. Writing and reading are the same walk, from the top lattice down. */
#ifndef TRC_WAVELET_H
#define TRC_WAVELET_H

#include "common/wavelet/counts.h"
#include "common/wavelet/lifting.h"

/* A cell is an even point of an even row, with the details to its right, below it and between. */
enum { TRC_BESIDE, TRC_BELOW, TRC_BETWEEN, TRC_CELL_DETAILS };
enum { TRC_TILE = 4 /* cells a side */ };

/* A row of tiles. Offsets lead from a cell's point to its details. */
typedef struct {
    const trc_lattice *lattice;
    int y, height; /* in cells */
    int32_t steps[TRC_CELL_DETAILS];
    ptrdiff_t offsets[TRC_CELL_DETAILS], wall_offsets[TRC_CELL_DETAILS];
} trc_tile_row;

typedef struct {
    ptrdiff_t at; /* in the plane */
    bool present[TRC_CELL_DETAILS];
    trc_bit_model *any;
    trc_bit_model *nonzero[TRC_CELL_DETAILS]; /* pairs: the second once an index was not zero */
    trc_size_model *sizes[TRC_CELL_DETAILS];
} trc_wavelet_cell;

/* The writer's side of the walk. Tiles are named by their first column of cells. */
typedef struct trc_wavelet_chooser trc_wavelet_chooser;
struct trc_wavelet_chooser {
    const int32_t *targets; /* the source, transformed */
    void (*start_row)(trc_wavelet_chooser *self, const trc_tile_row *row);
    bool (*leans)(trc_wavelet_chooser *self, int x, const trc_bit_model *model);
    bool (*opens)(trc_wavelet_chooser *self, int x, bool leans, const trc_bit_model *model);
    /* Sets the indices that are not zero, given the details as they stand in `plane`. */
    void (*quantise)(trc_wavelet_chooser *self, const trc_tile_row *row,
                     const trc_wavelet_cell *cell, const int32_t *plane,
                     int32_t indices[TRC_CELL_DETAILS]);
    int32_t (*quantise_stray)(trc_wavelet_chooser *self, int32_t error, int32_t step,
                              const trc_bit_model *nonzero);
};

typedef struct {
    trc_lattices lattices;
    uint16_t *traces[2]; /* what was coded in each cell, of even and of odd lattices */
    uint8_t *marks;      /* and in each tile of the last row */
    int32_t *reference;  /* the prediction, transformed */
    bool predicted;
} trc_wavelet;

/* These return false for lack of memory; trc_wavelet_free is then still due. */
bool trc_wavelet_init(trc_wavelet *quick, int width, int height);
/* `prediction` may be NULL. */
bool trc_wavelet_prepare(trc_wavelet *quick, const trc_plane *frame, const uint8_t *cracks,
                         trc_plane *prediction);
void trc_wavelet_free(trc_wavelet *quick);

/* From samples to values. */
static inline int trc_wavelet_shift(const trc_plane *plane) {
    return TRC_LIFTING_BITS - trc_bit_length((uint32_t)plane->highest | 1);
}

/* Writes or, without a chooser, reads the samples of the prepared frame, and fills it. */
void trc_code_wavelet(trc_wavelet *quick, trc_coder *coder, int step_code,
                      trc_wavelet_chooser *chooser, const trc_plane *frame);

#endif
