// A node's three Haar coefficients, read with the network's probabilities ("Details").
#include "tests/plain/network.h"
#include "tests/plain/pyramid/parts.h"

extern const trc_network trc_intra_network, trc_inter_network;

enum { OUTPUTS = 32 };

split split_of(const pyramid *p, const integer masses[4]) {
    split s;
    integer w[4];
    for (int q = 0; q < 4; q++) {
        s.masses[q] = masses[q];
        w[q] = shl(masses[q], 8);
    }
    s.upper = pair_of(w[0], w[1]);
    s.lower = pair_of(w[2], w[3]);
    s.vertical = pair_of(w[0] + w[1], w[2] + w[3]);
    s.diagonal = pair_of(s.upper.weight, s.lower.weight);
    s.steps[0] = step_for(p, s.vertical.weight);
    s.steps[1] = step_for(p, s.upper.weight + s.lower.weight);
    s.steps[2] = step_for(p, s.diagonal.weight);
    s.steps[3] = step_for(p, w[0] + w[1] + w[2] + w[3]);
    return s;
}

static void evaluate_network(const pyramid *p, const network_inputs *inputs, integer out[OUTPUTS]) {
    run_network(p->predicted ? &trc_inter_network : &trc_intra_network, inputs->in, out);
}

static void move_children(const node *n, const split *s, const integer detail[3]) {
    integer upper = -part(detail[0], s->vertical.share), lower = upper + detail[0];
    integer upper_rise = detail[1] - part(detail[2], s->diagonal.share);
    integer lower_rise = upper_rise + detail[2];
    integer c[4];
    c[0] = upper - part(upper_rise, s->upper.share);
    c[1] = c[0] + upper_rise;
    c[2] = lower - part(lower_rise, s->lower.share);
    c[3] = c[2] + lower_rise;
    for (node *child = n->children; child; child = child->sibling) {
        child->value = saturate(child->value + c[child->quadrant]);
        child->activity = n->activity / 3 + 16 * (n->classes[0] + n->classes[1] + n->classes[2]);
    }
}

integer details(pyramid *p, site at, bool was_flagged) {
    node *n = at.node;
    integer masses[4];
    for (int q = 0; q < 4; q++)
        masses[q] = quadrant_mass(n, q);
    split own = split_of(p, masses);

    fit signal = predict(p, at, window_fit);
    network_inputs inputs = make_inputs(p, at, &signal, &own, was_flagged);
    integer scale = inputs.scale, out[OUTPUTS], detail[3] = {0};
    integer prediction_scale =
        p->warped && signal.field == DIFFERENCE && signal.roughness == 0 ? 0 : scale;
    evaluate_network(p, &inputs, out);
    for (integer d = 0; d < 3; d++) {
        if (own.steps[d] == 0)
            continue;
        detail[d] = shr(out[8 * d + 7] * prediction_scale, 8);
        integer i = p->coded ? read_index(p->message, &out[8 * d], &p->detail_biases[d], 5) : 0;
        if (i != 0) {
            integer a = dequantise(i, own.steps[d], clamp(out[8 * d + 6], -128, 256));
            detail[d] += a;
            n->classes[d] = min(log256(absolute(i)) / 128 + 2, 15);
            cell_at(&p->levels[at.k], at.cell)->significant = true;
            if (d < 2) {
                inputs.in[108 + 2 * d] = a * 256 / (scale + absolute(a) / 4);
                inputs.in[109 + 2 * d] = 64 * n->classes[d];
                evaluate_network(p, &inputs, out);
            }
        }
        detail[d] *= inputs.polarity;
    }

    move_children(n, &own, detail);
    return n->value + inputs.polarity *
                          shr(clamp(out[24], -256, 256) * min(prediction_scale, own.steps[3]), 8);
}
