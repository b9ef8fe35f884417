/* Records the examples of the pyramid's networks, by coding frames as the encoder would. */
#include <math.h>
#include <string.h>

#include "encoder/distortion.h"
#include "encoder/motion/predict.h"
#include "encoder/samples/pyramid.h"
#include "tools/train/pyramid_loss.h"
#include "tools/train/table.h"

enum { STEPS_PER_FRAME = 4 };
static const double CRACK_BITS = 1;
static const double SCENE_CUT = 1.5; /* in trc_prediction_cost; the encoder codes these intra */

typedef struct {
    recorder *r;
    trc_pyramid_encoder *encoder;
    trc_samples_job job;
    trc_picture decoded;
    bool failed; /* for lack of memory */
} pyramid_recorder;

typedef struct {
    double step, threshold; /* a threshold of 0 is no boundaries */
    int skip_grade;
    double bits, cost; /* once coded; the cost adds the error, in bits */
} trial;

/* Most runs of the network meet almost no error. Few of those are kept, with weights to match. */
static void observe(trc_pyramid_chooser *chooser, const trc_evaluation *evaluation) {
    static const float MIN_PROBABILITY = 0.08F, PROBABILITY_PER_ERROR = 1.5F;
    recorder *r = chooser->user;
    pyramid_target t = {0};
    float probability = MIN_PROBABILITY;
    int32_t scale = evaluation->features->scale;
    for (int d = evaluation->first; d <= evaluation->last; d++) {
        float step = (float)evaluation->haar->steps[d];
        if (step == 0)
            continue;
        t.errors[d] = (float)evaluation->errors[d] / step;
        t.gains[d] =
            (float)(d == TRC_MEAN ? trc_mean_scale(scale, evaluation->haar) : scale) / step;
        probability += d == TRC_MEAN ? 0 : PROBABILITY_PER_ERROR * t.errors[d] * t.errors[d];
    }
    t.weight = 1 / fminf(probability, 1);
    if (erand48(r->random) < probability)
        examples_offer(r->examples, &t, evaluation->features->inputs.all);
}

/* Codes the analysed source into p->decoded, and leaves only that pass's examples on offer. */
static trial code_trial(pyramid_recorder *p, trial t) {
    recorder *r = p->r;
    const trc_plane *source = p->job.source;
    trc_boundary_trial boundaries = {t.step, t.threshold, .predicted = p->job.side.predicted_cracks,
                                     .beam = RECORDER_BEAM};
    memset(p->decoded.cracks, 0, trc_plane_pixels(source));
    size_t cracks =
        t.threshold > 0 ? trc_boundaries_choose(r->boundaries, &boundaries, p->decoded.cracks) : 0;
    p->job.side.cracks = p->decoded.cracks;
    p->job.decoded = p->decoded.plane.samples;
    p->job.bridged = t.threshold == 0 && trc_is_sparse(source);
    trc_buffer_clear(&r->examples->offered);
    p->failed = p->failed || !trc_pyramid_encoder_prepare(p->encoder, &p->job);
    if (p->failed)
        return t;
    trc_pyramid_encoder_pass(p->encoder, t.step, 0, t.skip_grade, &r->message);
    double error = trc_measure_plane(source, p->job.decoded).squared;
    t.bits = 8.0 * (double)r->message.size + CRACK_BITS * (double)cracks;
    t.cost = t.bits + error / (TRC_PYRAMID_LAMBDA * t.step * t.step);
    return t;
}

/* Streams are judged by their ratios, so a large one counts for little more than a small one. */
static void keep(pyramid_recorder *p, trial coded) {
    static const double SMALL_STREAM_BITS = 16000;
    double probability = pow(SMALL_STREAM_BITS / (coded.bits + 1), 0.9);
    p->failed = p->failed || !examples_keep(p->r->examples, probability, p->r->random);
}

/* A step that gives about 40 to 58 dB. */
static double draw_step(const trc_plane *source, unsigned short *random) {
    double peak = source->highest == UINT8_MAX ? UINT8_MAX : 2 * frame_mean(source);
    return fmax(1.5, peak / 5 * pow(25, -erand48(random)));
}

