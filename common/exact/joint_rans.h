/* One step of the joint method's rANS coder, in each direction. A mask has bit i for lane i. */
#ifndef TRC_EXACT_JOINT_RANS_H
#define TRC_EXACT_JOINT_RANS_H

#include "common/exact/joint.h"

TRC_INLINE uint64_t trc_joint_mask_of(const int16_t *flags) {
    uint64_t mask = 0;
    TRC_UNROLLED
    for (int i = 0; i < TRC_JOINT_LANES; i += TRC_LANES)
        mask |= (uint64_t)trc_mask_of(flags + i) << i;
    return mask;
}

/* Finds the lanes' ranges, and returns the mask of those that are escaped. */
TRC_INLINE uint64_t trc_find_ranges(const trc_joint *joint, const uint16_t *symbols,
                                    trc_slot_range *ranges) {
    trc_slot_range all = 0;
    TRC_EACH_JOINT_LANE(i)
    all |= ranges[i] = joint->ranges[symbols[i]];
    if (!(all & TRC_ESCAPED))
        return 0;
    int16_t escaped[TRC_JOINT_LANES];
    TRC_EACH_JOINT_LANE(i)
    escaped[i] = ranges[i] & TRC_ESCAPED ? -1 : 0;
    return trc_joint_mask_of(escaped);
}

/* Encodes a token in each lane. Returns the mask of the lanes that must write their word. */
TRC_INLINE uint64_t trc_encode_tokens(uint32_t *states, const trc_slot_range *ranges,
                                      uint16_t *words) {
    int16_t writes[TRC_JOINT_LANES];
    TRC_EACH_JOINT_LANE(i) {
        int32_t frequency = (int32_t)(ranges[i] >> 16), state = (int32_t)states[i];
        bool full = state >> (31 - TRC_JOINT_SLOT_BITS) >= frequency;
        words[i] = (uint16_t)state;
        writes[i] = full ? -1 : 0;
        state = full ? state >> 16 : state;
        /* The quotient is under 2^21, so in single precision it is off by under a half. This
         * rounds it to the true one or the next. */
        int32_t quotient = (int32_t)((float)state / (float)frequency + 0.5F);
        int32_t rest = trc_sub(state, trc_mul(quotient, frequency));
        states[i] = ((uint32_t)quotient << TRC_JOINT_SLOT_BITS) + (ranges[i] % TRC_ESCAPED) +
                    (uint32_t)(rest < 0 ? rest + frequency - TRC_JOINT_SLOTS : rest);
    }
    return trc_joint_mask_of(writes);
}

/* Writes the words of a mask's lanes so that they end at `end`, and returns where they begin. */
TRC_INLINE uint8_t *trc_put_words(uint64_t mask, const uint16_t *words, uint8_t *end) {
    uint8_t *first = end - 2 * (ptrdiff_t)__builtin_popcountll(mask), *next = first;
    TRC_EACH_OF(i, mask) {
        *next++ = (uint8_t)words[i];
        *next++ = (uint8_t)(words[i] >> 8);
    }
    return first;
}

#ifdef TRC_AVX2
#include "common/exact/x86/joint_rans.h"
#else
/* Decodes a token in each lane, and returns where the next word is. */
TRC_INLINE const uint8_t *trc_decode_tokens(const uint32_t *entries, uint32_t *states,
                                            const int16_t *contexts, const uint8_t *next,
                                            int16_t *tokens) {
    uint32_t found[TRC_JOINT_LANES];
    int16_t reads[TRC_JOINT_LANES];
    TRC_EACH_JOINT_LANE(i)
    found[i] = (uint32_t)contexts[i] * TRC_JOINT_SLOTS + states[i] % TRC_JOINT_SLOTS;
    TRC_THROUGH_MEMORY(found);
    TRC_UNROLLED
    for (int i = 0; i < TRC_JOINT_LANES; i++)
        found[i] = entries[found[i]];
    TRC_THROUGH_MEMORY(found);
    TRC_EACH_JOINT_LANE(i) {
        states[i] = (found[i] >> TRC_ENTRY_FREQUENCY) * (states[i] >> TRC_JOINT_SLOT_BITS) +
                    (found[i] >> TRC_ENTRY_OFFSET) % TRC_JOINT_SLOTS;
        tokens[i] = (uint8_t)found[i];
        reads[i] = (int32_t)states[i] < TRC_JOINT_FLOOR ? -1 : 0;
    }
    TRC_EACH_OF(i, trc_joint_mask_of(reads)) {
        states[i] = states[i] << 16 | next[0] | (uint32_t)next[1] << 8;
        next += 2;
    }
    return next;
}
#endif

#endif
