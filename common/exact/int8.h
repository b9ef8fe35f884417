/* The two-layer perceptrons are quantised so that each input, hidden value and weight fits a byte,
 * and their sums wrap at 16 bits. Byte instructions then run them in half the time. The portable
 * code gets the same results from the same values held in 16 bits. */
#ifndef TRC_EXACT_INT8_H
#define TRC_EXACT_INT8_H

#include "common/exact/lanes.h"

enum {
    TRC_INT8_INPUTS = 40, /* at most */
    TRC_INT8_HIDDEN = 32, /* or half as many */
    TRC_INT8_OUTPUTS = 16,
    /* How many low bits of the 16-bit form are zero. */
    TRC_INT8_INPUT_SHIFT = 2,
    TRC_INT8_HIDDEN_SHIFT = 3,
    TRC_INT8_WEIGHT_SHIFT = 7,
    TRC_INT8_MAX_HIDDEN = 255 << TRC_INT8_HIDDEN_SHIFT,
    TRC_INT8_MAX_WEIGHT = 64 << TRC_INT8_WEIGHT_SHIFT /* two products then fit 16 bits */
};

#ifdef TRC_NEON
typedef struct {
    /* By input and then output, without their zero bits. */
    int16_t first[TRC_INT8_INPUTS][TRC_INT8_HIDDEN], second[TRC_INT8_HIDDEN][TRC_INT8_OUTPUTS];
    int inputs, hidden;
} trc_int8_weights;
#else
typedef struct {
    /* Each output's two weights for a pair of inputs, as bytes. */
    _Alignas(32) uint16_t first[TRC_INT8_INPUTS / 2][TRC_INT8_HIDDEN];
    uint16_t second[TRC_INT8_HIDDEN / 2][TRC_INT8_OUTPUTS];
    uint16_t biases[TRC_INT8_HIDDEN]; /* undo the offset that makes inputs unsigned */
    /* The same with each entry doubled, because only 32 bits are broadcast for free. */
    uint32_t first_twice[TRC_INT8_INPUTS / 2][TRC_INT8_HIDDEN];
    uint32_t second_twice[TRC_INT8_HIDDEN / 2][TRC_INT8_OUTPUTS];
    uint32_t biases_twice[TRC_INT8_HIDDEN];
    int inputs, hidden;
} trc_int8_weights;
#endif

/* `weights` are laid out as a trc_perceptron's. */
void trc_int8_load_avx2(trc_int8_weights *packed, int inputs, int hidden, const int16_t *weights);

/* Inputs lie from -512 to 511. Writes the outputs of at least the lanes in the mask. */
void trc_int8_run_avx2(const trc_int8_weights *packed, const int16_t (*inputs)[TRC_LANES],
                       unsigned lanes, int16_t (*outputs)[TRC_LANES]);

#endif
