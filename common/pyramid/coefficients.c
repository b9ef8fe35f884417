/* Codes the pyramid's quantised coefficients: details, differences between twins, and roots. */
#include "common/pyramid/coefficients.h"

#include <string.h>

#include "common/entropy/meter.h"
#include "common/pyramid/kernels.h"

enum {
    ONE = TRC_NETWORK_ONE,
    BIAS_BITS = 8, /* the fractional bits that a bias has beyond those of log-odds */
    MAX_BIAS = 16 * ONE << BIAS_BITS,
    /* A bias moves by a bin's error times 2^-shift. Faster suits an unfamiliar scene, and slower a
     * familiar one. Twins and roots are few, so theirs must be fast. */
    DETAIL_RATE_SHIFT = 5,
    RARE_RATE_SHIFT = 3
};

typedef struct {
    trc_coder *coder;
    trc_index_bias *bias;
    int rate_shift;
} bin_coder;

static inline int code_bin(void *state, int parameter, int digits, int32_t log_odds, int bin) {
    (void)digits;
    bin_coder *b = state;
    uint32_t probability = trc_logistic(log_odds);
    bin = trc_code_bit(b->coder, bin, probability);
    int32_t error = bin * TRC_PROBABILITY_ONE - (int32_t)probability,
            *bias = &b->bias->of[parameter];
    *bias = trc_clamp32(*bias + error / (1 << b->rate_shift), -MAX_BIAS, MAX_BIAS);
    return bin;
}

static inline uint32_t code_bypass(void *state, uint32_t value, int count) {
    return trc_code_bits(((bin_coder *)state)->coder, value, count);
}

/* Adds the bias to the model, and codes the index of an error at a node of level k. */
static inline int32_t code_index(const trc_coefficient_coder *c, int k, int32_t node, int64_t error,
                                 int32_t step, trc_index_model *model, trc_index_bias *bias,
                                 int rate_shift) {
    for (int i = 0; i < TRC_INDEX_LOG_ODDS; i++)
        model->of[i] += bias->of[i] >> BIAS_BITS;
    int32_t index = c->chooser ? c->chooser->quantise(c->chooser, k, node, error, step, model) : 0;
    bin_coder b = {c->coder, bias, rate_shift};
    return trc_binarise_index(model, index, code_bin, code_bypass, &b);
}

/* The result is limited to the most that two values can differ by. */
static int64_t dequantise(int32_t index, int32_t step, int32_t offset) {
    int64_t size = (int64_t)abs(index) * step + ((int64_t)offset * step >> TRC_NETWORK_BITS);
    size = trc_clamp(size, 0, 8 * (int64_t)TRC_VALUE_LIMIT);
    return index > 0 ? size : index < 0 ? -size : 0;
}

/* Children may lie out of range until trc_restore_mean: an earlier clamp would move their mean,
 * which no later detail can correct. This one only prevents overflow. */
static int32_t saturate(int64_t value) {
    return (int32_t)trc_clamp(value, -4 * (int64_t)TRC_VALUE_LIMIT, 4 * (int64_t)TRC_VALUE_LIMIT);
}

/* A node's target less a value, or 0 when reading. */
static int32_t error_of(const trc_coefficient_coder *c, int k, int32_t node, int32_t value) {
    return c->chooser ? trc_field_at(c->chooser->targets, k, node) - value : 0;
}

static void observe(trc_pyramid_chooser *chooser, trc_evaluation *evaluation, int last) {
    evaluation->last = last;
    if (chooser && chooser->observe)
        chooser->observe(chooser, evaluation);
    evaluation->first = last + 1;
}

/* Records a node's magnitude classes as context for its later neighbours and for its children. */
static void record_history(const trc_field *history, const trc_level *level,
                           const trc_parent *parent, int32_t magnitudes) {
    int32_t *own = &history->levels[level->k][parent->node];
    int32_t activity = (*own >> TRC_ACTIVITY_SHIFT) / 3;
    *own |= magnitudes;
    for (; magnitudes; magnitudes >>= TRC_MAGNITUDE_BITS)
        activity += (magnitudes & TRC_MAX_MAGNITUDE) * (ONE / 16);
    if (level->k > 1)
        TRC_EACH_ROUND(round, parent, level)
    for (int q = 0; q < 4; q++)
        trc_set_child(history->levels[level->k - 1], round->children[q],
                      activity << TRC_ACTIVITY_SHIFT);
}

static void describe_details(const trc_coefficient_coder *c, const trc_features *f,
                             const int16_t *outputs, const int64_t details[TRC_DETAILS],
                             trc_detail_context *context) {
    for (int d = 0; d < TRC_DETAILS; d++, outputs += TRC_INDEX_PARAMETERS) {
        int64_t prediction = (int64_t)outputs[TRC_PREDICTION] * f->scale >> TRC_NETWORK_BITS;
        bool later = d > context->detail && context->haar->steps[d];
        context->details[d] = later ? prediction * f->sign : details[d];
        context->nonzero_odds[d] =
            outputs[TRC_NONZERO] + (c->detail_biases[d].of[TRC_NONZERO] >> BIAS_BITS);
    }
}

