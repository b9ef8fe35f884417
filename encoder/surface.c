/* Searches for the boundaries and the step that meet a lossy frame's goal at the least cost. */
#include "encoder/surface.h"

#include <math.h>

#include "encoder/attempts.h"

struct trc_surface_encoder {
    trc_attempts attempts;
};

/* What each effort buys. */
typedef struct {
    int skip_grade;   /* higher sends fewer nodes through the network */
    int recipes;      /* thresholds tried after the first */
    int passes;       /* to close in on the goal, once it is met */
    double tolerance; /* the share of the goal that may go unused */
    int variants;     /* of the best threshold, each taken to the goal */
} budget;

static const budget BUDGETS[10] = {
    [1] = {TRC_WAVELET_TOOL, 0, 1, 0.06, 0},
    [2] = {6, 0, 1, 0.03, 0},
    [3] = {5, 1, 1, 0.03, 0},
    [4] = {4, 1, 2, 0.02, 0},
    [5] = {3, 2, 3, 0.008, 0},
    [6] = {2, 3, 4, 0.005, 0},
    [7] = {1, 4, 4, 0.004, 0},
    [8] = {1, 5, 3, 0.003, 1},
    [9] = {1, 6, 4, 0.002, 4},
};

/* Thresholds that are worth trying, in order. */
static const double THRESHOLDS[] = {0.15, 0.23, 0.35, 0.5, 0.75, 1.15, 1.7};
enum { RUNGS = sizeof THRESHOLDS / sizeof *THRESHOLDS, USUAL_RUNG = 3 };

typedef struct {
    trc_attempts *attempts;
    const trc_surface_job *job;
    budget budget;
    double least_step, most_step;
    double power;       /* usage goes as the step to this, over one map */
    double joint_power; /* and to this, where the map follows the step */
} search;

trc_surface_encoder *trc_surface_encoder_create(int width, int height) {
    trc_surface_encoder *encoder = malloc(sizeof *encoder);
    if (encoder && !trc_attempts_init(&encoder->attempts, width, height)) {
        trc_surface_encoder_destroy(encoder);
        return NULL;
    }
    return encoder;
}

void trc_surface_encoder_destroy(trc_surface_encoder *encoder) {
    if (encoder)
        trc_attempts_free(&encoder->attempts);
    free(encoder);
}

static double legal_step(const search *s, double step) {
    return fmin(fmax(step, s->least_step), s->most_step);
}

/* How far an outcome is from the goal, as a natural logarithm. */
static double miss(const search *s, trc_attempt_outcome outcome) {
    return fabs(log(trc_usage(s->job, outcome)));
}

static double usual_power(const trc_surface_job *job) {
    return job->goal == TRC_GOAL_BYTES ? -0.8 : 1;
}

/* Outcomes scatter, so only two that lie well apart say how usage follows the step. */
static void learn_power(const search *s, trc_attempt_outcome a, trc_attempt_outcome b,
                        double *power) {
    double apart = log(a.step / b.step), usual = usual_power(s->job);
    if (fabs(apart) > 0.03) {
        double seen = log(trc_usage(s->job, a) / trc_usage(s->job, b)) / apart;
        *power = usual * fmin(fmax(seen / usual, 0.25), 2.5);
    }
}

/* The step at which usage should come to `aim`. */
static double aim_step(const search *s, trc_attempt_outcome from, double aim, double power) {
    double ratio = pow(aim / trc_usage(s->job, from), 1 / power);
    return legal_step(s, from.step * fmin(fmax(ratio, 0.125), 8));
}

static trc_attempt_outcome try_recipe(const search *s, trc_recipe recipe, double step, int effort) {
    trc_attempt_map(s->attempts, recipe, step, effort);
    return trc_attempt_step(s->attempts, step, BUDGETS[effort].skip_grade);
}

/* Moves the step, and the boundaries with it, until the goal is near. */
static trc_attempt_outcome approach(search *s, trc_attempt_outcome last, double nearness,
                                    int effort) {
    enum { MOST_TRIES = 8 };
    for (int i = 0; i < MOST_TRIES && miss(s, last) > nearness; i++) {
        double step = aim_step(s, last, 1, s->joint_power);
        if (step == last.step)
            break;
        trc_attempt_outcome next = try_recipe(s, s->attempts->map.recipe, step, effort);
        learn_power(s, last, next, &s->joint_power);
        last = next;
    }
    return last;
}

