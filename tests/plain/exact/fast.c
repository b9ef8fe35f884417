// The fast method: a token for each lane, under rANS with static frequencies.
#include "tests/plain/exact/wavefront.h"

enum { CONTEXTS = 128, TOKENS = 64 };

typedef struct {
    bytes raw, words;
    integer bits_read;
    integer size[CONTEXTS][TOKENS];
    integer state[LANES];
} fast_method;

static void find_sizes(const integer root[TOKENS], integer size[TOKENS]) {
    integer total = 0, sum = 0, greatest = 0;
    for (int token = 0; token < TOKENS; token++)
        total += root[token] * root[token];
    for (int token = 0; token < TOKENS; token++) {
        size[token] = root[token] > 0 ? max(root[token] * root[token] * 4096 / total, 1) : 0;
        sum += size[token];
        if (root[token] > root[greatest])
            greatest = token;
    }
    size[greatest] += 4096 - sum;
}

static void read_frequencies(fast_method *fast, message *m) {
    number_model lengths[2] = {0}, root_models[10] = {0};
    integer used = 0;
    for (int context = 0; context < CONTEXTS; context++) {
        integer root[TOKENS] = {0}, before = 9;
        if (context > 0)
            used = read_number(m, &lengths[used != 0]);
        for (integer token = 0; token < min(used, TOKENS); token++) {
            root[token] = read_number(m, &root_models[before]) & 255;
            before = floor_log2(root[token] + 1);
        }
        find_sizes(root, fast->size[context]);
    }
}

static fast_method *read_fast_method(message *m, bytes body) {
    fast_method *fast = ALLOCATE(fast_method, 1);
    number_model sizes = {0}, states = {0};
    integer raw_size = read_number(m, &sizes);
    require(raw_size <= body.size, "the raw bits do not fit the body");
    fast->raw = (bytes){body.data, raw_size};
    fast->words = (bytes){body.data + raw_size, body.size - raw_size};
    read_frequencies(fast, m);
    for (int i = 0; i < LANES; i++)
        fast->state[i] = read_number(m, &states);
    return fast;
}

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

static integer read_token(fast_method *fast, integer *state, integer context) {
    const integer *size = fast->size[context];
    integer slot = *state & 4095, token = 0, start = 0;
    while (slot >= start + size[token])
        start += size[token++];
    *state = size[token] * (*state >> 12) + slot - start;
    if (*state < 65536 && fast->words.size >= 2) {
        *state = *state << 16 | fast->words.data[1] << 8 | fast->words.data[0];
        fast->words = (bytes){fast->words.data + 2, fast->words.size - 2};
    }
    return token;
}

static integer raw_bits(fast_method *fast, integer n) {
    integer v = 0;
    for (integer i = 0; i < n; i++) {
        integer at = fast->bits_read++;
        if (at / 8 < fast->raw.size)
            v += shl(fast->raw.data[at / 8] >> at % 8 & 1, i);
    }
    return v;
}

static integer folded_value(fast_method *fast, integer token) {
    if (token < 16)
        return token;
    integer n = token < 56 ? (token - 16) / 2 + 3 : token - 32;
    integer head = token < 56 ? 2 + (token & 1) : 1;
    return head << n | raw_bits(fast, n);
}

void decode_fast_ranks(exact_part *part, bytes body) {
    fast_method *fast = read_fast_method(&part->message, body);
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
            integer token = read_token(fast, &fast->state[i], context_of(l));
            integer d = unfold(folded_value(fast, token));
            l->rank = s32(l->fraction < 0 ? l->centre - d : l->centre + d);
        }
        if (regresses && front->t % 16 == 0)
            update_regression(fit, front->lanes);
        finish_step(front);
    }
}
