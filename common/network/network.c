/* Runs a network layer by layer, and turns its log-odds into probabilities. */
#include "common/entropy/coder.h"
#include "common/network/kernels.h"

/* `first` stands in for the first layer, whose sums are kept unless `sums` is NULL. */
static void run_layers(const trc_network *network, trc_simd simd, const trc_layer *first,
                       const int16_t *input, int32_t *sums, int16_t *output) {
    const trc_network_kernels *kernels = trc_network_kernels_for(simd);
    _Alignas(64) int16_t hidden[2][TRC_NETWORK_MAX_WIDTH];
    for (int l = 0; l < network->layer_count; l++) {
        bool last = l + 1 == network->layer_count;
        trc_layer_output to = {last ? output : hidden[l & 1], last ? INT16_MIN : 0,
                               l ? NULL : sums};
        kernels->run_layer(l ? &network->layers[l] : first, input, &to);
        input = to.output;
    }
}

void trc_network_run(const trc_network *network, trc_simd simd, const int16_t *input,
                     int16_t *output) {
    run_layers(network, simd, network->layers, input, NULL, output);
}

void trc_network_start(const trc_network *network, trc_simd simd, const int16_t *input,
                       trc_network_sums *kept, int16_t *output) {
    run_layers(network, simd, network->layers, input, kept->sums, output);
}

void trc_network_update(const trc_network *network, trc_simd simd, const int16_t *input, int pair,
                        trc_network_sums *kept, int16_t *output) {
    trc_layer first = network->layers[0];
    first.inputs = 2;
    first.weights += 2 * (size_t)pair * (size_t)first.outputs;
    first.biases = kept->sums;
    run_layers(network, simd, &first, input + 2 * (size_t)pair, kept->sums, output);
}

uint32_t trc_logistic(int32_t log_odds) {
    /* round(65536 / (1 + e^(i/8))), at least 1; straight lines join the entries. */
    enum { STEP = TRC_NETWORK_ONE / 8, LAST = 88 };
    static const uint16_t UNLIKELY[LAST + 2] = {
        32768, 30723, 28693, 26695, 24743, 22849, 21025, 19282, 17625, 16062, 14595, 13226, 11955,
        10782, 9702,  8714,  7812,  6992,  6249,  5577,  4971,  4427,  3938,  3500,  3108,  2758,
        2446,  2168,  1921,  1701,  1506,  1333,  1179,  1042,  922,   815,   720,   636,   562,
        497,   439,   387,   342,   302,   267,   236,   208,   184,   162,   143,   126,   111,
        98,    87,    77,    68,    60,    53,    47,    41,    36,    32,    28,    25,    22,
        19,    17,    15,    13,    12,    10,    9,     8,     7,     6,     6,     5,     4,
        4,     3,     3,     3,     2,     2,     2,     2,     1,     1,     1,     1};
    uint32_t size = log_odds < 0 ? 0U - (uint32_t)log_odds : (uint32_t)log_odds;
    size = size < LAST * STEP ? size : LAST * STEP;
    uint32_t at = size / STEP, past = size % STEP;
    uint32_t unlikely = (UNLIKELY[at] * (STEP - past) + UNLIKELY[at + 1] * past + STEP / 2) / STEP;
    return log_odds < 0 ? unlikely : TRC_PROBABILITY_ONE - unlikely;
}
