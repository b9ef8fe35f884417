/* The wavelet's adaptive odds, and its code for a quantiser index. */
#ifndef TRC_WAVELET_COUNTS_H
#define TRC_WAVELET_COUNTS_H

#include <stdlib.h>

#include "common/bitstream/bits.h"
#include "common/entropy/coder.h"

enum {
    TRC_INDEX_LENGTHS = 24,
    TRC_LARGEST_SIZE = 1 << TRC_INDEX_LENGTHS,
    TRC_COUNTED_LENGTHS = 8,
    TRC_COUNT_MEMORY = 30
};

typedef struct {
    trc_bit_model longer[TRC_COUNTED_LENGTHS];
} trc_size_model;

static inline int trc_code_counted(trc_coder *coder, int bit, trc_bit_model *model) {
    return trc_code_adaptive(coder, bit, model, TRC_COUNT_MEMORY);
}

/* A size from 1: the length of size - 1 in unary, then its bits below the top one. */
static inline int32_t trc_code_size(trc_coder *coder, int32_t size, trc_size_model *model) {
    uint32_t rest = (uint32_t)size - 1;
    int length = 0;
    while (length < TRC_INDEX_LENGTHS &&
           trc_code_counted(
               coder, rest >> length != 0,
               &model->longer[length < TRC_COUNTED_LENGTHS ? length : TRC_COUNTED_LENGTHS - 1]))
        length++;
    if (length < 2)
        return length + 1;
    return (1 << (length - 1)) + (int32_t)trc_code_bits(coder, rest, length - 1) + 1;
}

#endif
