// The wavelet's limits, steps, flags and magnitudes ("Order").
#include "tests/plain/wavelet/parts.h"

integer limit(integer v) {
    return clamp(v, -shl(1, 24), shl(1, 24));
}

integer wavelet_step(const wavelet *w, integer k, integer norm) {
    return clamp(shr(w->step * 16 / norm, k), 2, shl(1, 24));
}

bool wavelet_flag(wavelet *w, model *state) {
    return adaptive(w->message, state, 30);
}

integer read_magnitude(wavelet *w, magnitude_model *m) {
    integer n = 0;
    while (n < 24 && wavelet_flag(w, &m->unary[min(n, 7)]))
        n++;
    return n < 2 ? n + 1 : shl(1, n - 1) + bits(w->message, n - 1) + 1;
}
