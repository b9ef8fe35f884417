// The perceptron, which gives the logit of each bin.
#include "tests/plain/exact/neural.h"

#include "tests/plain/network.h"

static perceptron_layer load_layer(const int16_t *weights, integer inputs, integer outputs) {
    integer count = inputs * outputs;
    perceptron_layer layer = {.inputs = inputs,
                              .outputs = outputs,
                              .w = ALLOCATE(integer, count),
                              .old = ALLOCATE(integer, count),
                              .precise = ALLOCATE(integer, count),
                              .magnitude = ALLOCATE(integer, count)};
    for (integer i = 0; i < inputs; i++) {
        for (integer o = 0; o < outputs; o++) {
            integer w = weights[(i / 2 * outputs + o) * 2 + i % 2];
            layer.w[i * outputs + o] = w;
            layer.precise[i * outputs + o] = shl(w, 12);
        }
    }
    return layer;
}

perceptron load_perceptron(const trc_perceptron *trained) {
    perceptron p = {.layer_count = trained->layers, .int8 = trained->int8};
    const int16_t *weights = trained->weights;
    for (int n = 0; n < trained->layers; n++) {
        p.layers[n] = load_layer(weights, trained->widths[n], trained->widths[n + 1]);
        weights += p.layers[n].inputs * p.layers[n].outputs;
    }
    return p;
}

static integer activate(integer sum, bool int8, bool last) {
    if (!int8)
        return clamp(shr(s32(sum), 12), last ? -2815 : 0, 2815);
    return last ? lim(shr(wrap(sum, 26), 12), 2815) : clamp(shr(wrap(sum, 25), 12), 0, 2040) & -8;
}

const integer *run_perceptron(const perceptron *p, const int16_t *inputs, activations *values) {
    for (integer i = 0; i < p->layers[0].inputs; i++)
        values->of[0][i] = inputs[i];
    for (integer n = 0; n < p->layer_count; n++) {
        const perceptron_layer *layer = &p->layers[n];
        for (integer o = 0; o < layer->outputs; o++) {
            integer sum = 0;
            for (integer i = 0; i < layer->inputs; i++)
                sum += values->of[n][i] * layer->w[i * layer->outputs + o];
            values->of[n + 1][o] = activate(sum, p->int8, n == p->layer_count - 1);
        }
    }
    return values->of[p->layer_count];
}

integer probability_of(integer v) {
    return logistic(((v - 1) & -4) + 2);
}
