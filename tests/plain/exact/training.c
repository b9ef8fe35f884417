// How the perceptron is trained on the bins that have been read.
#include "tests/plain/exact/neural.h"

#include <string.h>

static void find_output_deltas(neural *m, integer n, const example *e) {
    trainer *s = &m->trainer;
    const integer *logit = run_perceptron(&m->perceptron, e->inputs, &s->forward[n]);
    integer *delta = s->delta[n].of[m->perceptron.layer_count];
    for (int q = 0; q < BINS; q++)
        delta[q] =
            e->was_read[q] ? shr(shl(e->bit_value[q], 16) - probability_of(logit[q]) + 8, 4) : 0;
}

static void propagate_deltas(trainer *s, const perceptron_layer *layer, integer depth) {
    for (int n = 0; n < BATCH; n++) {
        for (integer i = 0; i < layer->inputs; i++) {
            integer input = s->forward[n].of[depth][i], sum = 0;
            for (integer o = 0; o < layer->outputs; o++)
                sum += s->delta[n].of[depth + 1][o] * layer->old[i * layer->outputs + o];
            s->delta[n].of[depth][i] =
                input > 0 && input < 2815 ? lim(shr(shr(s32(sum), 11) + 1, 1), 32767) : 0;
        }
    }
}

static void adjust_weights(neural *m, perceptron_layer *layer, integer depth) {
    const trainer *s = &m->trainer;
    bool int8 = m->perceptron.int8;
    integer fifth = m->shape->rate / 5, rate = fifth + 4 * fifth * 400 / (400 + s->batches);
    integer memory = min(floor_log2(s->batches + 1), 6);
    for (integer i = 0; i < layer->inputs; i++) {
        integer sum[MAX_WIDTH] = {0};
        for (int n = 0; n < BATCH; n++)
            for (integer o = 0; o < layer->outputs; o++)
                sum[o] += s->forward[n].of[depth][i] * s->delta[n].of[depth + 1][o];
        for (integer o = 0; o < layer->outputs; o++) {
            integer at = i * layer->outputs + o, g = shr(s32(sum[o]), 4);
            integer *magnitude = &layer->magnitude[at], *precise = &layer->precise[at];
            *magnitude += shr(absolute(g) - *magnitude, memory);
            integer change = lim(shr(shr(g, floor_log2(*magnitude + 256) - 8) + 1, 1), 2047);
            *precise = lim(*precise + shr(change * rate + 64, 7), shl(int8 ? 8192 : 32766, 12));
            layer->w[at] = int8 ? shl(shr(*precise + shl(1, 18), 19), 7) : shr(*precise + 2048, 12);
        }
    }
}

static void train_batch(neural *m, integer fresh) {
    trainer *s = &m->trainer;
    for (integer n = 0; n < BATCH; n++) {
        s->random = u32(s->random * 1664525 + 1013904223);
        integer chosen = n < fresh ? s->count - 1 - n : s->random >> 16;
        find_output_deltas(m, n, &s->replay[chosen % REPLAY_SIZE]);
    }
    for (integer depth = m->perceptron.layer_count - 1; depth >= 0; depth--) {
        perceptron_layer *layer = &m->perceptron.layers[depth];
        if (s->batches % 4 == 0)
            memcpy(layer->old, layer->w, layer->inputs * layer->outputs * sizeof(integer));
        if (depth > 0)
            propagate_deltas(s, layer, depth);
        adjust_weights(m, layer, depth);
    }
    s->batches++;
}

void train_online(neural *m, const lane_pass passes[LANES]) {
    trainer *s = &m->trainer;
    integer training = m->part->training;
    if (training == 0 || (training < 5 && m->coded_steps % shl(1, 5 - training) != 0))
        return;
    for (const lane_pass *a = passes; a < passes + LANES; a++) {
        if (!a->pending)
            continue;
        s->replay[s->count++ % REPLAY_SIZE] = a->example;
        integer fresh = training > 5 && s->count >= REPLAY_SIZE ? BATCH >> (training - 5) : BATCH;
        if (s->count % fresh == 0)
            train_batch(m, fresh);
    }
}
