// The wavelet's limits, steps, flags and sizes ("Order").
#include "tests/plain/wavelet/parts.h"

integer limit(integer v) {
    return clamp(v, -shl(1, 24), shl(1, 24));
}

integer quick_step(const quick *q, integer k, integer norm) {
    return clamp(shr(q->step * 16 / norm, k), 2, shl(1, 24));
}

bool quick_flag(quick *q, model *state) {
    return adaptive(q->message, state, 30);
}

integer quick_size(quick *q, size_model *m) {
    integer n = 0;
    while (n < 24 && quick_flag(q, &m->unary[min(n, 7)]))
        n++;
    return n < 2 ? n + 1 : shl(1, n - 1) + bits(q->message, n - 1) + 1;
}
