/* The writer's decisions in the sample pyramid. */
#include "encoder/samples/pyramid.h"

#include <math.h>

enum { WEIGHT_ONE = 1 << 12 };

/* About log2(1 + e^x), as far as the coder's probabilities reach. */
static inline float bits_against(int32_t log_odds) {
    float x = (float)log_odds * (1.442695F / TRC_NETWORK_ONE), size = fabsf(x);
    float near = 1 / (1 + size * (0.494F + size * (0.185F + size * size * 0.022F)));
    return (x < 0 ? 0 : x < TRC_PROBABILITY_BITS ? x : TRC_PROBABILITY_BITS) + near;
}

static inline int count_answer(void *bits, int question, int digits, int32_t log_odds, int answer) {
    (void)question;
    (void)digits;
    *(float *)bits += bits_against(answer ? -log_odds : log_odds);
    return answer;
}

static inline uint32_t count_digits(void *bits, uint32_t value, int count) {
    *(float *)bits += (float)count;
    return value & ((1U << count) - 1);
}

int32_t trc_best_index(float error, float price, const trc_expectation *expected) {
    float size = fabsf(error), stretch = (float)expected->of[TRC_STRETCH] / TRC_NETWORK_ONE;
    if (2 * size < 1 + stretch && expected->of[TRC_NONZERO] < 0)
        return 0;
    int32_t nearest = (int32_t)fmaxf(size - stretch + 0.5F, 1), sign = error < 0 ? -1 : 1, best = 0;
    float least = size * size + price * bits_against(expected->of[TRC_NONZERO]);
    for (int32_t index = nearest; index > 0 && index >= nearest - 1; index--) {
        float bits = 0, left = size - (float)index - stretch;
        trc_index_walk(expected, sign * index, count_answer, count_digits, &bits);
        if (left * left + price * bits < least) {
            least = left * left + price * bits;
            best = sign * index;
        }
    }
    return best;
}

/* A bit is cheaper at a coarse level, since it also improves every prediction below. */
static float level_price(const trc_pyramid_encoder *q, int level) {
    return q->price * (level < 2 ? 0.96F : level < 4 ? 0.8F : 0.56F);
}

static float price_at(const trc_pyramid_encoder *q, int level, int32_t node) {
    float price = level_price(q, level);
    return q->weighted ? price * WEIGHT_ONE / (float)(q->weights.levels[level][node] + 1) : price;
}

static int32_t quantise(trc_chooser *chooser, int level, int32_t node, int64_t error, int32_t step,
                        const trc_expectation *expected) {
    return trc_best_index((float)error / (float)step,
                          price_at((trc_pyramid_encoder *)chooser, level, node), expected);
}

/* The squared error, in steps, that coding a piece's largest detail would remove. */
static float piece_gain(const trc_pyramid_encoder *q, const trc_level *level, int32_t node) {
    const trc_level *fine = level - 1;
    const int32_t *values = q->pyramid.values.levels[fine->index];
    int32_t children[4];
    trc_children_of(level, node, children);
    float all = 0, step = (float)q->step;
    TRC_EACH_CHILD(child, quadrant, children, fine) {
        float error = (float)(trc_field_at(&q->targets, fine->index, child) - values[child]) / step;
        all += error * error * (float)trc_body_of(fine, child).mass;
    }
    if (all < 0.25F)
        return 0;
    trc_split split;
    int64_t errors[TRC_DETAILS];
    trc_split_of_children(&split, fine, children, q->step);
    trc_split_errors(&split, fine, children, &q->targets, values, errors);
    float most = 0;
    for (int d = 0; d < TRC_DETAILS; d++)
        if (split.steps[d])
            most = fmaxf(most, fabsf((float)errors[d]) / (float)split.steps[d]);
    return most * most;
}

/* For each of a row of plain cells, four times its largest detail's error, as one pixel's. */
static void measure_cells(const int32_t *targets, int shift, const int32_t *values, ptrdiff_t width,
                          int count, int32_t *restrict sizes, int32_t *largest) {
    int32_t most = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        ptrdiff_t up = 2 * i, down = up + width;
        int32_t a = (targets[up] << shift) - values[up],
                b = (targets[up + 1] << shift) - values[up + 1];
        int32_t c = (targets[down] << shift) - values[down],
                d = (targets[down + 1] << shift) - values[down + 1];
        int32_t straight = abs(a - d) + abs(b - c), diagonal = abs(a + d - b - c);
        sizes[i] = straight > diagonal ? straight : diagonal;
        most = sizes[i] > most ? sizes[i] : most;
    }
    *largest = most;
}

