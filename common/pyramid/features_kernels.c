/* Turns a node's neighbourhood into the network's inputs. */
#include <string.h>

#include "common/pyramid/kernels.h"

enum { ONE = TRC_NETWORK_ONE, MAX_GAIN = 3 * ONE };
static const int CAUSAL[TRC_CAUSAL] = {TRC_LEFT, TRC_UP, TRC_UP_LEFT, TRC_UP_RIGHT};

/* Divides by a scale in 32-bit arithmetic. Values must be within 128 scales. */
typedef struct {
    int shift;
    int32_t factor;
} divider;

static inline divider divider_for(int32_t scale, int32_t sign) {
    int shift = trc_max(21 - __builtin_clz((unsigned)scale), 0);
    return (divider){shift, sign * ((ONE << 14) / (scale >> shift))};
}

static inline void divide(int16_t *restrict inputs, const int32_t *values, int count, divider by) {
    for (int i = 0; i < count; i++)
        inputs[i] = (int16_t)(((values[i] >> by.shift) * by.factor + (1 << 13)) >> 14);
}

/* Values must be within 2^29. */
static inline int32_t mean_magnitude(const int32_t *values, int count) {
    uint32_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += ((uint32_t)abs(values[i]) + 3) >> 2;
    return (int32_t)(((uint64_t)sum * 4 + (uint64_t)count - 1) / (uint64_t)count);
}

static inline int16_t log_ratio(int32_t value, int log_unit) {
    return (int16_t)((trc_log2((uint64_t)value) - log_unit) / 2);
}

/* How far a node's children lie from a plane through it. `reference` is subtracted unless NULL. */
static inline void child_offsets(const trc_level *level, int32_t node, int32_t value,
                                 const trc_fit *fit, const int32_t *fine, const int32_t *reference,
                                 int32_t *restrict offsets) {
    if (!trc_is_piece(level, node)) { /* the same as below, for less work */
        int32_t corner = trc_corner_of(level, node), stride = level[-1].width;
        int32_t rising = fit->slopes.x - fit->slopes.y;
        int32_t falling = fit->slopes.x + fit->slopes.y;
        int32_t rises[4] = {-falling, rising, -rising, falling};
        for (int q = 0; q < 4; q++) {
            int32_t child = corner + q / 2 * stride + q % 2;
            offsets[q] =
                fine[child] - (reference ? reference[child] : 0) - value - ((rises[q] + 2) >> 2);
        }
        return;
    }
    trc_parent parent = trc_parent_of(level, node);
#pragma GCC unroll 4
    for (int q = 0; q < 4; q++) {
        int32_t child = parent.children[q];
        offsets[q] =
            (trc_child_value(fine, child) - (reference ? trc_child_value(reference, child) : 0) -
             value - trc_rise(&fit->slopes, parent.x[q], parent.y[q])) &
            -(parent.masses[q] > 0);
    }
}

/* Slopes can be far larger than the scale, so they saturate. */
static inline void describe_slopes(int16_t inputs[2], const trc_fit *fit, int32_t scale,
                                   int32_t sign) {
    int32_t slopes[2] = {fit->slopes.x, fit->slopes.y};
    divide(inputs, slopes, 2, divider_for(scale + (abs(slopes[0]) + abs(slopes[1])) / 3, sign));
}

