/* Mixes the probabilities of several contexts into that of one pixel. */
#include "common/contours/mixer.h"

#include "common/dsp/minmax.h"
#include "common/network/network.h"

/* A context's state is a probability, and in its low bits a count of its uses. */
enum { COUNT_BITS = 4, MAX_COUNT = (1 << COUNT_BITS) - 1, LEVELS = 1 << (16 - COUNT_BITS) };
enum { CONTEXTS = TRC_MIXER_CONTEXTS, WEIGHT_BITS = 16, MAX_WEIGHT = 1 << (WEIGHT_BITS + 1) };

void trc_mixer_reset(trc_mixer *mixer) {
    for (int c = 0; c < CONTEXTS; c++)
        for (int i = 0; i < TRC_MIXER_SLOTS; i++)
            mixer->states[c][i] = LEVELS / 2 << COUNT_BITS;
    for (int m = 0; m < TRC_MIXER_WEIGHT_SETS; m++)
        for (int c = 0; c <= CONTEXTS; c++)
            mixer->weights[m][c] = c < CONTEXTS ? (1 << WEIGHT_BITS) / 3 : 0;
    int32_t log_odds = -8 * TRC_NETWORK_ONE;
    for (uint32_t level = 0; level < LEVELS; level++) {
        while (trc_logistic(log_odds) < (level << COUNT_BITS) + MAX_COUNT / 2)
            log_odds++;
        mixer->log_odds[level] = (int16_t)log_odds;
    }
    mixer->popcount[0] = 0;
    for (size_t i = 1; i < sizeof mixer->popcount; i++)
        mixer->popcount[i] = (uint8_t)(mixer->popcount[i / 2] + i % 2);
}

static uint32_t hashed(uint32_t context) {
    return context * UINT32_C(0x9E3779B1) / (UINT32_MAX / TRC_MIXER_SLOTS + 1);
}

static void find_contexts(const trc_mixer *mixer, const trc_neighbourhood *around,
                          uint32_t *contexts) {
    const uint32_t *row = around->rows;
    const uint8_t *popcount = mixer->popcount;
    uint32_t narrow = 0, all = 0; /* holes near by in each row, and in a wider window */
    for (int y = 0; y < TRC_MIXER_ROWS; y++) {
        all += popcount[trc_row_bits(row[y], y ? -5 : -11, 11)];
        narrow = narrow * 4 + popcount[trc_row_bits(row[y], y ? -3 : -7, 7)] / 2;
    }
    uint32_t four = trc_row_bits(row[0], -1, 1) | trc_row_bits(row[1], -1, 3) << 1;
    uint32_t twelve = trc_row_bits(row[0], -4, 4) | trc_row_bits(row[1], -2, 5) << 4 |
                      trc_row_bits(row[2], -1, 3) << 9;
    uint32_t predicted = trc_row_bits(around->predicted[2], 0, 1) |
                         trc_row_bits(around->predicted[1], -1, 3) << 1 |
                         trc_row_bits(around->predicted[0], -1, 3) << 4;
    contexts[0] = twelve | (all / 17) << 12;
    contexts[1] = trc_row_bits(row[0], -12, 12) | trc_row_bits(row[1], 0, 1) << 12;
    contexts[2] = hashed(four | all / 5 << 4 | predicted << 8);
    contexts[3] = hashed(narrow << 1 | (four & 1));
}

static void update_state(uint16_t *state, int hole) {
    /* Adaptation rates in 256ths: about a running mean at first, and then a floor. */
    static const uint8_t RATES[MAX_COUNT + 1] = {64, 51, 43, 37, 32, 28, 24, 21,
                                                 18, 15, 13, 11, 9,  7,  6,  5};
    int count = *state & MAX_COUNT, level = *state >> COUNT_BITS;
    level += ((hole * (LEVELS - 1) - level) * RATES[count] + 128) >> 8;
    *state = (uint16_t)(level << COUNT_BITS | (count + (count < MAX_COUNT)));
}

int trc_code_mixed(trc_mixer *mixer, trc_coder *coder, const trc_neighbourhood *around, int hole) {
    uint32_t contexts[CONTEXTS];
    find_contexts(mixer, around, contexts);
    uint32_t set = trc_row_bits(around->rows[0], -1, 1) | trc_row_bits(around->rows[1], -1, 3) << 1;
    int32_t *weights = mixer->weights[set];
    int32_t inputs[CONTEXTS + 1], sum = 0;
    for (int c = 0; c < CONTEXTS; c++)
        inputs[c] = mixer->log_odds[mixer->states[c][contexts[c]] >> COUNT_BITS];
    inputs[CONTEXTS] = TRC_NETWORK_ONE;
    for (int c = 0; c <= CONTEXTS; c++)
        sum += inputs[c] * (weights[c] >> 4);
    uint32_t probability = trc_logistic(sum >> (WEIGHT_BITS - 4));
    hole = trc_code_bit(coder, hole, probability);
    int32_t error = (hole * TRC_PROBABILITY_ONE - (int32_t)probability) / 2;
    for (int c = 0; c <= CONTEXTS; c++) {
        int32_t weight = weights[c] + ((error * inputs[c] + (1 << 14)) >> 15);
        weights[c] = trc_clamp32(weight, -MAX_WEIGHT, MAX_WEIGHT);
    }
    for (int c = 0; c < CONTEXTS; c++)
        update_state(&mixer->states[c][contexts[c]], hole);
    return hole;
}
