/* Finds the next marked byte of a mostly unmarked array, eight bytes at a time. */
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

#endif
