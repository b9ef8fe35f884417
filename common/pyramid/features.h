/* The layout of the network's inputs and outputs for one node. */
#ifndef TRC_PYRAMID_FEATURES_H
#define TRC_PYRAMID_FEATURES_H

#include "common/pyramid/index.h"
#include "common/pyramid/predict.h"

enum { TRC_CAUSAL = 4 }; /* neighbours that are split already: left, up and the upper corners */

/* A node's history packs the magnitude class of each of its indices, and above those its activity:
 * a decaying sum of its ancestors' classes. */
enum {
    TRC_MAGNITUDE_BITS = 4,
    TRC_MAX_MAGNITUDE = 15,
    TRC_ACTIVITY_SHIFT = TRC_DETAILS * TRC_MAGNITUDE_BITS
};

/* Inputs that are usually zero lie together, since the network skips zero pairs. */
typedef struct {
    int16_t offsets[TRC_NEIGHBOURS];
    int16_t causal_children[TRC_CAUSAL][4];
    int16_t slopes[2];
    int16_t log_scale, log_inner, log_causal;
    int16_t level;
    int16_t quadrant[2];      /* of the node in its parent */
    int16_t sample_grid[2];   /* a sample unit's size, and the offset from the nearest whole one */
    int16_t finest_levels[2]; /* whether the level is 1, or 2 */
    int16_t activity[TRC_INNER + 1];
    int16_t flagged; /* the node might have been skipped, but is not */
    int16_t causal_magnitudes[TRC_CAUSAL][TRC_DETAILS];
    int16_t deficits[TRC_NEIGHBOURS];
    int16_t child_deficits[4];
    int16_t centroid[2];
    int16_t log_steps[TRC_DETAILS + 1];
    int16_t coded[TRC_DETAILS - 1][2]; /* this node's details so far: value and magnitude class */

    /* Only with a prediction: its shape, in a scale of its own. */
    int16_t inter, log_reference;
    int16_t reference_offsets[TRC_INNER];
    int16_t reference_children[3][4]; /* of the node, and its left and upper neighbours */
    int16_t reference_slopes[2];
    /* Two estimates of the gain from the prediction to the signal, by offsets and by slopes; and
     * the prediction's children times each. */
    int16_t gains[2];
    int16_t gained_children[2][4];
} trc_inputs;

enum {
    TRC_INTRA_INPUTS = offsetof(trc_inputs, inter) / sizeof(int16_t),
    TRC_INTER_INPUTS = sizeof(trc_inputs) / sizeof(int16_t),
    TRC_CODED_PAIR = offsetof(trc_inputs, coded) / (2 * sizeof(int16_t)),
    /* Outputs: each detail's trc_index_model, given the earlier details in `coded`;
     * then a correction to the node's own value. */
    TRC_MEAN_OUTPUT = TRC_DETAILS * TRC_INDEX_PARAMETERS,
    TRC_OUTPUTS = 32
};

/* Values go in divided by `scale` and times `sign`, so that one network serves every slope, step
 * and direction of depth. */
typedef struct {
    union {
        trc_inputs named;
        _Alignas(64) int16_t all[TRC_INTER_INPUTS];
    } inputs;
    int32_t scale, sign;
    int32_t prediction_scale; /* of the network's predictions: the scale, or 0 to ignore them */
} trc_features;

/* The unit of the mean's correction: a node's own value is seldom more than a step out. */
static inline int32_t trc_mean_scale(int32_t scale, const trc_haar *haar) {
    return trc_min(scale, haar->steps[TRC_MEAN]);
}

/* 0 for 0, and then half octaves from 2. */
static inline int32_t trc_magnitude_class(int32_t index) {
    return index ? trc_min(trc_log2((uint64_t)abs(index)) / 128 + 2, TRC_MAX_MAGNITUDE) : 0;
}

#endif
