/* The fast method. Each pixel's error is one token under static rANS, with a state for each lane,
 * and a large error adds raw bits. The body is those bits and then the rANS words. The frequencies
 * and the initial states go in the arithmetic-coded message. */
#ifndef TRC_EXACT_FAST_H
#define TRC_EXACT_FAST_H

#include "common/exact/frequencies.h"
#include "common/exact/predict.h"
#include "common/exact/tokens.h"

enum {
    TRC_TOKEN_CONTEXTS = 128, /* context 0 is for holes */
    TRC_SYMBOLS = TRC_TOKEN_CONTEXTS * TRC_TOKENS,
    TRC_SLOT_BITS = 12,
    TRC_SLOTS = 1 << TRC_SLOT_BITS,
    TRC_RANS_RUN = 4 * TRC_LANES /* symbols whose renormalisations fill one 64-bit mask */
};

/* Working memory, from calloc. */
typedef struct {
    trc_regression regression;
    trc_step_estimate predictor;
    trc_slot_range ranges[TRC_SYMBOLS];
    uint32_t states[TRC_LANES];
    trc_buffer symbols;                           /* writing: 16 bits for each lane of each step */
    uint32_t counts[TRC_HISTOGRAMS][TRC_SYMBOLS]; /* writing */
    uint8_t tokens[TRC_TOKEN_CONTEXTS * TRC_SLOTS]; /* reading: the token of each slot */
} trc_fast;

void trc_fast_destroy(trc_fast *fast);
void trc_fast_write(trc_fast *fast, trc_simd simd, bool regresses, trc_wavefront *front,
                    trc_coder *coder, trc_buffer *body);
/* Returns false if the stream is damaged. */
bool trc_fast_read(trc_fast *fast, trc_simd simd, bool regresses, trc_wavefront *front,
                   trc_coder *coder, const uint8_t *body, size_t size);

/* The position in a body that is being written or read. */
typedef struct {
    trc_raw_bits bits;
    const uint8_t *next_word, *words_end;
    trc_meter *meter; /* or NULL */
} trc_fast_body;

typedef struct {
    /* Reads the plane, or else writes its raw bits and lists and counts its symbols. */
    void (*scan)(trc_fast *fast, bool regresses, trc_wavefront *front, trc_fast_body *body);
    /* Codes fast->symbols, whole runs of them, in place. Returns where the words begin there. */
    size_t (*write_words)(trc_fast *fast);
} trc_fast_kernels;
TRC_DECLARE_KERNELS(trc_fast_kernels)

#endif
