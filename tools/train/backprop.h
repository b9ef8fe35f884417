/* Back-propagation with AdamW, for a multilayer perceptron in floating point. */
#ifndef TRAIN_BACKPROP_H
#define TRAIN_BACKPROP_H

#include <stddef.h>

#include "common/network/network.h"

enum {
    BACKPROP_BATCH = 256,
    MAX_PARAMETERS = (TRC_NETWORK_MAX_WIDTH + 1) * TRC_NETWORK_MAX_WIDTH,
    MAX_ACTIVATIONS = BACKPROP_BATCH * TRC_NETWORK_MAX_WIDTH
};

/* Arrays of parameters hold weights[input][output], and the biases as one more row. The others hold
 * a row for each example of the batch. */
typedef struct {
    size_t inputs, outputs; /* both are multiples of TRC_NETWORK_LANES */
    _Alignas(64) float values[MAX_PARAMETERS];
    float gradients[MAX_PARAMETERS], means[MAX_PARAMETERS], squares[MAX_PARAMETERS];
    float activations[MAX_ACTIVATIONS], deltas[MAX_ACTIVATIONS];
} float_layer;

typedef struct {
    float_layer layers[TRC_NETWORK_MAX_LAYERS];
    float inputs[MAX_ACTIVATIONS], transposed[MAX_PARAMETERS];
    int layer_count;
} float_network;

typedef struct {
    /* Fills every layer's activations from the inputs. All but the last are rectified. */
    void (*forward)(float_network *network);
    /* Updates every layer, given the last one's deltas. */
    void (*backward)(float_network *network, float rate);
} backprop_kernels;
TRC_DECLARE_KERNELS(backprop_kernels)

#endif