/* Sets the details, and returns their packed magnitude classes. The network models all three at
 * once, and runs again after each nonzero index. */
static int32_t code_with_network(trc_coefficient_coder *c, int k, trc_parent *parent,
                                 const trc_haar *haar, trc_features *f, const int64_t *errors,
                                 bool coded, int64_t details[TRC_DETAILS]) {
    const trc_network *network = c->pyramid->networks[c->pyramid->predicted];
    trc_simd simd = c->pyramid->shape.simd;
    trc_evaluation evaluation = {f, haar, errors, 0, 0};
    trc_network_sums sums;
    int16_t outputs[TRC_OUTPUTS];
    int32_t magnitudes = 0;
    trc_network_start(network, simd, f->inputs.all, &sums, outputs);
    for (int d = 0; d < TRC_DETAILS; d++) {
        if (!haar->steps[d])
            continue;
        trc_index_model model;
        for (int i = 0; i < TRC_INDEX_PARAMETERS; i++)
            model.of[i] = outputs[d * TRC_INDEX_PARAMETERS + i];
        model.of[TRC_OFFSET] = trc_clamp_offset(model.of[TRC_OFFSET]);
        int64_t prediction =
            (int64_t)model.of[TRC_PREDICTION] * f->prediction_scale >> TRC_NETWORK_BITS;
        details[d] = prediction * f->sign;
        trc_detail_context context;
        if (coded && c->chooser && c->chooser->foresee) {
            context = (trc_detail_context){parent, haar, d, f->sign, {0}, {0}};
            describe_details(c, f, outputs, details, &context);
            c->chooser->foresee(c->chooser, &context);
        }
        int32_t index = coded
                            ? code_index(c, k, parent->node, errors[d] - prediction, haar->steps[d],
                                         &model, &c->detail_biases[d], DETAIL_RATE_SHIFT)
                            : 0;
        if (!index)
            continue;
        int64_t value = dequantise(index, haar->steps[d], model.of[TRC_OFFSET]);
        details[d] += value * f->sign;
        magnitudes |= trc_magnitude_class(index) << d * TRC_MAGNITUDE_BITS;
        if (d + 1 < TRC_DETAILS) {
            observe(c->chooser, &evaluation, d);
            f->inputs.named.coded[d][0] = (int16_t)(value * ONE / (f->scale + llabs(value) / 4));
            f->inputs.named.coded[d][1] = (int16_t)(trc_magnitude_class(index) * (ONE / 4));
            trc_network_update(network, simd, f->inputs.all, TRC_CODED_PAIR + d, &sums, outputs);
        }
    }
    observe(c->chooser, &evaluation, TRC_MEAN);
    int64_t correction = trc_clamp32(outputs[TRC_MEAN_OUTPUT], -ONE, ONE);
    parent->mean += f->sign * (int32_t)(correction * trc_mean_scale(f->prediction_scale, haar) >>
                                        TRC_NETWORK_BITS);
    return magnitudes;
}

bool trc_code_details(trc_coefficient_coder *c, const trc_split *split, trc_parent *parent,
                      bool coded, bool flagged) {
    const trc_level *level = split->level;
    const trc_field *history = &c->pyramid->history;
    int32_t *values = split->child_values;
    trc_haar haar = split->full;
    if (trc_is_piece(level, parent->node))
        trc_haar_of_children(&haar, level, parent, split->step);
    trc_neighbourhood around;
    trc_predict_from_window(split, parent, &around);
    trc_features features;
    const trc_pyramid_kernels *kernels = trc_pyramid_kernels_for(c->pyramid->shape.simd);
    kernels->gather_features(&features, split, &around, &haar, history->levels[level->k]);
    /* Where another view has been right so far, the network's predictions would only add noise. */
    bool exact = c->pyramid->warped && around.inter && !around.fit.roughness;
    features.prediction_scale = exact ? 0 : features.scale;
    features.inputs.named.flagged = flagged ? ONE : 0;
    int64_t errors[TRC_MEAN + 1] = {0}, details[TRC_DETAILS] = {0}, corrections[4];
    if (c->chooser) {
        trc_haar_errors(&haar, level, parent, c->chooser->targets, values, errors);
        errors[TRC_MEAN] = error_of(c, level->k, parent->node, parent->mean);
        for (int d = 0; d <= TRC_MEAN; d++)
            errors[d] *= features.sign;
    }
    int32_t magnitudes =
        code_with_network(c, level->k, parent, &haar, &features, errors, coded, details);
    trc_haar_inverse(&haar, details, corrections);
    TRC_EACH_ROUND(round, parent, level)
    for (int q = 0; q < 4; q++)
        trc_set_child(values, round->children[q],
                      saturate(trc_child_value(values, round->children[q]) + corrections[q]));
    record_history(history, level, parent, magnitudes);
    return magnitudes != 0;
}

