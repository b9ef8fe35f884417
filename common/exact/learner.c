/* The learner's tables, and its batches of new and replayed examples. */
#include "common/exact/learner.h"

#include "common/network/network.h"

size_t trc_perceptron_size(const trc_perceptron *perceptron) {
    size_t size = 0;
    for (int layer = 0; layer < perceptron->layers; layer++)
        size += (size_t)perceptron->widths[layer] * (size_t)perceptron->widths[layer + 1];
    return size;
}

void trc_learner_init(trc_learner *learner) {
    for (int n = 0; n <= TRC_MAX_BIASED_LOGIT / 2; n++)
        learner->probabilities[n] = (uint16_t)trc_logistic(4 * n + 1 - TRC_MAX_BIASED_LOGIT);
    /* Width 0 stands for rows of one pair. */
    for (int width = 0; width <= TRC_LEARNER_WIDTH / 8; width++)
        for (int row = 0; row < TRC_LEARNER_BATCH; row++)
            learner->starts[width][row] = row * (width ? 8 * width : 2);
}

const int16_t *trc_learner_keep(trc_learner *learner, const trc_lane_inputs *inputs, size_t lane,
                                trc_outcome outcome) {
    uint32_t at = learner->examples++ % TRC_REPLAY;
    int16_t *kept = learner->replay_inputs[at], mask = trc_input_mask(&learner->shape);
    for (int n = 0, width = learner->shape.widths[0]; n < width; n++)
        kept[n] = (int16_t)(inputs->values[n][lane] & mask);
    learner->replay_outcomes[at] = outcome;
    return kept;
}

bool trc_learner_draw_batch(trc_learner *learner, int training) {
    /* Replay waits until the buffer is full, because fewer examples would be overfitted. */
    uint32_t count = learner->examples, fresh = TRC_LEARNER_BATCH;
    if (training > TRC_FULL_TRAINING && count >= TRC_REPLAY)
        fresh >>= training - TRC_FULL_TRAINING;
    if (count & (fresh - 1))
        return false;
    size_t width = (size_t)learner->shape.widths[0];
    for (uint32_t row = 0; row < TRC_LEARNER_BATCH; row++) {
        learner->random = learner->random * 1664525 + 1013904223;
        uint32_t at = (row < fresh ? count - 1 - row : learner->random >> 16) % TRC_REPLAY;
        memcpy(learner->inputs + row * width, learner->replay_inputs[at], width * sizeof(int16_t));
        learner->outcomes[row] = learner->replay_outcomes[at];
    }
    return true;
}
