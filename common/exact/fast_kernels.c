/* The fast method's contexts, tokens and rANS coding. */
#include <math.h>

#include "common/entropy/integers.h"
#include "common/entropy/meter.h"
#include "common/exact/fast.h"

enum {
    TAPS = 10,
    STATE_FLOOR = 1 << 16,
    UPDATE_PERIOD = 16 /* steps to each one that updates the regression */
};

/* Where the spread is small, the neighbours' pattern matters too. Elsewhere only the spread does.
 */
TRC_INLINE void find_contexts(const trc_step *step, const trc_step_estimate *p, int32_t *contexts,
                              int32_t *flips) {
    TRC_EACH_LANE(i) {
        int32_t centre = p->centre[i], log_spread = p->log_spread[i];
        int32_t equal = (TRC_TAP(step, rank, i, TRC_W) == centre) +
                        (TRC_TAP(step, rank, i, TRC_N) == centre) +
                        (TRC_TAP(step, rank, i, TRC_NE) == centre);
        int32_t fraction = __builtin_abs(p->fraction[i]);
        int32_t smooth = 1 + equal + 4 * ((fraction > 12) + (fraction > 48) + (fraction > 88)) +
                         16 * ((log_spread > 24) + (log_spread > 64) + (log_spread > 82));
        int32_t noisy = 65 + trc_min((log_spread - 96) >> 3, 39);
        int32_t beside_hole = 105 + trc_min(trc_max(log_spread - 48, 0) >> 4, 22);
        int32_t context = log_spread < 96 ? smooth : noisy;
        int32_t ages = TRC_TAP(step, age, i, TRC_W) + TRC_TAP(step, age, i, TRC_N);
        context = ages > 1 ? beside_hole : context;
        contexts[i] = TRC_HERE(step, age, i) ? 0 : context;
        flips[i] = p->fraction[i] >> 31;
    }
}

TRC_INLINE unsigned large_lanes(const uint32_t *values) {
    unsigned lanes = 0;
    TRC_EACH_LANE(i)
        lanes |= (unsigned)(values[i] >= TRC_DIRECT_TOKENS) << i;
    return lanes;
}

TRC_INLINE void write_errors(trc_fast *fast, trc_fast_body *body, const int32_t *contexts,
                             uint32_t *folded) {
    TRC_EACH_OF(i, large_lanes(folded))
        folded[i] = trc_write_large(&body->bits, folded[i]);
    uint16_t symbols[TRC_LANES];
    TRC_EACH_LANE(i)
        symbols[i] = (uint16_t)((uint32_t)contexts[i] * TRC_TOKENS + folded[i]);
    memcpy(fast->symbols.data + fast->symbols.size, symbols, sizeof symbols);
    fast->symbols.size += sizeof symbols;
    TRC_UNROLLED
    for (int i = 0; i < TRC_LANES; i++)
        fast->counts[i % TRC_HISTOGRAMS][symbols[i]]++;
}

TRC_INLINE void read_errors(trc_fast *fast, trc_fast_body *body, const int32_t *contexts,
                            uint32_t *folded) {
    uint32_t *states = fast->states, low = 0, all = 0;
    TRC_UNROLLED
    for (int i = 0; i < TRC_LANES; i++) {
        uint32_t slot = states[i] % TRC_SLOTS;
        uint32_t token = fast->tokens[(uint32_t)contexts[i] * TRC_SLOTS + slot];
        trc_slot_range range = fast->ranges[(uint32_t)contexts[i] * TRC_TOKENS + token];
        states[i] = (range >> 16) * (states[i] >> TRC_SLOT_BITS) + slot - (range & 0xffff);
        low |= (uint32_t)(states[i] < STATE_FLOOR) << i;
        all |= folded[i] = token;
    }
    for (; low && body->words_end - body->next_word >= 2; low &= low - 1, body->next_word += 2) {
        uint32_t *state = states + __builtin_ctz(low);
        *state = *state << 16 | body->next_word[0] | (uint32_t)body->next_word[1] << 8;
    }
    TRC_EACH_OF(i, all < TRC_DIRECT_TOKENS ? 0 : large_lanes(folded))
        folded[i] = trc_read_large(&body->bits, folded[i]);
}

/* Charges each lane of step t for the token and the raw bits that it is about to read. */
static void charge_step(const trc_fast *fast, const trc_meter *meter, const int32_t *contexts,
                        int t, int top) {
    for (int i = 0; i < TRC_LANES; i++) {
        uint32_t context = (uint32_t)contexts[i];
        uint32_t token = fast->tokens[context * TRC_SLOTS + fast->states[i] % TRC_SLOTS];
        double bits = TRC_SLOT_BITS - log2(fast->ranges[context * TRC_TOKENS + token] >> 16);
        trc_meter_add(meter, t - TRC_SKEW * i, top + i, 1, 1,
                      bits + (token < TRC_DIRECT_TOKENS ? 0 : trc_raw_bits_of(token)));
    }
}

