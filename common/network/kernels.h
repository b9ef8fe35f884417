/* The networks' one kernel: a fully connected layer. */
#ifndef TRC_NETWORK_KERNELS_H
#define TRC_NETWORK_KERNELS_H

#include <string.h>

#include "common/network/network.h"

/* Inputs 2 * pair and 2 * pair + 1 as one word. */
static inline int32_t trc_input_pair(const int16_t *input, size_t pair) {
    int32_t both;
    memcpy(&both, input + 2 * pair, sizeof both);
    return both;
}

typedef struct {
    int16_t *output;
    int16_t min;   /* of an output: 0 makes the layer a ReLU */
    int32_t *sums; /* receives the sums before the shift, unless NULL; may be the layer's biases */
} trc_layer_output;

typedef void trc_layer_kernel(const trc_layer *layer, const int16_t *input,
                              const trc_layer_output *to);
trc_layer_kernel TRC_KERNEL(trc_run_layer);

typedef struct {
    trc_layer_kernel *run_layer;
} trc_network_kernels;
TRC_DECLARE_KERNELS(trc_network_kernels)

#endif
