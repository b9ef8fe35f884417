/* The writer's decisions in the sample pyramid. Errors are in steps, and a cost is a squared error
 * plus lambda times the bits. */
#include "encoder/samples/pyramid.h"

#include <math.h>

#include "encoder/samples/index_bits.h"
#include "encoder/samples/kernels.h"
#include "encoder/samples/weighted.h"

/* A slightly larger step makes up for the levels' discounts on lambda. */
static const double STEP_FACTOR = 1.08;
/* With weights the step must serve the pixels that matter most, and lambda thins out the rest. */
static const double WEIGHTED_STEP = 0.45;

struct trc_pyramid_encoder {
    trc_pyramid_chooser chooser; /* first, so that its functions can find the rest */
    trc_pyramid pyramid;
    const trc_samples_kernels *kernels;
    trc_field targets;
    trc_weighted_chooser weighted_chooser; /* decides instead, if `weighted` */
    bool weighted;
    trc_plane decoded;
    int64_t step;
    float lambda;
};

int32_t trc_best_index(float error, float lambda, const trc_index_model *model) {
    float size = fabsf(error), offset = (float)model->of[TRC_OFFSET] / TRC_NETWORK_ONE;
    if (2 * size < 1 + offset && model->of[TRC_NONZERO] < 0)
        return 0;
    int32_t nearest = (int32_t)fmaxf(size - offset + 0.5F, 1), sign = error < 0 ? -1 : 1, best = 0;
    float min_cost = size * size + lambda * trc_bits_of_zero(model->of[TRC_NONZERO]);
    for (int32_t index = nearest; index > 0 && index >= nearest - 1; index--) {
        float bits = trc_index_bits(model, sign * index), rest = size - (float)index - offset;
        if (rest * rest + lambda * bits < min_cost) {
            min_cost = rest * rest + lambda * bits;
            best = sign * index;
        }
    }
    return best;
}

static float level_lambda(const trc_pyramid_encoder *encoder, int k) {
    return encoder->lambda * trc_level_discount(k);
}

static int32_t quantise(trc_pyramid_chooser *chooser, int k, int32_t node, int64_t error,
                        int32_t step, const trc_index_model *model) {
    (void)node;
    return trc_best_index((float)error / (float)step,
                          level_lambda((trc_pyramid_encoder *)chooser, k), model);
}

/* The squared error, in steps, that coding a piece's largest detail would remove. */
static float piece_gain(const trc_pyramid_encoder *encoder, const trc_level *level, int32_t node) {
    const trc_level *fine = level - 1;
    const int32_t *values = encoder->pyramid.values.levels[fine->k];
    const int32_t *targets = encoder->targets.levels[fine->k];
    int shift = trc_field_shift(&encoder->targets, fine->k);
    trc_parent parent = trc_parent_of(level, node);
    float all = 0, step = (float)encoder->step;
    TRC_EACH_ROUND(round, &parent, level)
    for (int q = 0; q < 4; q++) {
        int32_t child = round->children[q];
        float error = (float)(trc_child_value(targets, child) * (1 << shift) -
                              trc_child_value(values, child));
        all += error * error * (float)round->masses[q];
    }
    all /= step * step;
    if (all < 0.25F) /* no detail can reach half a step */
        return 0;
    trc_haar haar;
    int64_t errors[TRC_DETAILS];
    trc_haar_of_children(&haar, level, &parent, encoder->step);
    trc_haar_errors(&haar, level, &parent, &encoder->targets, values, errors);
    float max_error = 0;
    for (int d = 0; d < TRC_DETAILS; d++)
        if (haar.steps[d])
            max_error = fmaxf(max_error, fabsf((float)errors[d]) / (float)haar.steps[d]);
    return max_error * max_error;
}

