/* A linear predictor that encoder and decoder both fit, by least squares, to the pixels already
 * coded. */
#ifndef TRC_EXACT_REGRESSION_H
#define TRC_EXACT_REGRESSION_H

#include "common/exact/lanes.h"

enum {
    TRC_MAX_TERMS = 40,
    TRC_WEIGHT_BITS = 12,      /* fractional bits of a weight */
    TRC_TERM_LIMIT = 2047,     /* no term or target is larger */
    TRC_REGRESSION_BATCH = 128 /* examples between fits */
};

typedef struct {
    int32_t weights[TRC_MAX_TERMS];
    int16_t lane_weights[TRC_MAX_TERMS][TRC_LANES]; /* the same, repeated in each lane */
    int terms;
    int memory; /* each fit forgets 2^-memory of the past */
    int sweeps; /* of the Gauss-Seidel iteration in each fit */
    int count;  /* of examples */
    int16_t examples[TRC_MAX_TERMS + 1][TRC_REGRESSION_BATCH]; /* the last row used is the target */
    int64_t moments[TRC_MAX_TERMS][TRC_MAX_TERMS + 8];         /* within 2^(27 + memory) */
} trc_regression;

static inline void trc_regression_start(trc_regression *regression, int terms, int memory,
                                        int sweeps) {
    *regression = (trc_regression){.terms = terms, .memory = memory, .sweeps = sweeps};
}

typedef struct {
    /* Uses up the examples, which are a full batch, to improve the weights. */
    void (*fit)(trc_regression *regression);
} trc_regression_kernels;
TRC_DECLARE_KERNELS(trc_regression_kernels)

#endif
