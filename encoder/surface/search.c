/* The search for a surface. Every trial is a real encode, and the best of them is the result. */
#include "encoder/surface/search.h"

#include "common/motion/flags.h"
#include "common/samples_header.h"
#include "common/steps.h"
#include "encoder/surface/details.h"
#include "encoder/surface/slices.h"

/* Boundary thresholds that are worth trying, in order. */
static const double THRESHOLDS[] = {0.15, 0.23, 0.35, 0.5, 0.75, 1.15, 1.7};
enum { THRESHOLD_COUNT = sizeof THRESHOLDS / sizeof *THRESHOLDS, USUAL_THRESHOLD = 3 };

/* The factor on them all with weights: a view shows a smeared edge more than its depth does. */
#define WEIGHTED_THRESHOLDS 0.5

/* Where weights are high the step is fine, and skipped nodes hold much of the error. */
enum { WEIGHTED_GRADES = 2 };

/* The search aims to leave at most this share of a byte target unused. */
#define BYTE_TOLERANCE 0.02

/* A surface's squared error goes about as its step to this power, where the map follows the step.
 */
#define ERROR_POWER 1.4

typedef struct {
    trc_sliced_trials *trials;
    bool failed;       /* for lack of memory */
    trc_surface *best; /* its region map and samples are in the job's planes */
    trc_map_options best_options;

    const trc_surface_job *job;
    trc_search_preset preset;
    double min_step, max_step;
    double power;       /* usage of the goal goes as the step to this, over one map */
    double joint_power; /* and to this, where the map follows the step */
} trc_search;

/* ---- Trials ---- */

static trc_trial try_trial(trc_search *s, const trc_map_options *map, double step,
                           const trc_search_preset *preset) {
    trc_trial trial = s->failed ? (trc_trial){0} : trc_run_trial(s->trials, map, step, preset);
    s->failed = trial.step == 0;
    if (s->failed)
        return (trc_trial){.step = step};
    trc_goal goal = s->job->goal;
    goal.target = goal.kind == TRC_GOAL_STEP ? step : goal.target;
    /* Bytes that a loose target leaves go to later frames, so filling it is no merit. */
    if (s->job->loose && goal.kind == TRC_GOAL_BYTES &&
        fmax(trial.score.bytes, s->best->score.bytes) <= goal.target)
        goal.target = INFINITY;
    if (s->best->step > 0 && !trc_is_better(goal, trial.score, s->best->score))
        return trial;
    s->best_options = trc_present_map(s->trials);
    s->best->step = step;
    s->best->map_step = s->best_options.step;
    s->best->edges = s->best_options.threshold > 0 ? TRC_EDGES_SHARP : TRC_EDGES_SOFT;
    s->best->score = trial.score;
    trc_keep_trial(s->trials, s->best);
    return trial;
}

static trc_trial try_step(trc_search *s, double step) {
    return try_trial(s, NULL, step, &s->preset);
}

/* What new maps are tried with. */
static const trc_search_preset *map_preset(const trc_search *s) {
    return s->job->distortion.weights ? &s->preset : &s->job->preset->search;
}

static trc_trial try_map(trc_search *s, trc_map_options options, double step,
                         const trc_search_preset *preset) {
    return try_trial(s, &options, step, preset);
}

/* ---- Steering the step ---- */

static double usage(const trc_search *s, trc_trial trial) {
    return trc_usage(s->job->goal, trial.score);
}

/* How far a trial is from the goal, as a natural logarithm. */
static double miss(const trc_search *s, trc_trial trial) {
    return fabs(log(usage(s, trial)));
}

static bool is_sized(const trc_search *s) {
    return s->job->goal.kind == TRC_GOAL_BYTES;
}

static double usual_power(const trc_search *s) {
    return is_sized(s) ? -0.8 : 1;
}

static double legal_step(const trc_search *s, double step) {
    return fmin(fmax(step, s->min_step), s->max_step);
}

/* Trials scatter, so only two that lie well apart say how usage follows the step. */
static void learn_power(const trc_search *s, trc_trial a, trc_trial b, double *power) {
    double apart = log(a.step / b.step), usual = usual_power(s);
    if (fabs(apart) > 0.03) {
        double seen = log(usage(s, a) / usage(s, b)) / apart;
        *power = usual * fmin(fmax(seen / usual, 0.25), 2.5);
    }
}

/* The step at which usage should come to `aim`. */
static double aim_step(const trc_search *s, trc_trial from, double aim, double power) {
    double ratio = pow(aim / usage(s, from), 1 / power);
    return legal_step(s, from.step * fmin(fmax(ratio, 0.125), 8));
}

