/* Codes training frames as the encoder would, and records what the network saw. */
#include "tools/train-samples/examples.h"

#include <math.h>
#include <string.h>

#include "encoder/boundaries/boundaries.h"
#include "encoder/motion/predict.h"
#include "encoder/quality.h"
#include "encoder/samples/pyramid.h"
#include "tools/runtime/message.h"

enum { STEPS_A_FRAME = 4 };
static const double CRACK_BITS = 1.0;

typedef struct {
    int16_t inputs[TRC_INTER_INPUTS];
    sample_targets targets;
} example;

typedef struct {
    trc_pyramid_encoder quantiser; /* first, so that observe finds the rest */
    trc_boundaries *boundaries;
    uint8_t *cracks;
    trc_buffer message, seen;
    unsigned short *random;
    bool failed; /* for lack of memory */
} recorder;

bool examples_init(example_store *store, bool inter, size_t capacity) {
    size_t width = inter ? TRC_INTER_INPUTS : TRC_INTRA_INPUTS;
    *store = (example_store){inter,
                             width,
                             capacity,
                             0,
                             calloc(capacity, width * sizeof(int16_t)),
                             calloc(capacity, sizeof(sample_targets))};
    return (store->inputs && store->targets) || cli_out_of_memory();
}

void examples_free(example_store *store) {
    free(store->inputs);
    free(store->targets);
}

/* Most evaluations meet almost no error. Few of those are kept, with weights to make up for it. */
static void observe(trc_chooser *chooser, const trc_evaluation *evaluation) {
    static const float LEAST_CHANCE = 0.08F;
    recorder *r = (recorder *)chooser;
    example e = {0};
    float chance = LEAST_CHANCE;
    for (int d = evaluation->first; d <= evaluation->last; d++) {
        float step = (float)evaluation->split->steps[d];
        int32_t scale = d == TRC_MEAN ? trc_mean_scale(evaluation->scale, evaluation->split)
                                      : evaluation->scale;
        if (step == 0)
            continue;
        e.targets.errors[d] = (float)evaluation->errors[d] / step;
        e.targets.gains[d] = (float)scale / step;
        chance += d == TRC_MEAN ? 0 : 1.5F * e.targets.errors[d] * e.targets.errors[d];
    }
    if (erand48(r->random) >= chance)
        return;
    e.targets.weight = 1 / fminf(chance, 1);
    memcpy(e.inputs, evaluation->inputs, sizeof e.inputs);
    trc_buffer_append(&r->seen, &e, sizeof e);
}

/* One way to code a frame. */
typedef struct {
    const trc_plane *source;
    trc_layout layout;
    double step, threshold; /* 0: no boundaries */
    int skip_grade;
} trial;

typedef struct {
    double bits, cost; /* the second with the error, in bits' worth */
} outcome;

/* Leaves the examples in r->seen. */
static outcome code_frame(recorder *r, trial t) {
    size_t pixels = trc_plane_pixels(t.source), cracks = 0;
    trc_boundary_trial boundaries = {.step = t.step,
                                     .threshold = t.threshold,
                                     .predicted = t.layout.predicted_cracks,
                                     .effort = 5};
    memset(r->cracks, 0, pixels);
    if (t.threshold > 0)
        cracks = trc_boundaries_choose(r->boundaries, &boundaries, r->cracks);
    t.layout.cracks = r->cracks;
    t.layout.bridged = t.threshold == 0 && trc_is_sparse(t.source);
    trc_buffer_clear(&r->seen);
    r->failed = r->failed || !trc_pyramid_encoder_prepare(&r->quantiser, t.source, &t.layout, NULL);
    if (r->failed)
        return (outcome){0};
    trc_pyramid_encoder_pass(&r->quantiser, t.step, 0, t.skip_grade, &r->message);
    r->failed = r->seen.failed;
    double bits = 8.0 * (double)r->message.size + CRACK_BITS * (double)cracks;
    return (outcome){bits,
                     bits + trc_measure_plane(t.source, r->quantiser.decoded.samples).squared /
                                (TRC_BIT_PRICE * t.step * t.step)};
}

/* Streams are judged by their ratios, so a large one counts for little more than a small one. */
static void store_examples(example_store *store, const recorder *r, double bits) {
    double chance = pow(16000 / (bits + 1), 0.9);
    const example *e = (const example *)r->seen.data;
    for (size_t i = 0; i < r->seen.size / sizeof *e; i++) {
        if (erand48(r->random) >= chance)
            continue;
        size_t at = store->added++ % store->capacity;
        memcpy(store->inputs + at * store->width, e[i].inputs, store->width * sizeof(int16_t));
        store->targets[at] = e[i].targets;
    }
}