/* Without a regression, the fraction says on which side of the centre three neighbours lie. */
TRC_INLINE void centre_on_initial(const trc_step *step, trc_step_estimate *p) {
    TRC_EACH_LANE(i) {
        int32_t signs = 0;
        TRC_UNROLLED
        for (int tap = 0; tap < 3; tap++)
            signs += trc_clamp_abs(trc_extrapolate(step, p, i, tap, p->initial[i]), 1);
        p->centre[i] = p->initial[i];
        p->fraction[i] = 40 * signs;
    }
}

TRC_INLINE void code_stripe(trc_fast *fast, const bool regresses, const trc_wavefront *front,
                            trc_fast_body *body) {
    trc_step_estimate *p = &fast->predictor;
    for (int t = TRC_FIRST_STEP; t < front->end; t++) {
        trc_step *step = front->steps + t;
        int32_t contexts[TRC_LANES], flips[TRC_LANES];
        uint32_t folded[TRC_LANES];
        trc_wavefront_advance(front, t);
        trc_predict_initial(step, p);
        if (regresses) {
            trc_find_buckets(step, p);
            trc_find_terms(step, p, TAPS);
            trc_find_centres(p, &fast->regression, TAPS);
        } else {
            centre_on_initial(step, p);
        }
        find_contexts(step, p, contexts, flips);
        if (front->writing) {
            TRC_EACH_LANE(i) {
                int32_t error = trc_sub(TRC_HERE(step, rank, i), p->centre[i]);
                folded[i] = trc_fold(trc_negate_if(error, flips[i])) & (0U - (contexts[i] != 0));
            }
            write_errors(fast, body, contexts, folded);
        } else {
            if (__builtin_expect(body->meter != NULL, 0))
                charge_step(fast, body->meter, contexts, t, front->top);
            read_errors(fast, body, contexts, folded);
            TRC_EACH_LANE(i)
                TRC_HERE(step, rank, i) =
                    trc_add(p->centre[i], trc_negate_if(trc_unfold(folded[i]), flips[i]));
        }
        if (regresses && t % UPDATE_PERIOD == 0)
            trc_update_regression(step, p, &fast->regression, TAPS);
        if (regresses)
            trc_update_scores(step, p);
        trc_finish_step(step, p);
    }
}

static void scan(trc_fast *fast, bool regresses, trc_wavefront *front, trc_fast_body *body) {
    trc_regression_start(&fast->regression, TAPS, 3, 6);
    for (int top = 0; top < front->ranks.height; top += TRC_LANES) {
        trc_start_stripe(front, top);
        if (regresses)
            code_stripe(fast, true, front, body);
        else
            code_stripe(fast, false, front, body);
    }
}

/* Encodes one step. Returns which lanes, last first, must write the low half of their old state. */
TRC_INLINE unsigned encode_step(uint32_t *states, const trc_slot_range *ranges, uint32_t *old) {
    unsigned writes = 0;
    TRC_EACH_LANE(i) {
        uint32_t frequency = ranges[i] >> 16, state = old[i] = states[i];
        uint32_t full = state >> (32 - TRC_SLOT_BITS) >= frequency;
        writes |= full << (TRC_LANES - 1 - i);
        state >>= 16 * full;
        /* This quotient is exact and, unlike integer division, it has vector instructions. */
        double middle = (int32_t)(state ^ 0x80000000) + 2147483648.5;
        uint32_t quotient = (uint32_t)(int32_t)(middle * (1.0 / (int32_t)frequency));
        states[i] = state + quotient * (TRC_SLOTS - frequency) + (ranges[i] & 0xffff);
    }
    return writes;
}

/* rANS encodes backwards. A symbol gives at most one word, so no word overtakes the symbols. */
static size_t write_words(trc_fast *fast) {
    enum { RUN = TRC_RANS_RUN };
    uint8_t *data = fast->symbols.data;
    size_t first = fast->symbols.size;
    uint32_t states[TRC_LANES], old[RUN];
    TRC_EACH_LANE(i)
        states[i] = STATE_FLOOR;
    for (size_t at = first; at > 0; at -= RUN * sizeof(uint16_t)) {
        uint16_t symbols[RUN];
        trc_slot_range ranges[RUN];
        memcpy(symbols, data + at - sizeof symbols, sizeof symbols);
        TRC_UNROLLED
        for (int n = 0; n < RUN; n++)
            ranges[n] = fast->ranges[symbols[n]];
        uint64_t writes = 0;
        for (ptrdiff_t n = RUN - TRC_LANES; n >= 0; n -= TRC_LANES)
            writes |= (uint64_t)encode_step(states, ranges + n, old + n) << (RUN - TRC_LANES - n);
        for (; writes; writes &= writes - 1) {
            uint32_t state = old[RUN - 1 - __builtin_ctzll(writes)];
            data[--first] = (uint8_t)(state >> 8);
            data[--first] = (uint8_t)state;
        }
    }
    memcpy(fast->states, states, sizeof states);
    return first;
}

const trc_fast_kernels TRC_KERNEL(trc_fast_kernels) = {scan, write_words};