/* Moves the step, and the boundaries with it, until the goal is missed by at most `max_miss`. */
static trc_trial approach_goal(trc_search *s, trc_trial last, double max_miss,
                               const trc_search_preset *preset) {
    enum { MAX_TRIES = 8 };
    for (int i = 0; i < MAX_TRIES && miss(s, last) > max_miss; i++) {
        double step = aim_step(s, last, 1, s->joint_power);
        if (step == last.step)
            break;
        trc_trial next = try_map(s, trc_present_map(s->trials), step, preset);
        learn_power(s, last, next, &s->joint_power);
        last = next;
    }
    return last;
}

/* Moves the step over the present map until the goal is just met. */
static void meet_goal(trc_search *s, trc_trial last) {
    /* A few pixels can make the error jump, so a pass may land far inside. That earns more tries.
     */
    enum { MAX_PASSES = 30, EXTRA_PASSES = 3 };
    static const double FAIR_USAGE = 0.7, LOOSE_TOLERANCE = 0.12;
    bool sized = is_sized(s);
    double tolerance = sized && s->job->loose
                           ? LOOSE_TOLERANCE
                           : fmin(s->preset.tolerance, sized ? BYTE_TOLERANCE : 1);
    trc_trial met = {0}, missed = {0};
    if (sized) /* only the samples' bytes follow the step now */
        s->power =
            usual_power(s) * fmax(1.25 * (1 - last.region_bytes / fmax(last.score.bytes, 1)), 0.2);
    for (int pass = 0; pass < MAX_PASSES && !s->failed; pass++) {
        *(usage(s, last) <= 1 ? &met : &missed) = last;
        double used = trc_usage(s->job->goal, s->best->score);
        bool close = met.step > 0 && usage(s, met) >= 1 - tolerance;
        int extra = pass + 1 - s->preset.passes;
        bool fair = sized ? used >= TRC_FULL_ENOUGH : used >= FAIR_USAGE || extra > EXTRA_PASSES;
        if (close || (extra > 0 && met.step > 0 && fair))
            return;
        /* The last passes aim lower, to be sure of meeting the goal. */
        double margin = tolerance / 2 * (extra >= 0 && met.step == 0 && !sized ? 2 + extra : 1);
        double step = aim_step(s, last, 1 - fmin(margin, 0.5), s->power);
        if (met.step > 0 && missed.step > 0 && fabs(log(met.step / missed.step)) > 0.01 &&
            (step - met.step) * (step - missed.step) >= 0)
            step = sqrt(met.step * missed.step);
        if (step == last.step)
            return;
        trc_trial next = try_step(s, step);
        learn_power(s, last, next, &s->power);
        last = next;
    }
}

static double first_step(const trc_surface_job *job, int32_t *scratch) {
    if (job->goal.kind == TRC_GOAL_STEP)
        return job->goal.target;
    return job->step_hint > 0 ? job->step_hint : trc_estimate_step(job, scratch);
}

/* Finds the step roughly, with the wavelet, where the frame's own statistics do not tell it. */
static double probe_step(trc_search *s, trc_map_options options, double step) {
    static const double PYRAMID_GAIN =
        1.15; /* it leaves that much less error, or needs fewer bytes */
    const trc_search_preset *fast = &trc_preset_variant(s->job->preset, TRC_FOR_ESTIMATES)->search;
    trc_trial trial = approach_goal(s, try_map(s, options, step, fast), 0.5, fast);
    return aim_step(s, trial, PYRAMID_GAIN, s->joint_power);
}

/* ---- Choosing the map ---- */

/* Tries a map at a step nearer the goal, and stays with it if it costs less than `current`. */
static bool switch_map(trc_search *s, trc_map_options options, trc_trial *current) {
    double step =
        miss(s, *current) < 0.2 ? aim_step(s, *current, 1, s->joint_power) : current->step;
    trc_trial trial = try_map(s, options, step, map_preset(s));
    bool better = trc_costs_less(sqrt(step * current->step), trial.score, current->score);
    if (better)
        *current = trial;
    else
        trc_return_to_previous_map(s->trials);
    return better;
}

static trc_map_options threshold_at(const trc_search *s, int index) {
    return (trc_map_options){.threshold = THRESHOLDS[index] *
                                          (s->job->distortion.weights ? WEIGHTED_THRESHOLDS : 1)};
}

/* Where boundaries take much of the bytes and leave little error, edges are sharp. This is their
 * share of the bytes times the step over the RMS error. */
static double sharpness(const trc_search *s, trc_trial trial) {
    double pixels = (double)trc_plane_pixels(s->job->distortion.source);
    return trial.region_bytes / fmax(trial.score.bytes, 1) * trial.step /
           sqrt(fmax(trial.score.errors.squared, 1) / pixels);
}

