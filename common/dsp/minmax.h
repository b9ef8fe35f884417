/* Minimum, maximum and clamp in 32 bits, the width at which loops over samples vectorise. */
#ifndef TRC_DSP_MINMAX_H
#define TRC_DSP_MINMAX_H

#include <stdint.h>

static inline int32_t trc_min(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static inline int32_t trc_max(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static inline int32_t trc_clamp32(int32_t value, int32_t min, int32_t max) {
    return trc_min(trc_max(value, min), max);
}

/* Unlike fminf, this ignores NaN's rules, and so is one instruction. */
static inline float trc_minf(float a, float b) {
    return a < b ? a : b;
}

#endif
