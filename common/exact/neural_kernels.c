/* The neural method's scan of a plane: each step's flat pixels, its passes and its training. */
#include "common/entropy/meter.h"
#include "common/exact/neural.h"
#include "common/exact/pipeline.h"
#include "common/exact/residual.h"

enum {
    UPDATE_PERIOD = 16, /* steps to each one that updates the regression of the smaller sizes */
    WARM_UP = 255,      /* steps at the start that all update it */
    SMALL_RATE = 5000,  /* the first learning rates, which fall to a fifth */
    LARGE_RATE = 6000,
    DECAY = 400 /* batches in which a rate falls half of its way */
};

typedef struct {
    trc_neural *neural;
    trc_neural_settings settings;
    trc_wavefront *front;
    trc_coder *coder;
    trc_pipeline *pipeline; /* if not NULL, it has the coder */
    trc_flat_models flat;
    uint32_t coded_steps; /* those that had a pass */
} plane_job;

/* A lane is flat if its first `taps` neighbours are equal. Also finds the context of its flag. */
TRC_INLINE trc_lane_masks classify_lanes(const trc_step *step, const int16_t *activity,
                                         int16_t *contexts, const int taps) {
    int16_t valid[TRC_LANES], flat[TRC_LANES], skippable[TRC_LANES], changed[TRC_LANES];
    int16_t errors[TRC_LANES];
    TRC_EACH_LANE(i) {
        int32_t beside_hole = TRC_TAP(step, age, i, TRC_W) | TRC_TAP(step, age, i, TRC_N);
        valid[i] = TRC_HERE(step, age, i) ? 0 : -1;
        flat[i] = TRC_HERE(step, age, i) | beside_hole ? 0 : -1;
        changed[i] = TRC_HERE(step, rank, i) == TRC_TAP(step, rank, i, TRC_W) ? 0 : -1;
        errors[i] = (int16_t)trc_min(trc_mean_error(step, i), 7);
    }
    TRC_EACH_LANE(i) {
        int16_t west = TRC_TAP(step, rank16, i, TRC_W), differs = 0;
        TRC_UNROLLED
        for (int tap = 1; tap < taps; tap++)
            differs |= (int16_t)(west ^ TRC_TAP(step, rank16, i, tap));
        int16_t error_class = (int16_t)((errors[i] > 0) + (errors[i] > 2) + (errors[i] > 6));
        int16_t roughness = activity[i] & TRC_ROUGHNESS_MASK;
        contexts[i] = (int16_t)(error_class + 4 * roughness);
        flat[i] &= differs ? 0 : -1;
        skippable[i] = (int16_t)(error_class | (roughness & ~1)) ? 0 : flat[i];
    }
    return (trc_lane_masks){trc_mask_of(valid), trc_mask_of(flat), trc_mask_of(skippable),
                            trc_mask_of(changed)};
}

/* Flags serve several lanes of step t at once, which share their bits. */
static void charge_lanes(const trc_coder *coder, int t, unsigned lanes) {
    double bits = trc_meter_take(coder);
    TRC_EACH_OF(i, lanes)
        trc_meter_add(coder->meter, t - TRC_SKEW * (int)i, (int)i, 1, 1,
                      bits / __builtin_popcount(lanes));
}

/* Returns the exceptions among the flat lanes. */
TRC_INLINE unsigned code_flags(plane_job *job, trc_lane_masks masks, const int16_t *contexts, int t,
                               const trc_neural_size size) {
    if (size == TRC_TINY && job->pipeline) {
        trc_queued_step *queued = trc_queue_step(job->pipeline);
        queued->masks = masks;
        memcpy(queued->contexts, contexts, sizeof queued->contexts);
        return masks.flat & masks.changed;
    }
    unsigned exceptions = trc_code_exceptions(&job->flat, job->coder, masks, contexts);
    if (trc_is_metered(job->coder))
        charge_lanes(job->coder, t, exceptions ? exceptions : masks.flat);
    return exceptions;
}

/* Takes the place of trc_finish_step when every lane repeats its neighbours. */
TRC_INLINE void finish_flat_step(trc_step *step) {
    TRC_EACH_LANE(i) {
        int32_t mean = trc_mean_error(step, i);
        TRC_HERE(step, rank, i) = TRC_TAP(step, rank, i, TRC_W);
        TRC_HERE(step, rank16, i) = TRC_TAP(step, rank16, i, TRC_W);
        TRC_HERE(step, error, i) = 0;
        TRC_HERE(step, mean_error, i) = mean + (-mean >> TRC_MEAN_ERROR_SHIFT);
        TRC_HERE(step, score, i) = TRC_TAP(step, score, i, TRC_NE);
    }
}