TRC_WIDEN(measure_cells,
          (const int32_t *targets, int shift, const int32_t *values, ptrdiff_t width, int count,
           int32_t *sizes, int32_t *largest),
          (targets, shift, values, width, count, sizes, largest))

static int flag(trc_chooser *chooser, int k, int32_t node, int count, uint32_t probability) {
    /* What a flagged node's indices cost, and the error that they leave, in bits' worth. */
    static const float INDEX_BITS = 3.5F;
    const trc_pyramid_encoder *q = (trc_pyramid_encoder *)chooser;
    const trc_level *level = &q->pyramid.shape.levels[k];
    int flag_bits =
        trc_log2((uint64_t)count * (TRC_PROBABILITY_ONE - probability)) - trc_log2(probability);
    float bits = INDEX_BITS + (float)flag_bits / 256;
    if (trc_is_piece(level, node))
        return piece_gain(q, level, node) > price_at(q, k, node) * bits ? 0 : 1;
    int32_t children[4];
    trc_children_of(level, node, children);
    int32_t sizes[TRC_LONGEST_RUN], largest;
    TRC_WIDEST(q->pyramid.shape.simd, measure_cells)
    (q->targets.levels[k - 1] + children[0], trc_field_shift(&q->targets, k - 1),
     q->pyramid.values.levels[k - 1] + children[0], level[-1].width, count, sizes, &largest);
    float to_steps = (float)(1 << k) / (4 * (float)q->step), bound = (float)largest * to_steps;
    if (!q->weighted && bound * bound <= level_price(q, k) * bits)
        return count;
    for (int i = 0; i < count; i++) {
        float size = (float)sizes[i] * to_steps;
        if (size * size > price_at(q, k, node + i) * bits)
            return i;
    }
    return count;
}

bool trc_pyramid_encoder_init(trc_pyramid_encoder *quantiser, const trc_model *model, int width,
                              int height) {
    *quantiser = (trc_pyramid_encoder){
        .chooser = {.targets = &quantiser->targets, .flag = flag, .quantise = quantise}};
    return trc_pyramid_init(&quantiser->pyramid, model, width, height);
}

void trc_pyramid_encoder_free(trc_pyramid_encoder *quantiser) {
    trc_pyramid_free(&quantiser->pyramid);
    trc_field_free(&quantiser->targets);
    trc_field_free(&quantiser->weights);
}

bool trc_pyramid_encoder_prepare(trc_pyramid_encoder *quantiser, const trc_plane *source,
                                 const trc_layout *layout, const float *weights, int32_t *decoded) {
    trc_pyramid_encoder *q = quantiser;
    const trc_shape *shape = &q->pyramid.shape;

    q->source = source;
    q->decoded = *source;
    q->decoded.samples = decoded;
    q->weighted = weights != NULL;
    if (!trc_pyramid_prepare(&q->pyramid, &q->decoded, layout) ||
        !trc_field_fit(&q->targets, shape, source->samples) ||
        (q->weighted && !trc_field_fit(&q->weights, shape, NULL)))
        return false;
    q->targets.pixel_shift = trc_value_shift(source);
    trc_field_average(&q->targets, shape);
    if (q->weighted) {
        for (size_t i = 0, pixels = trc_plane_pixels(source); i < pixels; i++)
            q->weights.levels[0][i] = (int32_t)fminf(weights[i] * WEIGHT_ONE, TRC_VALUE_LIMIT);
        trc_field_average(&q->weights, shape);
    }
    return true;
}

void trc_pyramid_encoder_pass(trc_pyramid_encoder *quantiser, double step, int finest,
                              int skip_grade, trc_buffer *out) {
    static const double COARSER = 1.08; /* makes up for level_price's discounts */
    double wanted = ldexp(COARSER * step, trc_value_shift(quantiser->source));
    trc_samples_header header = {false, trc_step_code_near(wanted), finest, skip_grade,
                                 quantiser->pyramid.shape.bridged};
    quantiser->step = trc_step_of(header.step_code);
    quantiser->price = TRC_BIT_PRICE * (float)pow(wanted / (double)quantiser->step, 2);
    trc_buffer_clear(out);
    trc_coder coder = trc_coder_writer(out);
    trc_code_samples_header(&coder, &header);
    trc_code_pyramid(&quantiser->pyramid, &coder, &header, &quantiser->chooser,
                     &quantiser->decoded);
    trc_coder_finish(&coder);
}

bool trc_is_sparse(const trc_plane *source) {
    size_t width = (size_t)source->width, pixels = trc_plane_pixels(source);
    uint32_t ends = 0, valid = 0;
    for (size_t i = width; i < pixels; i++) {
        valid += source->holes[i] ^ 1U;
        ends += source->holes[i - width] & (source->holes[i] ^ 1U);
    }
    return ends > valid / 8;
}
