// Tokens under rANS with static frequencies, and the raw bits of large errors.
#include "tests/plain/exact/tokens.h"

static void find_sizes(const integer *root, alphabet a, integer *size) {
    integer total = 0, sum = 0, greatest = 0;
    for (int token = 0; token < a.tokens; token++)
        total += root[token] * root[token];
    for (int token = 0; token < a.tokens; token++) {
        size[token] = root[token] > 0 ? max(root[token] * root[token] * a.slots / total, 1) : 0;
        sum += size[token];
        if (root[token] > root[greatest])
            greatest = token;
    }
    size[greatest] += a.slots - sum;
}

static void read_frequencies(token_reader *reader, message *m, alphabet a) {
    number_model lengths[2] = {0}, root_models[10] = {0};
    integer used = 0;
    for (int context = 0; context < a.contexts; context++) {
        integer root[MAX_TOKENS] = {0}, before = 9;
        if (context > 0)
            used = read_number(m, &lengths[used != 0]);
        for (integer token = 0; token < min(used, a.tokens); token++) {
            root[token] = read_number(m, &root_models[before]) & 255;
            before = floor_log2(root[token] + 1);
        }
        find_sizes(root, a, reader->size[context]);
    }
}

token_reader *new_token_reader(message *m, bytes body, alphabet a, int states) {
    token_reader *reader = ALLOCATE(token_reader, 1);
    number_model size_model = {0}, state_model = {0};
    integer raw_size = read_number(m, &size_model);
    require(raw_size <= body.size, "the raw bits do not fit the body");
    reader->raw = (bytes){body.data, raw_size};
    reader->rest = (bytes){body.data + raw_size, body.size - raw_size};
    reader->slots = a.slots;
    read_frequencies(reader, m, a);
    for (int i = 0; i < states; i++)
        reader->state[i] = read_number(m, &state_model);
    return reader;
}

integer take_token(token_reader *reader, int lane, integer context) {
    const integer *size = reader->size[context];
    integer *state = &reader->state[lane], slot = *state % reader->slots, token = 0, start = 0;
    while (slot >= start + size[token])
        start += size[token++];
    *state = size[token] * (*state / reader->slots) + slot - start;
    return token;
}

integer raw_bits(token_reader *reader, integer n) {
    integer v = 0;
    for (integer i = 0; i < n; i++) {
        integer at = reader->bits_read++;
        if (at / 8 < reader->raw.size)
            v += shl(reader->raw.data[at / 8] >> at % 8 & 1, i);
    }
    return v;
}

integer folded_value(token_reader *reader, integer token) {
    if (token < 16)
        return token;
    integer n = token < 56 ? (token - 16) / 2 + 3 : token - 32;
    integer head = token < 56 ? 2 + (token & 1) : 1;
    return head << n | raw_bits(reader, n);
}