/* Whether a trial without boundaries is worth its time. */
static bool may_be_soft(const trc_search *s, trc_trial trial) {
    static const double LIKELY = 2.6, POSSIBLE = 6; /* sharpness */
    if (s->job->distortion.weights || trial.region_bytes == 0)
        return false;
    if (s->preset.thresholds == 0)
        return s->job->edges == TRC_EDGES_UNKNOWN && !s->job->one_map &&
               sharpness(s, trial) < LIKELY;
    return s->preset.thresholds > 2 || sharpness(s, trial) < POSSIBLE;
}

/* A frame that may be soft tries no boundaries first. Then the thresholds beside the usual one are
 * tried, the likelier way first, while that pays. */
static void choose_threshold(trc_search *s, trc_trial *current) {
    static const double SHARP = 9;
    int left = s->preset.thresholds;
    int way = s->job->distortion.weights || sharpness(s, *current) > SHARP ? -1 : 1;
    if (may_be_soft(s, *current) && switch_map(s, (trc_map_options){0}, current)) {
        if (left > 1)
            switch_map(s, (trc_map_options){.threshold = THRESHOLDS[THRESHOLD_COUNT - 2]}, current);
        return;
    }
    for (int turn = 0, at = USUAL_THRESHOLD; turn < 2 && at == USUAL_THRESHOLD; turn++, way = -way)
        while (left-- > 0 && at + way >= 0 && at + way < THRESHOLD_COUNT &&
               switch_map(s, threshold_at(s, at + way), current))
            at += way;
}

/* A view inherits the error of the view that predicts it, so its step may have to move far to meet
 * the goal. The threshold is then chosen again. */
static void choose_threshold_at_goal(trc_search *s, trc_trial *current) {
    static const double CLOSE_MISS = 0.03, FAR_MOVE = 0.25; /* natural logarithms */
    const trc_search_preset *preset = &s->job->preset->search;
    trc_map_options usual = {.threshold = THRESHOLDS[USUAL_THRESHOLD]};
    choose_threshold(s, current);
    if (preset->thresholds == 0)
        return;
    double chosen_at = current->step;
    *current = approach_goal(s, *current, CLOSE_MISS, preset);
    if (fabs(log(current->step / chosen_at)) < FAR_MOVE)
        return;
    if (trc_present_map(s->trials).threshold != usual.threshold)
        *current = try_map(s, usual, current->step, preset);
    choose_threshold(s, current);
}

/* In soft depth of fine units, most of the error lies in skipped nodes, and no time goes to
 * boundaries. So fewer nodes are skipped. */
static void skip_less_if_soft(trc_search *s, trc_trial *last) {
    enum { GRADES = 2 };
    static const double SOFT_SHARE = 0.1; /* of the bytes, at most, are boundaries */
    int *grade = &s->preset.skip_grade;
    if (s->preset.depth < TRC_SEARCH_THOROUGH || *grade == 0 ||
        s->job->distortion.source->highest <= UINT8_MAX ||
        last->region_bytes > SOFT_SHARE * last->score.bytes)
        return;
    *grade = *grade > GRADES ? *grade - GRADES : 0;
    *last = try_step(s, aim_step(s, *last, 1, s->power));
}

/* Choices depend on each other, so a slightly different map gives a somewhat different size. */
static void try_variants(trc_search *s) {
    static const double FACTORS[] = {1, 0.85, 1.18, 0.92};
    for (int i = 0; i < s->preset.variants && s->best_options.threshold > 0; i++) {
        trc_map_options options = s->best_options;
        options.threshold *= FACTORS[i];
        meet_goal(s, try_map(s, options, s->best->step, &s->preset));
    }
}

/* A segmenter's boundaries come last, so that they can only improve on the result without them. */
static void try_offer(trc_search *s, trc_map_options options) {
    trc_surface without = *s->best;
    options = s->best_options.threshold > 0 ? s->best_options : options;
    options.offered = true;
    trc_trial trial = try_map(s, options, without.step, map_preset(s));
    if (trc_costs_less(without.step, trial.score, without.score))
        meet_goal(s, trial);
}

