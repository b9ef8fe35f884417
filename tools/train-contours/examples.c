/* Codes training frames as the encoder would, and keeps what the networks are asked. */
#include "tools/train-contours/examples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/contours/tracer.h"
#include "encoder/boundaries/boundaries.h"
#include "encoder/motion/predict.h"
#include "tools/runtime/message.h"

enum {
    QUOTA = 3000,
    EMPTY_CELL_WEIGHT = 4, /* one cell without a start stands for this many */
    TRIALS = 2             /* region maps to a frame */
};

/* Keeps a fair sample of the frame's examples. */
static void add(example_sets *sets, example_set *set, const int16_t *inputs, const float *targets) {
    size_t input_bytes = (size_t)set->width * sizeof *inputs,
           target_bytes = TARGETS * sizeof *targets;
    if (set->frame_seen++ < QUOTA) {
        trc_buffer_append(&set->inputs, inputs, input_bytes);
        trc_buffer_append(&set->targets, targets, target_bytes);
        set->count++;
        return;
    }
    size_t at = set->frame_start + (size_t)nrand48(sets->random) % set->frame_seen;
    if (at < set->count && !set->inputs.failed && !set->targets.failed) {
        memcpy(set->inputs.data + at * input_bytes, inputs, input_bytes);
        memcpy(set->targets.data + at * target_bytes, targets, target_bytes);
    }
}

static void see(void *self, const trc_network *network, const int16_t *inputs, unsigned asked,
                unsigned answers) {
    example_sets *sets = self;
    float targets[TARGETS] = {(float)asked, (float)answers, 1};
    if (network == &trc_region_start || network == &trc_outline_start) {
        targets[TARGET_WEIGHT] = answers ? 1 : EMPTY_CELL_WEIGHT;
        if (answers || nrand48(sets->random) % EMPTY_CELL_WEIGHT == 0)
            add(sets, &sets->start, inputs, targets);
        return;
    }
    add(sets, &sets->walk, inputs, targets);
    /* The guide learns from corners where all three ways were open and just one was taken. */
    if (__builtin_popcount(asked) == 3 && __builtin_popcount(answers) == 1) {
        targets[TARGET_ASKED] = 7;
        targets[TARGET_ANSWERS] = answers == 1 ? 1.0F : answers == 2 ? 2.0F : 4.0F;
        add(sets, &sets->guide, inputs, targets);
    }
}

static void begin_frame(example_sets *sets) {
    example_set *all[] = {&sets->walk, &sets->start, &sets->guide};
    for (int i = 0; i < 3; i++) {
        all[i]->frame_start = all[i]->count;
        all[i]->frame_seen = 0;
    }
}

/* What one frame needs. */
typedef struct {
    trc_tracer tracer;
    trc_boundaries *boundaries;
    trc_predictor *predictor;
    uint8_t *map, *earlier_map;
    trc_picture reference;
    trc_buffer motion;
    trc_coder coder;
} workbench;

/* The mean valid sample, which sets the scale of a frame's steps. */
static double mean_depth(const trc_plane *plane) {
    double sum = 1, count = 1;
    for (size_t i = 0; i < trc_plane_pixels(plane); i++) {
        sum += plane->samples[i];
        count += !plane->holes[i];
    }
    return sum / count;
}

/* Foresees the frame from the earlier one and, unless the tolerance is 0, its region map. */
static const trc_picture *foresee(workbench *w, const training_frame *frame, double tolerance) {
    trc_plane source = frame->plane;
    w->reference = (trc_picture){
        .plane = frame->earlier, .cracks = w->earlier_map, .has_cracks = tolerance > 0};
    source.highest = w->reference.plane.highest =
        source.highest > frame->earlier.highest ? source.highest : frame->earlier.highest;
    trc_predict_job job = {
        .reference = &w->reference, .source = &source, .tolerance = tolerance, .effort = 3};
    return trc_predict(w->predictor, &job, &(trc_camera_motion){0}, &w->motion);
}

