/* What the neural method derives from a pixel's neighbours: the perceptron's inputs, and the
 * contexts that select its biases. All are relative to the centre, scaled by the bucket's width,
 * and flipped in sign so that the likelier side of the centre is positive. */
#ifndef TRC_EXACT_FEATURES_H
#define TRC_EXACT_FEATURES_H

#include "common/exact/learner.h"
#include "common/exact/palette.h"
#include "common/exact/predict.h"

typedef enum { TRC_TINY, TRC_SMALL, TRC_LARGE } trc_neural_size;

enum { TRC_MAX_BIASES = 8 };

/* What each size uses. The kernels are inlined for each row, so that these are constants there. */
static const struct {
    int flat_taps;          /* a pixel is flat when these are all equal */
    int terms, local_terms; /* of the regression, and of a second one with a short memory */
    int second_taps;        /* searched for a second predictor */
    int rank_taps, error_taps, age_taps; /* are inputs */
    int pairs;                           /* of taps, whose equality is an input */
    int palette_radius;                  /* entries on each side of the centre are inputs */
    int biases, context_bits;            /* of each bin, and of the hash that selects each */
} TRC_SHAPES[] = {[TRC_TINY] = {10, 8, 0, 4, 10, 2, 2, 2, 0, 2, 12},
                  [TRC_SMALL] = {10, 12, 0, 4, 16, 2, 2, 4, 4, 2, 12},
                  [TRC_LARGE] = {24, TRC_MAX_TERMS, 18, 12, 44, 10, 6, 8, 8, TRC_MAX_BIASES, 14}};

/* One attempt to code some lanes of a step around their centres. A lane that is nearer its second
 * predictor, a neighbour across an edge, is left to a second pass, which starts from there. */
typedef struct {
    trc_step *step;
    int t, width;
    unsigned pending, exceptions; /* masks; an exception is flat but differs from its neighbours */
    bool is_second, has_activity, has_reference;
    uint8_t *palettes;
} trc_exact_pass;

typedef struct {
    /* The caller fills these. */
    trc_step_estimate predictor;
    int32_t local[TRC_LANES]; /* the local regression's correction, in 32nds of a term */
    int32_t reference[TRC_REFERENCE_TAPS][TRC_LANES]; /* its ranks at the pixel, W, N, NE... */
    int16_t activity[TRC_LANES];                      /* all 0 without a residual */

    trc_lane_inputs inputs;
    uint16_t contexts[TRC_MAX_BIASES][TRC_LANES];
    /* The second predictor less the centre, or 0 if there is none. In the second pass, the first
     * pass's centre takes its place. */
    int32_t second[TRC_LANES];
    int32_t first_centre[TRC_LANES];
    int32_t flip[TRC_LANES]; /* a flag */
    /* The palette above and below the centre, in pairs going outwards. The low byte is the lower
     * rank's. */
    uint16_t palette[2][TRC_PALETTE_RADIUS / 2][TRC_LANES];
    int16_t centre_entry[TRC_LANES];
    /* Narrow copies, for the loops that work in 16 bits. */
    int16_t flip16[TRC_LANES], centre[TRC_LANES], shift[TRC_LANES], correction[TRC_LANES],
        fraction[TRC_LANES];
} trc_exact_features;

typedef struct {
    void (*find[TRC_LARGE + 1])(trc_exact_features *features, const trc_exact_pass *pass);
} trc_exact_feature_kernels;
TRC_DECLARE_KERNELS(trc_exact_feature_kernels)

#endif
