/* Fits ramps to regions. */
#include "encoder/synthesis/ramps.h"

#include <math.h>
#include <stdlib.h>

#include "common/bitstream/bits.h"

enum {
    ONE = 1 << TRC_RAMP_BITS,
    PHASE = ONE >> TRC_PHASE_BITS,
    MAX_SLOPE = (1 << TRC_SLOPE_DIGITS) - 1
};

/* What a ramp costs besides its slopes, a slope besides its digits, and each of those. */
#define RAMP_BITS 6.0F
#define SLOPE_BITS 3.5F
#define DIGIT_BITS 1.5F

/* Sums along a run, in lanes that vectorise. */
enum { LANES = 8 };
typedef struct {
    float weight[LANES], x[LANES], xx[LANES], t[LANES], xt[LANES];
} run_sums;

/* A pixel that is far from its target has been given up, and does not pull at the fit. */
static inline void add_pixel(const trc_region_map *map, size_t at, int i, int lane, run_sums *s) {
    const trc_synthesis *model = map->model;
    float miss = map->table.disparity[at + (size_t)i] - model->best[at + (size_t)i], x = (float)i;
    float weight = model->weights[at + (size_t)i] / (1 + miss * miss);
    float target = model->targets[at + (size_t)i] - (float)map->levels.base;
    s->weight[lane] += weight;
    s->x[lane] += weight * x;
    s->xx[lane] += weight * x * x;
    s->t[lane] += weight * target;
    s->xt[lane] += weight * x * target;
}

trc_ramp_sums trc_sums_of_run(const trc_region_map *map, int x, int y, int count) {
    static const double MIN_WEIGHT = 1e-9;
    size_t at = (size_t)y * (size_t)map->width + (size_t)x;
    run_sums s = {0};
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            add_pixel(map, at, i + lane, lane, &s);
    for (; i < count; i++)
        add_pixel(map, at, i, 0, &s);
    double step = map->levels.step, scale = map->model->scale * step * step;
    double weight = MIN_WEIGHT, along = 0, squared = 0, t = 0, xt = 0;
    for (int lane = 0; lane < (count < LANES ? 1 : LANES); lane++) {
        weight += scale * s.weight[lane];
        along += scale * s.x[lane];
        squared += scale * s.xx[lane];
        t += scale / step * s.t[lane];
        xt += scale / step * s.xt[lane];
    }
    double sum_x = along + weight * x;
    return (trc_ramp_sums){weight,    sum_x,          weight * y, squared + (along + sum_x) * x,
                           sum_x * y, weight * y * y, t,          xt + t * x,
                           t * y};
}

trc_ramp_sums trc_add_sums(trc_ramp_sums a, const trc_ramp_sums *b) {
    return (trc_ramp_sums){a.weight + b->weight, a.x + b->x,   a.y + b->y,
                           a.xx + b->xx,         a.xy + b->xy, a.yy + b->yy,
                           a.t + b->t,           a.xt + b->xt, a.yt + b->yt};
}

double trc_ramp_error(const trc_ramp_sums *s, const trc_ramp *ramp) {
    double a = (double)ramp->slopes[0] / ONE, b = (double)ramp->slopes[1] / ONE,
           c = (double)ramp->origin / ONE - 0.5;
    return a * (a * s->xx + 2 * (b * s->xy + c * s->x - s->xt)) +
           b * (b * s->yy + 2 * (c * s->y - s->yt)) + c * (c * s->weight - 2 * s->t);
}

static float slope_bits(int32_t slope) {
    uint32_t size = (uint32_t)abs(slope);
    return size ? SLOPE_BITS + DIGIT_BITS * (float)(trc_bit_length(size) - __builtin_ctz(size)) : 0;
}

float trc_ramp_bits(const trc_ramp *ramp) {
    return trc_is_flat(ramp)
               ? 0
               : RAMP_BITS + slope_bits(ramp->slopes[0]) + slope_bits(ramp->slopes[1]);
}

/* Sets the origin so that the ramp has this value at the centre of the pixels. */
static trc_ramp centred(const trc_ramp_sums *s, trc_ramp ramp, double value) {
    double origin = value - (ramp.slopes[0] * s->x + ramp.slopes[1] * s->y) / s->weight;
    ramp.origin = (int64_t)floor(origin / PHASE + 0.5) * PHASE;
    return ramp;
}

/* `stiffness` is the bits that an error of one level a pixel is worth. */
static int32_t round_slope(double exact, double stiffness) {
    exact = fmin(fmax(exact * ONE, -MAX_SLOPE), MAX_SLOPE);
    stiffness /= (double)ONE * ONE;
    double min = stiffness * exact * exact;
    int32_t best = 0;
    for (int zeros = trc_bit_length((uint32_t)fabs(exact) | 1) - 1; zeros >= 0; zeros--) {
        int32_t slope = (int32_t)floor(exact / (1 << zeros) + 0.5) * (1 << zeros);
        double cost = stiffness * (slope - exact) * (slope - exact) + slope_bits(slope);
        if (cost < min && abs(slope) <= MAX_SLOPE) {
            min = cost;
            best = slope;
        }
    }
    return best;
}

trc_ramp trc_fit_ramp(const trc_ramp_sums *s, double lambda) {
    double mean = s->t / s->weight,
           ridge = s->weight / 4; /* a single row says nothing of a slope */
    double xx = s->xx - s->x * s->x / s->weight + ridge,
           yy = s->yy - s->y * s->y / s->weight + ridge;
    double xy = s->xy - s->x * s->y / s->weight, xt = s->xt - s->x * mean, yt = s->yt - s->y * mean;
    double free_xx = xx - xy * xy / yy;
    trc_ramp ramp = {0},
             flat = trc_flat_ramp((int)fmin(fmax(mean + 0.5, 0), TRC_MAX_LEVELS_IN_USE - 1));
    ramp.slopes[0] = round_slope((xt - xy * yt / yy) / free_xx, free_xx / lambda);
    ramp.slopes[1] = round_slope((yt - xy * ramp.slopes[0] / ONE) / yy, yy / lambda);
    ramp = centred(s, ramp, (mean + 0.5) * ONE);
    bool pays = trc_ramp_error(s, &ramp) + lambda * trc_ramp_bits(&ramp) < trc_ramp_error(s, &flat);
    return pays && !trc_is_flat(&ramp) ? ramp : flat;
}

trc_ramp trc_tilt_ramp(const trc_ramp_sums *s, trc_ramp ramp, int axis, int32_t change) {
    double value =
        (double)ramp.origin + (ramp.slopes[0] * s->x + ramp.slopes[1] * s->y) / s->weight;
    ramp.slopes[axis] += abs(ramp.slopes[axis] + change) <= MAX_SLOPE ? change : 0;
    return centred(s, ramp, value);
}