static bool watch_regions(example_sets *sets, workbench *w, const training_frame *frame) {
    const double finest = 0.03, coarsest = 0.4; /* steps, over the mean: about 57 to 42 dB */
    const double steps_per_error = 12;
    trc_boundary_trial trial = {.step = mean_depth(&frame->plane) * finest, .effort = 5};
    trial.step *= pow(coarsest / finest, erand48(sets->random));
    trial.threshold = 0.3 + 0.6 * erand48(sets->random);
    if (frame->earlier.samples) {
        trc_boundaries_analyse(w->boundaries, &frame->earlier);
        trc_boundaries_choose(w->boundaries, &trial, w->earlier_map);
        const trc_picture *foreseen = foresee(w, frame, trial.step / steps_per_error);
        if (!foreseen)
            return false;
        trial.predicted = trc_picture_cracks(foreseen);
    }
    trc_boundaries_analyse(w->boundaries, &frame->plane);
    trc_boundaries_choose(w->boundaries, &trial, w->map);
    begin_frame(sets);
    trc_trace_regions(&w->tracer, &w->coder, w->map, frame->plane.holes, trial.predicted, false);
    return true;
}

static bool watch_outline(example_sets *sets, workbench *w, const training_frame *frame) {
    const trc_picture *foreseen = frame->earlier.samples ? foresee(w, frame, 0) : NULL;
    begin_frame(sets);
    trc_trace_outline(&w->tracer, &w->coder, frame->plane.holes,
                      foreseen ? foreseen->plane.holes : NULL);
    return foreseen || !frame->earlier.samples;
}

static bool watch_frame(void *self, const training_frame *frame) {
    example_sets *sets = self;
    const trc_plane *plane = &frame->plane;
    terrace_stream_info info = {.format = {plane->width, plane->height, .type = TERRACE_U16}};
    trc_buffer message = {0};
    workbench w = {.boundaries = trc_boundaries_create(plane->width, plane->height),
                   .predictor = trc_predictor_create(&info),
                   .map = malloc(trc_plane_pixels(plane)),
                   .earlier_map = malloc(trc_plane_pixels(plane)),
                   .coder = trc_coder_writer(&message)};
    bool done = trc_tracer_allocate(&w.tracer, trc_latest_model(), plane->width, plane->height) &&
                w.boundaries && w.predictor && w.map && w.earlier_map;
    w.tracer.observer = (trc_contour_observer){see, sets};
    done = done && (!sets->outlines || watch_outline(sets, &w, frame));
    for (int i = 0; done && !sets->outlines && i < TRIALS; i++)
        done = watch_regions(sets, &w, frame);
    trc_tracer_free(&w.tracer);
    trc_boundaries_destroy(w.boundaries);
    trc_predictor_destroy(w.predictor);
    free(w.map);
    free(w.earlier_map);
    trc_buffer_free(&w.motion);
    trc_buffer_free(&message);
    return done || cli_out_of_memory();
}

static bool is_whole(const example_set *set) {
    return !set->inputs.failed && !set->targets.failed;
}

bool collect_examples(example_sets *sets, const frame_recipe *recipe) {
    sets->walk.width = TRC_WALK_INPUTS;
    sets->start.width = TRC_START_INPUTS;
    sets->guide.width = TRC_TRAIL_INPUTS;
    return each_frame(recipe, sets->random, watch_frame, sets) &&
           ((is_whole(&sets->walk) && is_whole(&sets->start) && is_whole(&sets->guide)) ||
            cli_out_of_memory());
}

void free_examples(example_sets *sets) {
    example_set *all[] = {&sets->walk, &sets->start, &sets->guide};
    for (int i = 0; i < 3; i++) {
        trc_buffer_free(&all[i]->inputs);
        trc_buffer_free(&all[i]->targets);
    }
}
