/* Scans of arrays in which little changes, eight bytes at a time. */
#ifndef TRC_DSP_SCAN_H
#define TRC_DSP_SCAN_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The first index from `from` up to `end` whose byte has a bit of `mask` set, or `end` if there is
 * none. `from` must not exceed `end`. Nothing outside that range is read. */
static inline ptrdiff_t trc_scan(const uint8_t *bytes, ptrdiff_t from, ptrdiff_t end,
                                 uint8_t mask) {
    for (uint64_t word; from + 8 <= end; from += 8) {
        memcpy(&word, bytes + from, sizeof word);
        word &= mask * UINT64_C(0x0101010101010101);
        if (word)
            return from + __builtin_ctzll(le64toh(word)) / 8;
    }
    while (from < end && !(bytes[from] & mask))
        from++;
    return from;
}

/* The first index from `from` up to `end` whose label is not `label`, or `end`; as above. */
static inline ptrdiff_t trc_run_end(const int16_t *labels, ptrdiff_t from, ptrdiff_t end,
                                    int16_t label) {
    for (uint64_t word; from + 4 <= end; from += 4) {
        memcpy(&word, labels + from, sizeof word);
        word ^= (uint16_t)label * UINT64_C(0x0001000100010001);
        if (word)
            return from + __builtin_ctzll(le64toh(word)) / 16;
    }
    while (from < end && labels[from] == label)
        from++;
    return from;
}

#endif