static inline void describe_surface(trc_features *f, const trc_split *split,
                                    trc_neighbourhood *around) {
    const trc_level *level = split->level;
    const trc_window *window = &around->window;
    trc_fit *fit = &around->fit;
    trc_inputs *in = &f->inputs.named;
    const int32_t *signal = around->inter ? split->differences : split->values;
    const int32_t *reference = around->inter ? split->child_reference : NULL;
    trc_add_outer_ring(around, level, signal);
    int32_t causal[TRC_CAUSAL * 4] = {0};
    for (size_t i = 0; i < TRC_CAUSAL; i++) {
        int32_t node = window->nodes[CAUSAL[i]];
        if (window->deficits[CAUSAL[i]] != TRC_ABSENT)
            child_offsets(level, node, signal[node], fit, split->child_values, reference,
                          causal + 4 * i);
    }
    int32_t step = split->full.steps[TRC_VERTICAL], min_scale = step / 8 + 1;
    int32_t inner = mean_magnitude(fit->offsets, TRC_INNER);
    int32_t outer = mean_magnitude(fit->offsets + TRC_INNER, TRC_NEIGHBOURS - TRC_INNER);
    int32_t fine = mean_magnitude(causal, TRC_CAUSAL * 4);
    f->scale = min_scale + inner + outer / 4 + fine;
    f->sign = fit->slopes.x + fit->slopes.y < 0 ? -1 : 1;
    divider by = divider_for(f->scale, f->sign);
    divide(in->offsets, fit->offsets, TRC_NEIGHBOURS, by);
    divide(in->causal_children[0], causal, TRC_CAUSAL * 4, by);
    describe_slopes(in->slopes, fit, f->scale, f->sign);
    int log_step = trc_log2((uint64_t)step);
    in->log_scale = log_ratio(f->scale, log_step);
    in->log_inner = log_ratio((min_scale + inner) / 2 + 1, log_step);
    in->log_causal = log_ratio(min_scale / 4 + fine + 1, log_step);

    int32_t unit = 1 << split->shift, value = split->values[window->node];
    in->sample_grid[0] = in->sample_grid[1] = 0;
    if (unit > f->scale / 4) {
        int32_t fraction = ((value + unit / 2) & (unit - 1)) - unit / 2;
        in->sample_grid[0] =
            (int16_t)trc_clamp(log_ratio(unit, trc_log2((uint64_t)f->scale)) + ONE, 0, 3 * ONE);
        in->sample_grid[1] = (int16_t)(f->sign * ((int64_t)fraction * ONE / (f->scale + unit / 4)));
    }
}

static inline void describe_history(trc_inputs *in, const trc_level *level,
                                    const trc_window *window, const int32_t *history) {

    int32_t near[TRC_INNER];
    for (int i = 0; i < TRC_INNER; i++) {
        near[i] = window->nodes[i] == TRC_NO_NODE ? 0 : history[window->nodes[i]];
        in->activity[i] = (int16_t)(near[i] >> TRC_ACTIVITY_SHIFT);
    }
    in->activity[TRC_INNER] = (int16_t)(history[window->node] >> TRC_ACTIVITY_SHIFT);
    for (int i = 0; i < TRC_CAUSAL; i++)
        for (int d = 0; d < TRC_DETAILS; d++)
            in->causal_magnitudes[i][d] =
                (int16_t)((near[CAUSAL[i]] >> d * TRC_MAGNITUDE_BITS & TRC_MAX_MAGNITUDE) *
                          (ONE / 4));
    int32_t cell = trc_cell_of(level, window->node);
    in->quadrant[0] = (int16_t)((cell % level->width & 1) * ONE - ONE / 2);
    in->quadrant[1] = (int16_t)((cell / level->width & 1) * ONE - ONE / 2);
    in->level = (int16_t)(trc_min(level->k, 8) * ONE / 4);
    in->finest_levels[0] = level->k == 1 ? ONE : 0;
    in->finest_levels[1] = level->k == 2 ? ONE : 0;
}

static inline void describe_shape(trc_inputs *in, const trc_split *split, const trc_window *window,
                                  const trc_haar *haar) {
    memcpy(in->deficits, window->deficits, sizeof in->deficits);
    if (!trc_is_piece(split->level, window->node))
        return;
    for (int q = 0; q < 4; q++)
        in->child_deficits[q] = trc_deficit(split->level - 1, haar->masses[q]);
    in->centroid[0] = window->moments.x;
    in->centroid[1] = window->moments.y;
    for (int d = 0; d <= TRC_MEAN; d++)
        if (haar->steps[d])
            in->log_steps[d] = log_ratio(haar->steps[d], trc_log2((uint64_t)split->full.steps[d]));
}