static trial draw_trial(unsigned short *random, double step, bool boundaries) {
    static const int SKIP_GRADES[8] = {0, 2, 2, 3, 3, 3, 4, 7};
    double threshold = boundaries ? 0.25 * pow(3, erand48(random)) : 0;
    return (trial){step, threshold, .skip_grade = SKIP_GRADES[random_below(random, 8)]};
}

/* Takes a picture to decode into, and analyses the source. */
static bool start(pyramid_recorder *p, const trc_plane *source) {
    p->decoded = (trc_picture){.plane = *source, .has_cracks = true};
    p->decoded.plane.samples = trc_pool_take(&p->r->pool, TRC_WORD_PLANE);
    p->decoded.cracks = trc_pool_take(&p->r->pool, TRC_BYTE_PLANE);
    p->job.source = source;
    trc_boundaries_analyse(p->r->boundaries, source);
    return p->decoded.plane.samples && p->decoded.cracks;
}

/* Codes the source without boundaries and with them, and leaves the better in place. */
static trial code_intra(pyramid_recorder *p) {
    trial with = draw_trial(p->r->random, draw_step(p->job.source, p->r->random), true);
    trial without = code_trial(p, (trial){with.step, .skip_grade = with.skip_grade});
    with = code_trial(p, with);
    return with.cost < without.cost ? with : code_trial(p, without);
}

static bool record_intra(pyramid_recorder *p) {
    recorder *r = p->r;
    if (!start(p, r->frame))
        return false;
    trial first = code_intra(p);
    keep(p, first);
    for (int i = 1; i < STEPS_PER_FRAME; i++) {
        double step = draw_step(r->frame, r->random);
        keep(p, code_trial(p, draw_trial(r->random, step, first.threshold > 0)));
    }
    return true;
}

/* Codes the frame at about its reference's step or coarser, as rate control would. */
static bool record_inter(pyramid_recorder *p) {
    recorder *r = p->r;
    if (!start(p, r->previous))
        return false;
    trial first = code_intra(p);
    trc_picture reference = p->decoded;
    double tolerance = first.step / STEP_PER_ERROR;
    const trc_picture *prediction = p->failed ? NULL : recorder_predict(r, &reference, tolerance);
    int32_t *scratch = trc_pool_take(&r->pool, TRC_WORD_PLANE);
    if (!prediction || !scratch || !start(p, r->frame))
        return false;
    if (trc_prediction_cost(&prediction->plane, r->frame, tolerance) > SCENE_CUT)
        return true;
    p->job.side =
        (trc_side_info){NULL, &prediction->plane, trc_picture_cracks(prediction), scratch};
    for (int i = 0; i < STEPS_PER_FRAME; i++) {
        double step = first.step * pow(2.5, erand48(r->random) - 0.15);
        keep(p, code_trial(p, draw_trial(r->random, step, first.threshold > 0)));
    }
    return true;
}

static bool record(recorder *r) {
    pyramid_recorder p = {.r = r,
                          .encoder = trc_pyramid_encoder_create(r->model, trc_simd_best(),
                                                                r->frame->width, r->frame->height)};
    if (!p.encoder)
        return false;
    trc_pyramid_encoder_chooser(p.encoder)->observe = observe;
    trc_pyramid_encoder_chooser(p.encoder)->user = r;
    bool done = r->previous ? record_inter(&p) : record_intra(&p);
    trc_pyramid_encoder_destroy(p.encoder);
    return done && !p.failed;
}

/* Looks that recorded scenes lack are generated more often. */
const training_task PYRAMID_INTRA_TASK = {{0.55, 0, 2, true, {2, 1, 1, 1, 1, 1, 1, 3, 4, 3, 2}},
                                          record,
                                          sizeof(pyramid_target),
                                          pyramid_loss};
const training_task PYRAMID_INTER_TASK = {{0.3, 1, 2, true, {2, 1, 1, 1, 1, 1, 1, 8, 4, 3, 2}},
                                          record,
                                          sizeof(pyramid_target),
                                          pyramid_loss};
