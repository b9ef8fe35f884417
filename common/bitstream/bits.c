/* Plain bit fields for packet headers. */
#include "common/bitstream/bits.h"

#include <math.h>
#include <string.h>

enum {
    MAX_DECIMALS = 22,     /* the last power of ten that a double holds exactly */
    MAX_DECIMAL_ZEROS = 18 /* the last that an int64_t holds */
};

bool trc_bits_flag(trc_bits *bits, bool value) {
    size_t byte = bits->position / 8;
    int shift = 7 - (int)(bits->position % 8);
    if (byte >= bits->size) {
        bits->failed = true;
        return false;
    }
    bits->position++;
    if (!trc_bits_writes(bits))
        return bits->in[byte] >> shift & 1;
    if (bits->out)
        bits->out[byte] |= (uint8_t)(value << shift);
    return value;
}

uint64_t trc_bits_field(trc_bits *bits, uint64_t value, int count) {
    uint64_t result = 0;
    while (count-- > 0)
        result = result << 1 | trc_bits_flag(bits, value >> count & 1);
    return result;
}

uint64_t trc_bits_golomb(trc_bits *bits, uint64_t value, int order, uint64_t max) {
    uint64_t base = 0;
    for (; base <= max && trc_bits_flag(bits, (value - base) >> order != 0); order++)
        base += UINT64_C(1) << order;
    value = base + trc_bits_field(bits, value - base, order);
    bits->failed |= value > max;
    return value > max ? 0 : value;
}

uint64_t trc_bits_unsigned(trc_bits *bits, uint64_t value) {
    int length = (int)trc_bits_golomb(bits, (uint64_t)trc_bit_length(value), 2, 64);
    return length ? UINT64_C(1) << (length - 1) | trc_bits_field(bits, value, length - 1) : 0;
}

int64_t trc_bits_signed(trc_bits *bits, int64_t value) {
    uint64_t sign = trc_bits_flag(bits, value < 0) ? UINT64_MAX : 0;
    uint64_t size = trc_bits_unsigned(bits, (uint64_t)value ^ sign);
    bits->failed |= size > INT64_MAX;
    return (int64_t)(size ^ sign);
}

int64_t trc_bits_round_number(trc_bits *bits, int64_t value) {
    uint64_t zeros = 0;
    for (; value && value % 10 == 0; value /= 10)
        zeros++;
    zeros = trc_bits_golomb(bits, zeros, 2, MAX_DECIMAL_ZEROS);
    value = trc_bits_signed(bits, value);
    while (zeros-- > 0)
        bits->failed |= __builtin_mul_overflow(value, 10, &value);
    return value;
}

const uint8_t *trc_bits_aligned_bytes(trc_bits *bits, const uint8_t *data, size_t size) {
    size_t start = trc_bits_bytes(bits);
    bits->failed |= size > bits->size - start;
    if (bits->failed)
        return NULL;
    bits->position = 8 * (start + size);
    if (bits->out)
        memcpy(bits->out + start, data, size);
    return trc_bits_writes(bits) ? data : bits->in + start;
}

static uint64_t pattern_of(double value) {
    uint64_t pattern;
    memcpy(&pattern, &value, sizeof pattern);
    return pattern;
}

static double power_of_ten(int exponent) {
    double power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

/* One division of two exact numbers, which IEEE 754 rounds the same way everywhere. */
static double decimal_value(int64_t digits, int decimals) {
    return (double)digits / power_of_ten(decimals);
}

/* Whether value is a decimal whose digits take less room than its bit pattern would. */
static bool find_decimal(double value, int64_t *digits, int *decimals) {
    for (*decimals = 0; *decimals <= MAX_DECIMALS; ++*decimals) {
        double scaled = value * power_of_ten(*decimals);
        if (!(fabs(scaled) < 0x1p46))
            return false;
        *digits = llround(scaled);
        if (pattern_of(decimal_value(*digits, *decimals)) == pattern_of(value))
            return true;
    }
    return false;
}

double trc_bits_double(trc_bits *bits, double value) {
    if (!trc_bits_flag(bits, pattern_of(value) != 0))
        return 0;
    int64_t digits = 0;
    int decimals = 0;
    if (trc_bits_flag(bits, trc_bits_writes(bits) && find_decimal(value, &digits, &decimals))) {
        decimals = (int)trc_bits_golomb(bits, (uint64_t)decimals, 0, MAX_DECIMALS);
        return decimal_value(trc_bits_signed(bits, digits), decimals);
    }
    uint64_t pattern = trc_bits_field(bits, pattern_of(value), 64);
    memcpy(&value, &pattern, sizeof value);
    return value;
}
