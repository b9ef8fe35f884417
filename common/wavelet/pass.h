/* The state of one pass down the lattices, shared by the files that take its steps. */
#ifndef TRC_WAVELET_PASS_H
#define TRC_WAVELET_PASS_H

#include "common/wavelet/wavelet.h"

enum {
    TRC_ENERGIES = 14,   /* classes of how much was coded nearby */
    TRC_TIERS = 3,       /* lattices 0, 1 and the rest have their own steps and odds */
    TRC_MOST_GUESSES = 9 /* at a stray's value */
};

typedef struct {
    trc_bit_model leans[3], opens[TRC_TIERS][TRC_ENERGIES], any[TRC_TIERS][2][TRC_ENERGIES];
    trc_bit_model nonzero[TRC_CELL_DETAILS][TRC_ENERGIES][2], negative[TRC_CELL_DETAILS][3][3];
    trc_size_model sizes[TRC_ENERGIES];
} trc_detail_odds;

typedef struct {
    trc_bit_model nonzero;
    trc_size_model size;
} trc_change_odds;

/* Where a stray's guess comes from. */
typedef enum {
    TRC_FROM_CHAIN,
    TRC_FROM_AROUND,
    TRC_FROM_REFERENCE,
    TRC_GUESS_SOURCES
} trc_guess_source;

typedef struct {
    trc_bit_model leans[2][2], later[TRC_MOST_GUESSES - 1][2];
    trc_change_odds changes[TRC_GUESS_SOURCES][2][2];
    int32_t last_value;
    bool last_changed, last_leaned;
} trc_stray_odds;

typedef struct {
    trc_wavelet *quick;
    trc_coder *coder;
    trc_wavelet_chooser *chooser; /* NULL when reading */
    int32_t *plane;
    int step_code;
    trc_detail_odds details;
    trc_stray_odds strays;
} trc_wavelet_pass;

/* The step of a value on lattice k that stands for about (2^k norm / 64)^2 pixels. */
int32_t trc_wavelet_step(const trc_wavelet_pass *pass, int k, int norm);

/* Fills in the details of a lattice. */
void trc_code_tiles(trc_wavelet_pass *pass, int k);

/* Codes the strays of one kind in a row, once the other points of it and the next are decoded. */
void trc_code_strays(trc_wavelet_pass *pass, int k, int y, uint8_t kind);
void trc_code_top_point(trc_wavelet_pass *pass);

#endif
