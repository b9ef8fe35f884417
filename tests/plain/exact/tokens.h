// The raw bits and static frequencies that the fast method and the joint part share.
#ifndef PLAIN_EXACT_TOKENS_H
#define PLAIN_EXACT_TOKENS_H

#include "tests/plain/exact/parts.h"

enum { MAX_CONTEXTS = 128, MAX_TOKENS = 64, MAX_STATES = 64 };

typedef struct {
    integer contexts, tokens, slots;
} alphabet;

typedef struct {
    bytes raw, rest; // the two parts of the body
    integer bits_read, slots;
    integer size[MAX_CONTEXTS][MAX_TOKENS];
    integer state[MAX_STATES];
} token_reader;

// Reads the size of the raw bits, the frequencies, and a number for each state.
token_reader *new_token_reader(message *m, bytes body, alphabet a, int states);

// Takes a token out of a lane's state, which the caller then renormalises.
integer take_token(token_reader *reader, int lane, integer context);
integer raw_bits(token_reader *reader, integer n);
integer folded_value(token_reader *reader, integer token);

#endif