/* Codes each twin's difference from the mean of those after it, keeping the mean of them all. */
static void code_quadrant(trc_coefficient_coder *c, const trc_split *split, int32_t node,
                          int32_t first) {
    const trc_level *fine = split->level - 1;
    int32_t *values = split->child_values;
    int64_t rest = 0, rest_error = 0, offset = 0;
    for (int32_t twin = first; twin != TRC_NO_NODE; twin = trc_twin_of(fine, twin)) {
        int64_t mass = trc_moments_of(fine, twin).mass;
        rest += mass;
        rest_error += mass * error_of(c, fine->k, twin, values[twin]);
    }
    for (int32_t twin = first; twin != TRC_NO_NODE; twin = trc_twin_of(fine, twin)) {
        int64_t mass = trc_moments_of(fine, twin).mass, difference = 0;
        int64_t error = error_of(c, fine->k, twin, values[twin]);
        rest -= mass;
        rest_error -= mass * error;
        trc_pair pair = trc_pair_of(rest << TRC_WEIGHT_BITS, mass << TRC_WEIGHT_BITS);
        if (mass && rest) {
            trc_index_model model = {{[TRC_NONZERO] = -ONE, [TRC_LONGER_FALL] = ONE / 4}};
            int32_t step = trc_step_for(split->step, pair.weight);
            int32_t index = code_index(c, split->level->k, node, error - rest_error / rest, step,
                                       &model, &c->twin_bias, RARE_RATE_SHIFT);
            difference = dequantise(index, step, 0);
        }
        offset -= trc_share(difference, pair.share);
        values[twin] = saturate(values[twin] + offset + difference);
    }
}

void trc_code_twins(trc_coefficient_coder *c, const trc_split *split, const trc_parent *parent) {
    for (int q = 0; q < 4; q++)
        if (trc_twin_of(split->level - 1, parent->children[q]) != TRC_NO_NODE)
            code_quadrant(c, split, parent->node, parent->children[q]);
}

/* The value of the nearest recent root, the latest among equals; or `value` if there is none. */
static int32_t nearest_root(const trc_coefficient_coder *c, trc_root root, int32_t value) {
    int64_t min_distance = INT64_MAX;
    for (uint32_t age = 1; age <= c->root_count && age <= TRC_RECENT_ROOTS; age++) {
        const trc_root *other = &c->roots[(c->root_count - age) % TRC_RECENT_ROOTS];
        int64_t distance = (int64_t)abs(other->x - root.x) + abs(other->y - root.y);
        if (distance < min_distance) {
            min_distance = distance;
            value = other->value;
        }
    }
    return value;
}

/* A root's value, or its difference from the reference, is predicted from an earlier root's. */
static void code_root(trc_coefficient_coder *c, const trc_split *split, int k, int32_t node) {
    const trc_pyramid *pyramid = c->pyramid;
    const trc_level *level = &pyramid->shape.levels[k];
    int32_t mass = trc_moments_of(level, node).mass, cell = trc_cell_of(level, node);
    if (!mass)
        return;
    int32_t half = 1 << k >> 1;
    trc_root root = {(cell % level->width << k) + half, (cell / level->width << k) + half, 0};
    int32_t base = pyramid->predicted ? pyramid->reference.levels[k][node] : 0;
    int32_t prediction =
        base + nearest_root(c, root, pyramid->predicted ? 0 : (split->min + split->max) / 2);

    /* The model expects an error of a few hundredths of the range. */
    int32_t step = trc_step_for(split->step, (int64_t)mass << TRC_WEIGHT_BITS);
    int32_t log_odds = (trc_log2(TRC_VALUE_LIMIT / 64) - trc_log2((uint64_t)step)) / 2;
    trc_index_model model = {{[TRC_NONZERO] = log_odds + 3 * ONE / 2,
                              [TRC_ABOVE_ONE] = log_odds + ONE,
                              [TRC_LONGER] = log_odds + ONE,
                              [TRC_LONGER_FALL] = ONE / 2}};
    int32_t index = code_index(c, k, node, error_of(c, k, node, prediction), step, &model,
                               &c->root_bias, RARE_RATE_SHIFT);
    int32_t value =
        (int32_t)trc_clamp(prediction + dequantise(index, step, 0), split->min, split->max);
    pyramid->values.levels[k][node] = value;
    trc_charge(c->coder, root.x - half, root.y - half, 1 << k, 1 << k);
    root.value = value - base;
    c->roots[c->root_count++ % TRC_RECENT_ROOTS] = root;
}

void trc_code_roots(trc_coefficient_coder *c, const trc_split *split, int k) {
    const trc_level *level = &c->pyramid->shape.levels[k];
    for (int32_t node = level->cells; node < trc_node_count(level); node++)
        if (trc_is_root(level, node))
            code_root(c, split, k, node);
    const uint8_t *at = level->closed, *end = at + level->cells;
    for (; k == 0 && (at = memchr(at, TRC_ALL_SIDES, (size_t)(end - at))); at++)
        code_root(c, split, 0, (int32_t)(at - level->closed));
}
