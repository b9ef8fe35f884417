// The fast method: a token for each lane, under rANS with static frequencies.
#include "tests/plain/exact/tokens.h"
#include "tests/plain/exact/wavefront.h"

static void centre_on_initial(lane *l) {
    l->centre = l->fitted = l->initial;
    l->fraction = 0;
    for (int k = 0; k < 3; k++)
        l->fraction += 40 * lim(extrapolated_tap(l, k, l->initial), 1);
}

static integer context_of(const lane *l) {
    if (!l->valid)
        return 0;
    if (l->at[W].age + l->at[N].age > 1)
        return 105 + min(max(l->log_spread - 48, 0) >> 4, 22);
    if (l->log_spread >= 96)
        return 65 + min((l->log_spread - 96) >> 3, 39);
    integer context = 1, fraction = absolute(l->fraction);
    for (int k = W; k <= NE; k++)
        context += l->at[k].rank == l->centre;
    return context + 4 * ((fraction > 12) + (fraction > 48) + (fraction > 88)) +
           16 * ((l->log_spread > 24) + (l->log_spread > 64) + (l->log_spread > 82));
}

static integer read_token(token_reader *fast, int i, integer context) {
    integer token = take_token(fast, i, context), *state = &fast->state[i];
    if (*state < 65536 && fast->rest.size >= 2) {
        *state = *state << 16 | fast->rest.data[1] << 8 | fast->rest.data[0];
        fast->rest = (bytes){fast->rest.data + 2, fast->rest.size - 2};
    }
    return token;
}

void decode_fast_ranks(exact_part *part, bytes body) {
    token_reader *fast = new_token_reader(&part->message, body, (alphabet){128, 64, 4096}, LANES);
    regression *fit = new_regression((regression_shape){10, 3, 6});
    bool regresses = part->training > 0;
    wavefront *front = new_wavefront(part);
    while (next_step(front)) {
        for (int i = 0; i < LANES; i++) {
            lane *l = &front->lanes[i];
            find_initial(l);
            if (regresses) {
                find_terms(l);
                find_centre(l, fit);
            } else {
                centre_on_initial(l);
            }
            integer token = read_token(fast, i, context_of(l));
            integer d = unfold(folded_value(fast, token));
            l->rank = s32(l->fraction < 0 ? l->centre - d : l->centre + d);
        }
        if (regresses && front->t % 16 == 0)
            update_regression(fit, front->lanes);
        finish_step(front);
    }
}
