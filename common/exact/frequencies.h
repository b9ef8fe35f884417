/* The fast method's static rANS tables: how often each token occurs in each context. */
#ifndef TRC_EXACT_FREQUENCIES_H
#define TRC_EXACT_FREQUENCIES_H

#include "common/entropy/coder.h"

enum {
    TRC_TOKENS = 64,
    TRC_TOKEN_CONTEXTS = 128, /* context 0 is for holes: always token 0, at no cost */
    TRC_SYMBOLS = TRC_TOKEN_CONTEXTS * TRC_TOKENS, /* a symbol is context * TRC_TOKENS + token */
    TRC_SLOT_BITS = 12,
    TRC_SLOTS = 1 << TRC_SLOT_BITS /* the sum of a context's frequencies */
};

/* A symbol's frequency in the high half, and its first slot in the low half. */
typedef uint32_t trc_slot_range;

/* Codes each symbol's count, quantised, and derives its range from what was coded. `counts` is NULL
 * when reading. A context that never occurs gives all its slots to token 0. */
void trc_code_frequencies(trc_coder *coder, const uint32_t *counts, trc_slot_range *ranges);

#endif
