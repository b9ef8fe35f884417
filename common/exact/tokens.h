/* How the fast and joint methods split a folded error into a token and raw bits. */
#ifndef TRC_EXACT_TOKENS_H
#define TRC_EXACT_TOKENS_H

#include "common/buffer.h"

enum {
    TRC_DIRECT_TOKENS = 16, /* a folded error under this is its own token */
    TRC_FINE_OCTAVES = 20   /* the octaves above those that get two tokens; the rest get one */
};

/* The position in raw bits that are being written or read. */
typedef struct {
    uint64_t pending; /* lowest first */
    int count;
    trc_buffer *out; /* NULL when reading */
    const uint8_t *next, *end;
} trc_raw_bits;

static inline void trc_put_raw_bits(trc_raw_bits *bits, uint32_t value, int count) {
    bits->pending |= (uint64_t)(value & ((UINT32_C(1) << count) - 1)) << bits->count;
    for (bits->count += count; bits->count >= 8; bits->count -= 8, bits->pending >>= 8)
        trc_buffer_put(bits->out, (uint8_t)bits->pending);
}

static inline uint32_t trc_get_raw_bits(trc_raw_bits *bits, int count) {
    for (; bits->count < count; bits->count += 8)
        if (bits->next < bits->end)
            bits->pending |= (uint64_t)*bits->next++ << bits->count;
    uint32_t value = (uint32_t)bits->pending & ((UINT32_C(1) << count) - 1);
    bits->pending >>= count;
    bits->count -= count;
    return value;
}

/* Writes a large error's raw bits, and returns its token. */
static inline uint32_t trc_write_large(trc_raw_bits *bits, uint32_t folded) {
    int octave = 27 - __builtin_clz(folded), fine = octave < TRC_FINE_OCTAVES;
    int count = octave + 4 - fine;
    trc_put_raw_bits(bits, folded, count);
    return TRC_DIRECT_TOKENS + (uint32_t)octave +
           (fine ? (uint32_t)octave + (folded >> count & 1) : TRC_FINE_OCTAVES);
}

static inline void trc_flush_raw_bits(trc_raw_bits *bits) {
    if (bits->count)
        trc_buffer_put(bits->out, (uint8_t)bits->pending);
}

static inline int trc_raw_bits_of(uint32_t token) {
    int index = (int)token - TRC_DIRECT_TOKENS;
    return index < 2 * TRC_FINE_OCTAVES ? index / 2 + 3 : index - TRC_FINE_OCTAVES + 4;
}

static inline uint32_t trc_read_large(trc_raw_bits *bits, uint32_t token) {
    int fine = token < TRC_DIRECT_TOKENS + 2 * TRC_FINE_OCTAVES, count = trc_raw_bits_of(token);
    return (fine ? 2 + (token & 1) : 1) << count | trc_get_raw_bits(bits, count);
}

#endif
