/* The sample networks' loss. Indices are chosen as the encoder would under the present outputs, so
 * guesses, odds and quantiser settle on each other. */
#include "tools/train-samples/loss.h"

#include <math.h>

#include "encoder/samples/pyramid.h"

/* Outputs that only training reads: the log of each guess's spread. */
enum { SPREAD_OUTPUT = TRC_MEAN_OUTPUT + 1 };
static const float NAT_PRICE = TRC_BIT_PRICE * 1.442695F;

typedef struct {
    float *gradient;
    float nats;
} tally;

static inline int learn_answer(void *context, int question, int digits, int32_t log_odds,
                               int answer) {
    tally *t = context;
    float yes = 1 / (1 + expf((float)-trc_clamp(log_odds, -4000, 4000) / TRC_NETWORK_ONE));
    float push = NAT_PRICE * (yes - (float)answer);
    t->nats -= logf(fmaxf(answer ? yes : 1 - yes, 1e-7F));
    t->gradient[question] += push;
    t->gradient[TRC_LONGER_FALL] -= push * (float)digits;
    return answer;
}

static inline uint32_t learn_digits(void *context, uint32_t value, int count) {
    ((tally *)context)->nats += 0.693147F * (float)count;
    return value & ((1U << count) - 1);
}

static float detail_loss(const float *output, float target, float gain, float log_spread,
                         float *gradient, float *spread_gradient) {
    trc_expectation expected;
    for (int i = 0; i < TRC_EXPECTATIONS; i++)
        expected.of[i] = (int32_t)(output[i] * TRC_NETWORK_ONE);
    expected.of[TRC_STRETCH] = trc_legal_stretch(expected.of[TRC_STRETCH]);
    float error = target - gain * output[TRC_GUESS];
    int32_t index = trc_best_index(error, TRC_BIT_PRICE, &expected);
    tally t = {gradient, 0};
    trc_index_walk(&expected, index, learn_answer, learn_digits, &t);
    float left = fabsf(error) - (index ? (float)abs(index) + output[TRC_STRETCH] : 0);
    gradient[TRC_STRETCH] = index ? 0.3F * output[TRC_STRETCH] - 2 * left : 0;

    /* The true cost is scalloped, which makes its slope too noisy where errors span many steps.
     * There, follow the cost of the bits under a Student's t with three degrees of freedom. */
    float spread = gain * expf(fminf(log_spread, 20) - 1), floor = 2 * NAT_PRICE;
    float width = floor + spread * spread, narrow = floor / width;
    float slope = 4 * NAT_PRICE * error / (width + error * error);
    *spread_gradient = 0.2F * (1 - narrow) * (NAT_PRICE - slope * error);
    if (!index)
        slope += narrow * (2 * error - slope);
    gradient[TRC_GUESS] = fminf(fmaxf(-gain * slope, -8), 8);
    return left * left + NAT_PRICE * t.nats;
}

float sample_loss(const float *output, const float *target, float *gradient) {
    const sample_targets *t = (const sample_targets *)target;
    float loss = 0;
    for (size_t d = 0; d < TRC_DETAILS; d++)
        if (t->gains[d] > 0)
            loss += detail_loss(output + d * TRC_EXPECTATIONS, t->errors[d], t->gains[d],
                                output[SPREAD_OUTPUT + d], gradient + d * TRC_EXPECTATIONS,
                                gradient + SPREAD_OUTPUT + d);
    if (t->gains[TRC_MEAN] > 0) {
        float error = t->errors[TRC_MEAN] - t->gains[TRC_MEAN] * output[TRC_MEAN_OUTPUT];
        error = fminf(fmaxf(error, -2), 2);
        gradient[TRC_MEAN_OUTPUT] = -2 * t->gains[TRC_MEAN] * error;
        loss += error * error;
    }
    for (int i = 0; i < TRC_OUTPUTS; i++)
        gradient[i] *= t->weight;
    return loss * t->weight;
}