static void run_search(trc_search *s, int32_t *scratch) {
    const trc_surface_job *job = s->job;
    const trc_search_preset *preset = map_preset(s);
    bool sparse = trc_is_sparse(job->distortion.source), chooses_map = !job->fixed_cracks;
    bool steers = chooses_map && job->spacing == 1 && job->goal.kind != TRC_GOAL_STEP;
    trc_map_options usual = threshold_at(s, USUAL_THRESHOLD);
    bool soft = job->edges == TRC_EDGES_SOFT && preset->thresholds == 0;
    trc_map_options first = sparse || soft ? (trc_map_options){.bridged = sparse} : usual;
    double step = legal_step(s, first_step(job, scratch));
    if (steers && preset->depth > TRC_SEARCH_FAST && !job->distortion.weights &&
        job->step_hint == 0 && (job->prediction || sparse))
        step = probe_step(s, first, step);
    trc_trial last = try_map(s, first, step, preset);
    if (chooses_map) {
        /* A pyramid that tries no other threshold has to make its one map near the final step. */
        bool one_map = preset->thresholds == 0 && preset->skip_grade != TRC_WAVELET;
        last = approach_goal(s, last, one_map ? 0.25 : 0.4, preset);
        if (!sparse && trc_is_warped(job->predicted_cracks))
            choose_threshold_at_goal(s, &last);
        else if (!sparse)
            choose_threshold(s, &last);
        else if (preset->thresholds > 1)
            switch_map(s, usual, &last);
        last = approach_goal(s, last, is_sized(s) ? 0.15 : 0.7, preset);
    }
    skip_less_if_soft(s, &last);
    meet_goal(s, last);
    if (steers)
        try_variants(s);
    if (chooses_map && job->offered_cracks)
        try_offer(s, usual);
}

static trc_search_preset adapt_preset(const trc_surface_job *job) {
    trc_search_preset preset = job->preset->search;
    if (job->distortion.weights)
        preset.skip_grade = trc_max(preset.skip_grade - WEIGHTED_GRADES, 0);
    /* Against a prediction most nodes are skipped, so the network has time for more of them. */
    else if (job->prediction && preset.depth > TRC_SEARCH_FAST && preset.skip_grade > 0)
        preset.skip_grade--;
    if (job->one_map)
        preset.thresholds = 0;
    return preset;
}

static bool search(trc_sliced_trials *trials, trc_surface_job job,
                   const trc_surface_scratch *scratch, trc_surface *best) {
    static const double EXACT_STEP = 0.2; /* rounds to the source; a finer one only costs bytes */
    int shift = trc_value_shift(job.distortion.source);
    if (job.spacing > 1 || job.distortion.weights)
        job.preset = trc_preset_variant(job.preset, TRC_FOR_PYRAMID);
    trc_search s = {.trials = trials,
                    .best = best,
                    .job = &job,
                    .preset = adapt_preset(&job),
                    .min_step = fmax(EXACT_STEP, ldexp((double)trc_step_of(0), -shift)),
                    .max_step = ldexp((double)trc_step_of(TRC_STEP_CODES - 1), -shift)};
    s.power = usual_power(&s);
    s.joint_power = is_sized(&s) ? s.power : ERROR_POWER;
    best->step = 0;
    trc_start_sliced_trials(trials, &job, scratch);
    run_search(&s, scratch->spare);
    return !s.failed;
}

terrace_status trc_encode_surface(trc_surface_encoder *encoder, const trc_surface_job *job,
                                  trc_surface *surface) {
    trc_pool *pool = encoder->pool;
    bool sliced = job->sliced && encoder->slices > 1;
    trc_surface_scratch scratch = {0};
    if (!TRC_ENSURE(encoder->trials[sliced],
                    trc_sliced_trials_create(job->distortion.source, sliced ? encoder->slices : 1,
                                             encoder->threads)) ||
        !(scratch.decoded = trc_pool_take(pool, TRC_WORD_PLANE)) ||
        (job->prediction && !(scratch.reference = trc_pool_take(pool, TRC_WORD_PLANE))) ||
        !(scratch.spare = trc_pool_take(pool, TRC_WORD_PLANE)) ||
        !(scratch.cracks[0] = trc_pool_take(pool, TRC_BYTE_PLANE)) ||
        !(scratch.cracks[1] = trc_pool_take(pool, TRC_BYTE_PLANE)) ||
        !search(encoder->trials[sliced], *job, &scratch, &encoder->best))
        return TERRACE_ERROR_MEMORY;
    trc_pool_give(pool, scratch.decoded);
    trc_pool_give(pool, scratch.reference);
    trc_pool_give(pool, scratch.spare);
    trc_pool_give(pool, scratch.cracks[0]);
    trc_pool_give(pool, scratch.cracks[1]);
    encoder->best.sliced = sliced;
    *surface = encoder->best;
    return TERRACE_OK;
}

void trc_surface_encoder_free(trc_surface_encoder *encoder) {
    trc_sliced_trials_destroy(encoder->trials[0]);
    trc_sliced_trials_destroy(encoder->trials[1]);
    trc_buffer_free(&encoder->best.regions);
    trc_buffer_free(&encoder->best.samples);
}
