/* The wavelet's two kinds of coefficient, details and isolated samples, and their entropy coding.
 */
#ifndef TRC_WAVELET_COEFFICIENTS_H
#define TRC_WAVELET_COEFFICIENTS_H

#include "common/wavelet/wavelet.h"

enum {
    TRC_WAVELET_MEMORY = 30, /* of every context model */
    TRC_ENERGIES = 14,       /* classes of how much was coded nearby */
    TRC_TIERS = 3,           /* lattices 0, 1 and the rest have their own steps and contexts */
    TRC_MAX_CANDIDATES = 9   /* for the prediction of an isolated sample */
};

/* The arguments of one pass down the lattices. */
typedef struct {
    const trc_wavelet *wavelet;
    trc_coder *coder;
    trc_wavelet_chooser *chooser; /* NULL when reading */
    int32_t *plane;
    int64_t step; /* for one pixel */
} trc_wavelet_pass;

/* The adaptive state of each kind. All zeros is the state at the start of a pass. */
typedef struct {
    trc_bit_model inter[3], coded[TRC_TIERS][TRC_ENERGIES], any[TRC_TIERS][2][TRC_ENERGIES];
    trc_bit_model nonzero[TRC_SUBBANDS][TRC_ENERGIES][2], negative[TRC_SUBBANDS][3][3];
    trc_magnitude_model magnitudes[TRC_ENERGIES];
} trc_detail_contexts;

typedef struct {
    trc_bit_model inter[2][2], later[TRC_MAX_CANDIDATES - 1][2];
    trc_bit_model nonzero[3][2][2]; /* by the prediction's source, k > 0 and last_nonzero */
    trc_magnitude_model magnitudes[3][2][2];
    int32_t last_value;
    bool last_nonzero, last_inter;
} trc_isolated_contexts;

/* Codes the details of lattice k. */
void trc_code_tiles(const trc_wavelet_pass *pass, trc_detail_contexts *contexts, int k);

/* Codes a row's isolated samples of one kind, once the other points of it and the next are known.
 */
void trc_code_isolated(const trc_wavelet_pass *pass, trc_isolated_contexts *contexts, int k, int y,
                       uint8_t kind);
void trc_code_top_point(const trc_wavelet_pass *pass, trc_isolated_contexts *contexts);

/* The step of a coefficient on lattice k whose basis function has the norm 2^k norm / 64. */
static inline int32_t trc_wavelet_step(const trc_wavelet_pass *pass, int k, int norm) {
    enum { MIN_STEP = 2, SCALE = 64 >> (TRC_VALUE_BITS - TRC_LIFTING_BITS) };
    return (int32_t)trc_clamp(pass->step * SCALE / norm >> k, MIN_STEP, TRC_LIFTING_LIMIT);
}

static inline int trc_code_wavelet_bin(trc_coder *coder, int bin, trc_bit_model *model) {
    return trc_code_adaptive(coder, bin, model, TRC_WAVELET_MEMORY);
}

/* Adaptive exp-Golomb for a magnitude from 1: the length of magnitude - 1, then its lower bits. */
static inline int32_t trc_code_magnitude(trc_coder *coder, int32_t magnitude,
                                         trc_magnitude_model *model) {
    uint32_t rest = (uint32_t)magnitude - 1;
    int length = trc_code_unary(coder, trc_bit_length(rest), TRC_INDEX_LENGTHS, model->longer,
                                TRC_LENGTH_CONTEXTS, TRC_WAVELET_MEMORY);
    if (length < 2)
        return length + 1;
    return (1 << (length - 1)) + (int32_t)trc_code_bits(coder, rest, length - 1) + 1;
}

#endif
