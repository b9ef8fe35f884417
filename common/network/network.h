/* Small multilayer perceptrons in integer arithmetic, which every machine evaluates alike. */
#ifndef TRC_NETWORK_H
#define TRC_NETWORK_H

#include <stdint.h>

#include "common/dsp/cpu.h"

enum {
    TRC_NETWORK_BITS = 8, /* fractional bits of inputs, activations and outputs */
    TRC_NETWORK_ONE = 1 << TRC_NETWORK_BITS,
    TRC_NETWORK_MAX_LAYERS = 4,
    TRC_NETWORK_MAX_WIDTH = 384,
    TRC_NETWORK_LANES = 16 /* every layer's outputs are a multiple of this */
};

/* output[o] = (biases[o] + sum of input[i] * weights[i / 2][o][i % 2]) >> shift, summed modulo 2^32
 * and saturated to 16 bits; then, in all layers but the last, clamped at 0 (ReLU). */
typedef struct {
    int inputs, outputs; /* inputs are even in number */
    int shift;
    const int16_t *weights;
    const int32_t *biases;
} trc_layer;

typedef struct {
    int layer_count;
    trc_layer layers[TRC_NETWORK_MAX_LAYERS];
} trc_network;

/* Pairs of zero inputs or activations cost almost nothing. */
void trc_network_run(const trc_network *network, trc_simd simd, const int16_t *input,
                     int16_t *output);

/* The first layer's sums, which are most of the work. */
typedef struct {
    _Alignas(64) int32_t sums[TRC_NETWORK_MAX_WIDTH];
} trc_network_sums;

/* Both give what trc_network_run would. The second is for when inputs 2 * pair and 2 * pair + 1,
 * zero until now, are all that has changed since either was last called. */
void trc_network_start(const trc_network *network, trc_simd simd, const int16_t *input,
                       trc_network_sums *kept, int16_t *output);
void trc_network_update(const trc_network *network, trc_simd simd, const int16_t *input, int pair,
                        trc_network_sums *kept, int16_t *output);

/* Turns natural log-odds, in units of TRC_NETWORK_ONE, into a probability for trc_code_bit. */
uint32_t trc_logistic(int32_t log_odds);

#endif
