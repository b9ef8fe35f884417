/* The loops in which training spends its time. */
#include <math.h>
#include <string.h>

#include "tools/train/backprop.h"

static const float MOMENTUM = 0.9F, SQUARES_MOMENTUM = 0.995F;
static const float WEIGHT_DECAY = 0.01F; /* keeps weights small enough for 16 bits */

#ifdef TRC_AVX512
enum { VECTOR_FLOATS = 16 };
#else
enum { VECTOR_FLOATS = 8 };
#endif
typedef float vector __attribute__((vector_size(4 * VECTOR_FLOATS), aligned(4), may_alias));

/* product[r][c] is the sum over k of left[r * row_stride + k * inner_stride] * right[k][c]. A tile
 * of sums stays in registers. */
static void multiply(size_t rows, size_t inner, size_t columns, const float *left,
                     size_t row_stride, size_t inner_stride, const float *right, float *product) {
    enum { TILE_ROWS = 8 };
    for (size_t column = 0; column < columns; column += VECTOR_FLOATS)
        for (size_t row = 0; row < rows; row += TILE_ROWS) {
            vector sums[TILE_ROWS] = {0};
            for (size_t k = 0; k < inner; k++)
                for (size_t i = 0; i < TILE_ROWS; i++)
                    sums[i] += left[(row + i) * row_stride + k * inner_stride] *
                               *(const vector *)(right + k * columns + column);
            for (size_t i = 0; i < TILE_ROWS; i++)
                *(vector *)(product + (row + i) * columns + column) = sums[i];
        }
}

static const float *inputs_of(const float_network *network, int l) {
    return l ? network->layers[l - 1].activations : network->inputs;
}

static void forward(float_network *network) {
    for (int l = 0; l < network->layer_count; l++) {
        float_layer *y = &network->layers[l];
        size_t inputs = y->inputs, outputs = y->outputs;
        multiply(BACKPROP_BATCH, inputs, outputs, inputs_of(network, l), inputs, 1, y->values,
                 y->activations);
        float min = l + 1 < network->layer_count ? 0 : -INFINITY;
        for (size_t b = 0; b < BACKPROP_BATCH; b++)
            for (size_t o = 0; o < outputs; o++) {
                float sum = y->activations[b * outputs + o] + y->values[inputs * outputs + o];
                y->activations[b * outputs + o] = sum > min ? sum : min;
            }
    }
}

static void propagate_deltas(const float_layer *y, float_layer *below, float *transposed) {
    size_t inputs = y->inputs, outputs = y->outputs;
    for (size_t o = 0; o < outputs; o++)
        for (size_t i = 0; i < inputs; i++)
            transposed[o * inputs + i] = y->values[i * outputs + o];
    multiply(BACKPROP_BATCH, outputs, inputs, y->deltas, outputs, 1, transposed, below->deltas);
    for (size_t i = 0; i < BACKPROP_BATCH * inputs; i++)
        below->deltas[i] *= below->activations[i] > 0 ? 1.0F : 0.0F;
}

static void update(float_layer *y, const float *input, float rate) {
    size_t inputs = y->inputs, outputs = y->outputs;
    multiply(inputs, BACKPROP_BATCH, outputs, input, 1, inputs, y->deltas, y->gradients);
    memset(y->gradients + inputs * outputs, 0, outputs * sizeof(float));
    for (size_t b = 0; b < BACKPROP_BATCH; b++)
        for (size_t o = 0; o < outputs; o++)
            y->gradients[inputs * outputs + o] += y->deltas[b * outputs + o];
    /* The tiny term keeps the averages of unused weights out of slow denormal arithmetic. */
    for (size_t i = 0; i < (inputs + 1) * outputs; i++) {
        float gradient = y->gradients[i] + 1e-15F;
        y->means[i] += (1 - MOMENTUM) * (gradient - y->means[i]);
        y->squares[i] += (1 - SQUARES_MOMENTUM) * (gradient * gradient - y->squares[i]);
        float decay = WEIGHT_DECAY * y->values[i];
        y->values[i] -= rate * (y->means[i] / (sqrtf(y->squares[i]) + 1e-6F) + decay);
    }
}

static void backward(float_network *network, float rate) {
    for (int l = network->layer_count - 1; l >= 0; l--) {
        if (l)
            propagate_deltas(&network->layers[l], &network->layers[l - 1], network->transposed);
        update(&network->layers[l], inputs_of(network, l), rate);
    }
}

const backprop_kernels TRC_KERNEL(backprop_kernels) = {forward, backward};
