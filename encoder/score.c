/* Compares two ways to code a frame. */
#include "encoder/score.h"

double trc_usage(trc_goal goal, trc_score score) {
    static const double TINY = 1e-9, HUGE_TARGET = 1e200;
    if (goal.kind == TRC_GOAL_STEP)
        return 1;
    double used = goal.kind == TRC_GOAL_BYTES ? score.bytes : score.errors.squared;
    return fmax(used, TINY) / fmin(fmax(goal.target, TINY), HUGE_TARGET);
}

static bool fills(trc_goal goal, trc_score score) {
    return trc_usage(goal, score) >= TRC_FULL_ENOUGH || score.errors.squared == 0;
}

bool trc_is_better(trc_goal goal, trc_score score, trc_score than) {
    double usage = trc_usage(goal, score), other = trc_usage(goal, than);
    double error = score.errors.weighted, other_error = than.errors.weighted;
    if (usage > 1 || other > 1)
        return usage < other;
    if (goal.kind == TRC_GOAL_STEP) {
        double byte_worth = TRC_LAMBDA * goal.target * goal.target * 8;
        return error + byte_worth * score.bytes < other_error + byte_worth * than.bytes;
    }
    if (goal.kind == TRC_GOAL_SQUARED_ERROR)
        return score.bytes != than.bytes ? score.bytes < than.bytes : error < other_error;
    if (fills(goal, score) != fills(goal, than))
        return fills(goal, score);
    return error != other_error ? error < other_error : score.bytes < than.bytes;
}