static int skip(trc_pyramid_chooser *chooser, int k, int32_t node, int count,
                uint32_t probability) {
    const trc_pyramid_encoder *encoder = (trc_pyramid_encoder *)chooser;
    const trc_level *level = &encoder->pyramid.shape.levels[k];
    float bits = trc_flagged_bits(count, probability);
    if (trc_is_piece(level, node))
        return piece_gain(encoder, level, node) > level_lambda(encoder, k) * bits ? 0 : 1;
    int32_t children[4];
    trc_children_of(level, node, children);
    int32_t errors[TRC_MAX_SKIP_RUN];
    int32_t max_error = encoder->kernels->measure_cells(
        encoder->targets.levels[k - 1] + children[0], trc_field_shift(&encoder->targets, k - 1),
        encoder->pyramid.values.levels[k - 1] + children[0], level[-1].width, count, errors);
    float to_steps = (float)(1 << k) / (4 * (float)encoder->step),
          bound = (float)max_error * to_steps;
    if (bound * bound <= level_lambda(encoder, k) * bits)
        return count;
    for (int i = 0; i < count; i++) {
        float size = (float)errors[i] * to_steps;
        if (size * size > level_lambda(encoder, k) * bits)
            return i;
    }
    return count;
}

trc_pyramid_encoder *trc_pyramid_encoder_create(const trc_model *model, trc_simd simd, int width,
                                                int height) {
    trc_pyramid_encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder || !trc_pyramid_init(&encoder->pyramid, model, simd, width, height)) {
        trc_pyramid_encoder_destroy(encoder);
        return NULL;
    }
    encoder->kernels = trc_samples_kernels_for(simd);
    encoder->chooser =
        (trc_pyramid_chooser){.targets = &encoder->targets, .skip = skip, .quantise = quantise};
    return encoder;
}

void trc_pyramid_encoder_destroy(trc_pyramid_encoder *encoder) {
    if (!encoder)
        return;
    trc_pyramid_free(&encoder->pyramid);
    trc_field_free(&encoder->targets);
    trc_weighted_free(&encoder->weighted_chooser);
    free(encoder);
}

trc_pyramid_chooser *trc_pyramid_encoder_chooser(trc_pyramid_encoder *encoder) {
    return &encoder->chooser;
}

bool trc_pyramid_encoder_prepare(trc_pyramid_encoder *encoder, const trc_samples_job *job) {
    const trc_shape *shape = &encoder->pyramid.shape;
    encoder->decoded = *job->source;
    encoder->decoded.samples = job->decoded;
    encoder->weighted = job->weights != NULL;
    if (!trc_pyramid_prepare(&encoder->pyramid, &encoder->decoded, &job->side, job->bridged))
        return false;
    if (job->weights)
        return trc_weighted_prepare(&encoder->weighted_chooser, &encoder->pyramid, job);
    if (!trc_field_fit(&encoder->targets, shape, job->source->samples))
        return false;
    encoder->targets.pixel_shift = trc_value_shift(job->source);
    trc_field_average(&encoder->targets, shape);
    return true;
}

void trc_pyramid_encoder_pass(trc_pyramid_encoder *encoder, double step, int finest, int skip_grade,
                              trc_buffer *out) {
    double wanted = ldexp(STEP_FACTOR * step, trc_value_shift(&encoder->decoded));
    trc_samples_header header = {
        false, trc_step_code_near(wanted * (encoder->weighted ? WEIGHTED_STEP : 1)), finest,
        skip_grade, encoder->pyramid.shape.bridged};
    encoder->step = trc_step_of(header.step_code);
    encoder->lambda = TRC_PYRAMID_LAMBDA * (float)pow(wanted / (double)encoder->step, 2);
    trc_buffer_clear(out);
    trc_coder coder = trc_coder_writer(out);
    trc_code_samples_header(&coder, &header);
    if (encoder->weighted)
        trc_weighted_plan(&encoder->weighted_chooser, encoder->step, encoder->lambda);
    trc_code_pyramid(&encoder->pyramid, &coder, &header,
                     encoder->weighted ? &encoder->weighted_chooser.chooser : &encoder->chooser,
                     &encoder->decoded);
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
