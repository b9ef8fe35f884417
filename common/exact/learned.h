/* The learned models: a perceptron gives the odds of a few questions about each pixel. */
#ifndef TRC_EXACT_LEARNED_H
#define TRC_EXACT_LEARNED_H

#include "common/entropy/coder.h"
#include "common/exact/band.h"
#include "common/exact/study.h"

/* The weights that each plane starts from. */
extern const trc_perceptron trc_exact_tiny, trc_exact_small, trc_exact_large;

typedef enum { TRC_TINY, TRC_SMALL, TRC_LARGE } trc_learned_size;

const trc_perceptron *trc_learned_perceptron(trc_learned_size size);

/* Shown each pixel that the perceptron is asked about. */
typedef void trc_example_sink(void *context, const int16_t *inputs, trc_outcome outcome);

typedef struct {
    trc_learned_size size;
    int study;            /* up to TRC_MOST_STUDY; 0 for the tiny model */
    size_t limit;         /* a writer may stop once its buffer is larger */
    const uint8_t *hints; /* of each pixel, when the ranks are corrections; else NULL */
    const int32_t *guide; /* a plane for the large model, or NULL */

    /* For training only; otherwise NULL. */
    const trc_perceptron *perceptron;
    trc_example_sink *sink;
    void *context;
} trc_learned_settings;

typedef struct trc_learned trc_learned;

trc_learned *trc_learned_create(int width);
void trc_learned_destroy(trc_learned *model);

/* Writes or reads the ranks. False if memory ran out. */
bool trc_learned_code(trc_learned *model, trc_simd simd, const trc_learned_settings *settings,
                      trc_band *band, const trc_plane *ranks, trc_coder *coder);

#endif
