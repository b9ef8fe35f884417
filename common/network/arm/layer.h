/* One layer in NEON. A block of sums stays in registers, and zero pairs of inputs are skipped. */
#ifndef TRC_NETWORK_ARM_LAYER_H
#define TRC_NETWORK_ARM_LAYER_H

#include <arm_neon.h>

#include "common/network/kernels.h"

static inline int32x4_t trc_add_wrapping(int32x4_t a, int32x4_t b) {
    return vreinterpretq_s32_u32(vaddq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}

/* Computes 4 * groups outputs from `first` on, from the `count` pairs that are listed in `used`.
 * The products of even and odd inputs are summed apart, as their weights lie, and added last. */
static inline __attribute__((always_inline)) void
trc_run_block(const trc_layer *layer, const int16_t *input, const uint8_t *used, size_t count,
              size_t first, size_t groups, trc_layer_output to) {
    int32x4_t low[8], high[8];
#pragma GCC unroll 8
    for (size_t g = 0; g < groups; g++)
        low[g] = high[g] = vdupq_n_s32(0);
    const int16_t *weights = layer->weights + 2 * first;
    size_t stride = 2 * (size_t)layer->outputs;
    for (size_t n = 0; n < count; n++) {
        int16x8_t pair = vreinterpretq_s16_s32(vdupq_n_s32(trc_input_pair(input, used[n])));
        const int16_t *row = weights + used[n] * stride;
#pragma GCC unroll 8
        for (size_t g = 0; g < groups; g++) {
            int16x8_t four = vld1q_s16(row + 8 * g);
            low[g] = vmlal_s16(low[g], vget_low_s16(four), vget_low_s16(pair));
            high[g] = vmlal_high_s16(high[g], four, pair);
        }
    }
    int32x4_t shift = vdupq_n_s32(-layer->shift);
    const int32_t *biases = layer->biases + first;
#pragma GCC unroll 8
    for (size_t g = 0; g < groups; g++)
        low[g] = trc_add_wrapping(vpaddq_s32(low[g], high[g]), vld1q_s32(biases + 4 * g));
#pragma GCC unroll 8
    for (size_t g = 0; g < groups; g++)
        if (to.sums)
            vst1q_s32(to.sums + first + 4 * g, low[g]);
#pragma GCC unroll 4
    for (size_t g = 0; g < groups; g += 2) {
        int16x8_t narrow =
            vqmovn_high_s32(vqmovn_s32(vshlq_s32(low[g], shift)), vshlq_s32(low[g + 1], shift));
        vst1q_s16(to.output + first + 4 * g, vmaxq_s16(narrow, vdupq_n_s16(to.min)));
    }
}

static void trc_run_layer_neon(const trc_layer *layer, const int16_t *input,
                               const trc_layer_output *to) {
    uint8_t used[TRC_NETWORK_MAX_WIDTH / 2];
    size_t count = 0, first = 0, outputs = (size_t)layer->outputs;
    for (size_t pair = 0, pairs = (size_t)layer->inputs / 2; pair < pairs; pair++) {
        used[count] = (uint8_t)pair;
        count += trc_input_pair(input, pair) != 0;
    }
    for (; first + 32 <= outputs; first += 32)
        trc_run_block(layer, input, used, count, first, 8, *to);
    if (first < outputs)
        trc_run_block(layer, input, used, count, first, 4, *to);
}

#endif
