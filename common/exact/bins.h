/* The neural method's bin coder, which binarises a pass's errors and models their bins. */
#ifndef TRC_EXACT_BINS_H
#define TRC_EXACT_BINS_H

#include "common/entropy/integers.h"
#include "common/exact/features.h"

enum { TRC_BIAS_RATES = 256, TRC_GAIN_SETS = 5, TRC_TINY_INPUTS = 24 };

/* A context bias. The upper half is the value added to the logit. The lower half is a count of the
 * bins seen, each weighted by its variance: the higher it is, the slower the value adapts. */
typedef uint32_t trc_bias;

typedef struct {
    trc_learner learner;
    trc_outcome outcomes[TRC_LANES]; /* of the last pass */
    trc_buffer bias_memory;
    trc_bias *biases;               /* the first cache line in bias_memory */
    uint16_t rates[TRC_BIAS_RATES]; /* of adaptation, by count */
    /* The large size's contexts overlap, so it learns a gain for each bias, in 65536ths. The last
     * entry scales the perceptron's own logit. */
    int32_t gains[TRC_GAIN_SETS][TRC_MAX_BIASES + 1];
    int16_t tiny_biases[TRC_BINS][2][1 << 12];
    trc_integer_model escapes[3][2][2]; /* by second predictor, width of bucket and sign */
    trc_bit_model on_grid[32];          /* by the number of trailing zeros */
} trc_bin_coder;

/* What binarising a pass takes, besides its logits and contexts. An offset counts ranks from the
 * start of the centre's bucket, after the flip. */
typedef struct {
    unsigned pending, excluded;   /* masks; an excluded lane is known not to be in that bucket */
    unsigned wide, has_second;    /* its buckets hold several ranks; it has a second predictor */
    unsigned zero, nearer_second; /* when writing, the first two bins; else 0 */
    bool is_second;
    int16_t shift[TRC_LANES];
    int32_t offsets[TRC_LANES]; /* when writing */
    /* Only if a pending lane is wide: the offsets of two neighbours and of rank 0, and a number
     * that ends in as few zero bits as any near neighbour's rank. */
    uint32_t west[TRC_LANES], north[TRC_LANES], origin[TRC_LANES], grids[TRC_LANES];
} trc_pass_values;

/* A pass of the tiny size, which can be written without the scan that it came from. */
typedef struct {
    _Alignas(TRC_CACHE_LINE) int16_t inputs[TRC_TINY_INPUTS][TRC_LANES];
    uint16_t contexts[2][TRC_LANES];
    trc_pass_values values;
} trc_prepared_pass;

typedef struct {
    /* Resets all but the learner. Returns false if memory ran out. */
    bool (*start)(trc_bin_coder *bins, trc_neural_size size);
    /* Codes the ranks of the pending lanes. Returns those that are left to a second pass. */
    unsigned (*code[TRC_LARGE + 1])(trc_bin_coder *bins, const trc_exact_features *features,
                                    const trc_exact_pass *pass, trc_coder *coder);
    /* For a writer of the tiny size, the two halves of that. The first needs no bin coder. */
    unsigned (*prepare)(const trc_exact_features *features, const trc_exact_pass *pass,
                        trc_prepared_pass *prepared);
    void (*write_prepared)(trc_bin_coder *bins, const trc_prepared_pass *prepared,
                           trc_coder *coder);
} trc_exact_bin_kernels;
TRC_DECLARE_KERNELS(trc_exact_bin_kernels)

#endif
