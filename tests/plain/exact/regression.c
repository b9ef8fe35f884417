// A running least-squares fit of a pixel's rank to its taps.
#include "tests/plain/exact/wavefront.h"

regression *new_regression(regression_shape shape) {
    regression *r = ALLOCATE(regression, 1);
    r->shape = shape;
    return r;
}

integer regression_sum(const regression *r, const lane *l) {
    integer sum = 0;
    for (integer j = 0; j < r->shape.terms; j++)
        sum += l->regressor[j] * r->weight[j];
    return lim(sum, shl(2047, 12));
}

static void add_moments(regression *r) {
    for (integer row = 0; row < r->shape.terms; row++) {
        for (integer column = 0; column <= r->shape.terms; column++) {
            integer sum = 0;
            for (int e = 0; e < EXAMPLES; e++)
                sum += r->examples[e][row] * r->examples[e][column];
            r->moment[row][column] += shr(sum, 2) - shr(r->moment[row][column], r->shape.memory);
        }
    }
}

static void sweep(regression *r) {
    integer n = r->shape.terms;
    for (integer row = 0; row < n; row++) {
        integer rest = shl(r->moment[row][n], 12) - 256 * r->weight[row];
        for (integer column = 0; column < n; column++)
            rest -= r->moment[row][column] * r->weight[column];
        r->weight[row] = lim(r->weight[row] + rest / (r->moment[row][row] + 256) * 13 / 8, 16384);
    }
}

void update_regression(regression *r, const lane lanes[LANES]) {
    for (const lane *l = lanes; l < lanes + LANES; l++) {
        integer *e = r->examples[r->count++], target = to_term(l, l->rank - l->initial);
        bool counts =
            l->valid && absolute(to_term(l, l->rank - l->fitted)) <= 32 && absolute(target) <= 2047;
        for (integer j = 0; j < r->shape.terms; j++)
            e[j] = counts ? l->regressor[j] : 0;
        e[r->shape.terms] = counts ? target : 0;
    }
    if (r->count < EXAMPLES)
        return;
    add_moments(r);
    for (integer i = 0; i < r->shape.sweeps; i++)
        sweep(r);
    r->count = 0;
}
