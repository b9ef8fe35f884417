/* What the trainer knows of each trained table. */
#ifndef TRAIN_TABLE_H
#define TRAIN_TABLE_H

#include <stdio.h>

#include "common/pool.h"
#include "common/tables/model.h"
#include "encoder/boundaries/boundaries.h"
#include "tools/train/examples.h"
#include "tools/train/frames.h"

/* The encoder's tools for one frame, or one pair, whose examples are being recorded. */
typedef struct {
    const trc_model *model;            /* the trainer's own, with the table as trained so far */
    const void *weights;               /* that table: a trc_network or a trc_perceptron */
    const trc_plane *frame, *previous; /* the second may be NULL */
    const trc_view_warp *warp;         /* from `previous` if that is another view, else NULL */
    example_set *examples;
    unsigned short *random;
    trc_pool pool;
    trc_boundaries *boundaries;
    trc_picture canvas;
    trc_buffer message;
} recorder;

enum {
    RECORDER_BEAM = 3,  /* of the search for boundaries, as at the default effort */
    STEP_PER_ERROR = 12 /* a quantiser step over the RMS error that it leaves */
};

/* Returns the motion-compensated prediction of r->frame, or NULL if memory ran out. */
const trc_picture *recorder_predict(recorder *r, const trc_picture *reference, double tolerance);

/* Returns one example's loss, and writes its derivative by each output to `gradient`, which arrives
 * zeroed. Outputs are real numbers: the library's, over TRC_NETWORK_ONE. */
typedef float loss_function(const float *output, const void *target, float *gradient);

/* Where a table's examples come from, and what is minimised over them. */
typedef struct {
    frame_mix mix;
    bool (*record)(recorder *r); /* codes the frame; returns false if memory ran out */
    size_t target_size;
    loss_function *loss; /* NULL where the optimiser has its own */
} training_task;

extern const training_task PYRAMID_INTRA_TASK, PYRAMID_INTER_TASK, REGION_WALK_TASK,
    REGION_START_TASK, WARPED_WALK_TASK, OUTLINE_WALK_TASK, OUTLINE_START_TASK, BOUNDARY_RATE_TASK,
    EXACT_TASK;

/* Draws frames and records them until the set has gained `count` examples. */
bool record_examples(const training_task *task, frame_loader *loader, recorder shared,
                     size_t count);

/* Trains one kind of table. */
typedef struct {
    const char *header; /* declares the table's type */
    int batch;          /* examples in a step */
    int (*inputs)(const void *weights);
    /* Takes the shape of `like`, and the weights of `start` or, if that is NULL, random ones.
     * Returns NULL if memory ran out. Free the result with free. */
    void *(*create)(const void *like, const void *start, unsigned short random[3]);
    /* Learns from a batch. `progress` runs from 0 to 1 over the round, and `scale` multiplies the
     * learning rate that follows from it. */
    void (*step)(void *self, const training_task *task, const example_set *set, const void **batch,
                 double progress, double scale);
    /* The batch's total loss under the integer weights, for which `weights` must be called first.
     */
    double (*measure)(void *self, const training_task *task, const example_set *set,
                      const void **batch);
    /* Brings the table in its integer form up to date, and returns it. */
    const void *(*weights)(void *self);
    void (*write)(const void *weights, const char *symbol, FILE *file);
} optimiser;

enum { MAX_BATCH = 256 };

/* For a trc_network, and for the exact coder's trc_perceptron. */
extern const optimiser NETWORK_OPTIMISER, PERCEPTRON_OPTIMISER;

/* Prints an element of an array's initialiser. */
static inline void write_element(FILE *file, size_t index, long value) {
    fprintf(file, "%s%ld,", index % 16 ? "" : "\n", value);
}

#endif
