/* Shares a frame's bytes among its views. A byte should buy as much in each, so bytes move towards
 * the views whose quantiser step came out coarser. */
#include "encoder/view_shares.h"

#include "common/steps.h"
#include "encoder/settings.h"
#include "encoder/synthesis/views.h"

enum { MAX_ROUNDS = 4 };

#define PREDICTED_WEIGHT 0.65 /* of a later view against the first, until they are measured */
#define BYTE_POWER 0.8        /* bytes go about as the step to minus this */
#define SETTLED 1.15          /* weights that move by less than this factor need no second round */

trc_byte_budget trc_frame_budget(const trc_stream *stream, const trc_frame_plan *plan,
                                 size_t floor) {
    trc_packet header = {.key = plan->key,
                         .frame_number = stream->rate.frame_number,
                         .later_views = stream->scene.count - 1,
                         .tags = stream->scene.views[0].frame->tags,
                         .dropped = plan->dropped};
    return trc_rate_raise(trc_rate_byte_budget(&stream->rate, &header, floor), plan->min_target,
                          plan->past_ceiling);
}

static double weight_of(const trc_stream *stream, int index, bool key) {
    double weight = stream->views[index].weights[key];
    return weight > 0 ? weight : index > 0 ? PREDICTED_WEIGHT : 1;
}

/* The view's part of what is left. Each later view keeps the floor that it last had. */
static trc_byte_budget part_of(const trc_stream *stream, int index, bool key, trc_byte_budget whole,
                               size_t spent) {
    double floors = 0, weights = weight_of(stream, index, key),
           own_floor = (double)stream->views[index].job.floor;
    for (int later = index + 1; later < stream->scene.count; later++) {
        floors += (double)stream->views[later].job.floor;
        weights += weight_of(stream, later, key);
    }
    double left = (double)whole.target - (double)spent - floors - own_floor;
    trc_byte_budget part = whole;
    if (whole.max != SIZE_MAX)
        part.max = (size_t)fmax((double)whole.max - (double)spent - floors, 0);
    part.target = (size_t)fmax(
        own_floor + left * (whole.exact ? 1 : weight_of(stream, index, key) / weights), 0);
    part.target = part.target < part.max ? part.target : part.max;
    return part;
}

static terrace_status code_round(trc_stream *stream, trc_frame_plan plan, bool shares,
                                 trc_frame_outcome *outcome, terrace_error *error) {
    size_t floors = 0;
    for (int i = 0; i < stream->scene.count; i++)
        floors += stream->views[i].job.floor;
    *outcome = (trc_frame_outcome){.found = true};
    if (shares) {
        outcome->budget = trc_frame_budget(stream, &plan, floors);
        plan.min_target = 0;
    }
    for (int i = 0; i < stream->scene.count; i++) {
        const trc_view *view = &stream->views[i];
        trc_byte_budget part = shares
                                   ? part_of(stream, i, plan.key, outcome->budget, outcome->charge)
                                   : outcome->budget;
        if (outcome->found)
            TRC_TRY(trc_code_view(stream, i, &plan, shares ? &part : NULL, error));
        outcome->found = outcome->found && view->coder.best.found;
        outcome->charge += outcome->found ? view->coder.best.charge : view->job.floor;
        outcome->floor += view->job.floor;
        outcome->budget = shares ? outcome->budget : view->job.budget;
    }
    return TERRACE_OK;
}

/* A second round would double the long time that tuning for synthesis takes, so its first shares
 * are guessed. A later view needs little where the views agree, and else mends the first's errors.
 */
static void guess_weights(trc_stream *stream, bool key) {
    static const double DISAGREEING = 1.25, AGREEING = 0.45;
    stream->scene.current = 0;
    double agreement = trc_views_agreement(&stream->scene, &stream->settings);
    for (int i = 0; i < stream->scene.count; i++)
        stream->views[i].weights[key] = i ? DISAGREEING + agreement * (AGREEING - DISAGREEING) : 1;
}

/* Comparable among the views, or 0. Labels have no step, but lambda goes as a step's square. */
static double step_of(const trc_history *coded) {
    return coded->lambda > 0 ? sqrt(coded->lambda) : coded->step;
}

/* Returns by what factor, at most, a view's part of the bytes is to change. */
static double update_weights(trc_stream *stream, bool key) {
    double log_steps = 0, bytes = 0, change = 1;
    for (int i = 0; i < stream->scene.count; i++) {
        const trc_history *coded = &stream->views[i].coder.best.history;
        log_steps += step_of(coded) > 0 ? (double)coded->sample_bytes * log(step_of(coded)) : 0;
        bytes += step_of(coded) > 0 ? (double)coded->sample_bytes : 0;
    }
    for (int i = 0; i < stream->scene.count && bytes > 0; i++) {
        const trc_choice *best = &stream->views[i].coder.best;
        bool lossy = step_of(&best->history) > 0 && best->score.errors.squared > 0;
        double factor =
            lossy
                ? fmin(fmax(pow(step_of(&best->history) / exp(log_steps / bytes), BYTE_POWER), 0.5),
                       2)
                : 1;
        double used = (double)best->charge / fmax((double)stream->views[i].job.budget.target, 1);
        stream->views[i].weights[key] = factor * ((double)best->history.sample_bytes + 1);
        change = fmax(change, fmax(factor, 1 / fmin(factor, used)));
    }
    return change;
}

/* Later views that came out exact can leave bytes which an earlier one had use for. */
static bool wastes_bytes(const trc_stream *stream, const trc_frame_outcome *outcome) {
    bool lossy = false;
    for (int i = 0; i < stream->scene.count; i++)
        lossy |= stream->views[i].coder.best.score.errors.squared > 0;
    return lossy && !outcome->budget.carries &&
           (double)outcome->charge < TRC_FULL_ENOUGH * (double)outcome->budget.target &&
           stream->views[stream->scene.count - 1].coder.best.score.errors.squared == 0;
}

terrace_status trc_code_views(trc_stream *stream, const trc_frame_plan *plan,
                              trc_frame_outcome *outcome, terrace_error *error) {
    bool shares = stream->scene.count > 1 && trc_has_ceiling(&stream->settings);
    if (shares && trc_tunes_for_synthesis(&stream->settings) && !plan->dropped &&
        stream->views[0].weights[plan->key] == 0)
        guess_weights(stream, plan->key);
    bool measured = stream->views[0].weights[plan->key] > 0;
    for (int round = 1;; round++) {
        TRC_TRY(code_round(stream, *plan, shares, outcome, error));
        if (!shares || plan->dropped || round == MAX_ROUNDS)
            return TERRACE_OK;
        /* A view that did not fit has now shown its floor. */
        bool again = round == 1 && outcome->floor < outcome->budget.max;
        if (outcome->found) {
            bool unsettled = update_weights(stream, plan->key) > SETTLED && round == 1 &&
                             !measured && stream->tools.preset->modes > TRC_ONE_MODE;
            again = unsettled || wastes_bytes(stream, outcome);
        }
        if (!again)
            return TERRACE_OK;
    }
}
