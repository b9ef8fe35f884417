/* Trains a perceptron in floating point, and writes it as a trc_network. Seeded, so it repeats. */
#ifndef LEARN_PERCEPTRON_H
#define LEARN_PERCEPTRON_H

#include <stdbool.h>
#include <stdio.h>

#include "common/network/network.h"

/* Returns one example's loss and writes its derivative by each output. Outputs are real numbers:
 * the library's, over TRC_NETWORK_ONE. `gradient` arrives zeroed. */
typedef float learn_loss(const float *output, const float *target, float *gradient);

/* Rows of inputs, exactly as the codec feeds them to trc_network_run, and what the loss needs. */
typedef struct {
    size_t count;
    const int16_t *inputs; /* count rows of the first layer's width */
    const float *targets;  /* count rows of target_width */
    int target_width;
    learn_loss *loss;
} learn_examples;

typedef struct learn_perceptron learn_perceptron;

/* widths[0] inputs (an even number), then each layer's outputs (multiples of TRC_NETWORK_LANES). */
learn_perceptron *learn_create(const int *widths, int layer_count, uint32_t seed);
/* Starts from a trained network instead. */
learn_perceptron *learn_create_from(const trc_network *network, uint32_t seed);
void learn_destroy(learn_perceptron *perceptron);

/* Draws `draws` random examples, with Adam at a rate that falls from `rate` (about 0.002) to zero.
 * Returns the mean loss of the last tenth. */
double learn_fit(learn_perceptron *perceptron, const learn_examples *examples, size_t draws,
                 float rate);

/* The integer form of the present weights; the perceptron's, valid until its next call. */
const trc_network *learn_network(learn_perceptron *perceptron);

/* Writes C that defines `const trc_network NAME`. */
void learn_write(const trc_network *network, const char *name, FILE *file);

#endif
