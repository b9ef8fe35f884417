/* The adaptive exp-Golomb code. */
#include "common/entropy/integers.h"

#include "common/bitstream/bits.h"

enum { MEMORY = 120 };

uint32_t trc_code_integer(trc_coder *coder, uint32_t value, trc_integer_model *model) {
    int length = trc_code_unary(coder, trc_bit_length(value), 32, model->longer, 32, MEMORY);
    if (length < 2)
        return (uint32_t)length;
    uint32_t head = 1;
    int left = length - 1;
    while (left > 0 && head < 4) {
        int bit = (int)(value >> --left & 1);
        bit = trc_code_adaptive(coder, bit, &model->leading[length][head - 1], MEMORY);
        head = head << 1 | (uint32_t)bit;
    }
    uint32_t mask = (UINT32_C(1) << left) - 1;
    return head << left | trc_code_uniform(coder, value & mask, mask);
}
