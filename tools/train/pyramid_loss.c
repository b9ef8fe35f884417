/* The pyramid's rate-distortion loss. Indices are chosen as the encoder would choose them under the
 * present outputs, so that predictions, probabilities and quantiser converge together. */
#include "tools/train/pyramid_loss.h"

#include <math.h>

#include "encoder/samples/pyramid.h"

/* Outputs that only training reads: the logarithm of the spread of each prediction's error. */
enum { SPREAD_OUTPUT = TRC_MEAN_OUTPUT + 1 };
static const float NAT_LAMBDA = TRC_PYRAMID_LAMBDA / (float)M_LN2;
static const float OFFSET_DECAY = 0.3F; /* pulls the reconstruction offset towards 0 */
static const float SPREAD_WEIGHT = 0.2F, MAX_PREDICTION_GRADIENT = 8, MAX_MEAN_ERROR = 2;

typedef struct {
    float *gradient;
    float nats;
} rate_counter;

static inline int count_bin(void *state, int parameter, int digits, int32_t log_odds, int bin) {
    rate_counter *rate = state;
    float one = 1 / (1 + expf((float)-trc_clamp32(log_odds, -4000, 4000) / TRC_NETWORK_ONE));
    float slope = NAT_LAMBDA * (one - (float)bin);
    rate->nats -= logf(fmaxf(bin ? one : 1 - one, 1e-7F));
    rate->gradient[parameter] += slope;
    rate->gradient[TRC_LONGER_FALL] -= slope * (float)digits;
    return bin;
}

static inline uint32_t count_bypass(void *state, uint32_t value, int count) {
    ((rate_counter *)state)->nats += (float)M_LN2 * (float)count;
    return value & ((1U << count) - 1);
}

static float clamp_magnitude(float value, float max) {
    return fminf(fmaxf(value, -max), max);
}

static float detail_loss(const float *output, float target, float gain, float log_spread,
                         float *gradient, float *spread_gradient) {
    trc_index_model model;
    for (int i = 0; i < TRC_INDEX_PARAMETERS; i++)
        model.of[i] = (int32_t)(output[i] * TRC_NETWORK_ONE);
    model.of[TRC_OFFSET] = trc_clamp_offset(model.of[TRC_OFFSET]);
    float error = target - gain * output[TRC_PREDICTION];
    int32_t index = trc_best_index(error, TRC_PYRAMID_LAMBDA, &model);
    rate_counter rate = {gradient, 0};
    trc_binarise_index(&model, index, count_bin, count_bypass, &rate);
    float rest = fabsf(error) - (index ? (float)abs(index) + output[TRC_OFFSET] : 0);
    gradient[TRC_OFFSET] = index ? OFFSET_DECAY * output[TRC_OFFSET] - 2 * rest : 0;

    /* The true cost ripples with the quantiser's period, so its slope is too noisy where errors
     * span many steps. There, follow the rate under a Student's t with three degrees of freedom. */
    float spread = gain * expf(fminf(log_spread, 20) - 1), min_width = 2 * NAT_LAMBDA;
    float width = min_width + spread * spread, narrowness = min_width / width;
    float slope = 4 * NAT_LAMBDA * error / (width + error * error);
    *spread_gradient = SPREAD_WEIGHT * (1 - narrowness) * (NAT_LAMBDA - slope * error);
    if (!index)
        slope += narrowness * (2 * error - slope);
    gradient[TRC_PREDICTION] = clamp_magnitude(-gain * slope, MAX_PREDICTION_GRADIENT);
    return rest * rest + NAT_LAMBDA * rate.nats;
}

float pyramid_loss(const float *output, const void *target, float *gradient) {
    const pyramid_target *t = target;
    float loss = 0;
    for (size_t d = 0; d < TRC_DETAILS; d++)
        if (t->gains[d] > 0)
            loss += detail_loss(output + d * TRC_INDEX_PARAMETERS, t->errors[d], t->gains[d],
                                output[SPREAD_OUTPUT + d], gradient + d * TRC_INDEX_PARAMETERS,
                                gradient + SPREAD_OUTPUT + d);
    if (t->gains[TRC_MEAN] > 0) {
        float error = clamp_magnitude(
            t->errors[TRC_MEAN] - t->gains[TRC_MEAN] * output[TRC_MEAN_OUTPUT], MAX_MEAN_ERROR);
        gradient[TRC_MEAN_OUTPUT] = -2 * t->gains[TRC_MEAN] * error;
        loss += error * error;
    }
    for (int i = 0; i < TRC_OUTPUTS; i++)
        gradient[i] *= t->weight;
    return loss * t->weight;
}
