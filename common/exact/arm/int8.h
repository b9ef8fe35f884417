/* The forward pass of an 8-bit perceptron in NEON. Its sums wrap at 16 bits, so one multiply-add
 * serves eight lanes. */
#ifndef TRC_EXACT_ARM_INT8_H
#define TRC_EXACT_ARM_INT8_H

#include <arm_neon.h>

#include "common/exact/learner.h"

enum { TRC_NEON_LANES = 8, TRC_NEON_BLOCK = 16 /* outputs summed together */ };

TRC_INLINE void trc_int8_load_neon(trc_int8_weights *packed, int inputs, int hidden,
                                   const int16_t *weights) {
    packed->inputs = inputs;
    packed->hidden = hidden;
    for (int in = 0; in < inputs; in += 2)
        for (int n = 0; n < hidden; n++, weights += 2)
            for (int j = 0; j < 2; j++)
                packed->first[in + j][n] = (int16_t)(weights[j] >> TRC_INT8_WEIGHT_SHIFT);
    for (int in = 0; in < hidden; in += 2)
        for (int n = 0; n < TRC_INT8_OUTPUTS; n++, weights += 2)
            for (int j = 0; j < 2; j++)
                packed->second[in + j][n] = (int16_t)(weights[j] >> TRC_INT8_WEIGHT_SHIFT);
}

/* A block of sums, whose weights are `stride` apart from one input to the next. */
TRC_INLINE void trc_sum_block(const int16x8_t *inputs, int count, const int16_t *weights,
                              int stride, int16x8_t *sums) {
    TRC_UNROLLED
    for (int n = 0; n < TRC_NEON_BLOCK; n++)
        sums[n] = vdupq_n_s16(0);
    for (int in = 0; in < count; in++, weights += stride) {
        TRC_UNROLLED
        for (int n = 0; n < TRC_NEON_BLOCK; n += 8) {
            int16x8_t eight = vld1q_s16(weights + n);
/* The lane must be a literal. */
#define ADD(k) sums[n + (k)] = vmlaq_laneq_s16(sums[n + (k)], inputs[in], eight, k)
            ADD(0), ADD(1), ADD(2), ADD(3), ADD(4), ADD(5), ADD(6), ADD(7);
#undef ADD
        }
    }
}

TRC_INLINE void trc_int8_run_neon(const trc_int8_weights *packed,
                                  const int16_t (*inputs)[TRC_LANES], unsigned lanes,
                                  int16_t (*outputs)[TRC_LANES]) {
    for (int lane = 0; lane < TRC_LANES; lane += TRC_NEON_LANES) {
        if (!(uint8_t)(lanes >> lane))
            continue;
        int16x8_t narrow[TRC_INT8_INPUTS], hidden[TRC_INT8_HIDDEN], sums[TRC_NEON_BLOCK];
        for (int in = 0; in < packed->inputs; in++)
            narrow[in] = vshrq_n_s16(vld1q_s16(inputs[in] + lane), TRC_INT8_INPUT_SHIFT);
        for (int first = 0; first < packed->hidden; first += TRC_NEON_BLOCK) {
            trc_sum_block(narrow, packed->inputs, (const int16_t *)packed->first + first,
                          TRC_INT8_HIDDEN, sums);
            TRC_UNROLLED
            for (int n = 0; n < TRC_NEON_BLOCK; n++)
                hidden[first + n] =
                    vreinterpretq_s16_u16(vmovl_u8(vqshrun_n_s16(sums[n], TRC_INT8_FIRST_SHIFT)));
        }
        trc_sum_block(hidden, packed->hidden, (const int16_t *)packed->second, TRC_INT8_OUTPUTS,
                      sums);
        TRC_UNROLLED
        for (int n = 0; n < TRC_INT8_OUTPUTS; n++) {
            int16x8_t raised =
                vmaxq_s16(vshrq_n_s16(sums[n], TRC_INT8_SECOND_SHIFT), vdupq_n_s16(-TRC_MAX_LOGIT));
            vst1q_s16(outputs[n] + lane, vminq_s16(raised, vdupq_n_s16(TRC_MAX_LOGIT)));
        }
    }
}

#endif