static void load_activity(const plane_job *job, int t) {
    for (int i = 0; i < TRC_LANES; i++)
        if (!TRC_HERE(job->front->steps + t, age, i))
            job->neural->features.activity[i] =
                job->settings.activity[trc_lane_index(job->front, t, i)];
}

/* The reference is wholly known, so its taps also lie to the right and below. */
static const struct {
    int8_t dx, dy;
} REFERENCE_TAPS[TRC_REFERENCE_TAPS] = {{0, 0},   {-1, 0}, {0, -1}, {1, -1},
                                        {-1, -1}, {1, 0},  {0, 1},  {1, 1}};

static void load_reference(trc_exact_features *f, const int32_t *plane, trc_wavefront front,
                           int t) {
    for (int i = 0; i < TRC_LANES; i++) {
        for (int tap = 0; tap < TRC_REFERENCE_TAPS; tap++) {
            ptrdiff_t x = t - TRC_SKEW * i + REFERENCE_TAPS[tap].dx,
                      y = front.top + i + REFERENCE_TAPS[tap].dy;
            x = trc_clamp32(x, 0, front.ranks.width - 1);
            y = trc_clamp32(y, 0, front.ranks.height - 1);
            f->reference[tap][i] = plane[y * front.ranks.width + x];
        }
    }
}

/* The first term is relative to the initial estimate, and the others to the reference's pixel. */
TRC_INLINE void find_reference_terms(trc_exact_features *f) {
    trc_step_estimate *p = &f->predictor;
    TRC_EACH_LANE(i) {
        TRC_UNROLLED
        for (int tap = 0; tap < TRC_REFERENCE_TAPS; tap++) {
            int32_t rise = trc_rise(p, i, REFERENCE_TAPS[tap].dx, REFERENCE_TAPS[tap].dy);
            int32_t origin = tap ? trc_add(f->reference[0][i], rise) : p->initial[i];
            p->terms[TRC_MAX_TAPS + tap][i] =
                (int16_t)trc_to_term(trc_sub(f->reference[tap][i], origin), p->shift[i]);
        }
    }
}

/* Takes the lanes of the last pass as examples, and trains whenever they complete a batch. */
static void train_online(const plane_job *job, unsigned lanes) {
    const trc_neural_settings *settings = &job->settings;
    trc_learner *learner = &job->neural->bins.learner;
    int32_t floor = (settings->size == TRC_LARGE ? LARGE_RATE : SMALL_RATE) / 5;
    TRC_EACH_OF(i, lanes) {
        trc_outcome outcome = job->neural->bins.outcomes[i];
        const int16_t *kept = trc_learner_keep(learner, &job->neural->features.inputs, i, outcome);
        if (settings->sink)
            settings->sink(settings->context, kept, outcome);
        else if (trc_learner_draw_batch(learner, settings->training))
            TRC_KERNEL(trc_learner_kernels)
                .train(learner, floor + 4 * floor * DECAY / (DECAY + learner->batches));
    }
}

/* Codes the pending lanes, and leaves those that switch to their second predictors pending. */
TRC_INLINE void code_pass(const plane_job *job, trc_neural *neural, trc_exact_pass *pass,
                          const trc_neural_size size) {
    trc_exact_features *f = &neural->features;
    trc_step_estimate *p = &f->predictor;
    if (size == TRC_LARGE && pass->has_reference)
        find_reference_terms(f);
    trc_find_terms(pass->step, p, TRC_SHAPES[size].rank_taps);
    trc_find_centres(p, &neural->regression, TRC_SHAPES[size].terms);
    if (size == TRC_LARGE)
        TRC_EACH_LANE(i)
            f->local[i] =
                trc_regress(p, i, &neural->local_regression, TRC_SHAPES[size].local_terms) >>
                (TRC_WEIGHT_BITS - 5);
    TRC_KERNEL(trc_exact_feature_kernels).find[size](f, pass);
    const trc_exact_bin_kernels *bins = &TRC_KERNEL(trc_exact_bin_kernels);
    unsigned switched = size == TRC_TINY && job->pipeline
                            ? bins->prepare(f, pass, trc_queue_pass(job->pipeline))
                            : bins->code[size](&neural->bins, f, pass, job->coder);
    int training = job->settings.training;
    if (training && job->coded_steps % (1U << trc_max(TRC_FULL_TRAINING - training, 0)) == 0)
        train_online(job, pass->pending);
    TRC_EACH_LANE(i)
        p->initial[i] =
            trc_flag_of(switched, i) ? trc_add(p->centre[i], f->second[i]) : p->initial[i];
    pass->is_second = true;
    pass->pending = switched;
}

