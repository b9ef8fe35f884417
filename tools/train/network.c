/* Trains a trc_network in floating point, quantises it, and writes it as C. */
#include <math.h>
#include <string.h>

#include "tools/train/backprop.h"
#include "tools/train/table.h"

enum { MAX_SHIFT = 12 /* finer weights would leave the 32-bit sums too little headroom */ };
static const double PEAK_RATE = 0.002;

typedef struct {
    float_network real;
    int16_t weights[TRC_NETWORK_MAX_LAYERS][MAX_PARAMETERS];
    int32_t biases[TRC_NETWORK_MAX_LAYERS][TRC_NETWORK_MAX_WIDTH];
    trc_network quantised;
} network_trainer;

static int inputs_of(const void *weights) {
    return ((const trc_network *)weights)->layers[0].inputs;
}

/* Where a trc_layer keeps the weight from an input to an output. */
static size_t weight_index(const float_layer *y, size_t input, size_t output) {
    return (input / 2 * y->outputs + output) * 2 + input % 2;
}

/* Any inputs that `from` lacks keep weights of 0. */
static void dequantise(const trc_layer *from, float_layer *y) {
    float unit = ldexpf(1, -from->shift);
    for (size_t o = 0; o < y->outputs; o++) {
        for (size_t i = 0; i < (size_t)from->inputs; i++)
            y->values[i * y->outputs + o] = (float)from->weights[weight_index(y, i, o)] * unit;
        y->values[y->inputs * y->outputs + o] =
            ((float)from->biases[o] * unit - 0.5F) / TRC_NETWORK_ONE;
    }
}

static const void *quantise(void *self) {
    network_trainer *t = self;
    for (int l = 0; l < t->real.layer_count; l++) {
        const float_layer *y = &t->real.layers[l];
        float max = 0;
        for (size_t i = 0; i < y->inputs * y->outputs; i++)
            max = fmaxf(max, fabsf(y->values[i]));
        int shift = MAX_SHIFT;
        while (shift > 0 && ldexpf(max, shift) >= INT16_MAX)
            shift--;
        t->quantised.layers[l].shift = shift;
        for (size_t o = 0; o < y->outputs; o++) {
            for (size_t i = 0; i < y->inputs; i++)
                t->weights[l][weight_index(y, i, o)] =
                    (int16_t)lrintf(ldexpf(y->values[i * y->outputs + o], shift));
            /* The half makes the layer's shift round to nearest. */
            float bias = y->values[y->inputs * y->outputs + o] * TRC_NETWORK_ONE + 0.5F;
            t->biases[l][o] = (int32_t)lrintf(ldexpf(bias, shift));
        }
    }
    return &t->quantised;
}

static void *create(const void *like, const void *start, unsigned short random[3]) {
    network_trainer *t = aligned_alloc(_Alignof(network_trainer), sizeof *t);
    if (!t)
        return NULL;
    memset(t, 0, sizeof *t);
    t->quantised = *(const trc_network *)like;
    t->real.layer_count = t->quantised.layer_count;
    for (int l = 0; l < t->real.layer_count; l++) {
        trc_layer *layer = &t->quantised.layers[l];
        layer->weights = t->weights[l];
        layer->biases = t->biases[l];
        float_layer *y = &t->real.layers[l];
        y->inputs = (size_t)((layer->inputs + TRC_NETWORK_LANES - 1) & -TRC_NETWORK_LANES);
        y->outputs = (size_t)layer->outputs;
        /* He initialisation, scaled down so that the first outputs are near 0. */
        double limit = sqrt(6.0 / layer->inputs) * (l + 1 < t->real.layer_count ? 0.7 : 0.05);
        if (start)
            dequantise(&((const trc_network *)start)->layers[l], y);
        for (int i = 0; !start && i < layer->inputs * layer->outputs; i++)
            y->values[i] = (float)(limit * (2 * erand48(random) - 1));
    }
    return t;
}

static void step(void *self, const training_task *task, const example_set *set, const void **batch,
                 double progress, double scale) {
    network_trainer *t = self;
    const backprop_kernels *kernels = backprop_kernels_for(trc_simd_best());
    int width = inputs_of(&t->quantised);
    for (size_t b = 0; b < BACKPROP_BATCH; b++) {
        const int16_t *inputs = example_inputs(set, batch[b]);
        float *row = t->real.inputs + b * t->real.layers[0].inputs;
        for (int i = 0; i < width; i++)
            row[i] = (float)inputs[i] / TRC_NETWORK_ONE;
    }
    kernels->forward(&t->real);
    float_layer *last = &t->real.layers[t->real.layer_count - 1];
    memset(last->deltas, 0, BACKPROP_BATCH * last->outputs * sizeof *last->deltas);
    for (size_t b = 0; b < BACKPROP_BATCH; b++)
        task->loss(last->activations + b * last->outputs, batch[b],
                   last->deltas + b * last->outputs);
    kernels->backward(&t->real, (float)(PEAK_RATE * scale * (1 - progress)));
}

static double measure(void *self, const training_task *task, const example_set *set,
                      const void **batch) {
    const trc_network *network = &((network_trainer *)self)->quantised;
    double loss = 0;
    for (size_t b = 0; b < BACKPROP_BATCH; b++) {
        int16_t integers[TRC_NETWORK_MAX_WIDTH];
        float outputs[TRC_NETWORK_MAX_WIDTH], gradient[TRC_NETWORK_MAX_WIDTH] = {0};
        trc_network_run(network, trc_simd_best(), example_inputs(set, batch[b]), integers);
        for (int o = 0; o < network->layers[network->layer_count - 1].outputs; o++)
            outputs[o] = (float)integers[o] / TRC_NETWORK_ONE;
        loss += task->loss(outputs, batch[b], gradient);
    }
    return loss;
}

static void write_source(const void *weights, const char *symbol, FILE *file) {
    const trc_network *network = weights;
    for (int l = 0; l < network->layer_count; l++) {
        const trc_layer *layer = &network->layers[l];
        fprintf(file, "static _Alignas(64) const int16_t %s_weights_%d[] = {", symbol, l);
        for (size_t i = 0; i < (size_t)layer->inputs * (size_t)layer->outputs; i++)
            write_element(file, i, layer->weights[i]);
        fprintf(file, "\n};\nstatic _Alignas(64) const int32_t %s_biases_%d[] = {", symbol, l);
        for (size_t i = 0; i < (size_t)layer->outputs; i++)
            write_element(file, i, layer->biases[i]);
        fputs("\n};\n", file);
    }
    fprintf(file, "const trc_network %s = {%d, {\n", symbol, network->layer_count);
    for (int l = 0; l < network->layer_count; l++) {
        const trc_layer *layer = &network->layers[l];
        fprintf(file, "    {%d, %d, %d, %s_weights_%d, %s_biases_%d},\n", layer->inputs,
                layer->outputs, layer->shift, symbol, l, symbol, l);
    }
    fputs("}};\n", file);
}

const optimiser NETWORK_OPTIMISER = {"common/network/network.h",
                                     BACKPROP_BATCH,
                                     inputs_of,
                                     create,
                                     step,
                                     measure,
                                     quantise,
                                     write_source};
