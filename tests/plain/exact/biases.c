// One bin: its probability, from the perceptron and the context biases, and the biases' update.
#include "tests/plain/exact/neural.h"

// The last of a set of gains is the perceptron's own.
enum { OWN = MAX_BIASES };

void start_biases(neural *m) {
    m->biases = ALLOCATE(bias, (shl(m->shape->bias_count, m->shape->context_bits) * BINS));
    for (int set = 0; set < 5; set++)
        for (int k = 0; k < MAX_BIASES; k++)
            m->gain[set][k] = 16384;
}

static bias *bias_of(const neural *m, const lane_pass *a, integer k, integer q) {
    return &m->biases[(shl(k, m->shape->context_bits) + a->context[k]) * BINS + q];
}

integer bin_probability(const neural *m, const lane_pass *a, integer q) {
    const integer *gain = m->gain[min(q, 4)];
    integer sum = m->size == LARGE ? shr(a->logit[q] * shr(gain[OWN], 8), 5) : 0;
    for (integer k = 0; k < m->shape->bias_count; k++) {
        integer value = bias_of(m, a, k, q)->value;
        sum += m->size == LARGE ? shr(value * shr(gain[k], 8), 8) : value;
    }
    return probability_of(a->logit[q] + shr(sum, 3));
}

static integer updated_gain(integer g, integer v, integer bin_error) {
    return lim(g + shr(shr(bin_error, 4) * v + 2048, 12), shl(1, 18));
}

static void update_gains(neural *m, const lane_pass *a, integer q, integer bin_error) {
    integer *gain = m->gain[min(q, 4)];
    for (integer k = 0; k < MAX_BIASES; k++)
        gain[k] = max(updated_gain(gain[k], bias_of(m, a, k, q)->value, bin_error), 2048);
    gain[OWN] = updated_gain(gain[OWN], a->logit[q], bin_error);
}

static void update_bias(bias *h, neural_size size, integer p, integer bin_error) {
    if (size == TINY) {
        h->value = s16(h->value + shr(bin_error + 256, 9));
        return;
    }
    h->value = s16(h->value + shr(bin_error * (4096 / (5 + (h->count >> 7)) + 40) + 32768, 16));
    if (h->count < 32640)
        h->count += (p * (65536 - p)) >> 24;
}

bool read_bin_with(neural *m, lane_pass *a, integer q, integer p) {
    bool bit_value = bit(&m->part->message, p);
    integer bin_error = shl(bit_value, 16) - p;
    if (m->size == LARGE)
        update_gains(m, a, q, bin_error);
    for (integer k = 0; k < m->shape->bias_count; k++)
        update_bias(bias_of(m, a, k, q), m->size, p, bin_error);
    a->example.was_read[q] = true;
    a->example.bit_value[q] = bit_value;
    return bit_value;
}
