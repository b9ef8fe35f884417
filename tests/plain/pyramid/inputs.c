// What the network is shown of a node ("The network's inputs").
#include "tests/plain/pyramid/parts.h"

// The neighbours that are split before the node.
static const int causal_neighbours[4] = {0, 2, 4, 5};

static integer magnitude(const integer *list, integer n) {
    integer sum = 0;
    for (integer i = 0; i < n; i++)
        sum += shr(absolute(list[i]) + 3, 2);
    return (4 * sum + n - 1) / n;
}

static integer ratio(integer a, integer b) {
    return (log256(a) - log256(b)) / 2;
}

// Sets `count` inputs from `first` to the list's values, scaled by s.
static void put_scaled(network_inputs *to, int first, const integer *list, int count, integer s) {
    integer n = max(0, bitlength(s) - 11);
    for (int i = 0; i < count; i++)
        to->in[first + i] =
            shr(shr(list[i], n) * to->polarity * (shl(1, 22) / shr(s, n)) + 8192, 14);
}

static void put_slopes(network_inputs *to, int first, const fit *slope, integer s) {
    integer t = s + (absolute(slope->sx) + absolute(slope->sy)) / 3;
    put_scaled(to, first, (integer[2]){slope->sx, slope->sy}, 2, t);
}

static void quadrants(const node *n, const fit *slope, integer four[4]) {
    field f = slope->field;
    for (int q = 0; q < 4; q++) {
        const node *c = has_mass(n) ? n->first_in[q] : NULL;
        four[q] = has_mass(c) ? field_of(c, f) - field_of(n, f) - rise_to(slope, n, c) : 0;
    }
}

// Inputs 0..44, with the scale and the polarity.
static void put_signal(network_inputs *to, const fit *signal, integer plain_step) {
    integer causal[16];
    for (integer i = 0; i < 4; i++)
        quadrants(signal->neighbours[causal_neighbours[i]], signal, &causal[4 * i]);
    integer min_scale = plain_step / 8 + 1, fine = magnitude(causal, 16);
    integer inner = magnitude(signal->offset, INNER);
    integer outer = magnitude(&signal->offset[INNER], WINDOW - INNER);
    to->scale = min_scale + inner + outer / 4 + fine;
    to->polarity = signal->sx + signal->sy < 0 ? -1 : 1;

    put_scaled(to, 0, signal->offset, WINDOW, to->scale);
    put_scaled(to, 24, causal, 16, to->scale);
    put_slopes(to, 40, signal, to->scale);
    to->in[42] = ratio(to->scale, plain_step);
    to->in[43] = ratio((min_scale + inner) / 2 + 1, plain_step);
    to->in[44] = ratio(min_scale / 4 + fine + 1, plain_step);
}

// Inputs 45..51: where the node lies, in the pyramid and between whole samples.
static void put_place(network_inputs *to, site at, integer unit) {
    to->in[45] = 64 * min(at.k, 8);
    to->in[46] = at.cell.x % 2 ? 128 : -128;
    to->in[47] = at.cell.y % 2 ? 128 : -128;
    if (unit > to->scale / 4) {
        integer fraction = (at.node->value + unit / 2) % unit - unit / 2;
        to->in[48] = clamp(ratio(unit, to->scale) + 256, 0, 768);
        to->in[49] = to->polarity * (fraction * 256 / (to->scale + unit / 4));
    }
    to->in[50] = at.k == 1 ? 256 : 0;
    to->in[51] = at.k == 2 ? 256 : 0;
}

// Inputs 52..73: how much was coded nearby.
static void put_history(network_inputs *to, const node *n, const fit *signal, bool was_flagged) {
    for (int i = 0; i < INNER; i++)
        to->in[52 + i] = signal->neighbours[i] ? signal->neighbours[i]->activity : 0;
    to->in[60] = n->activity;
    to->in[61] = was_flagged ? 256 : 0;
    for (int i = 0; i < 4; i++) {
        const node *other = signal->neighbours[causal_neighbours[i]];
        for (int d = 0; d < 3; d++)
            to->in[62 + 3 * i + d] = other ? 64 * other->classes[d] : 0;
    }
}

// Inputs 74..107: the shape of the node and its window.
static void put_shape(network_inputs *to, site at, const fit *signal, const split *own,
                      const split *full) {
    for (int i = 0; i < WINDOW; i++)
        to->in[74 + i] = signal->deficit[i];
    for (int q = 0; q < 4; q++)
        to->in[98 + q] = deficit_of(own->masses[q], at.k - 1);
    to->in[102] = at.node->x;
    to->in[103] = at.node->y;
    for (int d = 0; d < 4; d++)
        to->in[104 + d] = own->steps[d] > 0 ? ratio(own->steps[d], full->steps[d]) : 0;
}

// The first estimate of how much of the reference's shape the signal holds.
static integer gain_of_shape(const integer *in) {
    integer sr = 0, rr = 0;
    for (int i = 0; i < 8; i++) {
        sr += in[i] * in[114 + i] + in[24 + i] * in[126 + i];
        rr += in[114 + i] * in[114 + i] + in[126 + i] * in[126 + i];
    }
    return clamp(256 * sr / (32768 + rr), -768, 768);
}

// The second.
static integer gain_of_slopes(const fit *signal, const fit *r, integer scale, integer rscale) {
    integer product = r->sx * signal->sx + r->sy * signal->sy;
    integer norm = r->sx * r->sx + r->sy * r->sy + scale * scale;
    integer along = clamp(16 * product / (norm / 16 + 1), -768, 768);
    return clamp(along * rscale / scale, -768, 768);
}

// Inputs 112..145.
static void put_reference(network_inputs *to, const node *n, const fit *signal, const fit *r) {
    integer below[12];
    quadrants(n, r, &below[0]);
    quadrants(r->neighbours[0], r, &below[4]);
    quadrants(r->neighbours[2], r, &below[8]);
    integer extent = magnitude(r->offset, INNER) / 2 + magnitude(below, 12);
    integer scale = to->scale, rscale = scale + extent / 2;

    to->in[112] = signal->field == DIFFERENCE ? 256 : 0;
    to->in[113] = ratio(extent + scale / 4 + 1, scale);
    put_scaled(to, 114, r->offset, INNER, rscale);
    put_scaled(to, 122, below, 12, rscale);
    put_slopes(to, 134, r, rscale);

    integer gain[2] = {gain_of_shape(to->in), gain_of_slopes(signal, r, scale, rscale)};
    for (int g = 0; g < 2; g++) {
        to->in[136 + g] = gain[g] * scale / rscale;
        for (int q = 0; q < 4; q++)
            to->in[138 + 4 * g + q] = gain[g] * to->in[122 + q] / 256;
    }
}

network_inputs make_inputs(const pyramid *p, site at, const fit *signal, const split *own,
                           bool was_flagged) {
    network_inputs inputs = {0};
    put_signal(&inputs, signal, p->full.steps[0]);
    put_place(&inputs, at, shl(1, p->shift));
    put_history(&inputs, at.node, signal, was_flagged);
    put_shape(&inputs, at, signal, own, &p->full);
    if (p->predicted) {
        fit of_reference = window_fit(p, at, REFERENCE);
        put_reference(&inputs, at.node, signal, &of_reference);
    }
    return inputs;
}