TRC_INLINE void code_step(plane_job *job, trc_neural *neural, trc_exact_pass *pass,
                          const trc_neural_size size) {
    trc_step *step = job->front->steps + pass->t;
    trc_step_estimate *p = &neural->features.predictor;
    int16_t contexts[TRC_LANES];
    trc_wavefront_advance(job->front, pass->t);
    if (pass->has_activity)
        load_activity(job, pass->t);
    trc_lane_masks masks =
        classify_lanes(step, neural->features.activity, contexts, TRC_SHAPES[size].flat_taps);
    unsigned exceptions = code_flags(job, masks, contexts, pass->t, size);
    unsigned repeats = masks.flat & ~exceptions;
    if (repeats == (1 << TRC_LANES) - 1) {
        finish_flat_step(step);
        return;
    }
    trc_predict_initial(step, p);
    trc_find_buckets(step, p);
    TRC_EACH_LANE(i) {
        int32_t done = trc_flag_of(repeats, i);
        TRC_HERE(step, rank, i) =
            (TRC_TAP(step, rank, i, TRC_W) & done) | (TRC_HERE(step, rank, i) & ~done);
        p->centre[i] = p->fitted[i] = p->initial[i];
    }
    if (masks.valid != repeats) {
        pass->step = step;
        pass->pending = masks.valid & ~repeats;
        pass->exceptions = exceptions;
        pass->is_second = false;
        if (size == TRC_LARGE && pass->has_reference)
            load_reference(&neural->features, job->settings.reference, *job->front, pass->t);
        while (pass->pending)
            code_pass(job, neural, pass, size);
        if (size == TRC_LARGE || job->coded_steps % UPDATE_PERIOD == 0 ||
            job->coded_steps < WARM_UP)
            trc_update_regression(step, p, &neural->regression, TRC_SHAPES[size].terms);
        if (size == TRC_LARGE)
            trc_update_regression(step, p, &neural->local_regression, TRC_SHAPES[size].local_terms);
        job->coded_steps++;
    }
    trc_update_scores(step, p);
    trc_finish_step(step, p);
}

TRC_INLINE void code_stripe(plane_job *job, const trc_neural_size size) {
    trc_neural *neural = job->neural;
    trc_exact_pass pass = {.width = job->front->ranks.width,
                           .has_activity = job->settings.activity != NULL,
                           .has_reference = job->settings.reference != NULL,
                           .palettes = neural->palettes};
    /* Halving the palettes makes them favour the nearest rows. */
    for (size_t n = 0; TRC_SHAPES[size].palette_radius && n < trc_palettes_size(pass.width); n++)
        neural->palettes[n] >>= 1;
    for (pass.t = TRC_FIRST_STEP; pass.t < job->front->end; pass.t++)
        code_step(job, neural, &pass, size);
}

static bool code(trc_neural *neural, const trc_neural_settings *settings, trc_wavefront *front,
                 trc_coder *coder) {
    trc_neural_size size = settings->size;
    if (!TRC_KERNEL(trc_exact_bin_kernels).start(&neural->bins, size))
        return false;
    TRC_KERNEL(trc_learner_kernels).start(&neural->bins.learner, settings->perceptron);
    bool large = size == TRC_LARGE;
    trc_regression_start(&neural->regression, TRC_SHAPES[size].terms, large ? 7 : 3, large ? 2 : 6);
    trc_regression_start(&neural->local_regression, TRC_SHAPES[size].local_terms, 2, 4);
    memset(&neural->features, 0, sizeof neural->features);
    memset(neural->palettes, 0, trc_palettes_size(front->ranks.width));
    plane_job job = {neural, *settings, front, coder, .coded_steps = 0};
    trc_start_flat_models(&job.flat);
    trc_pipeline pipeline = {{.after = settings->spare_thread},
                             &neural->bins,
                             &TRC_KERNEL(trc_exact_bin_kernels),
                             coder,
                             .limit = settings->limit};
    bool metered = trc_is_metered(coder);
    if (size == TRC_TINY && front->writing && settings->spare_thread &&
        trc_pipeline_start(&pipeline, &neural->batches))
        job.pipeline = &pipeline;
    for (int top = 0; top < front->ranks.height; top += TRC_LANES) {
        trc_start_stripe(front, top);
        if (metered)
            coder->meter->top = top;
        if (size == TRC_TINY)
            code_stripe(&job, TRC_TINY);
        else if (size == TRC_SMALL)
            code_stripe(&job, TRC_SMALL);
        else
            code_stripe(&job, TRC_LARGE);
        if (job.pipeline ? pipeline.past_limit
                         : front->writing && coder->out->size > settings->limit)
            break;
    }
    if (job.pipeline)
        trc_pipeline_finish(&pipeline);
    return true;
}

const trc_neural_kernels TRC_KERNEL(trc_neural_kernels) = {code};
