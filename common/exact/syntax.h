/* The exact part's syntax, which the encoder and the decoder share. */
#ifndef TRC_EXACT_SYNTAX_H
#define TRC_EXACT_SYNTAX_H

#include "common/exact/exact.h"
#include "common/exact/fast.h"
#include "common/exact/learned.h"
#include "common/exact/levels.h"

typedef enum { TRC_MODEL_RAW, TRC_MODEL_FAST, TRC_MODEL_SMALL, TRC_MODEL_LARGE } trc_exact_model;

#define TRC_EXACT_FAST TRC_MODEL_FAST
#define TRC_EXACT_SMALL TRC_MODEL_SMALL
#define TRC_EXACT_LARGE TRC_MODEL_LARGE

/* The part's first byte. */
typedef struct {
    trc_exact_model model;
    /* How often a learned model learns. At 0 the small one is the tiny one, and the fast one has no
     * regression. */
    int study;
    bool corrects; /* the levels are corrections to the prediction */
} trc_exact_mode;

struct trc_exact {
    const trc_model *model;
    trc_simd simd;
    trc_levels levels;
    trc_band band;
    trc_buffer side; /* hints or a guide, made from the prediction */
    trc_fast *fast;
    trc_learned *learned;
    trc_buffer message; /* the fast model's, until its body is written */
};

/* Appends the part for exact->levels and a plane whose samples are ranks in them. Past `limit`
 * bytes it may stop short, with more than that written. */
void trc_exact_write(trc_exact *exact, trc_exact_mode mode, const trc_plane *ranks,
                     const trc_plane *prediction, size_t limit, trc_buffer *out);

/* Writes the samples that the ranks stand for, and 0 at holes. May work in place. */
void trc_exact_restore(const trc_exact *exact, const trc_plane *ranks, int32_t *samples);

#endif
