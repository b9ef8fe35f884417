/* The one helper of common/exact/lanes.h for which compilers do not find short NEON code. */
#ifndef TRC_EXACT_ARM_LANES_H
#define TRC_EXACT_ARM_LANES_H

#include <arm_neon.h>

static inline unsigned trc_mask_of(const int16_t *flags) {
    uint16x8_t low = vreinterpretq_u16_s16(vld1q_s16(flags)) & vld1q_u16(TRC_LANE_BITS);
    uint16x8_t high = vreinterpretq_u16_s16(vld1q_s16(flags + 8)) & vld1q_u16(TRC_LANE_BITS + 8);
    return vaddvq_u16(low | high);
}

#endif
