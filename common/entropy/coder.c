/* The binary arithmetic coder: renormalisation, termination and the codes of whole numbers. */
#include "common/bitstream/bits.h"
#include "common/entropy/integers.h"

enum { WINDOW_BYTES = 6, WINDOW_BITS = 8 * WINDOW_BYTES };
#define WINDOW (UINT64_C(1) << WINDOW_BITS)

static uint8_t next_byte(trc_coder *coder) {
    if (coder->next != coder->end)
        return *coder->next++;
    coder->padded_size++;
    return 0;
}

/* Writes the window's top byte, after passing any carry into the bytes before it. */
static void put_byte(trc_coder *coder) {
    trc_buffer *out = coder->out;
    if (coder->value >= WINDOW)
        for (size_t i = out->size; i > coder->start && ++out->data[i - 1] == 0; i--)
            continue;
    trc_buffer_put(out, (uint8_t)(coder->value >> (WINDOW_BITS - 8)));
    coder->value = (coder->value << 8) & (WINDOW - 1);
}

trc_coder trc_coder_writer(trc_buffer *out) {
    return (trc_coder){.range = WINDOW, .out = out, .start = out->size};
}

trc_coder trc_coder_reader(const uint8_t *data, size_t size) {
    trc_coder coder = {
        .range = WINDOW, .next = data, .end = size ? data + size : data, .padded_size = size};
    for (int i = 0; i < WINDOW_BYTES; i++)
        coder.value = coder.value << 8 | next_byte(&coder);
    return coder;
}

void trc_coder_shift(trc_coder *coder) {
    for (; coder->range <= TRC_RANGE_FLOOR; coder->range <<= 8) {
        if (coder->out)
            put_byte(coder);
        else
            coder->value = coder->value << 8 | next_byte(coder);
    }
}

void trc_coder_finish(trc_coder *coder) {
    trc_buffer *out = coder->out;
    if (!out)
        return;
    /* The range spans a multiple of one top byte, and may span a multiple of the whole window. */
    uint64_t whole = (coder->value + WINDOW - 1) & ~(WINDOW - 1);
    coder->value = whole - coder->value < coder->range ? whole : coder->value + (WINDOW >> 8) - 1;
    put_byte(coder);
    while (out->size > coder->start && out->data[out->size - 1] == 0)
        out->size--;
}

uint32_t trc_code_bits(trc_coder *coder, uint32_t value, int count) {
    uint32_t result = 0;
    while (count-- > 0) {
        int bit = trc_code_bit(coder, (int)(value >> count & 1), TRC_PROBABILITY_ONE / 2);
        result = result << 1 | (uint32_t)bit;
    }
    return result;
}

uint32_t trc_code_golomb(trc_coder *coder, uint32_t value, int order) {
    uint32_t base = 0;
    for (; order < 31 && trc_code_bits(coder, (value - base) >> order != 0, 1); order++)
        base += UINT32_C(1) << order;
    return (base + trc_code_bits(coder, value - base, order)) & INT32_MAX;
}

uint32_t trc_code_integer(trc_coder *coder, uint32_t value, trc_integer_model *model) {
    enum { MEMORY = 120 };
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