/* Moves the step over the present map until the goal is just met. */
static void settle(search *s, trc_attempt_outcome last) {
    /* A few pixels can make the error jump, so a pass may land far within. That earns more tries.
     */
    enum { MOST_PASSES = 30, EXTRA_PASSES = 3 };
    static const double FAIR_USE = 0.7, LOOSE_TOLERANCE = 0.12;
    const trc_surface_job *job = s->job;
    bool sized = job->goal == TRC_GOAL_BYTES;
    double tolerance = sized && job->loose
                           ? LOOSE_TOLERANCE
                           : fmin(s->budget.tolerance, sized ? 1 - TRC_SURFACE_FULL : 1);
    trc_attempt_outcome within = {0}, beyond = {0};
    if (sized) /* only the samples' bytes follow the step now */
        s->power =
            usual_power(job) * fmax(1.25 * (1 - last.region_bytes / fmax(last.bytes, 1)), 0.2);
    for (int pass = 0; pass < MOST_PASSES && !s->attempts->failed; pass++) {
        *(trc_usage(job, last) <= 1 ? &within : &beyond) = last;
        double used = trc_usage(job, s->attempts->best.outcome);
        bool close = within.step > 0 && trc_usage(job, within) >= 1 - tolerance;
        int overtime = pass + 1 - s->budget.passes;
        bool fair = sized ? used >= TRC_SURFACE_FULL : used >= FAIR_USE || overtime > EXTRA_PASSES;
        if (close || (overtime > 0 && within.step > 0 && fair))
            return;
        /* The last passes aim lower, to be sure of landing within. */
        double margin =
            tolerance / 2 * (overtime >= 0 && within.step == 0 && !sized ? 2 + overtime : 1);
        double step = aim_step(s, last, 1 - fmin(margin, 0.5), s->power);
        if (within.step > 0 && beyond.step > 0 && fabs(log(within.step / beyond.step)) > 0.01 &&
            (step - within.step) * (step - beyond.step) >= 0)
            step = sqrt(within.step * beyond.step);
        if (step == last.step)
            return;
        trc_attempt_outcome next = trc_attempt_step(s->attempts, step, s->budget.skip_grade);
        learn_power(s, last, next, &s->power);
        last = next;
    }
}

/* Tries a recipe at a step nearer the goal, and stays with it if it costs less. */
static bool challenge(search *s, trc_recipe recipe, trc_attempt_outcome *holder) {
    double step = miss(s, *holder) < 0.2 ? aim_step(s, *holder, 1, s->joint_power) : holder->step;
    trc_attempt_outcome outcome = try_recipe(s, recipe, step, s->job->effort);
    double between = sqrt(step * holder->step);
    if (trc_cost(outcome, between) < trc_cost(*holder, between)) {
        *holder = outcome;
        return true;
    }
    trc_attempt_spare(s->attempts);
    return false;
}

/* Where boundaries take much of the bytes and leave little error, edges are sharp. */
static bool is_sharp(const search *s, trc_attempt_outcome outcome) {
    double pixels = (double)trc_plane_pixels(s->job->source);
    return outcome.region_bytes > 0.4 * outcome.bytes &&
           outcome.step > 20 * sqrt(outcome.squared_error / pixels);
}

/* A frame that may be soft tries no boundaries first. Then it climbs the thresholds from the usual
 * one, the likelier way first, while that pays. */
static void choose_threshold(search *s, trc_attempt_outcome *holder) {
    bool sharp = is_sharp(s, *holder);
    int left = s->budget.recipes, way = sharp ? -1 : 1;
    if (left > 0 && (!sharp || left > 2) && challenge(s, (trc_recipe){0}, holder)) {
        if (left > 1)
            challenge(s, (trc_recipe){.threshold = THRESHOLDS[RUNGS - 2]}, holder);
        return;
    }
    for (int turn = 0, rung = USUAL_RUNG; turn < 2 && rung == USUAL_RUNG; turn++, way = -way)
        while (left-- > 0 && rung + way >= 0 && rung + way < RUNGS &&
               challenge(s, (trc_recipe){.threshold = THRESHOLDS[rung + way]}, holder))
            rung += way;
}

double trc_first_step(const trc_surface_job *job) {
    const trc_plane *source = job->source;
    size_t pixels = trc_plane_pixels(source);
    if (job->goal == TRC_GOAL_STEP)
        return job->target;
    if (job->step_hint > 0)
        return job->step_hint;
    if (job->goal == TRC_GOAL_SQUARED_ERROR)
        return 16 * sqrt(job->target / (double)pixels);
    int32_t highest = 1;
    for (size_t i = 0; i < pixels; i++)
        highest = source->samples[i] > highest ? source->samples[i] : highest;
    return highest * (double)pixels / 4000 / fmax(job->target, 1);
}

/* Finds the step roughly, with the quickest tools. */
static double survey(search *s, trc_recipe recipe, double step) {
    static const double BETTER_TOOLS = 1.15; /* leave that much less error, or need fewer bytes */
    trc_attempt_outcome outcome = approach(s, try_recipe(s, recipe, step, 1), 0.5, 1);
    return aim_step(s, outcome, BETTER_TOOLS, s->joint_power);
}