/* A step that gives some 40 to 58 dB. */
static double draw_step(const trc_plane *source, unsigned short *random) {
    double sum = 0, valid = 1e-9;
    for (size_t i = 0; i < trc_plane_pixels(source); i++) {
        sum += source->samples[i];
        valid += !source->holes[i];
    }
    double peak = source->highest == 255 ? 255 : 2 * sum / valid;
    return fmax(1.5, peak / 5 * pow(25, -erand48(random)));
}

static trial draw_trial(recorder *r, const trc_plane *source, double step, bool bounded) {
    static const int CALM_GRADES[] = {0, 2, 2, 3, 3, 3, 4, 7};
    return (trial){.source = source,
                   .step = step,
                   .threshold = bounded ? 0.25 * pow(3, erand48(r->random)) : 0,
                   .skip_grade = CALM_GRADES[nrand48(r->random) % 8]};
}

/* Codes a frame with boundaries and without, and leaves the better in place. */
static trial code_first(recorder *r, const trc_plane *source, outcome *result) {
    trc_boundaries_analyse(r->boundaries, source);
    trial bounded = draw_trial(r, source, draw_step(source, r->random), true), plain = bounded;
    plain.threshold = 0;
    double plain_cost = code_frame(r, plain).cost;
    *result = code_frame(r, bounded);
    if (result->cost < plain_cost)
        return bounded;
    *result = code_frame(r, plain);
    return plain;
}

static void record_still(example_store *store, recorder *r, const trc_plane *source) {
    outcome result;
    bool bounded = code_first(r, source, &result).threshold > 0;
    store_examples(store, r, result.bits);
    for (int i = 1; i < STEPS_A_FRAME; i++) {
        result = code_frame(r, draw_trial(r, source, draw_step(source, r->random), bounded));
        store_examples(store, r, result.bits);
    }
}

/* Codes the second frame at the first one's step or coarser, as rate control would. */
static void record_pair(example_store *store, recorder *r, const trc_plane frames[2]) {
    outcome result;
    trial first = code_first(r, &frames[0], &result);
    terrace_stream_info info = {.format = {.width = frames->width, .height = frames->height}};
    trc_predictor *predictor = trc_predictor_create(&info);
    trc_picture reference = {
        .plane = r->quantiser.decoded, .cracks = r->cracks, .has_cracks = true};
    trc_predict_job job = {
        .reference = &reference, .source = &frames[1], .tolerance = first.step / 12, .effort = 3};
    trc_picture kept = {0};
    const trc_picture *predicted =
        predictor && !r->failed ? trc_predict(predictor, &job, &(trc_camera_motion){0}, &r->message)
                                : NULL;
    r->failed = !predicted || !trc_picture_prepare(&kept, &info.format);
    if (!r->failed && trc_prediction_cost(&predicted->plane, &frames[1], job.tolerance) <= 1.5) {
        trc_copy_prediction(predicted, &kept);
        trc_boundaries_analyse(r->boundaries, &frames[1]);
        for (int i = 0; i < STEPS_A_FRAME; i++) {
            double step = first.step * pow(2.5, erand48(r->random) - 0.15);
            trial t = draw_trial(r, &frames[1], step, first.threshold > 0);
            t.layout.prediction = &kept.plane;
            t.layout.predicted_cracks = trc_picture_cracks(&kept);
            store_examples(store, r, code_frame(r, t).bits);
        }
    }
    trc_picture_free(&kept);
    trc_predictor_destroy(predictor);
}

static bool record(example_store *store, frame_supply *supply, const trc_network *network) {
    const trc_plane *source = supply->frames;
    recorder r = {.boundaries = trc_boundaries_create(source->width, source->height),
                  .cracks = malloc(trc_plane_pixels(source)),
                  .random = supply->random};
    r.failed = !trc_pyramid_encoder_init(&r.quantiser, trc_latest_model(), source->width,
                                         source->height) ||
               !r.boundaries || !r.cracks;
    r.quantiser.chooser.observe = observe;
    r.quantiser.pyramid.networks[store->inter] = network;
    if (!r.failed)
        (store->inter ? record_pair : record_still)(store, &r, source);
    trc_pyramid_encoder_free(&r.quantiser);
    trc_boundaries_destroy(r.boundaries);
    free(r.cracks);
    trc_buffer_free(&r.message);
    trc_buffer_free(&r.seen);
    return !r.failed || cli_out_of_memory();
}

bool examples_gather(example_store *store, frame_supply *supply, const trc_network *network,
                     size_t count) {
    for (size_t end = store->added + count; store->added < end;)
        if (!frames_draw(supply, 1 + store->inter) || !record(store, supply, network))
            return false;
    return true;
}
