/* The static rANS tables of the fast and joint methods: how often each token occurs in each
 * context. */
#ifndef TRC_EXACT_FREQUENCIES_H
#define TRC_EXACT_FREQUENCIES_H

#include "common/entropy/coder.h"

enum {
    TRC_TOKENS = 64,   /* a symbol is context * TRC_TOKENS + token */
    TRC_HISTOGRAMS = 4 /* for a writer, so that a run of one symbol does not wait on one counter */
};

typedef struct {
    uint32_t contexts; /* context 0 always has token 0, at no cost */
    uint32_t tokens;   /* at most TRC_TOKENS */
    uint32_t slots;    /* the sum of a context's frequencies: at least half the tokens' square */
} trc_alphabet;

/* A symbol's frequency in the high half, and its first slot in the low half. */
typedef uint32_t trc_slot_range;

/* Codes each symbol's count, quantised, and derives its range from what was coded. `counts` is NULL
 * when reading. A context that never occurs gives all its slots to token 0. */
void trc_code_frequencies(trc_coder *coder, const trc_alphabet *alphabet, const uint32_t *counts,
                          trc_slot_range *ranges);

#endif