/* In soft depth of fine units, most of the error lies in calm nodes, and no time goes to
 * boundaries. So more of those nodes are sent through the network. */
static void look_closer(search *s, trc_attempt_outcome *last) {
    enum { GRADES = 2 };
    static const double SOFT_SHARE = 0.1; /* of the bytes, at most, are boundaries */
    int *grade = &s->budget.skip_grade;
    if (s->job->effort < 4 || *grade == 0 || s->job->source->highest <= UINT8_MAX ||
        last->region_bytes > SOFT_SHARE * last->bytes)
        return;
    *grade = *grade > GRADES ? *grade - GRADES : 0;
    *last = trc_attempt_step(s->attempts, aim_step(s, *last, 1, s->power), *grade);
}

/* Choices feed on each other, so a slightly different map gives a somewhat different size. High
 * efforts draw a few, each at the best step so far. */
static void try_variants(search *s) {
    static const double FACTORS[] = {1, 0.85, 1.18, 0.92};
    for (int i = 0; i < s->budget.variants && s->attempts->best.map.recipe.threshold > 0; i++) {
        trc_recipe recipe = s->attempts->best.map.recipe;
        double step = s->attempts->best.outcome.step;
        recipe.threshold *= FACTORS[i];
        trc_attempt_map(s->attempts, recipe, step, s->job->effort);
        settle(s, trc_attempt_step(s->attempts, step, s->budget.skip_grade));
    }
}

static void run_search(search *s) {
    const trc_surface_job *job = s->job;
    bool sparse = trc_is_sparse(job->source), free = !job->fixed_cracks;
    trc_recipe usual = {.threshold = THRESHOLDS[USUAL_RUNG]};
    trc_recipe recipe = sparse ? (trc_recipe){.bridged = true} : usual;
    double step = legal_step(s, trc_first_step(job));
    if (free && job->effort > 2 && job->spacing == 1 && job->goal != TRC_GOAL_STEP &&
        job->step_hint == 0)
        step = survey(s, recipe, step);
    trc_attempt_outcome last = try_recipe(s, recipe, step, job->effort);
    if (free) {
        last = approach(s, last, job->effort == 2 ? 0.25 : 0.4, job->effort);
        if (!sparse)
            choose_threshold(s, &last);
        else if (s->budget.recipes > 1)
            challenge(s, usual, &last);
        last = approach(s, last, job->goal == TRC_GOAL_BYTES ? 0.15 : 0.7, job->effort);
    }
    look_closer(s, &last);
    settle(s, last);
    if (free && job->goal != TRC_GOAL_STEP && job->spacing == 1)
        try_variants(s);
    if (!free || !job->offered_cracks)
        return;
    /* Offers come last, so that they can only improve on the result without them. */
    trc_attempt_outcome plain = s->attempts->best.outcome;
    recipe = s->attempts->best.map.recipe.threshold > 0 ? s->attempts->best.map.recipe : usual;
    recipe.offered = true;
    last = try_recipe(s, recipe, plain.step, job->effort);
    if (trc_cost(last, plain.step) < trc_cost(plain, plain.step))
        settle(s, last);
}

terrace_status trc_encode_surface(trc_surface_encoder *encoder, const trc_surface_job *job,
                                  trc_surface *surface) {
    static const double EXACT_STEP = 0.2; /* rounds to the source; a finer one only costs bytes */
    int shift = trc_value_shift(job->source);
    /* The wavelet knows neither coarse grids nor weights. */
    trc_surface_job raised = *job;
    raised.effort += job->effort == 1 && (job->spacing > 1 || job->weights);
    job = &raised;
    trc_attempts *attempts = &encoder->attempts;
    search s = {.attempts = attempts,
                .job = job,
                .budget = BUDGETS[job->effort],
                .least_step = fmax(EXACT_STEP, ldexp((double)trc_step_of(0), -shift)),
                .most_step = ldexp((double)trc_step_of(TRC_STEP_CODES - 1), -shift),
                .power = usual_power(job),
                .joint_power = job->goal == TRC_GOAL_BYTES ? usual_power(job) : 1.4};
    /* Against a prediction most nodes look calm, so the network has time for more of them. */
    s.budget.skip_grade -= job->prediction && job->effort > 2 && s.budget.skip_grade > 0;
    trc_attempts_start(attempts, job);
    run_search(&s);
    if (attempts->failed)
        return TERRACE_ERROR_MEMORY;
    *surface = (trc_surface){.met = trc_usage(job, attempts->best.outcome) <= 1,
                             .regions = attempts->best.map.message,
                             .samples = attempts->best.samples,
                             .cracks = attempts->best.map.cracks,
                             .decoded = *job->source,
                             .squared_error = attempts->best.outcome.squared_error,
                             .step = attempts->best.outcome.step};
    surface->decoded.samples = job->decoded;
    return TERRACE_OK;
}
