/* Mixes the counts of several contexts into the odds of one pixel. */
#include "common/contours/speckle.h"

#include <string.h>

#include "common/network/network.h"

/* A count is a probability, and in its low bits how often it has been used. */
enum { SEEN_BITS = 4, MOST_SEEN = (1 << SEEN_BITS) - 1, LEVELS = 1 << (16 - SEEN_BITS) };
enum { CONTEXTS = TRC_SPECKLE_CONTEXTS, WEIGHT_BITS = 16, MOST_WEIGHT = 1 << (WEIGHT_BITS + 1) };

void trc_speckle_reset(trc_speckle *speckle) {
    for (int c = 0; c < CONTEXTS; c++)
        for (int i = 0; i < TRC_SPECKLE_SLOTS; i++)
            speckle->counts[c][i] = LEVELS / 2 << SEEN_BITS;
    for (int m = 0; m < TRC_SPECKLE_MIXERS; m++)
        for (int c = 0; c <= CONTEXTS; c++)
            speckle->weights[m][c] = c < CONTEXTS ? (1 << WEIGHT_BITS) / 3 : 0;
    int32_t log_odds = -8 * TRC_NETWORK_ONE;
    for (uint32_t level = 0; level < LEVELS; level++) {
        while (trc_logistic(log_odds) < (level << SEEN_BITS) + MOST_SEEN / 2)
            log_odds++;
        speckle->log_odds[level] = (int16_t)log_odds;
    }
    speckle->ones[0] = 0;
    for (size_t i = 1; i < sizeof speckle->ones; i++)
        speckle->ones[i] = (uint8_t)(speckle->ones[i / 2] + i % 2);
}

static uint32_t hashed(uint32_t context) {
    return context * UINT32_C(0x9E3779B1) / (UINT32_MAX / TRC_SPECKLE_SLOTS + 1);
}

static void find_contexts(const trc_speckle *speckle, const trc_surroundings *around,
                          uint32_t *contexts) {
    const uint32_t *row = around->rows;
    const uint8_t *ones = speckle->ones;
    uint32_t narrow = 0, all = 0; /* holes near by in each row, and in a wider window */
    for (int y = 0; y < TRC_SPECKLE_ROWS; y++) {
        all += ones[trc_span(row[y], y ? -5 : -11, 11)];
        narrow = narrow * 4 + ones[trc_span(row[y], y ? -3 : -7, 7)] / 2;
    }
    uint32_t four = trc_span(row[0], -1, 1) | trc_span(row[1], -1, 3) << 1;
    uint32_t twelve =
        trc_span(row[0], -4, 4) | trc_span(row[1], -2, 5) << 4 | trc_span(row[2], -1, 3) << 9;
    uint32_t foreseen = trc_span(around->predicted[2], 0, 1) |
                        trc_span(around->predicted[1], -1, 3) << 1 |
                        trc_span(around->predicted[0], -1, 3) << 4;
    contexts[0] = twelve | (all / 17) << 12;
    contexts[1] = trc_span(row[0], -12, 12) | trc_span(row[1], 0, 1) << 12;
    contexts[2] = hashed(four | all / 5 << 4 | foreseen << 8);
    contexts[3] = hashed(narrow << 1 | (four & 1));
}

static void update_count(uint16_t *count, int hole) {
    /* In 256ths: the mean of what has been seen, until the rate reaches its floor. */
    static const uint8_t RATES[MOST_SEEN + 1] = {64, 51, 43, 37, 32, 28, 24, 21,
                                                 18, 15, 13, 11, 9,  7,  6,  5};
    int seen = *count & MOST_SEEN, level = *count >> SEEN_BITS;
    level += ((hole * (LEVELS - 1) - level) * RATES[seen] + 128) >> 8;
    *count = (uint16_t)(level << SEEN_BITS | (seen + (seen < MOST_SEEN)));
}

int trc_code_speckle(trc_speckle *speckle, trc_coder *coder, const trc_surroundings *around,
                     int hole) {
    uint32_t contexts[CONTEXTS];
    find_contexts(speckle, around, contexts);
    int32_t *weights =
        speckle
            ->weights[(trc_span(around->rows[0], -1, 1) | trc_span(around->rows[1], -1, 3) << 1)];
    int32_t inputs[CONTEXTS + 1], sum = 0;
    for (int c = 0; c < CONTEXTS; c++)
        inputs[c] = speckle->log_odds[speckle->counts[c][contexts[c]] >> SEEN_BITS];
    inputs[CONTEXTS] = TRC_NETWORK_ONE;
    for (int c = 0; c <= CONTEXTS; c++)
        sum += inputs[c] * (weights[c] >> 4);
    uint32_t probability = trc_logistic(sum >> (WEIGHT_BITS - 4));
    hole = trc_code_bit(coder, hole, probability);
    int32_t error = (hole * TRC_PROBABILITY_ONE - (int32_t)probability) / 2;
    for (int c = 0; c <= CONTEXTS; c++) {
        int32_t weight = weights[c] + ((error * inputs[c] + (1 << 14)) >> 15);
        weights[c] = weight < -MOST_WEIGHT  ? -MOST_WEIGHT
                     : weight > MOST_WEIGHT ? MOST_WEIGHT
                                            : weight;
    }
    for (int c = 0; c < CONTEXTS; c++)
        update_count(&speckle->counts[c][contexts[c]], hole);
    return hole;
}
