// The modes of a mask or a map, and the two functions that they share.
#ifndef PLAIN_CONTOURS_MODES_H
#define PLAIN_CONTOURS_MODES_H

#include "tests/plain/arithmetic.h"
#include "tests/plain/contours/corners.h"

void read_mask_by_rows(message *m, plane *frame, const plane *predicted, bool mixed);
void read_chain_code(message *m, corners *c);
void read_traced_cracks(message *m, corners *c);

static inline integer hash(integer v, integer n) {
    return shr(v * 0x9E3779B1 % shl(1, 32), 32 - n);
}

// About 32 log2(v + 1).
static inline integer lg(integer v) {
    integer o = bitlength(v + 1) - 1;
    return 32 * (o - 1) + shr(shl(v + 1, 5), o);
}

#endif
