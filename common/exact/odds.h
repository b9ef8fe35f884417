/* The fast model's static odds: how often each token occurs in each context. */
#ifndef TRC_EXACT_ODDS_H
#define TRC_EXACT_ODDS_H

#include "common/entropy/coder.h"

enum {
    TRC_TOKENS = 64,
    TRC_CONTEXTS = 128, /* context 0 is for holes: always token 0, at no cost */
    TRC_ODDS_BITS = 12,
    TRC_ODDS_TOTAL = 1 << TRC_ODDS_BITS
};

/* The slots that a token owns in its context: how many in the high half, and the first in the low.
 */
typedef uint32_t trc_slots;

/* Codes the counts, roughly, and shares out each context's slots by what was coded. `counts` is
 * NULL when reading. A context that never occurs gives all its slots to token 0. */
void trc_odds_code(trc_coder *coder, const uint32_t *counts, trc_slots *slots);

#endif
