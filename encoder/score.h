/* The one comparison between two ways to code a frame, for mode decision and for searches. */
#ifndef TRC_SCORE_H
#define TRC_SCORE_H

#include "encoder/distortion.h"

/* The share of a byte target that counts as filling it; a ceiling is promised to be 97% filled. */
#define TRC_FULL_ENOUGH 0.975

/* The squared error that a bit is worth, in squared steps: the measured slope. It is above the
 * quantiser's own lambda, since every index that is coded also makes its neighbours' dearer. */
#define TRC_LAMBDA 0.16

typedef struct {
    enum {
        TRC_GOAL_SQUARED_ERROR, /* the fewest bytes whose squared error is at most the target */
        TRC_GOAL_BYTES,         /* the least weighted error in at most the target's bytes */
        TRC_GOAL_STEP           /* the least cost at the target as the quantiser step */
    } kind;
    double target;
} trc_goal;

typedef struct {
    double bytes;
    trc_errors errors;
} trc_score;

/* How much of the goal a score uses: at most 1 if it meets it. Always positive and finite. */
double trc_usage(trc_goal goal, trc_score score);

bool trc_is_better(trc_goal goal, trc_score score, trc_score than);

/* Whether it costs less in error and bytes together, at what a byte is worth near that step. */
static inline bool trc_costs_less(double step, trc_score score, trc_score than) {
    return trc_is_better((trc_goal){TRC_GOAL_STEP, step}, score, than);
}

#endif
