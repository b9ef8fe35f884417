/* Plain bit fields for packet headers. One object writes or reads, as trc_coder does:
 * `value = trc_bits_x(bits, value)` stores the value when writing and ignores it when reading. */
#ifndef TRC_BITS_H
#define TRC_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *out;      /* zeroed bytes to write to, or NULL when reading */
    const uint8_t *in; /* when reading */
    size_t size;       /* of either, in bytes */
    size_t position;   /* in bits */
    bool failed;       /* the bytes ran out, or a field held an impossible value */
    bool counts;       /* a writer that only moves its position */
} trc_bits;

static inline trc_bits trc_bits_counter(void) {
    return (trc_bits){.size = SIZE_MAX, .counts = true};
}

static inline bool trc_bits_writes(const trc_bits *bits) {
    return bits->out || bits->counts;
}

/* The low `count` bits of value, up to 64, high bit first. */
uint64_t trc_bits_field(trc_bits *bits, uint64_t value, int count);
bool trc_bits_flag(trc_bits *bits, bool value);

/* Exp-Golomb of the given order, for values up to `max`, which is under 2^62. A reader fails on a
 * larger one and returns 0. */
uint64_t trc_bits_golomb(trc_bits *bits, uint64_t value, int order, uint64_t max);

/* Any value, as its length and then its bits: shorter than Exp-Golomb for large ones. */
uint64_t trc_bits_unsigned(trc_bits *bits, uint64_t value);
int64_t trc_bits_signed(trc_bits *bits, int64_t value);

/* Any value, short when it ends in decimal zeros. */
int64_t trc_bits_round_number(trc_bits *bits, int64_t value);

/* Any double, bit for bit. Zero takes one bit, and a short decimal such as 0.001 two bytes. */
double trc_bits_double(trc_bits *bits, double value);

/* Pads to a byte, then writes `data`, or returns where that many bytes lie. */
const uint8_t *trc_bits_aligned_bytes(trc_bits *bits, const uint8_t *data, size_t size);

static inline size_t trc_bits_bytes(const trc_bits *bits) {
    return (bits->position + 7) / 8;
}

/* How many bits a value needs: 0 for 0. */
static inline int trc_bit_length(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* About 256 log2(value), for a positive value: exact at powers of two, and straight between. */
static inline int trc_log2(uint64_t value) {
    int whole = 63 - __builtin_clzll(value);
    return whole * 256 + (int)(value << (63 - whole) >> 55 & 255);
}

#endif
