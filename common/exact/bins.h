/* The neural method's bin coder, which binarises a pass's errors and models their bins. */
#ifndef TRC_EXACT_BINS_H
#define TRC_EXACT_BINS_H

#include "common/entropy/integers.h"
#include "common/exact/features.h"

enum { TRC_BIAS_RATES = 256, TRC_GAIN_SETS = 5 };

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

typedef struct {
    /* Resets all but the learner. Returns false if memory ran out. */
    bool (*start)(trc_bin_coder *bins, trc_neural_size size);
    /* Codes the ranks of the pending lanes. Returns those that are left to a second pass. */
    unsigned (*code[TRC_LARGE + 1])(trc_bin_coder *bins, const trc_exact_features *features,
                                    const trc_exact_pass *pass, trc_coder *coder);
} trc_exact_bin_kernels;
TRC_DECLARE_KERNELS(trc_exact_bin_kernels)

#endif