static int32_t clamp_gain(int64_t gain) {
    return (int32_t)trc_clamp(gain, -MAX_GAIN, MAX_GAIN);
}

/* Both gains turn the reference's inputs into the signal's. */
static void describe_gains(trc_features *f, const trc_fit *signal, const trc_fit *reference,
                           int32_t reference_scale) {
    trc_inputs *in = &f->inputs.named;
    int64_t products = 0, squares = ONE * ONE / 2;
    for (int i = 0; i < TRC_INNER;
         i++) { /* the inner ring, and the left and upper nodes' children */
        int64_t offset = in->reference_offsets[i], child = in->reference_children[1 + i / 4][i % 4];
        products += offset * in->offsets[i] + child * in->causal_children[i / 4][i % 4];
        squares += offset * offset + child * child;
    }

    int64_t x = reference->slopes.x, y = reference->slopes.y;
    int64_t by_slopes = clamp_gain((x * signal->slopes.x + y * signal->slopes.y) * 16 /
                                   ((x * x + y * y + (int64_t)f->scale * f->scale) / 16 + 1));
    int32_t gains[2] = {clamp_gain(products * ONE / squares),
                        clamp_gain(by_slopes * reference_scale / f->scale)};
    for (int g = 0; g < 2; g++) {
        in->gains[g] = (int16_t)((int64_t)gains[g] * f->scale / reference_scale);
        for (int q = 0; q < 4; q++)
            in->gained_children[g][q] = (int16_t)(gains[g] * in->reference_children[0][q] / ONE);
    }
}

static void describe_reference(trc_features *f, const trc_split *split,
                               const trc_neighbourhood *around) {
    const trc_window *window = &around->window;
    const int32_t *coarse = split->reference, *fine = split->child_reference;
    trc_inputs *in = &f->inputs.named;
    trc_fit fit;
    trc_fit_inner(&fit, window, coarse);
    int32_t children[3 * 4] = {0};
    for (size_t i = 0; i < 3; i++) {
        int32_t node = i ? window->nodes[CAUSAL[i - 1]] : window->node;
        if (!i || window->deficits[CAUSAL[i - 1]] != TRC_ABSENT)
            child_offsets(split->level, node, coarse[node], &fit, fine, NULL, children + 4 * i);
    }
    int32_t size = mean_magnitude(fit.offsets, TRC_INNER) / 2 + mean_magnitude(children, 3 * 4);
    int32_t scale = f->scale + size / 2;
    divider by = divider_for(scale, f->sign);
    divide(in->reference_offsets, fit.offsets, TRC_INNER, by);
    divide(in->reference_children[0], children, 3 * 4, by);
    describe_slopes(in->reference_slopes, &fit, scale, f->sign);
    in->log_reference = log_ratio(size + f->scale / 4 + 1, trc_log2((uint64_t)f->scale));
    in->inter = around->inter ? ONE : 0;
    describe_gains(f, &around->fit, &fit, scale);
}

__attribute__((flatten)) void TRC_KERNEL(trc_gather_features)(trc_features *features,
                                                              const trc_split *split,
                                                              trc_neighbourhood *around,
                                                              const trc_haar *haar,
                                                              const int32_t *history) {

    trc_inputs *in = &features->inputs.named;
    /* Every other input is always set. Clearing them all takes a tenth of this function's time. */
    size_t from = offsetof(trc_inputs, child_deficits);
    memset((char *)in + from, 0, offsetof(trc_inputs, inter) - from);
    describe_surface(features, split, around);
    describe_history(in, split->level, &around->window, history);
    describe_shape(in, split, &around->window, haar);
    if (split->reference)
        describe_reference(features, split, around);
}
