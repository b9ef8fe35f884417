/* The fast method's syntax around its tokens. */
#include "common/exact/fast.h"

#include <stdlib.h>

#include "common/entropy/integers.h"

static const trc_alphabet ALPHABET = {TRC_TOKEN_CONTEXTS, TRC_TOKENS, TRC_SLOTS};

void trc_fast_destroy(trc_fast *fast) {
    if (fast)
        trc_buffer_free(&fast->symbols);
    free(fast);
}

static void code_states(trc_fast *fast, trc_coder *coder) {
    trc_integer_model model = {0};
    for (int i = 0; i < TRC_LANES; i++)
        fast->states[i] = trc_code_integer(coder, fast->states[i], &model);
}

void trc_fast_write(trc_fast *fast, trc_simd simd, bool regresses, trc_wavefront *front,
                    trc_coder *coder, trc_buffer *body) {
    size_t rows = (size_t)front->ranks.height + TRC_LANES, start = body->size;
    trc_buffer_clear(&fast->symbols);
    if (!trc_buffer_reserve(&fast->symbols, rows * (size_t)(front->end - TRC_FIRST_STEP) * 2)) {
        body->failed = true;
        return;
    }
    memset(fast->counts, 0, sizeof fast->counts);
    trc_fast_body position = {.bits.out = body};
    trc_fast_kernels_for(simd)->scan(fast, regresses, front, &position);
    /* The last run is padded with holes, which cost nothing. */
    while (fast->symbols.size % (TRC_RANS_RUN * sizeof(uint16_t)))
        trc_buffer_put(&fast->symbols, 0);
    trc_flush_raw_bits(&position.bits);
    trc_code_integer(coder, (uint32_t)(body->size - start), &(trc_integer_model){0});
    for (int n = 1; n < TRC_HISTOGRAMS; n++)
        for (int symbol = 0; symbol < TRC_SYMBOLS; symbol++)
            fast->counts[0][symbol] += fast->counts[n][symbol];
    trc_code_frequencies(coder, &ALPHABET, fast->counts[0], fast->ranges);
    size_t first = trc_fast_kernels_for(simd)->write_words(fast);
    trc_buffer_append(body, fast->symbols.data + first, fast->symbols.size - first);
    code_states(fast, coder);
}

bool trc_fast_read(trc_fast *fast, trc_simd simd, bool regresses, trc_wavefront *front,
                   trc_coder *coder, const uint8_t *body, size_t size) {
    size_t bits_size = trc_code_integer(coder, 0, &(trc_integer_model){0});
    if (bits_size > size)
        return false;
    trc_code_frequencies(coder, &ALPHABET, NULL, fast->ranges);
    code_states(fast, coder);
    for (size_t symbol = 0; symbol < TRC_SYMBOLS; symbol++) {
        trc_slot_range range = fast->ranges[symbol];
        if (range >> 16)
            memset(fast->tokens + symbol / TRC_TOKENS * TRC_SLOTS + (range & 0xffff),
                   (int)(symbol % TRC_TOKENS), range >> 16);
    }
    const uint8_t *words = body + bits_size;
    trc_fast_body position = {{.next = body, .end = words}, words, body + size, coder->meter};
    trc_fast_kernels_for(simd)->scan(fast, regresses, front, &position);
    return true;
}
